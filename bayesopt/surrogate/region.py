"""The part of the unit cube that may be suggested: the space, less what constraints and pins rule out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from bayesopt.errors import InvalidArgument, shown
from bayesopt.gp.arrays import Array, Mask
from bayesopt.space import Params
from bayesopt.space.constraints import Comparison
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.projection import Constraints, Projection

_GRID_AT_ONCE = 4096
GRID_SLICES = 64  # how many slices a search for a point goes through before it gives up
LISTED_POINTS = GRID_SLICES * _GRID_AT_ONCE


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
            columns = [self.encoding.columns[name] for name in self.required]
            inside &= self.encoding.active(snapped)[:, columns].all(axis=1)
        return inside & self.constraints.hold(snapped) if self.comparisons else inside

    def project_feasible(self, units: Array, random: np.random.Generator, overshoot: float = 0.0) -> Array:
        """Points of the region near these; fewer, if some cannot be mended.

        With an `overshoot` of 1, they go up to as far inside an inequality as they were outside it.
        """
        points = self.project(units, random, overshoot)
        return points[self.contains(points)] if self.comparisons or self.required else points

    def project(
        self, units: Array, random: np.random.Generator, overshoot: float = 0.0, held: Sequence[int] = ()
    ) -> Array:
        """As `project_feasible`, but with a row for each, even where that failed. The `held` columns do not move."""
        encoding, points = self.encoding, self.clipped(units)
        if not self.comparisons or not len(points):
            return points
        is_free = ~encoding.is_category & (self.bounds[0] < self.bounds[1]) & ~np.isin(range(encoding.dimensions), held)
        projection = Projection(self.constraints, encoding.active(points) & is_free)
        points = encoding.snap(projection.onto(points, overshoot * random.random((len(points), 1))))
        points = projection.after_rounding(points, random)
        tidy = encoding.snap(np.where(is_free & (np.abs(points - points.round()) < 1e-9), points.round(), points))
        is_exact = (np.abs(self.constraints.slack(tidy)[:, self.constraints.is_equality]) < 1e-14).all(axis=1)
        return np.where((self.contains(tidy) & is_exact)[:, None], tidy, points)  # 100, not 99.999999999

    def sample(self, count: int, random: np.random.Generator) -> Array:
        return self.project_feasible(random.random((count, self.encoding.dimensions)), random, overshoot=1)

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
            others = " together with the constraints before it" * (count > 1)
            others += " and the fixed values" * bool(self.pins)
            text = shown(self.comparisons[count - 1].text)
            raise InvalidArgument(f"constraint {text}: found no point within the bounds that meets it{others}")

    @cached_property
    def constraints(self) -> Constraints:
        return Constraints(self.encoding, self.comparisons)

    def _first(self, count: int) -> Self:
        return replace(self, comparisons=self.comparisons[:count])

    def _has_points(self) -> bool:
        random = np.random.default_rng(0)
        attempts = (self.sample(count, random) for count in (8, 256, 1024))
        slices = (points for points, _ in zip(self.grid(), range(GRID_SLICES), strict=False))
        return any(self.params(unit) is not None for source in (attempts, slices) for found in source for unit in found)
