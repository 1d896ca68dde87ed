"""Constraints as functions on the unit cube, and moving points until they hold."""

from dataclasses import dataclass

import numpy as np

from bayesopt.gp.arrays import Array, Mask
from bayesopt.space.constraints import Comparison
from bayesopt.surrogate.encoding import Encoding

_MARGIN = 1e-11  # an inequality is met with this much to spare, so that no order of summing can break it
_PROJECTIONS = 25
_DIFFERENCE = 1e-6


class Constraints:
    def __init__(self, encoding: Encoding, comparisons: list[Comparison]) -> None:
        self.encoding, self._comparisons = encoding, comparisons
        self.columns = {name: encoding.columns[name] for comparison in comparisons for name in comparison.names}
        self.is_equality = np.array([comparison.is_equality for comparison in comparisons])
        probes = np.random.default_rng(0).random(9)
        numbers = {name: encoding.axes[name].numbers(probes) for name in self.columns}
        # The usual size of each comparison's terms.
        self._scales = [np.median(np.nan_to_num(each.excess(numbers)[1], posinf=0)) or 1 for each in comparisons]

    def hold(self, snapped: Array) -> Mask:
        numbers = self._numbers(snapped)
        return np.asarray(np.logical_and.reduce([comparison.holds(numbers) for comparison in self._comparisons]))

    def slack(self, units: Array) -> Array:
        """(points, comparisons): how far each is from being broken, relative to its terms. NaN counts as broken."""
        numbers = self._numbers(units)
        with np.errstate(all="ignore"):
            relative = np.column_stack([-each.excess(numbers)[0] for each in self._comparisons]) / self._scales
        return np.asarray(np.clip(np.nan_to_num(relative, nan=-1e3), -1e12, 1e12))

    def slopes(self, units: Array) -> Array:
        """(points, comparisons, dimensions): the gradient of `slack`."""
        columns = list(self.columns.values())
        offsets = _DIFFERENCE * np.eye(self.encoding.dimensions)[columns]
        moved = units[:, None, None] + np.array([offsets, -offsets])
        ahead, behind = self.slack(moved.reshape(-1, units.shape[1])).reshape(*moved.shape[:3], -1).swapaxes(0, 1)
        slopes = np.zeros((len(units), len(self._comparisons), units.shape[1]))
        slopes[:, :, columns] = (ahead - behind).swapaxes(1, 2) / (2 * _DIFFERENCE)
        return slopes

    def _numbers(self, units: Array) -> dict[str, Array]:
        """NaN for an inactive parameter."""
        encoding = self.encoding
        active = encoding.active(encoding.snap(units) if encoding.space.is_conditional else units)
        return {
            name: np.where(active[:, column], encoding.axes[name].numbers(units[:, column]), np.nan)
            for name, column in self.columns.items()
        }


@dataclass(frozen=True)
class Projection:
    constraints: Constraints
    movable: Mask  # (points, dimensions)

    def onto(self, units: Array, depth: Array | float = 0.0) -> Array:
        """Gauss-Newton steps onto the broken constraints, as if there were no grid. Once broken, one is held."""
        constraints, is_equality, movable = self.constraints, self.constraints.is_equality, self.movable.copy()
        points, held, ends = units.copy(), np.tile(is_equality, (len(units), 1)), np.array([[0.0], [1.0]])
        axes = constraints.encoding.axes.values()
        low, high = np.hstack([ends if axis.is_periodic else axis.snap(ends) for axis in axes])
        for attempt in range(_PROJECTIONS):
            slack = constraints.slack(points)
            is_broken = np.where(is_equality, np.abs(slack) > 1e-15, slack < _MARGIN / 2)
            rows = np.flatnonzero(is_broken.any(axis=1) & movable.any(axis=1))
            if not len(rows):
                break
            held |= is_broken
            shortfall = np.maximum(_MARGIN - slack, 0) * (1 + depth * (attempt == 0))
            wanted, here = np.where(is_equality, -slack, shortfall)[rows] * held[rows], points[rows]
            slopes = constraints.slopes(here) * held[rows, :, None] * movable[rows, None]
            step = _least_step(slopes, wanted)
            is_blocked = ((here <= low) & (step < 0)) | ((here >= high) & (step > 0))
            moved = np.minimum(np.maximum(here + _least_step(slopes * ~is_blocked[:, None], wanted), low), high)
            moved = np.where(moved < low + 1e-12, low, moved)  # an absent ingredient is 0, not 7e-18
            points[rows] = np.where(movable[rows], moved, here)
            movable[rows[np.abs(points[rows] - here).max(axis=1) < 1e-16]] = False  # stuck
        return points

    def after_rounding(self, snapped: Array, random: np.random.Generator) -> Array:
        """Rounding can break a constraint again. The continuous parameters make up for it, or else levels change."""
        constraints, encoding = self.constraints, self.constraints.encoding
        grids = [(axis, column) for name, column in constraints.columns.items() if (axis := encoding.axes[name]).cells]
        if not grids:
            return snapped
        points = Projection(constraints, self.movable & np.isinf(encoding.levels)).onto(snapped)
        rows = np.flatnonzero(~constraints.hold(points))
        for _ in range(2 * len(grids) + 4):
            if not len(rows):
                break
            # Each point moves by the one level, of the one parameter, that helps most.
            moves = np.repeat(points[rows, None], 2 * len(grids), axis=1)
            for move, (axis, column) in enumerate(grids + grids):
                shifted = axis.snap(moves[:, move, column], 1 if move < len(grids) else -1)
                moves[:, move, column] = np.where(self.movable[rows, column], shifted, moves[:, move, column])
            slack = constraints.slack(moves.reshape(-1, points.shape[1]))
            harm = np.where(constraints.is_equality, np.abs(slack), np.maximum(-slack, 0)).sum(axis=1)
            best = (harm + 1e-12 * random.random(len(harm))).reshape(len(rows), -1).argmin(axis=1)
            points[rows] = encoding.snap(moves[np.arange(len(rows)), best])
            rows = rows[~constraints.hold(points[rows])]
        return points


def _least_step(slopes: Array, wanted: Array) -> Array:
    """For each point, the shortest step that changes its slacks by the wanted amounts, to first order."""
    gram = slopes @ slopes.swapaxes(1, 2)
    ridge = (1e-13 * gram.diagonal(axis1=1, axis2=2) + 1e-30)[:, :, None] * np.eye(gram.shape[1])
    return np.asarray((np.linalg.solve(gram + ridge, wanted[:, :, None]) * slopes).sum(axis=1))
