"""A metric's results as a Gaussian process observes them, and how probable they are under each sample.

A derivative is observed as the central difference between two points. So the points are: those ahead of each
derivative, those behind, and then those of the values. The observations are the derivatives, then the previews'
values, and last the real ones.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bayesopt.gp import linalg
from bayesopt.gp.arrays import Array, Rows
from bayesopt.surrogate.hyperprior import HyperPrior
from bayesopt.surrogate.kernel import Inputs, Kernel
from bayesopt.surrogate.results import Previews, Results
from bayesopt.surrogate.warp import Warp, Warps

_MOST_DERIVATIVES = 96  # from the best results; each adds a row to every matrix that a chain factorizes
_DERIVATIVE_STEP = 1e-3  # of an axis: short beside any lengthscale, yet long enough to lose few digits
_DERIVATIVE_NOISE = 25.0  # relative to that of a value; as for a change measured over a fifth of an axis
_LARGEST_SLOPE = 1e6  # in targets along an axis; a steeper one is a mistake, and must not overflow
# The kernel's overall variance is integrated out under an inverse-gamma prior as weak as one observation of 0.5.
_PRIOR_OBSERVATIONS = 1
_PRIOR_SQUARES = 0.5

InputsAt = Callable[[Array, Array], Inputs]  # prepares units and their shortfalls for the kernel


class Observations(NamedTuple):
    """What each sample makes of the results."""

    kernel: Kernel
    warp: Warp
    noise: Array  # (s, 1): the variance of a plain value's noise, in the kernel's units
    targets: Array  # (s, observations)
    noises: Array  # (s, observations)
    log_jacobians: Array  # (s,): of the warp, which turn a density of targets into one of losses


class Evidence:
    """The likelihood of the scores: what the chains sample from."""

    def __init__(self, prior: HyperPrior, results: Results, inputs_at: InputsAt) -> None:
        self.prior = prior
        self.results = results
        self.inputs_at = inputs_at
        previews = results.previews or Previews.none(results.units.shape[1])
        self.values = np.append(previews.losses, results.losses)
        self._warps = Warps(self.values, results.may_warp)
        self._sloped_rows, columns, self._slopes = _derivatives(results)
        self.derivative_count = len(self._slopes)
        self.first_real = self.derivative_count + len(previews)  # the first real result's index among the observations
        offsets = _DERIVATIVE_STEP * (columns[:, None] == np.arange(results.units.shape[1]))
        sloped = results.units[self._sloped_rows]
        self.units = np.vstack([sloped + offsets, sloped - offsets, previews.units, results.units])
        self.shortfalls = np.pad(previews.shortfalls, (2 * self.derivative_count, len(results.losses)))
        self._inputs = inputs_at(self.units, self.shortfalls)
        self._matches = self._inputs.matches(self._inputs)

    def log_likelihoods(self, scores: Array) -> Array:
        """(s,): the log density of the losses themselves, so that warps can be compared. It omits a constant."""
        observations = self.observations(scores)
        covariances = self.covariances(observations.kernel)
        factors, whitened = linalg.cholesky_stack(covariances, observations.noises, observations.targets)
        count = whitened.shape[1] + _PRIOR_OBSERVATIONS
        misfits = count / 2 * np.log(overall_variances(whitened))
        return np.asarray(observations.log_jacobians - linalg.log_determinant_stack(factors) - misfits)

    def covariances(self, kernel: Kernel) -> Array:
        """(s, observations, observations), without the noise."""
        embedding = kernel.embed(self._inputs)
        return self.observed_both_ways(kernel.between(embedding, embedding, self._matches))

    def observations(self, scores: Array) -> Observations:
        results = self.results
        hyperparameters = self.prior.hyperparameters(scores)
        shared = hyperparameters.shared
        warp, targets, log_jacobians = self._warps.choose(shared.best_pole, shared.worst_pole)
        noises = noise_variances(results, warp, shared.noise)
        if self.derivative_count:
            rates = warp.slope(results.losses[self._sloped_rows])
            slopes = (rates * self._slopes).clip(-_LARGEST_SLOPE, _LARGEST_SLOPE)
            targets = np.hstack([slopes, targets])
            noises = np.hstack([np.tile(_DERIVATIVE_NOISE * shared.noise, self.derivative_count), noises])
            log_jacobians = log_jacobians + np.log(rates).sum(axis=1)
        kernel = Kernel(self.prior.encoding, hyperparameters)
        return Observations(kernel, warp, shared.noise, targets, noises, log_jacobians)

    def observed(self, by_point: Array) -> Array:
        """(..., points) -> (..., observations)"""
        count = self.derivative_count
        if not count:
            return by_point
        slopes = (by_point[..., :count] - by_point[..., count : 2 * count]) / (2 * _DERIVATIVE_STEP)
        return np.concatenate([slopes, by_point[..., 2 * count :]], axis=-1)

    def observed_both_ways(self, covariances: Array) -> Array:
        """(s, points, points) -> (s, observations, observations)"""
        return self.observed(self.observed(covariances).mT)


def overall_variances(whitened: Array) -> Array:
    """(s,): the factor by which each sample's kernel and noise are scaled to fit its targets."""
    return np.asarray((np.vecdot(whitened, whitened) + _PRIOR_SQUARES) / (whitened.shape[1] + _PRIOR_OBSERVATIONS))


def noise_variances(results: Results, warp: Warp, noise: Array) -> Array:
    """(s, previews + n): the noise that all values share, and what each one's standard error adds."""
    variances = noise * (np.ones(len(results.losses)) if results.noise_scales is None else results.noise_scales)
    if results.stderr:
        rows = list(results.stderr)
        errors = warp.slope(results.losses[rows]) * list(results.stderr.values())
        variances[:, rows] += np.minimum(errors, _LARGEST_SLOPE) ** 2
    return np.hstack([np.tile(noise, results.preview_count), variances])


def _derivatives(results: Results) -> tuple[Rows, Rows, Array]:
    """The row, the column and the value of each derivative that is taken in."""
    known = []
    for row in sorted(results.gradients, key=lambda row: results.losses[row]):
        columns = np.flatnonzero(np.isfinite(results.gradients[row]))
        known += [(row, column) for column in columns]
    known = known[:_MOST_DERIVATIVES]
    rows, columns = np.array(known, dtype=np.intp).reshape(-1, 2).T
    return rows, columns, np.array([results.gradients[row][column] for row, column in known])
