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
from bayesopt.gp.local import thinned
from bayesopt.space import Params
from bayesopt.space.rules import Rule
from bayesopt.surrogate.catalogue import Catalogue
from bayesopt.surrogate.encoding import SAME_POINT, Encoding
from bayesopt.surrogate.listing import GaveUp, Listing
from bayesopt.surrogate.projection import Projection
from bayesopt.surrogate.rulebook import Rulebook

_LISTED_AT_ONCE = 4096  # candidates; it bounds the size of the arrays that are built from them
_FIRST_SAMPLE = 8  # it finds a point in most regions
_SAMPLES = (_FIRST_SAMPLE, 256, 1024)  # tried in turn before the points are listed
_NEAR_END = 1e-9  # of an axis; a projection that stops so near an end was meant to reach it
_EXACT = 1e-14  # the slack that an equality may have after tidying
_FEW_TERMS = 100  # with more, a long search for each constraint that may be at fault takes too long
_MANY_TERMS = 1_000  # and with more, even a short one does
_ROUNDS = 400  # of listing, which go through about half a million points


@dataclass(frozen=True)
class Region:
    encoding: Encoding
    rules: Sequence[Rule]
    pins: Params = field(default_factory=dict)  # the values that these parameters have wherever they are active
    required: tuple[str, ...] = ()  # parameters that must be active
    catalogue: Catalogue | None = None

    def pinning(self, params: Params) -> Self:
        """The part in which these parameters have these values, or are inactive."""
        return self if params.items() <= self.pins.items() else replace(self, pins=self.pins | params)

    def fixing(self, params: Params) -> Self:
        """As `pinning`, where they must also be active."""
        return replace(self, pins=self.pins | params, required=tuple(params)) if params else self

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        """A periodic coordinate may leave the cube, since snapping wraps it round."""
        encoding = self.encoding
        low = np.where(encoding.is_periodic, -1.0, 0.0)
        high = np.where(encoding.is_periodic, 2.0, 1.0)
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
        units = self.catalogue.units
        if not self.pins:
            return units
        columns = [self.encoding.columns[name] for name in self.pins]
        pinned, _ = self.bounds
        units = units[np.abs(units[:, columns] - pinned[columns]).max(axis=1) < SAME_POINT]
        return np.asarray(units[self._has_required(units)])

    def params(self, unit: Array) -> Params | None:
        """The user's values, or None if on those exact numbers a rule does not hold."""
        decoded = self.catalogue.params(unit) if self.catalogue else self.encoding.decode(unit)
        if decoded is None:
            return None
        params = {name: self.pins.get(name, value) for name, value in decoded.items()}
        return params if all(rule.holds(params) for rule in self.rules) else None

    def clipped(self, units: Array) -> Array:
        """Snapped, and with the pins applied. The rules may not hold."""
        low, high = self.bounds
        return self.encoding.snap(np.minimum(np.maximum(units, low), high))

    def contains(self, snapped: Array) -> Mask:
        inside = self._has_required(snapped)
        if self.catalogue:
            return inside & (self.catalogue.places(snapped) >= 0)
        return inside & self.rulebook.hold(snapped) if self.rules and len(snapped) else inside

    def project_feasible(self, units: Array, random: np.random.Generator, overshoot: float = 0.0) -> Array:
        """Points of the region near these; fewer, if some cannot be moved into it.

        With an `overshoot` of 1, they go up to as far inside an inequality as they were outside it.
        """
        points = self.project(units, random, overshoot)
        return points[self.contains(points)] if self.rules or self.required or self.catalogue else points

    def project(
        self, units: Array, random: np.random.Generator, overshoot: float = 0.0, held: Sequence[int] = ()
    ) -> Array:
        """As `project_feasible`, but with a row for each, even where that failed. The `held` columns do not move."""
        points = self.clipped(units)
        if self.catalogue and len(points):
            return self._nearest_listed(points, random)
        if not self.rules or not len(points):
            return points
        if len(points) > self.rulebook.most_points:  # the others stay as they are
            rows = thinned(np.arange(len(points)), self.rulebook.most_points)
            points[rows] = self.project(units[rows], random, overshoot, held)
            return points
        with_allowed_choices, binding = self.rulebook.choose(points, random)
        points = self.clipped(with_allowed_choices)
        if not binding.any():
            return points
        encoding = self.encoding
        low, high = self.bounds
        is_free = ~encoding.is_category & (low < high) & ~np.isin(range(encoding.dimensions), held)
        projection = Projection(self.rulebook, encoding.active(points) & is_free, binding)
        points = encoding.snap(projection.onto(points, overshoot * random.random((len(points), 1))))
        points = projection.after_rounding(points, random)
        return self._tidied(points, is_free, binding)

    def sample(self, count: int, random: np.random.Generator) -> Array:
        """Up to so many points at random."""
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
            zeros = np.zeros(len(levels))  # each axis's first level, from which the others are shifts
            axes = self.encoding.axes.values()
            columns = [axis.snap(zeros, shifts) for axis, shifts in zip(axes, levels.T, strict=True)]
            points = self.clipped(np.column_stack(columns))
            yield points[self.contains(points)]

    def require_points(self) -> None:
        """Refuses rules that no point meets, naming the first that cannot join those before it."""
        has_points = self._has_points()
        if has_points:
            return
        is_proven = has_points is False
        count = self._fewest_conflicting()
        if count < len(self.rules):
            first_have_points = self._first(count)._has_points()
            if first_have_points:  # they were only hard to find
                count = len(self.rules)
            else:
                is_proven = first_have_points is False
        if count == 0:
            raise InvalidArgument(f"fixed: {shown(list(self.required))} cannot all be active with these values")
        others = ""
        if count > 1:
            others += " together with the constraints before it"
        if self.pins:
            others += " and the fixed values"
        verdict = "no point within the bounds meets it" if is_proven else "a long search found no point that meets it"
        raise InvalidArgument(f"constraint {shown(self.rules[count - 1].text)}: {verdict}{others}")

    def _tidied(self, points: Array, is_free: Mask, binding: Mask) -> Array:
        """On the ends of their axes where they all but are, if the rules still hold: 100, not 99.999999999."""
        ends = points.round()
        is_near_end = is_free & (np.abs(points - ends) < _NEAR_END)
        tidy = self.encoding.snap(np.where(is_near_end, ends, points))
        errors = np.abs(self.rulebook.slack(tidy) * binding)[:, self.rulebook.is_equality]
        is_valid = self.contains(tidy) & (errors < _EXACT).all(axis=1)
        return np.where(is_valid[:, None], tidy, points)

    def _has_required(self, snapped: Array) -> Mask:
        if not self.required:
            return np.ones(len(snapped), dtype=bool)
        columns = [self.encoding.columns[name] for name in self.required]
        return np.asarray(self.encoding.active(snapped)[:, columns].all(axis=1))

    def _nearest_listed(self, points: Array, random: np.random.Generator) -> Array:
        """Those that are listed stay. The others go to the nearest of a sample."""
        pool = self.sample(_LISTED_AT_ONCE, random)
        if not len(pool):
            return points
        distances = cdist(self.encoding.features(points), self.encoding.features(pool), "sqeuclidean")
        nearest = pool[distances.argmin(axis=1)]
        return np.where(self.contains(points)[:, None], points, nearest)

    def _first(self, count: int) -> Self:
        """The region of the first so many rules."""
        return replace(self, rules=self.rules[:count])

    def _fewest_conflicting(self) -> int:
        """How many of the first rules seem to leave no point. The more terms they have, the less it searches."""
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
        samples = (self.sample(count, random) for count in _SAMPLES)
        try:
            for found in chain(samples, self.every_point()):
                if any(self.params(unit) is not None for unit in found):
                    return True
        except GaveUp:
            return None
        return False
