"""Moving points until their binding comparisons hold."""

from dataclasses import dataclass

import numpy as np

from bayesopt.gp.arrays import Array, Mask
from bayesopt.surrogate.rulebook import Rulebook

_MARGIN = 1e-11  # an inequality is met with this much to spare, so that no order of summing can break it
_PROJECTIONS = 25


@dataclass(frozen=True)
class Projection:
    rulebook: Rulebook
    movable: Mask  # (points, dimensions)
    binding: Mask  # (points, comparisons)

    def onto(self, units: Array, depth: Array | float = 0.0) -> Array:
        """Gauss-Newton steps onto the broken comparisons, as if there were no grid. Once broken, one is held."""
        rulebook, is_equality, movable = self.rulebook, self.rulebook.is_equality, self.movable.copy()
        points, held, ends = units.copy(), is_equality & self.binding, np.array([[0.0], [1.0]])
        axes = rulebook.encoding.axes.values()
        low, high = np.hstack([ends if axis.is_periodic else axis.snap(ends) for axis in axes])
        for attempt in range(_PROJECTIONS):
            slack = rulebook.slack(points)
            is_broken = self.binding & np.where(is_equality, np.abs(slack) > 1e-15, slack < _MARGIN / 2)
            rows = np.flatnonzero(is_broken.any(axis=1) & movable.any(axis=1))
            if not len(rows):
                break
            held |= is_broken
            shortfall = np.maximum(_MARGIN - slack, 0) * (1 + depth * (attempt == 0))
            wanted, here = np.where(is_equality, -slack, shortfall)[rows] * held[rows], points[rows]
            slopes = rulebook.slopes(here) * held[rows, :, None] * movable[rows, None]
            step = _least_step(slopes, wanted)
            is_blocked = ((here <= low) & (step < 0)) | ((here >= high) & (step > 0))
            moved = np.minimum(np.maximum(here + _least_step(slopes * ~is_blocked[:, None], wanted), low), high)
            moved = np.where(moved < low + 1e-12, low, moved)  # an absent ingredient is 0, not 7e-18
            points[rows] = np.where(movable[rows], moved, here)
            movable[rows[np.abs(points[rows] - here).max(axis=1) < 1e-16]] = False  # stuck
        return points

    def after_rounding(self, snapped: Array, random: np.random.Generator) -> Array:
        """Rounding can break a constraint again. The continuous parameters make up for it, or else levels change."""
        rulebook, encoding = self.rulebook, self.rulebook.encoding
        grids = [(axis, column) for name, column in rulebook.columns.items() if (axis := encoding.axes[name]).cells]
        if not grids:
            return snapped
        points = Projection(rulebook, self.movable & np.isinf(encoding.levels), self.binding).onto(snapped)
        rows = np.flatnonzero(~rulebook.hold(points))
        for _ in range(2 * len(grids) + 4):
            if not len(rows):
                break
            # Each point moves by the one level, of the one parameter, that helps most.
            moves = np.repeat(points[rows, None], 2 * len(grids), axis=1)
            for move, (axis, column) in enumerate(grids + grids):
                shifted = axis.snap(moves[:, move, column], 1 if move < len(grids) else -1)
                moves[:, move, column] = np.where(self.movable[rows, column], shifted, moves[:, move, column])
            slack = rulebook.slack(moves.reshape(-1, points.shape[1]))
            harm = np.where(rulebook.is_equality, np.abs(slack), np.maximum(-slack, 0))
            harm = (harm * self.binding[rows].repeat(moves.shape[1], axis=0)).sum(axis=1)
            best = (harm + 1e-12 * random.random(len(harm))).reshape(len(rows), -1).argmin(axis=1)
            points[rows] = encoding.snap(moves[np.arange(len(rows)), best])
            rows = rows[~rulebook.hold(points[rows])]
        return points


def _least_step(slopes: Array, wanted: Array) -> Array:
    """For each point, the shortest step that changes its slacks by the wanted amounts, to first order."""
    gram = slopes @ slopes.swapaxes(1, 2)
    ridge = (1e-13 * gram.diagonal(axis1=1, axis2=2) + 1e-30)[:, :, None] * np.eye(gram.shape[1])
    return np.asarray((np.linalg.solve(gram + ridge, wanted[:, :, None]) * slopes).sum(axis=1))
