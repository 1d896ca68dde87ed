"""Moving points until their binding comparisons hold. rulebook.py says what binding and slack are.

held     the active set: the comparisons that a point's step keeps, or brings, to a slack of about 0
slopes   the gradients of the slacks: (points, comparisons, d)
wanted   the change that a step should make in each slack: (points, comparisons)
move     a change of one discrete parameter by one level
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from bayesopt.gp.arrays import Array, Mask, Rows
from bayesopt.surrogate.rulebook import Rulebook
from bayesopt.surrogate.work_limit import WorkLimit

_MARGIN = 1e-11  # an inequality is met with this much to spare, so that no order of summing can break it
_EXACT = 1e-15  # an equality within this is met as nearly as floats allow
_ON_BOUND = 1e-12  # of an axis; a coordinate so near its lower bound is put on it
_STUCK = 1e-16  # a step below this changes nothing but rounding
_MOST_STEPS = 25  # a point that has not arrived by then is given up
_FEWEST_STEPS = 6  # however much they cost
_TIE_BREAK = 1e-12  # random, so that equally good moves do not all fall on the first parameter
_MANY_COMPARISONS = 32  # a system of fewer is cheap
_RIDGE = 1e-10  # above the rounding in a sum of thousands of unit vectors
_RELATIVE_RIDGE = 1e-13  # makes a system with dependent comparisons solvable
_TINY = 1e-30  # and one with a comparison that has no slope
_MANY_GRIDS = 32  # with more, changing one level at a time takes too many rounds
_SPARE_ROUNDS = 4  # beyond one for each possible move
_EVALUATIONS = 4  # a step costs about as much as working out the rules so many times


@dataclass(frozen=True)
class Projection:
    rulebook: Rulebook
    movable: Mask  # (points, dimensions)
    binding: Mask  # (points, comparisons)

    def onto(self, units: Array, overshoot: Array | float = 0.0) -> Array:
        """Gauss-Newton steps onto the broken comparisons, as if there were no grid. Once broken, one is held.

        The first step aims inside each inequality, by `overshoot` times as far as the point was outside it.
        """
        rulebook = self.rulebook
        is_equality = rulebook.is_equality
        low, high = self._bounds()
        points = units.copy()
        movable = self.movable.copy()
        equalities = is_equality & self.binding
        held = equalities
        # More comparisons than dimensions cannot all be held, so then one is let go once it is met.
        is_crowded = self.binding.sum(axis=1, keepdims=True) > max(units.shape[1], _MANY_COMPARISONS)
        work = WorkLimit()
        for attempt in range(_MOST_STEPS):
            slack = rulebook.slack(points)
            is_broken = self.binding & np.where(is_equality, np.abs(slack) > _EXACT, slack < _MARGIN / 2)
            rows = np.flatnonzero(is_broken.any(axis=1) & movable.any(axis=1))
            if not len(rows) or (work.is_spent and attempt >= _FEWEST_STEPS):
                break
            work.spend(_EVALUATIONS * rulebook.terms, len(rows))
            held = np.where(is_crowded, equalities, held) | is_broken

            deficit = np.maximum(_MARGIN - slack, 0)
            if attempt == 0:
                deficit = deficit * (1 + overshoot)
            wanted = np.where(is_equality, -slack, deficit)[rows] * held[rows]
            here = points[rows]
            is_used = held[rows].any(axis=0)
            slopes = rulebook.slopes(here, is_used) * held[rows][:, is_used, None] * movable[rows, None]
            work.spend_on_solving(*slopes.shape)
            moved = _step_within_bounds(here, slopes, wanted[:, is_used], low, high)

            points[rows] = np.where(movable[rows], moved, here)
            is_stuck = np.abs(points[rows] - here).max(axis=1) < _STUCK
            movable[rows[is_stuck]] = False
        return points

    def after_rounding(self, snapped: Array, random: np.random.Generator) -> Array:
        """Rounding can break a constraint again. The continuous parameters make up for it, or else levels change."""
        rulebook = self.rulebook
        encoding = rulebook.encoding
        grids = [name for name in rulebook.columns if encoding.axes[name].cells]
        if not grids:
            return snapped
        points = Projection(rulebook, self.movable & np.isinf(encoding.levels), self.binding).onto(snapped)
        rows = np.flatnonzero(~rulebook.hold(points))
        moves = list(product((1, -1), grids))
        columns = np.array([encoding.columns[name] for _, name in moves])
        work = WorkLimit()
        for _ in range(len(moves) + _SPARE_ROUNDS):
            if not len(rows) or work.is_spent:
                break
            work.spend(rulebook.terms, len(moves) * len(rows))
            # Each point takes the one move that helps most or, with many grids, several.
            neighbours = self._neighbours(points, rows, moves)
            violations = self._violations(neighbours, rows)
            violations += _TIE_BREAK * random.random(violations.shape)
            moved = neighbours[np.arange(len(rows)), violations.argmin(axis=1)]
            if len(grids) > _MANY_GRIDS:
                before = self._violations(points[rows, None], rows)
                which, taken = np.nonzero(_halving(before, violations))
                moved[which, columns[taken]] = neighbours[which, taken, columns[taken]]
            points[rows] = encoding.snap(moved)
            rows = rows[~rulebook.hold(points[rows])]
        return points

    def _bounds(self) -> Array:
        """(2, d): the coordinates of each axis's first and last value."""
        ends = np.array([[0.0], [1.0]])
        axes = self.rulebook.encoding.axes.values()
        return np.hstack([ends if axis.is_periodic else axis.snap(ends) for axis in axes])

    def _neighbours(self, points: Array, rows: Rows, moves: list[tuple[int, str]]) -> Array:
        """(rows, moves, d): these points after each move, which is a shift in levels and a parameter's name."""
        encoding = self.rulebook.encoding
        neighbours = np.repeat(points[rows, None], len(moves), axis=1)
        for move, (shift, name) in enumerate(moves):
            column = encoding.columns[name]
            here = neighbours[:, move, column]
            shifted = encoding.axes[name].snap(here, shift)
            neighbours[:, move, column] = np.where(self.movable[rows, column], shifted, here)
        return neighbours

    def _violations(self, neighbours: Array, rows: Rows) -> Array:
        """(rows, moves): how far the binding comparisons are from holding, in all."""
        count, moves, dimensions = neighbours.shape
        slack = self.rulebook.slack(neighbours.reshape(-1, dimensions)).reshape(count, moves, -1)
        broken = np.where(self.rulebook.is_equality, np.abs(slack), np.maximum(-slack, 0))
        return np.asarray((broken * self.binding[rows, None]).sum(axis=2))


def _halving(before: Array, after_move: Array) -> Mask:
    """(rows, moves): the best moves, as many as would halve the violation if their gains added up."""
    order = after_move.argsort(axis=1)
    gains = before - np.take_along_axis(after_move, order, axis=1)
    is_taken = (gains > 0) & (gains.cumsum(axis=1) <= before / 2)
    return np.take_along_axis(is_taken, order.argsort(axis=1), axis=1)


def _step_within_bounds(here: Array, slopes: Array, wanted: Array, low: Array, high: Array) -> Array:
    """The points after one step. A coordinate that it would push past its bound stays, and the others make up."""
    step = _least_step(slopes, wanted)
    is_blocked = ((here <= low) & (step < 0)) | ((here >= high) & (step > 0))
    if is_blocked.any():
        step = _least_step(slopes * ~is_blocked[:, None], wanted)
    moved = np.minimum(np.maximum(here + step, low), high)
    return np.where(moved < low + _ON_BOUND, low, moved)  # an absent ingredient is 0, not 7e-18


def _least_step(slopes: Array, wanted: Array) -> Array:
    """For each point, the shortest step that changes its slacks by the wanted amounts, to first order."""
    if slopes.shape[1] > max(slopes.shape[2], _MANY_COMPARISONS):
        return _least_squares_step(slopes, wanted)
    gram = slopes @ slopes.swapaxes(1, 2)
    diagonal = np.arange(gram.shape[1])
    gram[:, diagonal, diagonal] += _RELATIVE_RIDGE * gram[:, diagonal, diagonal] + _TINY
    return np.asarray((np.linalg.solve(gram, wanted[:, :, None]) * slopes).sum(axis=1))


def _least_squares_step(slopes: Array, wanted: Array) -> Array:
    """As `_least_step`, from a d by d system: the smaller one, where comparisons outnumber dimensions."""
    lengths = np.linalg.norm(slopes, axis=2, keepdims=True) + _TINY
    directions = slopes / lengths
    gram = directions.mT @ directions + _RIDGE * np.eye(slopes.shape[2])
    return np.asarray(np.linalg.solve(gram, directions.mT @ (wanted[:, :, None] / lengths))[:, :, 0])
