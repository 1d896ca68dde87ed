"""An objective as the search sees it: its metric's surrogate, or a view of that for a preview or a value to hit."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.optimizer.terms import JointPredictor
from bayesopt.surrogate.model import Moments, Surrogate, rescaled
from bayesopt.surrogate.warp import Warp

_CLOSE_ENOUGH = 1e-3  # of the results' range: the logarithm of a distance levels off below this
# For a standard normal z, log |z| has a mean of ½ log 0.28 and a variance of 1 / 0.81.
_MEAN_SHARE = 0.28
_VARIANCE_SHARE = 0.81


class Objective(JointPredictor, Protocol):
    @property
    def warp(self) -> Warp: ...


@dataclass(frozen=True)
class PreviewObjective:
    """A real run's posterior, with only the variance that a preview at this shortfall could remove."""

    surrogate: Surrogate
    shortfall: float

    @property
    def warp(self) -> Warp:
        return self.surrogate.warp

    def moments(self, units: Array) -> Moments:
        moments, _ = self.surrogate.learnable(units, self.shortfall)
        return moments

    def covariances(self, units: Array) -> Array:
        return rescaled(self.surrogate.covariances(units), self.moments(units).variances)


@dataclass(frozen=True)
class DistanceObjective:
    """A metric's distance from a value. Its targets are the distance's logarithm, which is taken as normal."""

    metric: Objective
    value: float

    @cached_property
    def warp(self) -> Warp:
        return self.metric.warp.logarithmic(_CLOSE_ENOUGH)

    def moments(self, units: Array) -> Moments:
        """An approximation that is exact in two limits: far from the value, and centred on it."""
        means, variances = self.metric.moments(units)
        warp = self.metric.warp
        value = np.array([self.value])
        resolution = _CLOSE_ENOUGH * warp.range * warp.slope(value)  # in the metric's targets
        squares = ((means - warp(value)) / resolution) ** 2
        variances = variances / resolution**2
        log_means = np.log1p(squares + _MEAN_SHARE * variances) / 2
        log_variances = variances / (1 + squares + _VARIANCE_SHARE * variances)
        return Moments(log_means, log_variances)

    def covariances(self, units: Array) -> Array:
        return rescaled(self.metric.covariances(units), self.moments(units).variances)


def as_objective(metric: Objective, value_to_hit: float | None) -> Objective:
    return metric if value_to_hit is None else DistanceObjective(metric, value_to_hit)
