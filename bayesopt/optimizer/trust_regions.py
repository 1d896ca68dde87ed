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

# Boxes around the best point. Radii are shares of an axis.
_RADII = (None, 0.13, 0.35, 0.13)  # one for each turn of a cycle; None is the whole space
_BOXES_FROM = 5  # results; before that, the best says little about where to look
_MAX_SHARE_ON_BOUNDS = 0.1  # of the best point's numbers, while it counts as inside
_BOUND = 0.5 - 1e-9  # from the middle of an axis, less rounding error

# Refining the best point.
_REFINING_FROM = 64  # results; before that, it gains nothing
_NEIGHBOURS = 31  # the most results that a neighbourhood's own surrogates see
_MIN_RADIUS = 0.01  # so that a tight cluster of results still leaves room to move

# After a stall.
_STALLED_GAIN = 1e-3  # of the progress so far: gaining no more than this is a stall
_STALL_CYCLE = 8  # turns
_IMPROVING_TURNS = 2  # of each cycle, in case the basin has more to give after all

# Looking for another basin.
_BASIN_RADII = (0.04, 0.4)  # drawn evenly on a log scale, since the basins' size is unknown
_EXPLORED_BASIN = 4  # results for each parameter: a basin with so many has had its turn
_MIN_BASIN_RESULTS = 8  # for its surrogates to be fitted on
_RECENT = 1500  # the results among which basins are looked for, which bounds the time
_CONTENDERS = 300  # the best of them, which may be a basin's bottom


class Aim(Enum):
    IMPROVE = auto()  # any improvement on the best result
    REFINE = auto()  # the same, with a model of its nearest neighbours alone
    LEAP = auto()  # only a large improvement, anywhere
    BASIN = auto()  # an improvement on the bottom of another basin, with a model of its neighbours
    GAP = auto()  # the point farthest from every trial


_ELSEWHERE = (Aim.LEAP, Aim.BASIN, Aim.LEAP, Aim.BASIN, Aim.GAP)  # one is drawn, so a gap is half as likely


@dataclass(frozen=True)
class TrustRegion:
    aim: Aim
    rows: Rows  # the results that its surrogates see
    radius: float | None = None  # None is the whole space

    @property
    def is_local(self) -> bool:
        return self.aim in (Aim.REFINE, Aim.BASIN)


def model_size(dimensions: int) -> int:
    """The most results that a surrogate holds, which bounds the time of a suggestion."""
    return min(140 + 4 * dimensions, 400)


class TrustRegions:
    """Chooses the trust regions of one ask. `rows` are the results that the main surrogates see."""

    def __init__(self, data: TrainingData, random: np.random.Generator) -> None:
        self._data = data
        self._encoding = data.history.encoding
        self._units = data.history.units
        self._objectives = data.history.definition.objectives
        self._has_smooth_axis = bool(self._encoding.is_smooth.any())
        self._losses = _scalarized_losses(data, random)
        self.rows = data.measured
        size = model_size(self._encoding.dimensions)
        if len(self.rows) > size:
            best = self.rows[self._losses[self.rows].argmin()]
            far = size // 4  # so that the model still knows the rest of the space
            self.rows = self._around(self.rows, best, near=size - far, far=far)

    def due(self, number: int, surrogates: Surrogates, random: np.random.Generator) -> TrustRegion:
        """For the trial of this number."""
        if not self._has_smooth_axis:
            return TrustRegion(Aim.IMPROVE, self.rows)
        if number % _STALL_CYCLE >= _IMPROVING_TURNS and self._has_stalled():
            return self.elsewhere(surrogates, random)
        results = len(self._data.measured)
        has_front = len(self._objectives) > 1  # each box then lies around a point of it
        if number % 2 == 1 and results >= _REFINING_FROM and not has_front:
            return self._neighbourhood_of_best()
        if results >= _BOXES_FROM and (has_front or self._is_best_inside()):
            return TrustRegion(Aim.IMPROVE, self.rows, _RADII[number % len(_RADII)])
        return TrustRegion(Aim.IMPROVE, self.rows)

    def elsewhere(self, surrogates: Surrogates, random: np.random.Generator) -> TrustRegion:
        """For when the best point's basin has nothing more to give."""
        aim = _ELSEWHERE[random.integers(len(_ELSEWHERE))] if self._has_smooth_axis else Aim.LEAP
        if aim is Aim.BASIN:
            return self._unexplored_basin(surrogates, random) or TrustRegion(Aim.LEAP, self.rows)
        return TrustRegion(aim, self.rows)

    def _neighbourhood_of_best(self) -> TrustRegion:
        """Its box holds half of the neighbours."""
        best = int(self._losses.argmin())
        rows = self._around(self.rows, best, near=_NEIGHBOURS, far=0)
        gaps = np.abs(self._units[rows] - self._units[best])[:, self._encoding.is_smooth]
        radius = float(np.median(gaps.max(axis=1)))
        return TrustRegion(Aim.REFINE, rows, max(radius, _MIN_RADIUS))

    def _is_best_inside(self) -> bool:
        """A best point inside suggests a basin. One on the bounds suggests slopes, which long steps climb fastest."""
        encoding = self._encoding
        best = self._units[[self._losses.argmin()]]
        from_middle = encoding.along_lines(best)[0, encoding.is_smooth[encoding.lines]]
        on_bounds = np.count_nonzero(np.abs(from_middle) > _BOUND)
        return bool(on_bounds <= _MAX_SHARE_ON_BOUNDS * len(from_middle))

    def _has_stalled(self) -> bool:
        losses = self._losses[self._data.measured]
        window = 10 + 2 * self._encoding.dimensions  # gains come more slowly with more parameters
        if len(self._objectives) != 1 or len(losses) < 2 * window:
            return False
        recent_gain = losses[:-window].min() - losses.min()
        return bool(recent_gain <= _STALLED_GAIN * self._data.progress(self._objectives[0]))

    def _unexplored_basin(self, surrogates: Surrogates, random: np.random.Generator) -> TrustRegion | None:
        """Draw a radius. A local minimum is a result with no better one within it. Take the best with few neighbours.

        Its surrogates see no better result, so it has a best of its own to improve on.
        """
        dimensions = self._encoding.dimensions
        radius = float(log_uniform(*_BASIN_RADII, (), random))
        rows = np.union1d(self._data.measured[-_RECENT:], self.rows)
        ranked = rows[np.argsort(self._losses[rows], kind="stable")]
        features = self._encoding.features(self._units[ranked])
        distances = cdist(features[:_CONTENDERS], features, "sqeuclidean")
        is_near = distances < radius**2 * dimensions / 3  # the mean square distance from a box's centre

        # `minima` holds ranks. The first is the best result itself, whose basin is the one to leave.
        best_nearby = is_near.argmax(axis=1)
        minima = np.flatnonzero(best_nearby == np.arange(len(is_near)))[1:]
        minima = minima[is_near[minima].sum(axis=1) < _EXPLORED_BASIN * dimensions]
        minima = minima[len(ranked) - minima >= _MIN_BASIN_RESULTS]
        nearest_better = np.array([distances[rank, :rank].argmin() for rank in minima], dtype=int)
        minima = minima[self._are_apart(surrogates, ranked[minima], ranked[nearest_better])]
        if not len(minima):
            return None
        no_better = ranked[minima[0] :]
        return TrustRegion(Aim.BASIN, self._around(no_better, no_better[0], near=_NEIGHBOURS, far=0), radius)

    def _are_apart(self, surrogates: Surrogates, rows: Rows, better_rows: Rows) -> Mask:
        """Whether a ridge lies halfway to the better result. If not, a search would slide into that one's basin."""
        if not len(rows):
            return np.zeros(0, dtype=bool)
        points = self._units[rows]
        better = self._units[better_rows]
        halfway = np.where(self._encoding.is_category, points, (points + better) / 2)
        surrogate = surrogates.metrics[surrogates.definition.targets[0]]
        means = surrogate.moments(np.vstack([points, halfway])).means.mean(axis=0)
        at_points, at_halfway = np.split(means, 2)
        differ_in_choice = (points != better)[:, self._encoding.categories].any(axis=1)
        return np.asarray((at_halfway > at_points) | differ_in_choice)

    def _around(self, rows: Rows, centre: int, near: int, far: int) -> Rows:
        """Of these rows, the `near` closest to the centre's, and an even sample of `far` others."""
        if 2 * len(rows) > len(self._units):  # measuring all the points is then cheaper than gathering these
            distances = self._encoding.distances(self._units, self._units[centre])[rows]
        else:
            distances = self._encoding.distances(self._units[rows], self._units[centre])
        return rows[near_and_far(distances, near, far)]


def _scalarized_losses(data: TrainingData, random: np.random.Generator) -> Array:
    """One number for each trial, lower for the better. Infeasible trials rank after feasible, and unmeasured last."""
    definition = data.history.definition
    if definition.has_only_limits:
        losses = -data.history.margins()
    elif len(definition.targets) == 1:
        losses = data.losses(definition.targets[0])
    else:  # Chebyshev scalarization with random weights, so that asks favour different parts of the front
        scaled = [_from_0_to_1(data.losses(metric)) for metric in definition.targets]
        weights = random.dirichlet(np.ones(len(scaled)))
        losses = np.max(weights[:, None] * scaled, axis=0)
    known = losses[~np.isnan(losses)]
    if not len(known):
        return np.zeros(len(losses))
    spread = np.ptp(known)
    penalized = np.where(data.history.feasible, losses, losses + spread)
    return np.where(np.isnan(losses), known.max() + 2 * spread, penalized)


def _from_0_to_1(losses: Array) -> Array:
    lowest = np.nanmin(losses)
    spread = np.nanmax(losses) - lowest
    return np.asarray((losses - lowest) / (spread or 1))
