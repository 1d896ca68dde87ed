"""Outcome constraints, warped into the targets of each sample of a surrogate.

A margin says how far inside its nearest limit a point lies. It is 0 on the limit. It is 1 in the middle of a window
between two limits, or one standard deviation of the results inside a lone limit.
"""

from collections.abc import Mapping

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.optimizer.terms import Predictor, Term, probability_within
from bayesopt.surrogate.surrogates import Surrogates

_FURTHER_INSIDE = 0.6  # a study with only limits aims this share of the way from its best margin to 1
_MAX_WINDOW_MARGIN = 0.99  # a margin of 1 would shrink a window to a point, whose probability is 0
_MIN_WIDTH = 1e-12  # of a window, as a divisor

Targets = Mapping[str, Array]  # by metric: (s, points)


class OutcomeLimits:
    def __init__(self, surrogates: Surrogates) -> None:
        self._warped = {
            metric: _warped(surrogates, metric, limits)
            for metric, limits in surrogates.definition.outcome_limits.items()
            if metric in surrogates.metrics
        }

    def terms(self, metrics: Mapping[str, Predictor], margin: float = 0.0) -> list[Term]:
        """For each limited metric, the probability that it keeps its limits with this margin."""
        terms = []
        for metric, (low, high) in self._warped.items():
            inset = margin * _margin_unit(low, high)
            terms.append(Term(metrics[metric], probability_within(low + inset, high - inset)))
        return terms

    def margins(self, targets: Targets) -> Array:
        """(points,), negative outside the limits."""
        margins = np.full(_point_count(targets), np.inf)
        for metric, (low, high) in self._warped.items():
            inside = np.minimum(targets[metric] - low, high - targets[metric]) / _margin_unit(low, high)
            margins = np.minimum(margins, inside.mean(axis=0))
        return margins

    def violations(self, targets: Targets) -> Array:
        """(points,): how far each lies outside the limits, summed over the metrics."""
        total = np.zeros(_point_count(targets))
        for metric, (low, high) in self._warped.items():
            excess = np.maximum(low - targets[metric], targets[metric] - high)
            total += np.maximum(excess.mean(axis=0), 0)
        return total

    def margin_to_aim_at(self, best_margin: float) -> float:
        """For a study with only limits: first to keep them, and then to lie further inside than any result."""
        if best_margin < 0:
            return 0.0
        has_window = any(np.isfinite(high - low).all() for low, high in self._warped.values())
        if has_window:
            return min(best_margin + _FURTHER_INSIDE * (1 - best_margin), _MAX_WINDOW_MARGIN)
        return best_margin + _FURTHER_INSIDE


def _point_count(targets: Targets) -> int:
    return int(next(iter(targets.values())).shape[1])


def _margin_unit(low: Array, high: Array) -> Array:
    """A margin of 1, in targets."""
    return np.where(np.isfinite(high - low), np.maximum(high - low, _MIN_WIDTH) / 2, 1)


def _warped(surrogates: Surrogates, metric: str, limits: tuple[float, float]) -> tuple[Array, Array]:
    """The low and the high limit as targets, (s, 1) each."""
    surrogate = surrogates.metrics[metric]
    low, high = np.sort(surrogates.definition.sign(metric) * np.array(limits))
    if metric == surrogates.definition.cost_metric:  # its surrogate models the logarithm
        low, high = (np.log(limit) if limit > 0 else -np.inf for limit in (low, high))
    losses = surrogate.results.losses
    widened = np.array([-_past_ties(-low, -losses), _past_ties(high, losses)])
    finite = np.nan_to_num(widened, posinf=0, neginf=0)
    warped = np.where(np.isinf(widened), widened, surrogate.warp(finite))
    return warped[:, :1], warped[:, 1:]


def _past_ties(high: float, losses: Array) -> float:
    """Moves a limit that results meet exactly, as a count does, halfway to the nearest result that breaks it.

    Otherwise a smooth model would take a result that lies on its limit as equally likely to be outside.
    """
    beyond = losses[losses > high]
    if len(beyond) and high in losses:
        return float(high / 2 + beyond.min() / 2)
    return high
