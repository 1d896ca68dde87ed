"""Moving points until their binding comparisons hold."""

from dataclasses import dataclass

import numpy as np

from bayesopt.gp.arrays import Array, Mask, Rows
from bayesopt.surrogate.effort import Effort
from bayesopt.surrogate.rulebook import Rulebook

_MARGIN = 1e-11  # an inequality is met with this much to spare, so that no order of summing can break it
_PROJECTIONS = 25
_FEWEST_PROJECTIONS = 6  # however much they cost
_MANY_COMPARISONS = 32  # a system of fewer is cheap
_RIDGE = 1e-10  # above the rounding in a sum of thousands of unit vectors
_MANY_GRIDS = 32  # with more, changing one level at a time takes too many rounds
_EVALUATIONS = 4  # a step costs about as much as working out the rules so many times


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
        # More comparisons than dimensions cannot all be held, so then one is let go once it is met.
        is_crowded = self.binding.sum(axis=1, keepdims=True) > max(units.shape[1], _MANY_COMPARISONS)
        effort = Effort()
        for attempt in range(_PROJECTIONS):
            slack = rulebook.slack(points)
            is_broken = self.binding & np.where(is_equality, np.abs(slack) > 1e-15, slack < _MARGIN / 2)
            rows = np.flatnonzero(is_broken.any(axis=1) & movable.any(axis=1))
            if not len(rows) or (effort.is_spent and attempt >= _FEWEST_PROJECTIONS):
                break
            effort.spend(_EVALUATIONS * rulebook.terms, len(rows))
            held = np.where(is_crowded, is_equality & self.binding, held) | is_broken
            shortfall = np.maximum(_MARGIN - slack, 0) * (1 + depth * (attempt == 0))
            wanted, here = np.where(is_equality, -slack, shortfall)[rows] * held[rows], points[rows]
            is_used = held[rows].any(axis=0)
            wanted = wanted[:, is_used]
            slopes = rulebook.slopes(here, is_used) * held[rows][:, is_used, None] * movable[rows, None]
            effort.spend_on_solving(*slopes.shape)
            step = _least_step(slopes, wanted)
            is_blocked = ((here <= low) & (step < 0)) | ((here >= high) & (step > 0))
            if is_blocked.any():
                step = _least_step(slopes * ~is_blocked[:, None], wanted)
            moved = np.minimum(np.maximum(here + step, low), high)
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
        effort = Effort()
        for _ in range(2 * len(grids) + 4):
            if not len(rows) or effort.is_spent:
                break
            effort.spend(rulebook.terms, 2 * len(grids) * len(rows))
            # Each point moves by the one level, of the one parameter, that helps most.
            moves = np.repeat(points[rows, None], 2 * len(grids), axis=1)
            for move, (axis, column) in enumerate(grids + grids):
                shifted = axis.snap(moves[:, move, column], 1 if move < len(grids) else -1)
                moves[:, move, column] = np.where(self.movable[rows, column], shifted, moves[:, move, column])
            harm = self._harm(moves, rows)
            harm += 1e-12 * random.random(harm.shape)
            moved = moves[np.arange(len(rows)), harm.argmin(axis=1)]
            if len(grids) > _MANY_GRIDS:
                columns = np.array([column for _, column in grids + grids])
                which, taken = np.nonzero(_halving(self._harm(points[rows, None], rows), harm))
                moved[which, columns[taken]] = moves[which, taken, columns[taken]]
            points[rows] = encoding.snap(moved)
            rows = rows[~rulebook.hold(points[rows])]
        return points

    def _harm(self, moves: Array, rows: Rows) -> Array:
        """(rows, moves): how far the binding comparisons are from holding, in all."""
        slack = self.rulebook.slack(moves.reshape(-1, moves.shape[2])).reshape(*moves.shape[:2], -1)
        broken = np.where(self.rulebook.is_equality, np.abs(slack), np.maximum(-slack, 0))
        return np.asarray((broken * self.binding[rows, None]).sum(axis=2))


def _halving(harm: Array, after_move: Array) -> Mask:
    """(rows, moves): the best moves, as many as would halve the harm if their gains added up."""
    order = after_move.argsort(axis=1)
    gains = harm - np.take_along_axis(after_move, order, axis=1)
    is_taken = (gains > 0) & (gains.cumsum(axis=1) <= harm / 2)
    return np.take_along_axis(is_taken, order.argsort(axis=1), axis=1)


def _least_step(slopes: Array, wanted: Array) -> Array:
    """For each point, the shortest step that changes its slacks by the wanted amounts, to first order."""
    if slopes.shape[1] > max(slopes.shape[2], _MANY_COMPARISONS):
        return _least_squares_step(slopes, wanted)
    gram = slopes @ slopes.swapaxes(1, 2)
    diagonal = np.arange(gram.shape[1])
    gram[:, diagonal, diagonal] += 1e-13 * gram[:, diagonal, diagonal] + 1e-30
    return np.asarray((np.linalg.solve(gram, wanted[:, :, None]) * slopes).sum(axis=1))


def _least_squares_step(slopes: Array, wanted: Array) -> Array:
    """The same from a system of the dimensions' size, where that is the smaller one."""
    lengths = np.linalg.norm(slopes, axis=2, keepdims=True) + 1e-30
    directions = slopes / lengths
    gram = directions.mT @ directions + _RIDGE * np.eye(slopes.shape[2])
    return np.asarray(np.linalg.solve(gram, directions.mT @ (wanted[:, :, None] / lengths))[:, :, 0])
