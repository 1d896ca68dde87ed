"""A point's three forms: the user's params, a row in the unit cube, and the features that the kernel sees."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from bayesopt.gp.arrays import Array
from bayesopt.space import Categorical, Params, Space
from bayesopt.surrogate.axes import axis

_FEW_LEVELS = 8


class Encoding:
    def __init__(self, space: Space) -> None:
        self.space = space
        self.axes = {name: axis(parameter) for name, parameter in space.items()}
        self.dimensions = len(space)
        self.levels = np.array([float(parameter.size or np.inf) for parameter in space.values()])
        self.is_category = np.array([isinstance(parameter, Categorical) for parameter in space.values()])
        # Gradients lead well along these; the others are searched level by level.
        self.is_smooth = ~self.is_category & (self.levels > _FEW_LEVELS)
        self.is_continuous = bool(np.isinf(self.levels).all())
        self.numeric, self.categories = np.flatnonzero(~self.is_category), np.flatnonzero(self.is_category)
        self._discrete = [(column, axis) for column, axis in enumerate(self.axes.values()) if axis.size]
        self._choices = self.levels[self.categories].astype(int)
        # The parameter behind each feature.
        self.owners = np.concatenate([self.numeric, np.repeat(self.categories, self._choices)])
        # Stretches the first and last level of a grid to the ends of the axis.
        self.stretch = 1 + 1 / np.maximum(self.levels[self.numeric] - 1, 1)

    def encode(self, points: Sequence[Params]) -> Array:
        return np.column_stack([axis.encode([point[name] for point in points]) for name, axis in self.axes.items()])

    def decode(self, unit: Array) -> Params:
        return {name: axis.decode(value) for (name, axis), value in zip(self.axes.items(), unit.tolist(), strict=True)}

    def snap(self, units: Array) -> Array:
        """The nearest points of the space."""
        snapped = np.clip(units, 0, 1)
        for column, discrete in self._discrete:
            snapped[:, column] = discrete.snap(snapped[:, column])
        return snapped

    def features(self, units: Array) -> Array:
        """Numeric columns, then an indicator for each choice. Two choices lie as far apart as an axis's ends."""
        numeric: Array = (units[:, self.numeric] - 0.5) * self.stretch
        if not len(self.categories):
            return numeric
        indicators = np.zeros((len(units), self._choices.sum()))
        chosen = (units[:, self.categories] * self._choices).astype(int) + np.cumsum(self._choices) - self._choices
        np.put_along_axis(indicators, chosen, np.sqrt(0.5), axis=1)
        return np.hstack([numeric, indicators])

    def pull_back(self, units: Array, by_feature: Array) -> Array:
        """A gradient by the features as one by the unit coordinates; 0 for a category."""
        gradient = np.zeros_like(units)
        gradient[:, self.numeric] = by_feature[:, : len(self.numeric)] * self.stretch
        return gradient

    def distances(self, units: Array, centre: Array) -> Array:
        """Squared, between features, without building those of a long history."""
        weights = np.where(self.is_category, 0.0, 1.0)
        numeric = cdist(centre[None], units, "sqeuclidean", w=weights if len(self.categories) else None)[0]
        return np.asarray(numeric + (units[:, self.categories] != centre[self.categories]).sum(axis=1))
