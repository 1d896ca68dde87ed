"""The part of the unit cube that may be suggested: the space, less what rules, candidates and pins exclude."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from bayesopt.errors import InvalidArgument, shown
from bayesopt.gp.arrays import Array, Mask
from bayesopt.space import Params
from bayesopt.space.rules import Rule
from bayesopt.surrogate.catalogue import Catalogue
from bayesopt.surrogate.encoding import SAME_POINT, Encoding
from bayesopt.surrogate.listing import GaveUp, Listing
from bayesopt.surrogate.projection import Projection
from bayesopt.surrogate.rulebook import Rulebook

_LISTED_AT_ONCE = 4096
_FIRST_SAMPLE = 8  # it finds a point in most regions
_FEW_TERMS = 100  # with more, a long search for each constraint that may be at fault takes too long
_MANY_TERMS = 1_000  # and with more, even a short one does
_ROUNDS = 400  # of listing, which go through about half a million points


@dataclass(frozen=True)
class Region:
    encoding: Encoding
    rules: Sequence[Rule]
    pins: Params = field(default_factory=dict)
    required: tuple[str, ...] = ()  # parameters that must be active
    catalogue: Catalogue | None = None

    def pinning(self, params: Params) -> Self:
        return self if params.items() <= self.pins.items() else replace(self, pins=self.pins | params)

    def fixing(self, params: Params) -> Self:
        """As `pinning`, where they must also be active."""
        return replace(self, pins=self.pins | params, required=tuple(params)) if params else self

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        """A periodic coordinate may leave the cube, since snapping wraps it round."""
        encoding = self.encoding
        low, high = np.where(encoding.is_periodic, -1.0, 0.0), np.where(encoding.is_periodic, 2.0, 1.0)
        if self.pins:
            pinned = [encoding.columns[name] for name in self.pins]
            low[pinned] = high[pinned] = encoding.encode([self.pins])[0, pinned]
        return low, high

    @cached_property
    def rulebook(self) -> Rulebook:
        return Rulebook(self.encoding, self.rules)

    @cached_property
    def listed(self) -> Array:
        """The candidates that lie in it."""
        assert self.catalogue is not None
        units, columns = self.catalogue.units, [self.encoding.columns[name] for name in self.pins]
        if not columns:
            return units
        units = units[np.abs(units[:, columns] - self.bounds[0][columns]).max(axis=1) < SAME_POINT]
        return np.asarray(units[self._has_required(units)])

    def params(self, unit: Array) -> Params | None:
        """The user's values, or None if on those exact numbers a rule does not hold."""
        decoded = self.catalogue.params(unit) if self.catalogue else self.encoding.decode(unit)
        if decoded is None:
            return None
        params = {name: self.pins.get(name, value) for name, value in decoded.items()}
        return params if all(rule.holds(params) for rule in self.rules) else None

    def clipped(self, units: Array) -> Array:
        return self.encoding.snap(np.minimum(np.maximum(units, self.bounds[0]), self.bounds[1]))

    def contains(self, snapped: Array) -> Mask:
        inside = self._has_required(snapped)
        if self.catalogue:
            return inside & (self.catalogue.places(snapped) >= 0)
        return inside & self.rulebook.hold(snapped) if self.rules and len(snapped) else inside

    def project_feasible(self, units: Array, random: np.random.Generator, overshoot: float = 0.0) -> Array:
        """Points of the region near these; fewer, if some cannot be mended.

        With an `overshoot` of 1, they go up to as far inside an inequality as they were outside it.
        """
        points = self.project(units, random, overshoot)
        return points[self.contains(points)] if self.rules or self.required or self.catalogue else points

    def project(
        self, units: Array, random: np.random.Generator, overshoot: float = 0.0, held: Sequence[int] = ()
    ) -> Array:
        """As `project_feasible`, but with a row for each, even where that failed. The `held` columns do not move."""
        encoding, points = self.encoding, self.clipped(units)
        if self.catalogue and len(points):
            return self._nearest_listed(points, random)
        if not self.rules or not len(points):
            return points
        if len(points) > self.rulebook.most_points:
            rows = np.linspace(0, len(points) - 1, self.rulebook.most_points).astype(int)
            points[rows] = self.project(units[rows], random, overshoot, held)
            return points
        mended, binding = self.rulebook.choose(points, random)
        points = self.clipped(mended)
        if not binding.any():
            return points
        is_free = ~encoding.is_category & (self.bounds[0] < self.bounds[1]) & ~np.isin(range(encoding.dimensions), held)
        projection = Projection(self.rulebook, encoding.active(points) & is_free, binding)
        points = encoding.snap(projection.onto(points, overshoot * random.random((len(points), 1))))
        points = projection.after_rounding(points, random)
        tidy = encoding.snap(np.where(is_free & (np.abs(points - points.round()) < 1e-9), points.round(), points))
        is_exact = (np.abs(self.rulebook.slack(tidy) * binding)[:, self.rulebook.is_equality] < 1e-14).all(axis=1)
        return np.where((self.contains(tidy) & is_exact)[:, None], tidy, points)  # 100, not 99.999999999

    def sample(self, count: int, random: np.random.Generator) -> Array:
        if self.catalogue:
            return np.asarray(self.listed[random.choice(len(self.listed), min(count, len(self.listed)), replace=False)])
        return self.project_feasible(random.random((count, self.encoding.dimensions)), random, overshoot=1)

    def every_point(self, rounds: int = _ROUNDS) -> Iterator[Array]:
        """In slices, lazily. If there are too many, or the region is continuous and not empty, it raises GaveUp."""
        if self.catalogue:
            yield from np.split(self.listed, range(_LISTED_AT_ONCE, len(self.listed), _LISTED_AT_ONCE))
            return
        listing = Listing(self.encoding, self.rules, self.pins)
        for levels in listing.points(rounds):
            if not listing.is_finite:
                raise GaveUp
            axes = zip(self.encoding.axes.values(), levels.T, strict=True)
            points = self.clipped(np.column_stack([axis.snap(np.zeros(len(own)), own) for axis, own in axes]))
            yield points[self.contains(points)]

    def require_points(self) -> None:
        """Refuses rules that no point meets, naming the first that cannot join those before it."""
        has_points = self._has_points()
        if has_points:
            return
        count = self._suspects()
        if count < len(self.rules):
            has_earlier_points = self._first(count)._has_points()
            if has_earlier_points:  # they were only hard to find
                count = len(self.rules)
            else:
                has_points = has_earlier_points
        if count == 0:
            raise InvalidArgument(f"fixed: {shown(list(self.required))} cannot all be active with these values")
        others = " together with the constraints before it" * (count > 1) + " and the fixed values" * bool(self.pins)
        is_proven = has_points is False
        verdict = "no point within the bounds meets it" if is_proven else "a long search found no point that meets it"
        raise InvalidArgument(f"constraint {shown(self.rules[count - 1].text)}: {verdict}{others}")

    def _has_required(self, snapped: Array) -> Mask:
        if not self.required:
            return np.ones(len(snapped), dtype=bool)
        columns = [self.encoding.columns[name] for name in self.required]
        return np.asarray(self.encoding.active(snapped)[:, columns].all(axis=1))

    def _nearest_listed(self, points: Array, random: np.random.Generator) -> Array:
        """Those that are listed stay. The others go to the nearest of a sample."""
        pool, features = self.sample(_LISTED_AT_ONCE, random), self.encoding.features
        if not len(pool):
            return points
        nearest = pool[cdist(features(points), features(pool), "sqeuclidean").argmin(axis=1)]
        return np.where(self.contains(points)[:, None], points, nearest)

    def _first(self, count: int) -> Self:
        return replace(self, rules=self.rules[:count])

    def _suspects(self) -> int:
        """How many of the first rules seem to leave no point. The larger they are, the less it searches."""
        counts = range(len(self.rules))
        if self.rulebook.terms <= _FEW_TERMS:
            return bisect_left(counts, True, key=lambda count: not self._first(count)._has_points())
        if self.rulebook.terms <= _MANY_TERMS:
            return bisect_left(counts, True, key=lambda count: not self._first(count)._has_easy_points())
        return len(self.rules)

    def _has_easy_points(self) -> bool:
        return len(self.sample(_FIRST_SAMPLE, np.random.default_rng(0))) > 0

    def _has_points(self) -> bool | None:
        """None if the search gave up."""
        random = np.random.default_rng(0)
        samples = (self.sample(count, random) for count in (_FIRST_SAMPLE, 256, 1024))
        try:
            return any(self.params(unit) is not None for found in chain(samples, self.every_point()) for unit in found)
        except GaveUp:
            return None
