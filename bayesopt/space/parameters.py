"""The four kinds of parameter.

A parameter does not know its name, so the Space that holds it has it checked, and errors can name it.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence, Set
from dataclasses import KW_ONLY, dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Self

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space.values import Value, as_finite, as_integer, as_value, identity, is_number


class Parameter(ABC):
    @abstractmethod
    def checked(self) -> Self:
        """With plain Python values, or InvalidArgument."""

    @property
    @abstractmethod
    def size(self) -> int | None:
        """How many values there are, or None for a continuum."""

    @abstractmethod
    def accept(self, value: object) -> Value:
        """The value as it is stored. It may lie outside the bounds or off the grid."""

    @abstractmethod
    def contains(self, value: Value) -> bool: ...


@dataclass(frozen=True)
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
        if step is not None and step <= 0:
            raise InvalidArgument(f"step must be above 0, got {step}")
        if step is not None and step > high - low > 0 and step > _decimal(high) - _decimal(low):
            raise InvalidArgument(f"step ({step}) is wider than the range from {low} to {high}")
        if step is not None and high - low > step * 2**64:
            raise InvalidArgument(f"step ({step}) is too fine for the range from {low} to {high}; leave it out")
        return replace(self, low=low, high=high, step=step, log=bool(self.log))

    @cached_property
    def size(self) -> int | None:
        if self.step is None:
            return 1 if self.low == self.high else None
        steps = (_decimal(self.high) - _decimal(self.low)) / _decimal(self.step)
        return int(steps + self._slack) + 1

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

    @property
    def _slack(self) -> Fraction:
        """How far short of a whole step the top of the range may fall, as with step=1/3."""
        return Fraction(0) if isinstance(self.step, int) else Fraction(1, 10**9)

    @staticmethod
    def _number(value: object) -> float:
        return as_finite(value)


@dataclass(frozen=True)
class Float(Range):
    """Real numbers from `low` to `high`, both included; with a `step`, only low, low + step and so on."""


@dataclass(frozen=True)
class Int(Range):
    """Whole numbers from `low` to `high`, both included; with a `step`, only low, low + step and so on."""

    low: int
    high: int
    _: KW_ONLY
    step: int = 1

    def checked(self) -> Self:
        with about("step"):
            as_integer(self.step)
        return super().checked()

    @staticmethod
    def _number(value: object) -> int:
        return as_integer(value)


@dataclass(frozen=True, eq=False)
class Choice(Parameter):
    """What Ordinal and Categorical share: a list of values, each a number, text, a bool or None."""

    values: Sequence[Value]

    def checked(self) -> Self:
        if isinstance(self.values, str | bytes | Set) or not isinstance(self.values, Iterable):
            raise InvalidArgument(f"expected a list of choices, got {shown(self.values)}")
        values = tuple(as_value(value) for value, _ in zip(self.values, range(limits.CHOICES + 1), strict=False))
        if not values:
            raise InvalidArgument("needs at least one choice")
        if len(values) > limits.CHOICES:
            raise InvalidArgument(f"has more than {limits.CHOICES} choices; use Int or Float for a long range")
        choice = replace(self, values=values)
        for position, value in enumerate(values):
            if choice.position(value) != position:
                raise InvalidArgument(f"the choice {shown(value)} appears twice")
        return choice

    @property
    def size(self) -> int:
        return len(self.values)

    def position(self, value: Value) -> int | None:
        return self._positions.get(identity(value))

    def accept(self, value: object) -> Value:
        """The declared choice that equals the value."""
        position = self.position(as_value(value))
        if position is None:
            raise InvalidArgument(f"{shown(value)} is not one of {shown(list(self.values))}")
        return self.values[position]

    def contains(self, value: Value) -> bool:
        return self.position(value) is not None

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._positions == other._positions

    @cached_property
    def _positions(self) -> dict[tuple[bool, Value], int]:
        return {identity(value): position for position, value in enumerate(self.values)}


class Ordinal(Choice):
    """Choices in an order that matters: neighbours are expected to behave alike."""


class Categorical(Choice):
    """Choices without an order."""


def _decimal(number: float) -> Fraction:
    """The number as it was typed: 0.1 is a tenth, not the binary fraction nearest to it."""
    return Fraction(repr(number))
