"""The part of the unit cube that may be suggested: the space, less what constraints and pins rule out."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from bayesopt.errors import InvalidArgument, shown
from bayesopt.gp.arrays import Array, Mask
from bayesopt.space import Params
from bayesopt.space.constraints import Comparison
from bayesopt.surrogate.encoding import Encoding

_MARGIN = 1e-11  # an inequality is met with this much to spare, so that no order of summing can break it
_PROJECTIONS = 25
_DIFFERENCE = 1e-6
_GRID_AT_ONCE = 4096


@dataclass(frozen=True)
class Region:
    encoding: Encoding
    comparisons: list[Comparison]
    pins: Params = field(default_factory=dict)
    required: tuple[str, ...] = ()  # parameters that must be active

    def pinning(self, params: Params) -> Self:
        return replace(self, pins=self.pins | params)

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        """A periodic coordinate may leave the cube, since snapping wraps it round."""
        encoding = self.encoding
        low, high = np.where(encoding.is_periodic, -1.0, 0.0), np.where(encoding.is_periodic, 2.0, 1.0)
        if self.pins:
            pinned = [encoding.columns[name] for name in self.pins]
            low[pinned] = high[pinned] = encoding.encode([self.pins])[0, pinned]
        return low, high

    def params(self, unit: Array) -> Params | None:
        """The user's values, or None if on those exact numbers a constraint does not hold."""
        params = {name: self.pins.get(name, value) for name, value in self.encoding.decode(unit).items()}
        return params if all(comparison.holds(params) for comparison in self.comparisons) else None

    def clipped(self, units: Array) -> Array:
        return self.encoding.snap(np.minimum(np.maximum(units, self.bounds[0]), self.bounds[1]))

    def contains(self, snapped: Array) -> Mask:
        inside = np.ones(len(snapped), dtype=bool)
        if self.required:
            inside &= self.encoding.active(snapped)[:, [self.encoding.columns[name] for name in self.required]].all(
                axis=1
            )
        numbers = self._numbers(snapped) if self.comparisons else {}
        for comparison in self.comparisons:
            inside &= comparison.holds(numbers)
        return inside

    def repaired(self, units: Array, random: np.random.Generator, overshoot: float = 0.0) -> Array:
        """Points of the region near these; fewer, if some cannot be mended.

        With an `overshoot` of 1, they go up to as far inside an inequality as they were outside it.
        """
        points = self.clipped(units)
        if self.comparisons and len(points):
            encoding = self.encoding
            movable = encoding.active(points) & ~encoding.is_category & (self.bounds[0] < self.bounds[1])
            depth = overshoot * random.random((len(points), 1))
            points = encoding.snap(self._projected(points, movable, depth))
            if np.isfinite(encoding.levels[self._involved]).any():
                points = self._projected(points, movable & np.isinf(encoding.levels), 0 * depth)
                points = self._stepped(points, random)
            tidy = np.where(movable & (np.abs(points - points.round()) < 1e-9), points.round(), points)
            points = np.where(
                self.contains(tidy := encoding.snap(tidy))[:, None], tidy, points
            )  # 100, not 99.999999999
        return points[self.contains(points)] if self.comparisons or self.required else points

    def sample(self, count: int, random: np.random.Generator) -> Array:
        return self.repaired(random.random((count, self.encoding.dimensions)), random, overshoot=1)

    def grid(self) -> Iterator[Array]:
        """The region's points in slices, lazily, if there are finitely many."""
        sizes = [1 if name in self.pins else parameter.size for name, parameter in self.encoding.space.items()]
        total = np.prod(np.array([size or 0 for size in sizes], dtype=object))
        for start in range(0, total, _GRID_AT_ONCE):
            rest, columns = np.arange(start, min(start + _GRID_AT_ONCE, total)), []
            for axis, size in zip(self.encoding.axes.values(), sizes, strict=True):
                rest, level = np.divmod(rest, min(size or 1, 2**62))
                columns.append(axis.snap(np.zeros(len(level)), level))
            points = self.clipped(np.column_stack(columns))
            yield points[self.contains(points)]

    def require_points(self) -> None:
        """Refuses constraints that no point meets, naming the first that cannot join those before it."""
        if not self._has_points():
            count = next(n for n in range(len(self.comparisons) + 1) if not self._first(n)._has_points())
            if count == 0:
                raise InvalidArgument(f"fixed: {shown(list(self.required))} cannot all be active with these values")
            others = " together with the constraints before it" * (count > 1) + " and the fixed values" * bool(
                self.pins
            )
            text = shown(self.comparisons[count - 1].text)
            raise InvalidArgument(f"constraint {text}: found no point within the bounds that meets it{others}")

    def slack(self, units: Array) -> Array:
        """(points, comparisons): how far each is from being broken, relative to its terms. NaN counts as broken."""
        numbers = self._numbers(units)
        pairs = (comparison.excess(numbers) for comparison in self.comparisons)
        with np.errstate(all="ignore"):
            relative = np.column_stack(
                [-excess / scale for (excess, _), scale in zip(pairs, self._scales, strict=True)]
            )
        return np.asarray(np.clip(np.nan_to_num(relative, nan=-1e3), -1e12, 1e12))

    def slopes(self, units: Array) -> Array:
        """(points, comparisons, dimensions): the gradient of `slack`."""
        offsets = _DIFFERENCE * np.eye(self.encoding.dimensions)[self._involved]
        moved = units[:, None, None] + np.array([offsets, -offsets])
        ahead, behind = self.slack(moved.reshape(-1, units.shape[1])).reshape(*moved.shape[:3], -1).swapaxes(0, 1)
        slopes = np.zeros((len(units), len(self.comparisons), units.shape[1]))
        slopes[:, :, self._involved] = (ahead - behind).swapaxes(1, 2) / (2 * _DIFFERENCE)
        return slopes

    @cached_property
    def is_equality(self) -> Mask:
        return np.array([comparison.is_equality for comparison in self.comparisons])

    @cached_property
    def _names(self) -> list[str]:
        return list(dict.fromkeys(name for comparison in self.comparisons for name in comparison.names))

    @cached_property
    def _involved(self) -> list[int]:
        return [self.encoding.columns[name] for name in self._names]

    @cached_property
    def _scales(self) -> list[float]:
        """The usual size of each comparison's terms."""
        numbers = self._numbers(np.random.default_rng(0).random((9, self.encoding.dimensions)), everything=True)
        sizes = (np.nan_to_num(comparison.excess(numbers)[1], posinf=0) for comparison in self.comparisons)
        return [float(np.median(size) or 1) for size in sizes]

    def _numbers(self, units: Array, everything: bool = False) -> dict[str, Array]:
        """NaN for an inactive parameter."""
        encoding = self.encoding
        active = encoding.active(encoding.snap(units) if encoding.space.is_conditional else units) | everything
        return {
            name: np.where(active[:, column], encoding.axes[name].numbers(units[:, column]), np.nan)
            for name, column in zip(self._names, self._involved, strict=True)
        }

    def _projected(self, units: Array, movable: Mask, depth: Array) -> Array:
        """Gauss-Newton steps onto the broken constraints. Once broken, a constraint is held in later steps."""
        points, held = units.copy(), np.tile(self.is_equality, (len(units), 1))
        low, high = self._extremes
        for attempt in range(_PROJECTIONS):
            slack = self.slack(points)
            is_broken = np.where(self.is_equality, np.abs(slack) > 1e-15, slack < _MARGIN / 2)
            rows = np.flatnonzero(is_broken.any(axis=1) & movable.any(axis=1))
            if not len(rows):
                break
            held |= is_broken
            shortfall = np.maximum(_MARGIN - slack, 0) * (1 + depth * (attempt == 0))
            wanted, here = np.where(self.is_equality, -slack, shortfall)[rows] * held[rows], points[rows]
            slopes = self.slopes(here) * held[rows, :, None] * movable[rows, None]
            step = _least_step(slopes, wanted)
            is_blocked = ((here <= low) & (step < 0)) | ((here >= high) & (step > 0))
            moved = np.minimum(np.maximum(here + _least_step(slopes * ~is_blocked[:, None], wanted), low), high)
            moved = np.where(moved < low + 1e-12, low, moved)  # an absent ingredient is 0, not 7e-18
            points[rows] = np.where(movable[rows], moved, here)
            movable = movable.copy()
            movable[rows[np.abs(points[rows] - here).max(axis=1) < 1e-16]] = False
        return points

    @cached_property
    def _extremes(self) -> tuple[Array, Array]:
        ends = np.array([[0.0], [1.0]])
        low, high = np.hstack([ends if axis.is_periodic else axis.snap(ends) for axis in self.encoding.axes.values()])
        return low, high

    def _stepped(self, points: Array, random: np.random.Generator) -> Array:
        """Rounding can break a constraint again. Move by the one level that helps most, and repeat."""
        names = [name for name in self._names if self.encoding.axes[name].cells and name not in self.pins]
        points, rows = points.copy(), np.flatnonzero(~self.contains(points))
        for _ in range(2 * len(names) + 4 if names else 0):
            if not len(rows):
                break
            moves = np.repeat(points[rows, None], 2 * len(names), axis=1)
            for move, (name, shift) in enumerate((name, shift) for name in names for shift in (-1, 1)):
                column = self.encoding.columns[name]
                moves[:, move, column] = self.encoding.axes[name].snap(moves[:, move, column], shift)
            slack = self.slack(moves.reshape(-1, points.shape[1]))
            harm = np.where(self.is_equality, np.abs(slack), np.maximum(-slack, 0)).sum(axis=1).reshape(len(rows), -1)
            chosen = (harm + 1e-12 * random.random(harm.shape)).argmin(axis=1)
            points[rows] = self.encoding.snap(moves[np.arange(len(rows)), chosen])
            rows = rows[~self.contains(points[rows])]
        return points

    def _first(self, count: int) -> Self:
        return replace(self, comparisons=self.comparisons[:count])

    def _has_points(self) -> bool:
        random = np.random.default_rng(0)
        attempts = (self.sample(count, random) for count in (8, 256, 1024))
        slices = (points for points, _ in zip(self.grid(), range(64), strict=False))
        return any(self.params(unit) is not None for source in (attempts, slices) for found in source for unit in found)


def _least_step(slopes: Array, wanted: Array) -> Array:
    """For each point, the shortest step that changes its slacks by the wanted amounts, to first order."""
    gram = slopes @ slopes.swapaxes(1, 2)
    ridge = (1e-13 * gram.diagonal(axis1=1, axis2=2) + 1e-30)[:, :, None] * np.eye(gram.shape[1])
    return np.asarray((np.linalg.solve(gram + ridge, wanted[:, :, None]) * slopes).sum(axis=1))
