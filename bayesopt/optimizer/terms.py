"""The factors of the acquisition function, as logarithms. Each turns (s, m) moments into (m,) values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import log_ndtr

from bayesopt.gp.arrays import Array
from bayesopt.gp.improvement import log_expected_improvement
from bayesopt.surrogate.model import Moments, Surrogate

_POOLING = 0.5  # the exponent of the power mean over the samples' EI; below 1, one optimistic sample counts for less
_MAX_Z = 1e7  # beyond this, the square of a z-score loses all precision
_TINY = 1e-150  # keeps a variance above 0, and its square above underflow
_MIN_LOG_GAP = 1e-12  # keeps the probability of an empty interval above 0
MIN_VARIANCE = 1e-16  # keeps a z-score finite at a point that is known exactly


class Predictor(Protocol):
    def moments(self, units: Array) -> Moments: ...


class JointPredictor(Predictor, Protocol):
    def covariances(self, units: Array) -> Array: ...


class Term(NamedTuple):
    """A factor that depends on one model, such as the probability that a limit holds."""

    model: Predictor
    score: Callable[[Moments], Array]


class ImprovementTerm(NamedTuple):
    """The factor that depends on all the objectives: EI, or expected hypervolume improvement."""

    objectives: Sequence[JointPredictor]
    score: Callable[[Sequence[Moments]], Array]
    loss_per_target: float = np.inf  # with one objective, converts an improvement near the best into its own units


@dataclass(frozen=True)
class ExpectedImprovement:
    """EI of one objective's targets, as the gain that the mean predicts plus the gain that the variance adds.

    The second part is scaled by Huang's factor, 1 - √(noise / (noise + variance)), since a run teaches little where
    its result would be mostly noise.
    """

    best: Array  # (s, 1)
    noise: Array  # (s, 1)
    variance_scale: float = 1.0
    max_gain: Array | None = None  # (s, 1), if the metric has a bound

    def __call__(self, moments: Sequence[Moments]) -> Array:
        means, variances = moments[0]
        gaps = means - self.best
        from_mean = np.log(-gaps, out=np.full(means.shape, -np.inf), where=gaps < 0)
        from_variance = log_expected_improvement(np.abs(gaps), self.variance_scale * variances, 0)[0]
        # Huang's factor, rearranged so that it does not subtract nearly equal numbers.
        totals = variances + self.noise + _TINY
        from_variance += np.log((variances + _TINY) / (totals + np.sqrt(totals * self.noise)))
        gains = np.logaddexp(from_mean, from_variance)
        if self.max_gain is not None:
            gains = -np.logaddexp(-gains, -np.log(self.max_gain))  # a smooth minimum
        return _log_mean_exp(_POOLING * gains) / _POOLING


def probability_within(low: Array, high: Array, noise: float = 0.0, power: float = 1.0) -> Callable[[Moments], Array]:
    """The probability, to some power, of lying between two (s, 1) limits. One may be infinite."""

    def score(moments: Moments) -> Array:
        stds = np.sqrt(np.maximum(moments.variances + noise, MIN_VARIANCE))
        z = ((np.array([low, high]) - moments.means) / stds).clip(-_MAX_Z, _MAX_Z)
        # An interval in the upper tail is mirrored into the lower one, where log_ndtr keeps its precision.
        z = np.where(z.sum(axis=0) > 0, -z[::-1], z)
        below_low, below_high = log_ndtr(z)
        log_ratio = np.minimum(below_low - below_high, -_MIN_LOG_GAP)
        between = below_high + np.log(-np.expm1(log_ratio))
        return power * _log_mean_exp(between)

    return score


def inverse_cost(log_cost: Surrogate, power: float) -> Callable[[Moments], Array]:
    """One over the cost, to some power."""
    return lambda moments: -power * log_cost.warp.inverse(moments.means).mean(axis=0)


def _log_mean_exp(logarithms: Array) -> Array:
    """Over the samples: (s, m) -> (m,). SciPy's logsumexp has too much overhead for the search's small arrays."""
    top = logarithms.max(axis=0)
    return np.asarray(top + np.log(np.exp(logarithms - top).sum(axis=0) / len(logarithms)))
