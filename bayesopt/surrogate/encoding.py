"""A point's three forms: the user's params, a row in the unit cube, and the features that kernels see.

An inactive parameter rests at the middle of its axis, so it is never a cause for two points to differ.

features       the lines, the circles' cosines, their sines, and then an indicator for each choice
place          an index among the lines or among the categories, where a column is one among all the parameters
descriptions   the coordinates that descriptors give to the choices, for all categories side by side
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from bayesopt.gp.arrays import Array, Mask, Rows
from bayesopt.space import Choice, Params, Space
from bayesopt.surrogate import descriptors, shortfall
from bayesopt.surrogate.axes import ChoiceAxis, FidelityAxis, axis

SAME_POINT = 1e-6  # of a continuous axis: closer than this, two settings are the same experiment
RESTING = 0.5  # the coordinate of an inactive parameter
_FEW_LEVELS = 8  # on a grid so coarse, rounding would undo most of a gradient step
_SAME_LEVEL = 1e-12  # a snapped coordinate differs from its level's by rounding alone
_MOST_INDICATORS = 4_000  # with 2,000 trials, they fill 64 MB
_SHORTEST_CODE = 16  # so that two choices all but never share one
_RADIUS = 0.35  # of the circle that a periodic parameter runs on


class Encoding:
    def __init__(self, space: Space) -> None:
        self.space = space
        self.dimensions = len(space)
        self.axes = {name: axis(parameter) for name, parameter in space.items()}
        self.columns = {name: column for column, name in enumerate(space)}
        self.fidelity = None
        if space.fidelity:
            name, highest = space.fidelity
            self.fidelity = FidelityAxis(name, self.columns[name], space[name], highest)

        # One entry for each column.
        self.levels = np.array([float(axis.cells or np.inf) for axis in self.axes.values()])
        self.is_category = np.array([not parameter.is_ordered for parameter in space.values()])
        self.is_periodic = np.array([axis.is_periodic for axis in self.axes.values()])
        is_fidelity = np.array([parameter.fidelity for parameter in space.values()])
        # Gradients lead well along these; the others are searched level by level.
        self.is_smooth = ~self.is_category & ~is_fidelity & (self.levels > _FEW_LEVELS)
        self.is_continuous = bool((np.isinf(self.levels) | is_fidelity).all())

        # The columns of each kind.
        self.lines = np.flatnonzero(~self.is_category & ~self.is_periodic & ~is_fidelity)
        self._circles = np.flatnonzero(self.is_periodic)
        self.categories = np.flatnonzero(self.is_category)
        self._discrete = [(column, axis) for column, axis in enumerate(self.axes.values()) if axis.cells]

        # The stretch takes the first and last level of a grid to the ends of its line.
        self._stretch = 1 + 1 / np.maximum(self.levels[self.lines] - 1, 1)
        self._spacings = self._line_spacings()

        self._conditions = self._parents_first_conditions()
        self.activity = np.where(is_fidelity, 0.0, 1.0)  # the share of the space in which each parameter is active
        for column, parent, wanted in self._conditions:
            self.activity[column] *= self.activity[parent] * len(wanted) / self.levels[parent]

        self.numeric_features = len(self.lines) + 2 * len(self._circles)
        self._choice_counts = self.levels[self.categories].astype(int)
        self._widths = _feature_widths(self._choice_counts)
        indicators = self.categories.repeat(self._widths)
        self.owners = np.concatenate([self.lines, self._circles, self._circles, indicators])  # each feature's column

        self._descriptor_tables = _descriptor_tables(space)
        widths = [table.shape[1] for table in self._descriptor_tables.values()]
        self.described = np.repeat(list(self._descriptor_tables), widths).astype(int)  # each description's category
        owned = self.described[:, None] == np.arange(len(self.categories))
        self.described_shares = owned / np.maximum(owned.sum(axis=0), 1)  # (descriptions, categories): for averaging

    def encode(self, points: Sequence[Params]) -> Array:
        units = np.full((len(points), self.dimensions), RESTING)
        for column, (name, along) in enumerate(self.axes.items()):
            rows = [row for row, point in enumerate(points) if name in point]
            units[rows, column] = along.encode([points[row][name] for row in rows])
        return units

    def decode(self, unit: Array) -> Params:
        values = zip(self.axes.items(), unit.tolist(), strict=True)
        return self.space.active({name: along.decode(value) for (name, along), value in values})

    def snap(self, units: Array) -> Array:
        """The nearest points of the space."""
        snapped: Array = np.minimum(np.maximum(units, 0.0), 1.0)
        if len(self._circles):
            snapped[:, self._circles] = units[:, self._circles] % 1
        for column, discrete in self._discrete:
            snapped[:, column] = discrete.snap(snapped[:, column])
        return np.where(self.active(snapped), snapped, RESTING) if self._conditions else snapped

    def keys(self, snapped: Array) -> list[bytes]:
        """Equal for the same experiment."""
        rounded = np.where(np.isinf(self.levels), np.rint(snapped / SAME_POINT), snapped)
        return [row.tobytes() for row in rounded + 0.0]  # adding 0 turns -0.0, whose bytes differ, into 0.0

    def active(self, units: Array) -> Mask:
        active = np.ones(units.shape, dtype=bool)
        for column, parent, wanted in self._conditions:
            is_met = (np.abs(units[:, parent, None] - wanted) < _SAME_LEVEL).any(axis=1)
            active[:, column] &= active[:, parent] & is_met
        return active

    def along_lines(self, units: Array) -> Array:
        """(m, lines): from -1/2 to 1/2, with an ordered list's numbers at their own spacing."""
        lines: Array = (units[:, self.lines] - 0.5) * self._stretch
        for place, spacing in self._spacings.items():
            even = np.linspace(-0.5, 0.5, len(spacing))
            lines[:, place] += np.interp(lines[:, place], even, spacing - 0.5 - even)
        return lines

    def around_circles(self, units: Array) -> Array:
        """The cosines of the periodic numbers, and then their sines."""
        if not len(self._circles):
            return units[:, :0]
        angles = 2 * np.pi * units[:, self._circles]
        return np.hstack([_RADIUS * np.cos(angles), _RADIUS * np.sin(angles)])

    def choices(self, units: Array) -> Array:
        """(m, categories): the index of each one's choice, or -1 if it is inactive."""
        indices: Array = np.floor(units[:, self.categories] * self._choice_counts)
        return np.where(self.active(units)[:, self.categories], indices, -1) if self._conditions else indices

    def descriptions(self, choices: Array) -> Array:
        """(m, descriptions): for these choices; 0 for a category that is inactive."""
        parts = [np.zeros((len(choices), 0))]
        for place, table in self._descriptor_tables.items():
            is_active = choices[:, [place]] >= 0
            parts.append(table[choices[:, place].astype(int)] * is_active)
        return np.hstack(parts)

    def shortfalls(self, units: Array) -> Array:
        """(m,): how far short of the highest fidelity each point is."""
        if self.fidelity is None:
            return np.zeros(len(units))
        return shortfall.shortfalls(self.fidelity.shares(units[:, self.fidelity.column]))

    def features(self, units: Array) -> Array:
        """(m, features). Two choices lie as far apart as a line's ends."""
        return np.hstack([self.along_lines(units), self.around_circles(units), self._indicators(self.choices(units))])

    def farthest_gaps(self, a: Array, b: Array) -> Array:
        """(a, b): the largest difference along any axis. Two choices are always a whole axis apart."""
        stretch = np.where(self.is_category, self.levels, 1)
        return np.asarray(cdist(a * stretch, b * stretch, "chebyshev"))

    def distances(self, units: Array, centre: Array) -> Array:
        """Squared, about as the features have them, without building those of a long history."""
        if len(self.lines) == self.dimensions:
            return np.asarray(cdist(centre[None], units, "sqeuclidean")[0], dtype=float)
        gaps = np.abs(units - centre)
        gaps[:, self._circles] = 2 * _RADIUS * np.sin(np.pi * gaps[:, self._circles])
        gaps[:, self.categories] = gaps[:, self.categories] > 0
        return np.asarray(np.vecdot(gaps, gaps))

    def _indicators(self, choices: Array) -> Array:
        """One-hot, or a code where a category has more choices than features. All are 0 if it is inactive."""
        indicators = np.zeros((len(choices), self._widths.sum()))
        starts = self._widths.cumsum() - self._widths
        is_coded = self._widths < self._choice_counts
        rows = np.arange(len(choices))[:, None]
        columns = (np.maximum(choices, 0) + starts).astype(int)[:, ~is_coded]
        indicators[rows, columns] = np.sqrt(0.5) * (choices[:, ~is_coded] >= 0)
        for start, chosen in zip(starts[is_coded], choices.T[is_coded].astype(int), strict=True):
            indicators[:, start : start + self._codes.shape[1]] = self._codes[chosen] * (chosen[:, None] >= 0)
        return indicators

    @cached_property
    def _codes(self) -> Array:
        """(choices, width): random signs that stand in for too many indicators. They lie as far apart, on average."""
        width = self._widths.max()
        signs = np.random.default_rng(0).choice([-1.0, 1.0], (self._choice_counts.max(), width))
        return np.asarray(signs * np.sqrt(0.5 / width))

    def _line_spacings(self) -> dict[int, Array]:
        """By place, for the ordered lists whose numbers have a spacing of their own."""
        axes = list(self.axes.values())
        spacings = {}
        for place, column in enumerate(self.lines):
            line = axes[column]
            if isinstance(line, ChoiceAxis) and line.spacing is not None:
                spacings[place] = line.spacing
        return spacings

    def _parents_first_conditions(self) -> list[tuple[int, int, Array]]:
        """Each condition as a column, its parent's column, and the parent's coordinates that meet it."""
        conditions = []
        for name in self.space.order:
            for parent, values in self.space[name].when.items():
                conditions.append((self.columns[name], self.columns[parent], self.axes[parent].encode(values)))
        return conditions


def _feature_widths(choice_counts: Rows) -> Rows:
    """How many features each category gets: one for each choice, unless that makes too many in all."""
    if choice_counts.sum() <= _MOST_INDICATORS:
        return choice_counts
    return np.minimum(choice_counts, max(_MOST_INDICATORS // len(choice_counts), _SHORTEST_CODE))


def _descriptor_tables(space: Space) -> dict[int, Array]:
    """By place, for the categories that have descriptors: the coordinates of their choices."""
    categories = [parameter for parameter in space.values() if not parameter.is_ordered]
    return {
        place: descriptors.coordinates(category)
        for place, category in enumerate(categories)
        if isinstance(category, Choice) and category.described_by
    }
