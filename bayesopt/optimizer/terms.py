"""The factors of a point's worth, as logarithms. Each turns the samples' (s, m) moments into (m,) values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import log_ndtr

from bayesopt.gp.arrays import Array
from bayesopt.gp.improvement import log_expected_improvement
from bayesopt.surrogate.model import Moments, Surrogate

# Expected improvements are pooled by a power mean. Below 1, one sample's wild hope counts for less than agreement.
_POOLING = 0.5
_FARTHEST_SCORE = 1e7  # its square must not lose all precision


class Predictor(Protocol):
    def moments(self, units: Array) -> Moments: ...


class Term(NamedTuple):
    """A factor that one model decides."""

    model: Predictor
    score: Callable[[Moments], Array]


class JointPredictor(Predictor, Protocol):
    def covariances(self, units: Array) -> Array: ...


class Gain(NamedTuple):
    """The factor that the objectives decide together."""

    surrogates: Sequence[JointPredictor]
    score: Callable[[Sequence[Moments]], Array]
    loss_per_target: float = np.inf  # near the best, with one objective


@dataclass(frozen=True)
class Improvement:
    """Expected improvement of one objective, in its targets: what the mean predicts, and what is hoped beyond that.

    The hope is scaled by Huang's factor, 1 - √(noise / (noise + variance)), since a run teaches little where its
    result would be mostly noise.
    """

    best: Array  # (s, 1)
    noise: Array  # (s, 1)
    variance_scale: float = 1.0
    room: Array | None = None  # (s, 1): the most that can be gained, if the metric has a bound

    def __call__(self, moments: Sequence[Moments]) -> Array:
        ((means, variances),) = moments
        shortfalls = means - self.best
        hoped = log_expected_improvement(np.abs(shortfalls), self.variance_scale * variances, 0)[0]
        totals = variances + self.noise + 1e-150
        hoped += np.log((variances + 1e-150) / (totals + np.sqrt(totals * self.noise)))
        predicted = np.log(-shortfalls, out=np.full(means.shape, -np.inf), where=shortfalls < 0)
        gains = np.logaddexp(predicted, hoped)
        if self.room is not None:
            gains = -np.logaddexp(-gains, -np.log(self.room))  # a smooth minimum
        return log_mean(_POOLING * gains) / _POOLING


def log_mean(logarithms: Array) -> Array:
    """Over the samples."""
    top = logarithms.max(axis=0)
    return np.asarray(top + np.log(np.exp(logarithms - top).sum(axis=0) / len(logarithms)))


def within(low: Array, high: Array, noise: float = 0.0, power: float = 1.0) -> Callable[[Moments], Array]:
    """The probability, to some power, of lying between two (s, 1) limits. One may be infinite."""

    def score(moments: Moments) -> Array:
        stds = np.sqrt(np.maximum(moments.variances + noise, 1e-16))
        z = ((np.array([low, high]) - moments.means) / stds).clip(-_FARTHEST_SCORE, _FARTHEST_SCORE)
        # Differences are taken in the lower tail, where log_ndtr keeps its precision.
        lower, upper = log_ndtr(np.where(z.sum(axis=0) > 0, -z[::-1], z))
        return power * log_mean(upper + np.log(-np.expm1(np.minimum(lower - upper, -1e-12))))

    return score


def cheapness(log_cost: Surrogate, power: float) -> Callable[[Moments], Array]:
    """One over the cost, to some power."""
    return lambda moments: -power * log_cost.warp.inverse(moments.means).mean(axis=0)
