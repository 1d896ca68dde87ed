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
_WIDEST = 1e301  # times _FARTHEST, it is still a float
_NARROWEST_LOG_RATIO = 1 + 1e-6  # of a range's ends; a narrower one is all but linear, and logarithms would lose digits
_WORDED_RATIO = 4.0  # what a fidelity such as "fine" is taken to cost, beside the level before it
_LEVELS_LOOKED_AT = 1001  # of a fidelity: every thousandth of its axis
_LOG_RATIO = 4  # of a list's ends; below this, its logarithms are spaced much as its numbers are


class RangeAxis:
    """A Float or an Int. It works on offsets from low, which keeps a narrow range of 64-bit integers exact.

    A scaled value is that offset or, on a log axis, the value's logarithm. The axis is linear in it.
    """

    def __init__(self, parameter: Range) -> None:
        self._parameter = parameter
        self.cells = parameter.size  # None if it is continuous
        self.is_periodic = parameter.is_periodic
        self._log = parameter.log and parameter.high > parameter.low * _NARROWEST_LOG_RATIO
        self._step = float(parameter.step or 1)
        first, last = 0.0, float(parameter.high - parameter.low)
        if self.cells is not None and not self.is_periodic:
            first, last = -self._step / 2, (self.cells - 0.5) * self._step
        if parameter.log:
            first = max(first, -parameter.low / 2)  # the first cell must stay above 0
        self._start, end = self._scaled(np.array([first, last]))
        self._width = end - self._start

    def encode(self, values: Sequence[Any]) -> Array:
        low = self._parameter.low
        scaled = np.log(np.array(values, dtype=float)) if self._log else np.array([float(v - low) for v in values])
        reach = _FARTHEST * min(self._width, _WIDEST)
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
        """The index of the nearest level, plus the shift."""
        scaled = self._start + unit * self._width
        cells = float(self.cells or 1)
        offset = np.exp(scaled) - float(self._parameter.low) if self._log else scaled
        levels: Array = np.rint(offset / self._step) + shift
        return levels % cells if self.is_periodic else np.minimum(np.maximum(levels, 0), cells - 1)


class ChoiceAxis:
    """An Ordinal or a Categorical. A retired choice keeps its cell, for its results, but nothing snaps to it."""

    is_periodic = False

    def __init__(self, parameter: Choice) -> None:
        self._parameter = parameter
        self.cells = len(parameter.known)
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
        """The values of a numeric list, interpolated between the middles of their cells."""
        return np.asarray(np.interp(unit * self.cells - 0.5, np.arange(self.cells), self._numbers))

    @cached_property
    def _numbers(self) -> Array:
        return np.array(self._parameter.known, dtype=float)

    def snap(self, unit: Array, shift: Rows | int = 0) -> Array:
        return self._present.take(self._borders.searchsorted(unit) + shift, mode="clip")


def _spacing(parameter: Choice) -> Array | None:
    """Where an ordered list's numbers lie from 0 to 1: on a linear or a log scale, whichever spaces them more evenly.

    None if the list has no spacing of its own.
    """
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
        of_zero = np.full(len(numbers), np.log(positive[0]) - step)
        scales.append(np.log(numbers, out=of_zero, where=numbers > 0))
    spacings = [(scale - scale[0]) / (scale[-1] - scale[0]) for scale in scales]
    return np.asarray(min(spacings, key=_unevenness))


def _unevenness(spacing: Array) -> float:
    return float(np.log(np.diff(spacing) + 1e-300).std())  # a gap can round to 0


Axis = RangeAxis | ChoiceAxis


def axis(parameter: Parameter) -> Axis:
    if isinstance(parameter, Choice):
        return ChoiceAxis(parameter)
    assert isinstance(parameter, Range)
    return RangeAxis(parameter)


class FidelityAxis:
    """The fidelity's column, and what its levels cost."""

    def __init__(self, name: str, column: int, parameter: Parameter, highest: Value) -> None:
        self.name = name
        self.column = column
        self._axis = axis(parameter)
        self.highest = float(self._axis.encode([highest])[0])  # as a coordinate
        self._parameter = parameter
        self._highest_value = highest
        self._is_worded = isinstance(parameter, Choice) and not parameter.is_numeric

    def shares(self, unit: Array) -> Array:
        """The cost at these coordinates, as a share of a real run's. It is in proportion to a numeric fidelity."""
        if self._is_worded:
            return np.asarray(_WORDED_RATIO ** ((unit - self.highest) * float(self._axis.cells or 1)))
        shares = self._axis.numbers(unit) / self._axis.numbers(np.array(self.highest))
        return np.where(np.abs(unit - self.highest) < 1e-9, 1, shares)  # exactly 1, whatever the rounding

    def value(self, unit: float) -> Value:
        """A continuous fidelity below the highest is rounded to two digits."""
        if unit == self.highest:
            return self._highest_value
        value = self._axis.decode(unit)
        if self._axis.cells is None and 0 < unit < self.highest:
            return float(f"{value:.2g}")
        return value

    def at_shares(self, shares: Array) -> Array:
        """The coordinates of the cheap levels whose costs are nearest to these shares, on a log scale."""
        offered = np.maximum(self.shares(self._cheap_levels), 1e-9)  # a level of 0 has no logarithm
        gaps = np.abs(np.log(offered)[:, None] - np.log(shares))
        return np.asarray(self._cheap_levels[gaps.argmin(axis=0)])

    @cached_property
    def _cheap_levels(self) -> Array:
        """The coordinates of the levels below the highest, or of the highest if there is no other."""
        values = dict.fromkeys(self.value(unit) for unit in np.linspace(0, 1, _LEVELS_LOOKED_AT).tolist())
        cheap = [value for value in values if value != self._highest_value and self._parameter.allows(value)]
        return self._axis.encode(cheap or [self._highest_value])
