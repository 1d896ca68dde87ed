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

_DERIVATIVES = 96  # the most that a model takes in, from its best results
_DERIVATIVE_STEP = 1e-3
_DERIVATIVE_NOISE = 25.0  # relative to that of a value
_LARGEST_SLOPE = 1e6  # in targets along an axis; a steeper one is a mistake, and must not overflow
# The kernel's overall variance is integrated out under an inverse-gamma prior as weak as one observation of 0.5.
_PRIOR_OBSERVATIONS, _PRIOR_SQUARES = 1, 0.5


class Observations(NamedTuple):
    """What each sample makes of the results."""

    kernel: Kernel
    warp: Warp
    noise: Array  # (s, 1): the variance of a plain value's noise, in the kernel's units
    targets: Array  # (s, observations)
    noises: Array  # (s, observations)
    log_jacobians: Array  # (s,)


class Evidence:
    """`inputs_at` prepares units and their shortfalls for the kernel."""

    def __init__(self, prior: HyperPrior, results: Results, inputs_at: Callable[[Array, Array], Inputs]) -> None:
        self.prior, self.results, self.inputs_at = prior, results, inputs_at
        previews = results.previews or Previews.none(results.units.shape[1])
        self.values = np.append(previews.losses, results.losses)
        self._warps = Warps(self.values, results.may_warp)
        self._sloped_rows, columns, self._slopes = _derivatives(results)
        self.derivatives = len(self._slopes)
        self.first_real = self.derivatives + len(previews)  # of the observations
        offsets = _DERIVATIVE_STEP * (columns[:, None] == np.arange(results.units.shape[1]))
        sloped = results.units[self._sloped_rows]
        self.units = np.vstack([sloped + offsets, sloped - offsets, previews.units, results.units])
        self.shortfalls = np.pad(previews.shortfalls, (2 * self.derivatives, len(results.losses)))
        self._inputs = inputs_at(self.units, self.shortfalls)
        self._matches = self._inputs.matches(self._inputs)

    def log_likelihoods(self, scores: Array) -> Array:
        """(s,): of the losses themselves, up to a constant, so that warps can be compared."""
        kernel, _, _, targets, noises, log_jacobians = self.observations(scores)
        factors, whitened = linalg.cholesky_stack(self.covariances(kernel), noises, targets)
        log_determinants = np.log(factors.diagonal(axis1=1, axis2=2)).sum(axis=1)
        count = targets.shape[1] + _PRIOR_OBSERVATIONS
        return np.asarray(log_jacobians - log_determinants - count / 2 * np.log(overall_variances(whitened)))

    def covariances(self, kernel: Kernel) -> Array:
        """(s, observations, observations), without the noise."""
        embedding = kernel.embed(self._inputs)
        return self.observed(self.observed(kernel.between(embedding, embedding, self._matches)).mT)

    def observations(self, scores: Array) -> Observations:
        results, hyperparameters = self.results, self.prior.hyperparameters(scores)
        shared = hyperparameters.shared
        warp, targets, log_jacobians = self._warps.choose(shared.best_pole, shared.worst_pole)
        noises = noise_variances(results, warp, shared.noise)
        if self.derivatives:
            rates = warp.slope(results.losses[self._sloped_rows])
            slopes = (rates * self._slopes).clip(-_LARGEST_SLOPE, _LARGEST_SLOPE)
            targets = np.hstack([slopes, targets])
            noises = np.hstack([np.tile(_DERIVATIVE_NOISE * shared.noise, self.derivatives), noises])
            log_jacobians = log_jacobians + np.log(rates).sum(axis=1)
        kernel = Kernel(self.prior.encoding, hyperparameters)
        return Observations(kernel, warp, shared.noise, targets, noises, log_jacobians)

    def observed(self, by_point: Array) -> Array:
        """(..., points) -> (..., observations)"""
        count = self.derivatives
        if not count:
            return by_point
        slopes = (by_point[..., :count] - by_point[..., count : 2 * count]) / (2 * _DERIVATIVE_STEP)
        return np.concatenate([slopes, by_point[..., 2 * count :]], axis=-1)


def overall_variances(whitened: Array) -> Array:
    """(s,): the factor by which each sample's kernel and noise are scaled to fit its targets."""
    return np.asarray((np.vecdot(whitened, whitened) + _PRIOR_SQUARES) / (whitened.shape[1] + _PRIOR_OBSERVATIONS))


def noise_variances(results: Results, warp: Warp, noise: Array) -> Array:
    """(s, previews + n): the noise that all values share, and what each one's standard error adds."""
    variances = noise * (np.ones(len(results.losses)) if results.noise_scales is None else results.noise_scales)
    if rows := list(results.stderr):
        errors = warp.slope(results.losses[rows]) * list(results.stderr.values())
        variances[:, rows] += np.minimum(errors, _LARGEST_SLOPE) ** 2
    return np.hstack([np.tile(noise, len(results.previews or ())), variances])


def _derivatives(results: Results) -> tuple[Rows, Rows, Array]:
    """The row, the column and the value of each derivative that is taken in."""
    known = [
        (row, column)
        for row in sorted(results.gradients, key=lambda row: results.losses[row])
        for column in np.flatnonzero(np.isfinite(results.gradients[row]))
    ][:_DERIVATIVES]
    rows, columns = np.array(known, dtype=np.intp).reshape(-1, 2).T
    return rows, columns, np.array([results.gradients[row][column] for row, column in known])
