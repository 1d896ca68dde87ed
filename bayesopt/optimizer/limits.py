"""Outcome constraints as each sample of a surrogate has them."""

from collections.abc import Mapping

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.optimizer import terms
from bayesopt.optimizer.terms import Predictor, Term
from bayesopt.surrogate.surrogates import Surrogates

_FURTHER_INSIDE = 0.6  # of the way from the best margin to the greatest: what a study with only limits aims at
_LEAST_WIDTH = 0.01  # of a window, however near its middle the best result lies

Targets = Mapping[str, Array]  # by metric: (s, points)


class Limits:
    def __init__(self, surrogates: Surrogates) -> None:
        self._warped = {
            metric: _warped(surrogates, metric, limits)
            for metric, limits in surrogates.definition.outcome_limits.items()
            if metric in surrogates.metrics
        }

    def odds(self, metrics: Mapping[str, Predictor], margin: float = 0.0) -> list[Term]:
        """That each holds, with so much to spare."""
        factors = []
        for metric, (low, high) in self._warped.items():
            inset = margin * _unit(low, high)
            factors.append(Term(metrics[metric], terms.within(low + inset, high - inset)))
        return factors

    def margins(self, targets: Targets) -> Array:
        """(points,): how far inside its nearest limit each is. 1 is a window's middle, or a standard deviation."""
        margins = np.full(next(iter(targets.values())).shape[1], np.inf)
        for metric, (low, high) in self._warped.items():
            inside = np.minimum(targets[metric] - low, high - targets[metric]) / _unit(low, high)
            margins = np.minimum(margins, inside.mean(axis=0))
        return margins

    def violations(self, targets: Targets) -> Array:
        total = np.zeros(next(iter(targets.values())).shape[1])
        for metric, (low, high) in self._warped.items():
            excess = np.maximum(low - targets[metric], targets[metric] - high)
            total += np.maximum(excess.mean(axis=0), 0)
        return total

    def margin_to_aim_at(self, best: float) -> float:
        if best < 0:
            return 0.0
        has_window = any(np.isfinite(high - low).all() for low, high in self._warped.values())
        return min(best + _FURTHER_INSIDE * (1 - best), 1 - _LEAST_WIDTH) if has_window else best + _FURTHER_INSIDE


def _unit(low: Array, high: Array) -> Array:
    return np.where(np.isfinite(high - low), np.maximum(high - low, 1e-12) / 2, 1)


def _warped(surrogates: Surrogates, metric: str, limits: tuple[float, float]) -> tuple[Array, Array]:
    """(s, 1) each."""
    surrogate = surrogates.metrics[metric]
    low, high = np.sort(surrogates.definition.sign(metric) * np.array(limits))
    if metric == surrogates.definition.cost_metric:
        low, high = (np.log(limit) if limit > 0 else -np.inf for limit in (low, high))
    losses = surrogate.results.losses
    widened = np.array([-_past_ties(-low, -losses), _past_ties(high, losses)])
    warped = np.where(np.isinf(widened), widened, surrogate.warp(np.nan_to_num(widened, posinf=0, neginf=0)))
    return warped[:, :1], warped[:, 1:]


def _past_ties(high: float, losses: Array) -> float:
    """A limit that results meet exactly, as a pass or a count does, moves halfway to the nearest that breaks it.

    To a smooth model, a result that lies on its limit is as likely outside as in.
    """
    beyond = losses[losses > high]
    return float(high / 2 + beyond.min() / 2) if len(beyond) and high in losses else high
