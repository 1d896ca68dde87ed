"""Where the next suggestion looks, and which results its surrogates see.

While the best point lies inside the bounds, suggestions take turns between boxes around it and the whole space. In a
long study, every other turn refines the best point with a model of its neighbours. Once its basin has nothing more to
give, they go elsewhere: for a large improvement, to another basin, or to the widest gap.
"""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from scipy.spatial.distance import cdist

from bayesopt.gp.arrays import Array, Mask, Rows
from bayesopt.gp.local import near_and_far
from bayesopt.surrogate.sampling import log_uniform
from bayesopt.surrogate.surrogates import Surrogates
from bayesopt.surrogate.training import TrainingData

_RADII = (None, 0.13, 0.35, 0.13)  # of the box in each turn, as shares of an axis; None is the whole space
_SMALLEST_RADIUS = 0.01
_BOXES_FROM = 5  # results
_ON_BOUNDS = 0.1  # the share of the best point's numbers that may lie on a bound while it counts as inside
_STALLED = 1e-3  # of the progress so far
_RESOLUTIONS = (0.04, 0.4)  # the radii at which basins are looked for
_REFINING_FROM = 64  # results; before that, it gains nothing
_NEIGHBOURS = 31  # the most results that a neighbourhood's own surrogates see
_FEWEST_BASIN_RESULTS = 8
_RECENT = 1500  # the results among which basins are looked for
_CONTENDERS = 300  # and the best of them, which may be a basin's bottom


class Aim(Enum):
    IMPROVE = auto()  # any improvement on the best result
    REFINE = auto()  # the same, as its nearest neighbours alone see it
    LEAP = auto()  # only a large one
    BASIN = auto()  # on the bottom of another basin, as its neighbours see it
    GAP = auto()  # the point farthest from every trial


_ELSEWHERE = (Aim.LEAP, Aim.BASIN, Aim.LEAP, Aim.BASIN, Aim.GAP)


@dataclass(frozen=True)
class TrustRegion:
    aim: Aim
    rows: Rows
    radius: float | None = None  # None is the whole space

    @property
    def is_local(self) -> bool:
        return self.aim in (Aim.REFINE, Aim.BASIN)


def model_size(dimensions: int) -> int:
    """The most results that a surrogate holds, which bounds the time of a suggestion."""
    return min(140 + 4 * dimensions, 400)


class TrustRegions:
    def __init__(self, data: TrainingData, random: np.random.Generator) -> None:
        self._data, self._encoding = data, data.history.encoding
        self._merits = _merits(data, random)
        self.rows = data.measured  # those that the main surrogates see
        size = model_size(self._encoding.dimensions)
        if len(self.rows) > size:
            best = self.rows[self._merits[self.rows].argmin()]
            self.rows = self._around(self.rows, best, near=size - size // 4, far=size // 4)

    def at(self, number: int, surrogates: Surrogates, random: np.random.Generator) -> TrustRegion:
        """For the trial of this number. After a stall, one turn in four still tries to improve."""
        if number % 8 > 1 and self._has_stalled():
            return self.elsewhere(surrogates, random)
        has_front = len(self._data.history.definition.objectives) > 1  # each box then lies around a point of it
        if number % 2 and self._can_refine() and not has_front:
            return self._neighbourhood_of_best()
        can_box = len(self._data.measured) >= _BOXES_FROM and self._encoding.is_smooth.any()
        is_boxed = can_box and (has_front or self._is_best_inside())
        return TrustRegion(Aim.IMPROVE, self.rows, _RADII[number % len(_RADII)] if is_boxed else None)

    def elsewhere(self, surrogates: Surrogates, random: np.random.Generator) -> TrustRegion:
        aim = _ELSEWHERE[random.integers(len(_ELSEWHERE))] if self._encoding.is_smooth.any() else Aim.LEAP
        if aim is Aim.BASIN:
            return self._young_basin(surrogates, random) or TrustRegion(Aim.LEAP, self.rows)
        return TrustRegion(aim, self.rows)

    def _can_refine(self) -> bool:
        return len(self._data.measured) >= _REFINING_FROM and bool(self._encoding.is_smooth.any())

    def _neighbourhood_of_best(self) -> TrustRegion:
        units, best = self._data.history.units, int(self._merits.argmin())
        rows = self._around(self.rows, best, near=_NEIGHBOURS, far=0)
        gaps = np.abs(units[rows] - units[best])[:, self._encoding.is_smooth]
        return TrustRegion(Aim.REFINE, rows, max(float(np.median(gaps.max(axis=1))), _SMALLEST_RADIUS))

    def _is_best_inside(self) -> bool:
        """A best point on the bounds speaks of slopes, which long steps climb fastest. One inside speaks of a basin."""
        encoding = self._encoding
        places = encoding.along_lines(self._data.history.units[[self._merits.argmin()]])[
            0, encoding.is_smooth[encoding.lines]
        ]
        on_bounds = np.count_nonzero(np.abs(places) > 0.5 - 1e-9)
        return bool(on_bounds <= _ON_BOUNDS * len(places))

    def _has_stalled(self) -> bool:
        objectives, merits = self._data.history.definition.objectives, self._merits[self._data.measured]
        window = 10 + 2 * self._encoding.dimensions
        if len(objectives) != 1 or len(merits) < 2 * window or not self._encoding.is_smooth.any():
            return False
        return bool(merits[:-window].min() - merits.min() <= _STALLED * self._data.progress(objectives[0]))

    def _young_basin(self, surrogates: Surrogates, random: np.random.Generator) -> TrustRegion | None:
        """Draw a radius. A local minimum is a result with no better one within it. Take the best with few neighbours.

        Its surrogates see no better result, so it has a best of its own to improve on.
        """
        dimensions = self._encoding.dimensions
        radius = float(log_uniform(*_RESOLUTIONS, (), random))
        rows = np.union1d(self._data.measured[-_RECENT:], self.rows)
        rows = rows[np.argsort(self._merits[rows], kind="stable")]
        features = self._encoding.features(self._data.history.units[rows])
        distances = cdist(features[:_CONTENDERS], features, "sqeuclidean")
        is_near = distances < radius**2 * dimensions / 3
        minima = np.flatnonzero(is_near.argmax(axis=1) == np.arange(len(is_near)))[1:]
        young = minima[is_near[minima].sum(axis=1) < 4 * dimensions]
        young = young[len(rows) - young >= _FEWEST_BASIN_RESULTS]
        nearest_better = np.array([distances[place, :place].argmin() for place in young], dtype=int)
        young = young[self._are_apart(surrogates, rows[young], rows[nearest_better])]
        if not len(young):
            return None
        no_better = rows[young[0] :]
        return TrustRegion(Aim.BASIN, self._around(no_better, no_better[0], near=_NEIGHBOURS, far=0), radius)

    def _are_apart(self, surrogates: Surrogates, rows: Rows, better: Rows) -> Mask:
        """Whether a ridge lies halfway to the better result. If not, a search would slide into that one's basin."""
        if not len(rows):
            return np.zeros(0, dtype=bool)
        units = self._data.history.units
        halfway = np.where(self._encoding.is_category, units[rows], (units[rows] + units[better]) / 2)
        surrogate = surrogates.metrics[surrogates.definition.targets[0]]
        here, between = np.split(surrogate.moments(np.vstack([units[rows], halfway])).means.mean(axis=0), 2)
        differ_in_choice = (units[rows] != units[better])[:, self._encoding.categories].any(axis=1)
        return np.asarray((between > here) | differ_in_choice)

    def _around(self, rows: Rows, centre: int, near: int, far: int) -> Rows:
        units = self._data.history.units
        is_most = 2 * len(rows) > len(units)  # then it is cheaper to measure all than to gather these
        distances = self._encoding.distances(units if is_most else units[rows], units[centre])
        return rows[near_and_far(distances[rows] if is_most else distances, near, far)]


def _merits(data: TrainingData, random: np.random.Generator) -> Array:
    """One number for each trial, lower for the better; infeasible ones come last. Objectives get random weights."""
    definition = data.history.definition
    columns = [-data.history.margins()] if definition.has_only_limits else list(map(data.losses, definition.targets))
    merits = columns[0]
    if len(columns) > 1:
        scaled = [(losses - np.nanmin(losses)) / (np.nanmax(losses) - np.nanmin(losses) or 1) for losses in columns]
        merits = np.max(random.dirichlet(np.ones(len(columns)))[:, None] * scaled, axis=0)
    known = merits[~np.isnan(merits)]
    worst, spread = (known.max(), np.ptp(known)) if len(known) else (0, 0)
    return np.where(np.isnan(merits), worst + 2 * spread, merits + spread * ~data.history.feasible)
