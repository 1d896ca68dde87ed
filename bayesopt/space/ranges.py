"""Parameters that are numbers between two bounds: Float and Int."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

from bayesopt.errors import InvalidArgument, about
from bayesopt.space.base import Parameter
from bayesopt.space.values import Value, as_finite, as_integer, is_number

_MAX_STEPS = 2**64  # as many as there are 64-bit integers
_STEP_SLACK = Fraction(1, 10**9)  # of a step: a value this near the grid is on it, as 1 is with step=1/3


@dataclass(frozen=True, repr=False)
class Range(Parameter):
    """What Float and Int share: bounds, a scale, and perhaps a grid."""

    low: float
    high: float
    _: KW_ONLY
    log: bool = False
    step: float | None = None

    def checked(self) -> Self:
        with about("low"):
            low = self._number(self.low)
        with about("high"):
            high = self._number(self.high)
        with about("step"):
            step = None if self.step is None else self._number(self.step)
        if low > high:
            raise InvalidArgument(f"low ({low}) is above high ({high})")
        if self.log and low <= 0:
            raise InvalidArgument(f"a log scale needs low above 0, got {low}")
        if step is not None:
            _require_usable_step(step, low, high)
        return replace(self, low=low, high=high, step=step, log=bool(self.log))

    @property
    def size(self) -> int | None:
        return self._size

    @cached_property
    def _size(self) -> int | None:
        if self.step is None:
            return 1 if self.low == self.high else None
        steps = (_decimal(self.high) - _decimal(self.low)) / _decimal(self.step)
        return int(steps + self._slack) + 1

    @property
    def levels_by_cost(self) -> Sequence[Value]:
        highest = self.level(self.size - 1) if self.size else self.high
        return () if self.is_periodic else (self.low, highest)

    def level(self, index: int) -> float:
        """The value so many steps above low. Decimal arithmetic gives 2.65, never 2.6500000000000004."""
        return min(self._number(_decimal(self.low) + index * _decimal(self.step or 0)), self.high)

    def accept(self, value: object) -> float:
        number = self._number(value)
        if self.log and number <= 0:
            raise InvalidArgument(f"must be above 0 on a log scale, got {number}")
        return number

    def contains(self, value: Value) -> bool:
        return is_number(value) and self.low <= value <= self.high

    def allows(self, value: Any) -> bool:
        if self.step is None or not self.contains(value):
            return self.contains(value)
        steps = (_decimal(value) - _decimal(self.low)) / _decimal(self.step)
        return abs(steps - round(steps)) <= self._slack

    @property
    def _slack(self) -> Fraction:
        """How far off the grid a value may lie, in steps. Integers are exact."""
        return Fraction(0) if isinstance(self.step, int) else _STEP_SLACK

    @staticmethod
    def _number(value: object) -> float:
        return as_finite(value)


@dataclass(frozen=True, repr=False)
class Float(Range):
    """Real numbers from `low` to `high`, both included; with a `step`, only low, low + step and so on.

    If it is `periodic`, as an angle is, `high` is the same point as `low`.
    """

    _: KW_ONLY
    periodic: bool = False

    is_real = True

    @property
    def is_periodic(self) -> bool:
        return self.periodic

    def checked(self) -> Self:
        checked = super().checked()
        if self.periodic and (self.log or checked.low == checked.high):
            raise InvalidArgument("a periodic parameter needs a linear scale, and low below high")
        return replace(checked, periodic=bool(self.periodic))

    @property
    def size(self) -> int | None:
        if self.periodic and self.step:  # high is left out, since it repeats low
            return math.ceil((self.high - self.low) / self.step - float(_STEP_SLACK))
        return super().size


@dataclass(frozen=True, repr=False)
class Int(Range):
    """Whole numbers from `low` to `high`, both included; with a `step`, only low, low + step and so on."""

    low: int
    high: int
    _: KW_ONLY
    step: int = 1

    is_whole = True

    def checked(self) -> Self:
        with about("step"):  # unlike a Float's, it cannot be None
            as_integer(self.step)
        return super().checked()

    @staticmethod
    def _number(value: object) -> int:
        return as_integer(value)


def _require_usable_step(step: float, low: float, high: float) -> None:
    if step <= 0:
        raise InvalidArgument(f"step must be above 0, got {step}")
    # It must be too wide in decimals as well, since in floats 0.3 - 0.2 is less than 0.1.
    if step > high - low > 0 and step > _decimal(high) - _decimal(low):
        raise InvalidArgument(f"step ({step}) is wider than the range from {low} to {high}")
    if high - low > step * _MAX_STEPS:
        raise InvalidArgument(f"step ({step}) is too fine for the range from {low} to {high}; leave it out")


def _decimal(number: float) -> Fraction:
    """The number as it was typed: 0.1 is a tenth, not the binary fraction nearest to it."""
    return Fraction(repr(number))
