"""Monotone maps from losses to targets that a Gaussian process fits well, whatever the metric's units."""

from dataclasses import dataclass

import numpy as np

from bayesopt.gp.arrays import Array

# A warp is a logarithm whose pole lies so many typical gaps beyond the best loss, which spreads the good
# results apart. The nearer the pole, the stronger the warp.
_BEYOND_BEST = np.array([3, 1, 0.3, 0.1, 0.03])
# Or so many standard deviations beyond the worst, for a metric with a floor, such as a yield.
_BEYOND_WORST = np.array([1.5, 0.3])
_WIDEST = 1e100  # in typical gaps; squares of it must not overflow


@dataclass(frozen=True)
class Warp:
    """target = (log(1 + bend gap) / bend - centre) / spread, where gap = (loss - best) / unit"""

    best: float
    unit: float
    bend: float
    centre: float
    spread: float

    def __call__(self, losses: Array) -> Array:
        gaps = self._gaps(losses)
        bent = np.log(np.maximum(1 + self.bend * gaps, 1e-9)) / self.bend if self.bend else gaps
        return (bent - self.centre) / self.spread

    def slope(self, losses: Array) -> Array:
        return 1 / np.maximum(1 + self.bend * self._gaps(losses), 1e-9) / self.spread / self.unit

    def inverse(self, targets: Array) -> Array:
        bent = targets * self.spread + self.centre
        gaps = np.expm1(np.minimum(self.bend * bent, 15)) / self.bend if self.bend else bent
        return np.asarray(self.best + self.unit * gaps)

    def _gaps(self, losses: Array) -> Array:
        return _gaps(losses, self.best, self.unit)


class Warps:
    """The warps on offer for some losses; the first is linear. Each gives them a mean of 0 and a variance of 1."""

    def __init__(self, losses: Array) -> None:
        ordered = np.sort(losses)
        self._best = float(ordered[0])
        self._unit = float(ordered[len(ordered) // 2] - ordered[0] or ordered[-1] - ordered[0] or abs(ordered[0]) or 1)
        gaps = _gaps(losses, self._best, self._unit)
        self._bends = np.concatenate([[0], 1 / _BEYOND_BEST, -1 / (gaps.max() + _BEYOND_WORST * (gaps.std() or 1))])
        self._logs = logs = np.log1p(self._bends[:, None] * gaps)
        bent = np.vstack([gaps, logs[1:] / self._bends[1:, None]])
        self._centres = bent.sum(axis=1) / len(gaps)
        centred = bent - self._centres[:, None]
        self._spreads = np.sqrt(np.vecdot(centred, centred) / len(gaps)) + (ordered[0] == ordered[-1])
        self.targets = centred / self._spreads[:, None]
        self.log_jacobians = -logs.sum(axis=1) - len(gaps) * np.log(self._spreads)

    def slopes(self) -> Array:
        """(warps, losses): how fast each target grows with its gap."""
        return np.asarray(np.exp(-self._logs) / self._spreads[:, None])

    def __getitem__(self, index: int) -> Warp:
        return Warp(self._best, self._unit, self._bends[index], self._centres[index], self._spreads[index])


def _gaps(losses: Array, best: float, unit: float) -> Array:
    reach = _WIDEST * min(unit, 1e201)
    return np.asarray(np.minimum(np.maximum(losses - best, -reach), reach) / unit)
