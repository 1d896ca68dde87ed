"""One parameter as a coordinate from 0 to 1, whatever its units.

Each level of a discrete parameter owns a cell of the axis, so that a uniform draw treats the levels alike.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from bayesopt.gp.arrays import Array, Rows
from bayesopt.space import Choice, Parameter, Range, Value

_FARTHEST = 1e6  # results far outside the bounds are all alike to the model, and must not overflow it
_WORDED_RATIO = 4.0
_LEVELS_LOOKED_AT = 1001
_LOG_RATIO = 4  # of a list's ends; below this, its logarithms are spaced much as its numbers are


class RangeAxis:
    """Works on offsets from low, which keeps a narrow range of 64-bit integers exact."""

    def __init__(self, parameter: Range) -> None:
        self._parameter, self.cells = parameter, parameter.size
        self.is_periodic = parameter.is_periodic
        self._log = parameter.log and parameter.high > parameter.low * (1 + 1e-6)
        self._step = float(parameter.step or 1)
        first, last = 0.0, float(parameter.high - parameter.low)
        if self.cells is not None and not self.is_periodic:
            first, last = -self._step / 2, (self.cells - 0.5) * self._step
        if parameter.log:
            first = max(first, -parameter.low / 2)
        self._start, end = self._scaled(np.array([first, last]))
        self._width = end - self._start

    def encode(self, values: Sequence[Any]) -> Array:
        low = self._parameter.low
        scaled = np.log(np.array(values, dtype=float)) if self._log else np.array([float(v - low) for v in values])
        reach = _FARTHEST * min(self._width, 1e301)
        unit: Array = np.minimum(np.maximum(scaled - self._start, -reach), reach) / self._width
        return unit % 1 if self.is_periodic else unit

    def decode(self, unit: float) -> Value:
        low, high = self._parameter.low, self._parameter.high
        if self.cells is not None:
            return self._parameter.level(min(int(self._levels(np.array(unit))), self.cells - 1))
        if not 0 < unit < 1:
            return low if unit <= 0 else high
        scaled = float(self._start + unit * self._width)
        return min(max(math.exp(scaled) if self._log else low + scaled, low), high)

    def numbers(self, unit: Array) -> Array:
        """The values, as if there were no grid."""
        scaled: Array = self._start + unit * self._width
        return np.exp(scaled) if self._log else float(self._parameter.low) + scaled

    def rate(self, value: float) -> float:
        """How fast the value changes along the axis."""
        return float(self._width * (value if self._log else 1))

    def snap(self, unit: Array, shift: Rows | int = 0) -> Array:
        """To the nearest level, or the one so many beyond it."""
        if self.cells is None:
            return unit
        return np.asarray((self._scaled(self._levels(unit, shift) * self._step) - self._start) / self._width)

    def _scaled(self, offset: Array) -> Array:
        return np.log(float(self._parameter.low) + offset) if self._log else offset

    def _levels(self, unit: Array, shift: Rows | int = 0) -> Array:
        scaled, cells = self._start + unit * self._width, float(self.cells or 1)
        offset = np.exp(scaled) - float(self._parameter.low) if self._log else scaled
        levels: Array = np.rint(offset / self._step) + shift
        return levels % cells if self.is_periodic else np.minimum(np.maximum(levels, 0), cells - 1)


class ChoiceAxis:
    """A retired choice keeps its cell, for its results, but nothing snaps to it."""

    is_periodic = False

    def __init__(self, parameter: Choice) -> None:
        self._parameter, self.cells = parameter, len(parameter.known)
        self.known = self.encode(parameter.known)
        self._present = np.sort(self.encode(parameter.values))
        self._borders = (self._present[1:] + self._present[:-1]) / 2
        self.spacing = _spacing(parameter)

    def encode(self, values: Sequence[Value]) -> Array:
        positions: Array = np.array([self._parameter.position(value) for value in values], dtype=float)
        return (positions + 0.5) / self.cells

    def decode(self, unit: float) -> Value:
        return self._parameter.known[int(self.snap(np.array(unit)) * self.cells)]

    def numbers(self, unit: Array) -> Array:
        return np.asarray(np.interp(unit * self.cells - 0.5, np.arange(self.cells), self._numbers))

    @cached_property
    def _numbers(self) -> Array:
        return np.array(self._parameter.known, dtype=float)

    def snap(self, unit: Array, shift: Rows | int = 0) -> Array:
        return self._present.take(self._borders.searchsorted(unit) + shift, mode="clip")


def _spacing(parameter: Choice) -> Array | None:
    """Where an ordered list's numbers lie from 0 to 1, on a logarithmic scale if they have one."""
    if not (parameter.is_ordered and parameter.is_numeric and len(parameter.known) > 2):
        return None
    numbers = np.array(parameter.known, dtype=float)
    gaps = np.diff(numbers)
    if not ((gaps > 0).all() or (gaps < 0).all()):
        return None
    scales = [numbers]
    positive = np.sort(numbers[numbers > 0])
    if numbers.min() >= 0 and positive[-1] >= _LOG_RATIO * positive[0]:
        step = np.median(np.diff(np.log(positive)))  # a 0 lies one step below the rest, as in 0, 0.01, 0.1, 1
        scales.append(np.log(numbers, out=np.full(len(numbers), np.log(positive[0]) - step), where=numbers > 0))
    places = [(scale - scale[0]) / (scale[-1] - scale[0]) for scale in scales]
    return np.asarray(min(places, key=lambda each: np.log(np.diff(each) + 1e-300).std()))


Axis = RangeAxis | ChoiceAxis


def axis(parameter: Parameter) -> Axis:
    if isinstance(parameter, Choice):
        return ChoiceAxis(parameter)
    assert isinstance(parameter, Range)
    return RangeAxis(parameter)


class FidelityAxis:
    """The fidelity's column, and what its levels cost."""

    def __init__(self, name: str, column: int, parameter: Parameter, highest: Value) -> None:
        self.name, self.column, self._axis = name, column, axis(parameter)
        self.highest = float(self._axis.encode([highest])[0])
        self._parameter, self._highest_value = parameter, highest
        self._is_worded = isinstance(parameter, Choice) and not parameter.is_numeric

    def shares(self, unit: Array) -> Array:
        """Of a real run's cost. It is in proportion to the number; each worded level costs four times the last."""
        if self._is_worded:
            return np.asarray(_WORDED_RATIO ** ((unit - self.highest) * float(self._axis.cells or 1)))
        shares = self._axis.numbers(unit) / self._axis.numbers(np.array(self.highest))
        return np.where(np.abs(unit - self.highest) < 1e-9, 1, shares)

    def value(self, unit: float) -> Value:
        value = self._highest_value if unit == self.highest else self._axis.decode(unit)
        return float(f"{value:.2g}") if self._axis.cells is None and 0 < unit < self.highest else value

    def at_shares(self, shares: Array) -> Array:
        """The levels nearest to these, and all below the highest if there are any."""
        gaps = np.abs(np.log(np.maximum(self.shares(self._cheap_levels), 1e-9))[:, None] - np.log(shares))
        return np.asarray(self._cheap_levels[gaps.argmin(axis=0)])

    @cached_property
    def _cheap_levels(self) -> Array:
        values = dict.fromkeys(self.value(unit) for unit in np.linspace(0, 1, _LEVELS_LOOKED_AT).tolist())
        cheap = [value for value in values if value != self._highest_value and self._parameter.allows(value)]
        return self._axis.encode(cheap or [self._highest_value])
