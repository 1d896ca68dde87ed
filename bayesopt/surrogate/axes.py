"""One parameter as a coordinate from 0 to 1, whatever its units.

Each level of a discrete parameter owns a cell of the axis, so that a uniform draw treats the levels alike.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.space import Choice, Parameter, Range, Value

_FARTHEST = 1e6  # results far outside the bounds are all alike to the model, and must not overflow it


class RangeAxis:
    """Works on offsets from low, which keeps a narrow range of 64-bit integers exact."""

    def __init__(self, parameter: Range) -> None:
        self._parameter, self.size = parameter, parameter.size
        self._log = parameter.log and parameter.high > parameter.low * (1 + 1e-6)
        self._step = float(parameter.step or 1)
        first, last = 0.0, float(parameter.high - parameter.low)
        if self.size is not None:
            first, last = -self._step / 2, (self.size - 0.5) * self._step
        if parameter.log:
            first = max(first, -parameter.low / 2)
        self._start, end = self._scaled(np.array([first, last]))
        self._width = end - self._start

    def encode(self, values: Sequence[Any]) -> Array:
        low = self._parameter.low
        scaled = np.log(np.array(values, dtype=float)) if self._log else np.array([float(v - low) for v in values])
        reach = _FARTHEST * min(self._width, 1e301)
        return np.asarray(np.clip(scaled - self._start, -reach, reach) / self._width)

    def decode(self, unit: float) -> Value:
        low, high = self._parameter.low, self._parameter.high
        if self.size is not None:
            return self._parameter.level(min(int(self._levels(np.array(unit))), self.size - 1))
        if not 0 < unit < 1:
            return low if unit <= 0 else high
        scaled = float(self._start + unit * self._width)
        return min(max(math.exp(scaled) if self._log else low + scaled, low), high)

    def snap(self, unit: Array) -> Array:
        if self.size is None:
            return unit
        return np.asarray((self._scaled(self._levels(unit) * self._step) - self._start) / self._width)

    def level(self, index: int) -> Value:
        return self._parameter.level(index)

    def _scaled(self, offset: Array) -> Array:
        return np.log(float(self._parameter.low) + offset) if self._log else offset

    def _levels(self, unit: Array) -> Array:
        scaled = self._start + unit * self._width
        offset = np.exp(scaled) - float(self._parameter.low) if self._log else scaled
        return np.asarray(np.minimum(np.maximum(np.rint(offset / self._step), 0), float((self.size or 1) - 1)))


class ChoiceAxis:
    def __init__(self, parameter: Choice) -> None:
        self._parameter, self.size = parameter, parameter.size

    def encode(self, values: Sequence[Value]) -> Array:
        positions: Array = np.array([self._parameter.position(value) for value in values], dtype=float)
        return (positions + 0.5) / self.size

    def decode(self, unit: float) -> Value:
        return self.level(min(int(unit * self.size), self.size - 1))

    def snap(self, unit: Array) -> Array:
        return np.asarray((np.minimum(np.floor(unit * self.size), self.size - 1) + 0.5) / self.size)

    def level(self, index: int) -> Value:
        return self._parameter.values[index]


def axis(parameter: Parameter) -> RangeAxis | ChoiceAxis:
    if isinstance(parameter, Choice):
        return ChoiceAxis(parameter)
    assert isinstance(parameter, Range)
    return RangeAxis(parameter)
