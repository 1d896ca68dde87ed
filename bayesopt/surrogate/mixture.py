"""From each sample's moments to one distribution in the metric's own units.

node    a quadrature point: a loss and its weight
score   here, a number of standard deviations from the mean
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from scipy.special import ndtr, stdtrit

from bayesopt.gp.arrays import Array
from bayesopt.surrogate.model import Moments, Surrogate

_NODES = 256  # in all; the samples take turns along the normal scores, so that equal samples lose no precision
_REACH = 4.4  # in normal scores; one part in 100,000 lies beyond
# No real function is a draw from the model, so its variances are widened. benchmarks/calibration.py set both figures.
_FEW_RESULTS = 3.0  # by this share over the degrees of freedom, since the results' spread understates the function's
_AVERAGED = 1.2  # and by up to this share where noise is averaged away, since the model's own error is not


def widened(surrogate: Surrogate, moments: Moments) -> Moments:
    """The true value's moments, with variances widened so that intervals cover as often as they claim."""
    means, variances = moments
    noise = surrogate.noise + 1e-150  # so that it is never 0 / 0 below
    for_few_results = 1 + _FEW_RESULTS / surrogate.degrees_of_freedom
    for_averaging = 1 + _AVERAGED * noise / (noise + variances)
    return Moments(means, variances * for_few_results * for_averaging)


@dataclass(frozen=True)
class Mixture:
    """For each of m points, a distribution of the loss as weighted nodes in rising order: (m, nodes) each."""

    losses: Array
    weights: Array

    @classmethod
    def of(cls, surrogate: Surrogate, moments: Moments) -> Self:
        samples, points = moments.means.shape
        scores, weights = _nodes(samples, surrogate.degrees_of_freedom)
        targets = moments.means[:, :, None] + np.sqrt(moments.variances)[:, :, None] * scores[:, None]
        losses = surrogate.warp.inverse(targets.reshape(samples, -1)).reshape(targets.shape)
        pooled = losses.transpose(1, 0, 2).reshape(points, weights.size).clip(*surrogate.results.bounds)
        order = pooled.argsort(axis=1)
        return cls(np.take_along_axis(pooled, order, axis=1), weights.ravel()[order])

    @property
    def mean(self) -> Array:
        return np.asarray(np.vecdot(self.losses, self.weights))

    @property
    def std(self) -> Array:
        deviations = (self.losses - self.mean[:, None]) * np.sqrt(self.weights)
        return np.asarray(np.hypot.reduce(deviations, axis=1))  # squares could overflow

    def distance(self, value: float | None) -> "Mixture":
        """The distribution of the distance from a value; with None, this distribution itself."""
        if value is None:
            return self
        distances = np.abs(self.losses - value)
        order = distances.argsort(axis=1)
        return Mixture(np.take_along_axis(distances, order, axis=1), np.take_along_axis(self.weights, order, axis=1))

    def below(self, loss: Array | float) -> Array:
        """(m,): the chance of a lower loss."""
        return np.asarray(np.vecdot(self.losses < loss, self.weights))

    def quantiles(self, scores: Array) -> Array:
        """(m, scores): at the probabilities of these normal scores."""
        wanted = ndtr(scores)
        cumulative = self.weights.cumsum(axis=1) - self.weights / 2  # to the middle of each node
        rows = [np.interp(wanted, below, losses) for below, losses in zip(cumulative, self.losses, strict=True)]
        return np.reshape(rows, (len(rows), len(scores)))


@lru_cache(maxsize=64)
def _nodes(samples: int, degrees_of_freedom: int) -> tuple[Array, Array]:
    """(s, nodes / s) each: standard scores of Student's t, and their weights."""
    normal = np.linspace(-_REACH, _REACH, _NODES - _NODES % samples).reshape(-1, samples).T
    weights = np.exp(-0.5 * normal**2)
    return stdtrit(degrees_of_freedom, ndtr(normal)), weights / weights.sum()
