"""One metric of a study, as a mixture of Gaussian processes: one for each sample of the hyperparameters.

Suggestions, predictions, checks, advice and charts all ask this one model.

cross              the prior covariance of the points asked about with the observations: (s, m, observations)
explained          cross L⁻ᵀ. Its products are the covariance that the observations explain.
overall variance   the factor that takes a sample's kernel and noise to the scale of its targets: (s, 1)
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtr, stdtrit

from bayesopt.gp import linalg
from bayesopt.gp.arrays import Array
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.evidence import Evidence, noise_variances, overall_variances
from bayesopt.surrogate.kernel import Embedding, Inputs, Kernel
from bayesopt.surrogate.results import Results
from bayesopt.surrogate.warp import Warp

_ENTRIES_AT_ONCE = 2**20  # many points are predicted in slices, which bounds the memory
_JITTER = 1e-7  # of the overall variance; it outweighs the rounding in a posterior covariance
_LEAST_SLICE = 16  # points; thinner slices would spend their time in Python
_LEAST_VARIANCE = 1e-12  # a divisor; rounding can leave 0 or less at an observed point
_LEAST_LEARNABLE = 1e-15  # the same in `learnable`, in the kernel's units


class Moments(NamedTuple):
    """Of each sample's targets at m points: (s, m) each."""

    means: Array
    variances: Array


def rescaled(covariances: Array, variances: Array) -> Array:
    """(s, m, m): with the same correlations, and these variances."""
    factors = np.sqrt(variances / np.maximum(covariances.diagonal(axis1=1, axis2=2), _LEAST_VARIANCE))
    return np.asarray(covariances * factors[:, :, None] * factors[:, None])


class _Posterior(NamedTuple):
    inputs: Inputs
    embedding: Embedding
    inverse_factors: Array  # (s, observations, observations): L⁻¹, where L Lᵀ is the observations' covariance
    whitened: Array  # (s, observations): L⁻¹ targets


@dataclass(frozen=True, eq=False)
class Surrogate:
    evidence: Evidence  # what the samples were drawn from
    scores: Array  # (s, size): the samples
    kernel: Kernel
    warp: Warp
    _noise: Array  # (s, 1): the variance of a plain value's noise, in the kernel's units
    _units: Array  # the evidence's points, and then any fantasized ones
    _shortfalls: Array  # of those points
    _targets: Array  # (s, observations)
    _noises: Array  # (s, observations)
    _scale: Array | None = None  # the overall variance, if other observations than these have set it

    @classmethod
    def of(cls, evidence: Evidence, scores: Array) -> Self:
        kernel, warp, noise, targets, noises, _ = evidence.observations(scores)
        return cls(evidence, scores, kernel, warp, noise, evidence.units, evidence.shortfalls, targets, noises)

    @property
    def results(self) -> Results:
        return self.evidence.results

    @property
    def encoding(self) -> Encoding:
        return self.evidence.prior.encoding

    @property
    def degrees_of_freedom(self) -> int:
        """The mean and the overall variance are learned from the results, so a target follows Student's t."""
        return max(len(self.results.losses) + self.evidence.first_real - 1, 2)

    def student_score(self, normal_score: float) -> float:
        """How many standard deviations are as rare for a target as so many are for a normal variable."""
        return float(stdtrit(self.degrees_of_freedom, ndtr(normal_score)))

    @property
    def noise(self) -> Array:
        """(s, 1): the variance of a new measurement's target about the true one."""
        noises = self._noises[:, self.evidence.first_real :][:, : len(self.results.losses)]
        usual = np.median(noises, axis=1, keepdims=True) if self.results.stderr else self._noise
        return self._overall_variance * usual

    @property
    def targets(self) -> Array:
        """(s, n): of the results, and then of any fantasies."""
        return self._targets[:, self.evidence.first_real :]

    def moments(self, units: Array, shortfalls: Array | None = None) -> Moments:
        """Of the true value, without the noise. By default, each point's own fidelity gives its shortfall."""
        slices = self._slices(units)
        if len(slices) > 1 and shortfalls is None:
            return Moments(*np.concatenate([self.moments(part) for part in slices], axis=-1))
        _, embedding, explained = self._explained(units, shortfalls)
        variances = self._unexplained(embedding, explained)
        return Moments(self._means(explained), self._overall_variance * variances)

    def learnable(self, units: Array, shortfall: float) -> tuple[Moments, Array]:
        """What a preview at this shortfall would teach about the real function at the same point.

        The moments have only the variance that it would remove. The (s, m) array is that as a share of the whole.
        """
        _, real, of_real = self._explained(units, np.zeros(len(units)))
        _, cheap, of_cheap = self._explained(units, np.full(len(units), shortfall))
        real_variances = np.maximum(self._unexplained(real, of_real), _LEAST_LEARNABLE)
        cheap_variances = np.maximum(self._unexplained(cheap, of_cheap), _LEAST_LEARNABLE)
        covariances = self.kernel.diagonal(real, cheap) - np.vecdot(of_real, of_cheap)
        shares = np.minimum(covariances**2 / (real_variances * (cheap_variances + self._noise)), 1)
        return Moments(self._means(of_real), self._overall_variance * shares * real_variances), shares

    def interpolation(self, units: Array) -> tuple[Array, Array]:
        """For predicting other values that were observed at the results' points.

        Their means are the first array times their `whitened` form. The second is the variance, in the kernel's units.
        """
        _, embedding, explained = self._explained(units)
        return explained, self._unexplained(embedding, explained)

    def whitened(self, values: Array) -> Array:
        """L⁻¹ values, for (s, observations, columns) values."""
        return np.asarray(self._posterior.inverse_factors @ values)

    def means(self, units: Array) -> Array:
        """(s, m): far quicker than `moments`."""
        parts = []
        for part in self._slices(units):
            _, _, cross = self._cross(part)
            parts.append(cross @ self._weights[:, :, None])
        return np.concatenate(parts, axis=1)[:, :, 0]

    def covariances(self, units: Array, shortfalls: Array | None = None) -> Array:
        """(s, m, m): of the true values, without the noise."""
        inputs, embedding, explained = self._explained(units, shortfalls)
        prior = self.kernel.between(embedding, embedding, inputs.matches(inputs))
        return np.asarray(self._overall_variance[:, :, None] * (prior - explained @ explained.mT))

    def positions(self, units: Array) -> Array:
        """(m, features): coordinates in which the points that matter most to each other lie nearest."""
        relevance = self.evidence.prior.hyperparameters(self.scores).relevance.mean(axis=0)
        return np.asarray(self.encoding.features(units) * np.sqrt(relevance[self.encoding.owners]))

    def fitted_means(self) -> Array:
        """(s, n): the means at the results' own points."""
        return (self._targets - self._noises * self._weights)[:, self.evidence.first_real :]

    def leave_one_out(self) -> Moments:
        """Each result's target given all the others, noise included."""
        precisions = np.square(self._posterior.inverse_factors).sum(axis=1)
        means = self._targets - self._weights / precisions
        first = self.evidence.first_real
        return Moments(means[:, first:], self._overall_variance / precisions[:, first:])

    def fantasize(self, units: Array, std_offset: Array | float = 0.0, floor: Array | float = -np.inf) -> Self:
        """As if these points had come back as predicted, or worse by so many deviations, and no better than `floor`."""
        means, variances = self.moments(units)
        fantasies = np.maximum(means + std_offset * np.sqrt(variances), floor)
        return replace(
            self,
            _units=np.vstack([self._units, units]),
            _shortfalls=np.append(self._shortfalls, self.encoding.shortfalls(units)),
            _targets=np.hstack([self._targets, fantasies]),
            _noises=np.hstack([self._noises, np.zeros_like(fantasies)]),
            _scale=self._overall_variance,
        )

    def drawn(self, units: Array, random: np.random.Generator) -> Self:
        """As if these points had come back as a joint draw from each sample. The means are then plausible functions."""
        covariances = self.covariances(units)
        variances = np.maximum(covariances.diagonal(axis1=1, axis2=2), _LEAST_VARIANCE)
        jitter = (_JITTER * self._overall_variance)[:, :, None] * np.eye(len(units))
        factors = np.linalg.cholesky(covariances + jitter)
        deviations = np.vecdot(factors, random.standard_normal(variances.shape)[:, None])
        return self.fantasize(units, deviations / np.sqrt(variances))

    def given(self, results: Results) -> Self:
        """The same samples and warps, conditioned on other results of the metric."""
        plain = replace(results, gradients={})
        evidence = Evidence(self.evidence.prior, plain, self.evidence.inputs_at)
        return replace(
            self,
            evidence=evidence,
            _units=evidence.units,
            _shortfalls=evidence.shortfalls,
            _targets=self.warp(evidence.values),
            _noises=noise_variances(plain, self.warp, self._noise),
            _scale=self._overall_variance,
        )

    def _slices(self, units: Array) -> list[Array]:
        # The largest array is the cross covariance or, with many parameters, the basis.
        entries_per_point = len(self.scores) * max(len(self._units), 4 * units.shape[1])
        at_once = max(_ENTRIES_AT_ONCE // entries_per_point, _LEAST_SLICE)
        return np.split(units, range(at_once, len(units), at_once))

    def _means(self, explained: Array) -> Array:
        return (explained @ self._posterior.whitened[:, :, None])[:, :, 0]

    def _unexplained(self, embedding: Embedding, explained: Array) -> Array:
        """(s, m): the posterior variance, in the kernel's units."""
        return np.asarray(np.maximum(self.kernel.diagonal(embedding) - np.vecdot(explained, explained), 0))

    def _explained(self, units: Array, shortfalls: Array | None = None) -> tuple[Inputs, Embedding, Array]:
        inputs, embedding, cross = self._cross(units, shortfalls)
        return inputs, embedding, cross @ self._posterior.inverse_factors.mT

    def _cross(self, units: Array, shortfalls: Array | None = None) -> tuple[Inputs, Embedding, Array]:
        if shortfalls is None:
            shortfalls = self.encoding.shortfalls(units)
        posterior = self._posterior
        inputs = self.evidence.inputs_at(units, shortfalls)
        embedding = self.kernel.embed(inputs)
        cross = self.kernel.between(embedding, posterior.embedding, inputs.matches(posterior.inputs))
        return inputs, embedding, self.evidence.observed(cross)

    @cached_property
    def _posterior(self) -> _Posterior:
        inputs = self.evidence.inputs_at(self._units, self._shortfalls)
        embedding = self.kernel.embed(inputs)
        covariances = self.evidence.observed_both_ways(
            self.kernel.between(embedding, embedding, inputs.matches(inputs))
        )
        factors, whitened = linalg.cholesky_stack(covariances, self._noises, self._targets)
        return _Posterior(inputs, embedding, linalg.inverse_stack(factors), whitened)

    @cached_property
    def _weights(self) -> Array:
        """(s, observations): K⁻¹ targets"""
        return np.asarray((self._posterior.whitened[:, None] @ self._posterior.inverse_factors)[:, 0])

    @cached_property
    def _overall_variance(self) -> Array:
        return overall_variances(self._posterior.whitened)[:, None] if self._scale is None else self._scale
