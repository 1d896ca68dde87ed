"""Each objective as the search sees it, where that is not simply its metric's surrogate."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.surrogate.model import Moments, Surrogate, rescaled
from bayesopt.surrogate.warp import Warp

_ON_TARGET = 1e-3  # of the results' range: smaller distances hardly count
# For a standard normal z, log |z| has a mean of ½ log 0.28 and a variance of 1 / 0.81.
_MEAN_SHARE, _VARIANCE_SHARE = 0.28, 0.81


class Objective(Protocol):
    @property
    def warp(self) -> Warp: ...

    def moments(self, units: Array) -> Moments: ...

    def covariances(self, units: Array) -> Array: ...


@dataclass(frozen=True)
class Glimpse:
    """The real thing, with only the variance that a preview at this shortfall could take away."""

    surrogate: Surrogate
    shortfall: float

    @property
    def warp(self) -> Warp:
        return self.surrogate.warp

    def moments(self, units: Array) -> Moments:
        return self.surrogate.learnable(units, self.shortfall)[0]

    def covariances(self, units: Array) -> Array:
        return rescaled(self.surrogate.covariances(units), self.moments(units).variances)


@dataclass(frozen=True)
class Distance:
    """A metric's distance from a value. Its targets are the distance's logarithm, which is taken as normal."""

    metric: Objective
    value: float

    @cached_property
    def warp(self) -> Warp:
        return self.metric.warp.logarithmic(_ON_TARGET)

    def moments(self, units: Array) -> Moments:
        means, variances = self.metric.moments(units)
        warp, value = self.metric.warp, np.array([self.value])
        least = _ON_TARGET * warp.range * warp.slope(value)
        squares, variances = ((means - warp(value)) / least) ** 2, variances / least**2
        log_means = np.log1p(squares + _MEAN_SHARE * variances) / 2
        return Moments(log_means, variances / (1 + squares + _VARIANCE_SHARE * variances))

    def covariances(self, units: Array) -> Array:
        return rescaled(self.metric.covariances(units), self.moments(units).variances)


def aimed(metric: Objective, target: float | None) -> Objective:
    return metric if target is None else Distance(metric, target)
