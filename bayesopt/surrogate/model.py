"""One metric of a study, as a mixture of Gaussian processes: one for each sample of the hyperparameters.

Suggestions, predictions, checks, advice and charts all ask this one model.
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


class Moments(NamedTuple):
    """Of each sample's targets at m points: (s, m) each."""

    means: Array
    variances: Array


def rescaled(covariances: Array, variances: Array) -> Array:
    """(s, m, m): with the same correlations, and these variances."""
    factors = np.sqrt(variances / np.maximum(covariances.diagonal(axis1=1, axis2=2), 1e-12))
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
    _noise: Array
    _units: Array  # the evidence's points, and then any fantasized ones
    _shortfalls: Array
    _targets: Array
    _noises: Array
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
        means = (explained @ self._posterior.whitened[:, :, None])[:, :, 0]
        variances = np.maximum(self.kernel.diagonal(embedding) - np.vecdot(explained, explained), 0)
        return Moments(means, self._overall_variance * variances)

    def learnable(self, units: Array, shortfall: float) -> tuple[Moments, Array]:
        """The real thing with only the variance that a preview at this shortfall would remove; and that as a share."""
        (_, real, of_real), (_, cheap, of_cheap) = (
            self._explained(units, np.full(len(units), each)) for each in (0, shortfall)
        )
        real_variances = np.maximum(self.kernel.diagonal(real) - np.vecdot(of_real, of_real), 1e-15)
        cheap_variances = np.maximum(self.kernel.diagonal(cheap) - np.vecdot(of_cheap, of_cheap), 1e-15)
        covariances = self.kernel.diagonal(real, cheap) - np.vecdot(of_real, of_cheap)
        shares = np.minimum(covariances**2 / (real_variances * (cheap_variances + self._noise)), 1)
        means = (of_real @ self._posterior.whitened[:, :, None])[:, :, 0]
        return Moments(means, self._overall_variance * shares * real_variances), shares

    def interpolation(self, units: Array) -> tuple[Array, Array]:
        """For other values at the same points: the weights of their `whitened` form, and the prior variance left."""
        _, embedding, explained = self._explained(units)
        return explained, np.maximum(self.kernel.diagonal(embedding) - np.vecdot(explained, explained), 0)

    def whitened(self, values: Array) -> Array:
        """(s, observations, c)"""
        return np.asarray(self._posterior.inverse_factors @ values)

    def means(self, units: Array) -> Array:
        """(s, m): far quicker than `moments`."""
        parts = [self._cross(part)[2] @ self._weights[:, :, None] for part in self._slices(units)]
        return np.concatenate(parts, axis=1)[:, :, 0]

    def covariances(self, units: Array, shortfalls: Array | None = None) -> Array:
        """(s, m, m)"""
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
        variances = np.maximum(covariances.diagonal(axis1=1, axis2=2), 1e-12)
        factors = np.linalg.cholesky(covariances + (_JITTER * self._overall_variance)[:, :, None] * np.eye(len(units)))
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
        at_once = max(_ENTRIES_AT_ONCE // (len(self.scores) * max(len(self._units), 4 * units.shape[1])), 16)
        return np.split(units, range(at_once, len(units), at_once))

    def _explained(self, units: Array, shortfalls: Array | None = None) -> tuple[Inputs, Embedding, Array]:
        """With (s, m, observations): the points' covariances with the whitened observations."""
        inputs, embedding, cross = self._cross(units, shortfalls)
        return inputs, embedding, cross @ self._posterior.inverse_factors.mT

    def _cross(self, units: Array, shortfalls: Array | None = None) -> tuple[Inputs, Embedding, Array]:
        shortfalls = self.encoding.shortfalls(units) if shortfalls is None else shortfalls
        posterior, inputs = self._posterior, self.evidence.inputs_at(units, shortfalls)
        embedding = self.kernel.embed(inputs)
        cross = self.kernel.between(embedding, posterior.embedding, inputs.matches(posterior.inputs))
        return inputs, embedding, self.evidence.observed(cross)

    @cached_property
    def _posterior(self) -> _Posterior:
        inputs, observed = self.evidence.inputs_at(self._units, self._shortfalls), self.evidence.observed
        embedding = self.kernel.embed(inputs)
        covariances = observed(observed(self.kernel.between(embedding, embedding, inputs.matches(inputs))).mT)
        factors, whitened = linalg.cholesky_stack(covariances, self._noises, self._targets)
        return _Posterior(inputs, embedding, linalg.inverse_stack(factors), whitened)

    @cached_property
    def _weights(self) -> Array:
        """(s, observations): K⁻¹ targets"""
        return np.asarray((self._posterior.whitened[:, None] @ self._posterior.inverse_factors)[:, 0])

    @cached_property
    def _overall_variance(self) -> Array:
        return overall_variances(self._posterior.whitened)[:, None] if self._scale is None else self._scale
