"""Monotone maps from losses to targets that a Gaussian process fits well, whatever the metric's units.

    target ∝ log(loss - best pole) - log(worst pole - loss)

One pole lies beyond the best result and one beyond the worst. A near pole stretches its end: the best results of
an error that spans many decades, or the worst of a yield that cannot fall below 0. With both far away the warp is
a straight line. Outside the range of the results it goes on straight, so nothing is ruled out and nothing explodes.

gap    a loss's distance from the best one, as a share of their range: from 0 to 1 among the results
bent   a gap after the logarithms above, and before it is centred and scaled to a target
rate   the derivative of bent by the gap
"""

from dataclasses import dataclass

import numpy as np

from bayesopt.gp.arrays import Array

# A pole's distance is measured in (the way from its end to the median) ** this, on a range of 1. At 1 it could
# not straighten out for a skewed metric, and at 0 it could not come near enough.
_SKEW_POWER = 0.7
_NEAREST_POLE = 0.1  # of the way to the median; the likelihood grows without bound as a pole meets a result
_STRAIGHT = 1e9  # poles so far away leave a straight line
_FARTHEST = 1e30  # in ranges; its square must not overflow
_LARGEST_LOSS = 1e305  # leaves room below the largest float for a few sums
_PAST_WORST = 1.02  # a gap just past the worst result, which keeps the way from the median to that end above 0
_LEAST_MEDIAN = 1e-12  # and this keeps the way to the best end above 0


@dataclass(frozen=True)
class Warp:
    """One warp for each of s samples."""

    best: float
    range: float
    best_pole: Array  # (s, 1), as a gap below 0
    worst_pole: Array  # (s, 1), as a gap
    centre: Array  # (s, 1)
    spread: Array  # (s, 1)

    def __call__(self, losses: Array) -> Array:
        """(m,) or (s, m) -> (s, m)"""
        gaps = self._gaps(losses)
        inside = gaps.clip(0, 1)
        bent = _bent(inside, self.best_pole, self.worst_pole) + (gaps - inside) * self._rate(inside)
        return np.asarray((bent - self.centre) / self.spread)

    def slope(self, losses: Array) -> Array:
        """(s, m): the derivative of the target by the loss."""
        return self._rate(self._gaps(losses).clip(0, 1)) / self.spread / self.range

    def inverse(self, targets: Array) -> Array:
        """(s, m) -> (s, m)"""
        bent = targets * self.spread + self.centre
        inside = bent.clip(0, _bent(np.ones(1), self.best_pole, self.worst_pole))
        gaps = np.expm1(inside) / (1 / self.best_pole + np.exp(inside) / self.worst_pole)
        gaps += (bent - inside) / self._rate(gaps)
        return np.asarray(self.best + self.range * gaps.clip(-self._reach, self._reach))

    def logarithmic(self, least: float) -> "Warp":
        """As many warps of a distance from 0: log(1 + distance / (least range))."""
        ones = np.ones_like(self.centre)
        return Warp(0.0, self.range, least * ones, _STRAIGHT * ones, 0 * ones, ones)

    @property
    def _reach(self) -> float:
        """In gaps: as far as a loss can go without overflowing."""
        return min(_FARTHEST, _LARGEST_LOSS / max(self.range, 1))

    def _gaps(self, losses: Array) -> Array:
        reach = self._reach * self.range
        return np.asarray((losses - self.best).clip(-reach, reach) / self.range)

    def _rate(self, gaps: Array) -> Array:
        return _rate(gaps, self.best_pole, self.worst_pole)


class Warps:
    """The family of warps for some losses. Each member gives them a mean of 0 and a variance of 1."""

    def __init__(self, losses: Array, may_bend: bool) -> None:
        self._best = float(losses.min())
        self._range = float(losses.max() - self._best or abs(self._best) or 1)  # equal losses still need a scale
        self._gaps = (losses - self._best) / self._range
        self._is_constant = not self._gaps.any()
        self._may_bend = may_bend and not self._is_constant
        median = float(np.sort(self._gaps)[len(losses) // 2]) or 1.0
        self._below_median = max(median, _LEAST_MEDIAN)
        self._above_median = _PAST_WORST - median
        self._untied = _untied(self._gaps)

    def choose(self, best_pole: Array, worst_pole: Array) -> tuple[Warp, Array, Array]:
        """The warps with these hyperparameters, their (s, n) targets, and the (s,) logarithms of their Jacobians."""
        below, above = self._below_median, self._above_median
        straight = 0 if self._may_bend else _STRAIGHT
        best_pole = best_pole * below**_SKEW_POWER + _NEAREST_POLE * below + straight
        worst_pole = worst_pole * above**_SKEW_POWER + _NEAREST_POLE * above + straight + 1
        bent = _bent(self._gaps, best_pole, worst_pole)
        centre = bent.sum(axis=1, keepdims=True) / bent.shape[1]
        bent -= centre
        spread = np.sqrt(np.vecdot(bent, bent)[:, None] / bent.shape[1])
        if self._is_constant:
            spread += 1 / _STRAIGHT  # about that of a straight warp over a whole range
        log_jacobians = np.log(_rate(self._untied, best_pole, worst_pole) / spread).sum(axis=1)
        return Warp(self._best, self._range, best_pole, worst_pole, centre, spread), bent / spread, log_jacobians


def _bent(gaps: Array, best_pole: Array, worst_pole: Array) -> Array:
    return np.asarray(np.log1p(gaps / best_pole) - np.log1p(-gaps / worst_pole))


def _rate(gaps: Array, best_pole: Array, worst_pole: Array) -> Array:
    return 1 / (gaps + best_pole) + 1 / (worst_pole - gaps)


def _untied(gaps: Array) -> Array:
    """Ties at either end, moved halfway to the next value.

    A plateau says only that its results lie somewhere in that stretch. Taken as exact, many equal results would
    pull a pole onto themselves.
    """
    untied = gaps.copy()
    for end in (0, 1):
        is_tied = gaps == end
        if 1 < is_tied.sum() < len(gaps):
            others = gaps[~is_tied]
            untied[is_tied] = (end + others[np.abs(others - end).argmin()]) / 2
    return untied
