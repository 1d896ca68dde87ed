"""The four kinds of parameter.

Other code asks a parameter what it can do, and never which kind it is. So a new kind needs only a class here, and a
message in the contract.

A parameter does not know its name, so the Space that holds it has it checked, and errors can name it.
"""

import math
from abc import ABC, abstractmethod
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from difflib import get_close_matches
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import Any, ClassVar, Self

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space.descriptors import Descriptors
from bayesopt.space.values import Value, as_finite, as_integer, as_value, identity, is_number


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Parameter(ABC):
    """`when` makes it active only while other parameters have certain values. The search starts at `guess`.

    With `fidelity`, its highest value is the real thing, and lower ones are cheap stand-ins for it.
    """

    when: Mapping[str, Any] = field(default_factory=dict, hash=False)
    guess: Value = None
    fidelity: bool = False

    is_real: ClassVar[bool] = False  # it measures an amount, so it has a derivative and may be rounded
    is_whole: ClassVar[bool] = False
    is_ordered: ClassVar[bool] = True

    def __repr__(self) -> str:
        parts = []
        for each in sorted(fields(self), key=lambda each: bool(each.kw_only)):
            value = getattr(self, each.name)
            if not each.kw_only:
                parts.append(repr(list(value) if isinstance(value, tuple) else value))
            elif each.repr and (hasattr(value, "columns") or value not in (each.default, {})):
                parts.append(f"{each.name}={value!r}")
        return f"{type(self).__name__}({', '.join(parts)})"

    @abstractmethod
    def checked(self) -> Self:
        """With plain Python values, or InvalidArgument."""

    @property
    @abstractmethod
    def size(self) -> int | None:
        """How many values there are, or None for a continuum."""

    @property
    @abstractmethod
    def levels_by_cost(self) -> Sequence[Value]:
        """As a fidelity: its values, or their two ends, with the real thing last. Empty if it has no such end."""

    @property
    def is_periodic(self) -> bool:
        return False

    @property
    def described_by(self) -> Any:
        """Its descriptors, if it has any."""
        return None

    @abstractmethod
    def accept(self, value: object) -> Value:
        """The value as it is stored. It may lie outside the bounds or off the grid."""

    @abstractmethod
    def contains(self, value: Value) -> bool:
        """Whether it lies within the bounds, or among the present choices."""

    def allows(self, value: Value) -> bool:
        """Whether it could be suggested: it also lies on the grid."""
        return self.contains(value)

    def succeeding(self, old: "Parameter") -> Self:
        """With whatever it must remember to make sense of the values that `old` gave."""
        return self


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
        if step is not None and step <= 0:
            raise InvalidArgument(f"step must be above 0, got {step}")
        if step is not None and step > high - low > 0 and step > _decimal(high) - _decimal(low):
            raise InvalidArgument(f"step ({step}) is wider than the range from {low} to {high}")
        if step is not None and high - low > step * 2**64:
            raise InvalidArgument(f"step ({step}) is too fine for the range from {low} to {high}; leave it out")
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
        """How far short of a whole step the top of the range may fall, as with step=1/3."""
        return Fraction(0) if isinstance(self.step, int) else Fraction(1, 10**9)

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
        if self.periodic and self.step:
            return math.ceil((self.high - self.low) / self.step - 1e-9)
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
        with about("step"):
            as_integer(self.step)
        return super().checked()

    @staticmethod
    def _number(value: object) -> int:
        return as_integer(value)


@dataclass(frozen=True, eq=False, repr=False)
class Choice(Parameter):
    """What Ordinal and Categorical share: a list of values, each a number, text, a bool or None."""

    values: Sequence[Value]
    known: Sequence[Value] = field(default=(), kw_only=True, repr=False)  # these and the retired ones, in order

    def checked(self) -> Self:
        values = _as_choices(self.values)
        choice = replace(self, values=values, known=_as_choices(self.known or values))
        if any(choice.position(value) is None for value in values):
            raise InvalidArgument("known must hold every choice")
        return choice

    @property
    def size(self) -> int:
        return len(self.values)

    @property
    def levels_by_cost(self) -> Sequence[Value]:
        return self.values if self.is_ordered else ()

    @property
    def is_numeric(self) -> bool:
        return all(map(is_number, self.known))

    def position(self, value: Value) -> float | None:
        """Its place among the known choices."""
        return self._positions.get(identity(value))

    def accept(self, value: object) -> Value:
        """The declared choice that equals the value."""
        position = self._positions.get(identity(plain := as_value(value)))
        if position is None and self.position(plain) is None:
            words = {each.casefold(): each for each in self.values if isinstance(each, str)}
            close = get_close_matches(plain.casefold(), words, n=1) if isinstance(plain, str) else []
            hint = f"; did you mean {shown(words[close[0]])}?" if close else ""
            raise InvalidArgument(f"{shown(value)} is not one of {shown(list(self.values))}{hint}")
        return plain if position is None else self.known[position]

    def contains(self, value: Value) -> bool:
        return identity(value) in self._present

    def succeeding(self, old: Parameter) -> Self:
        """Each retired choice keeps its place after the one that it followed."""
        known = list(self.values)
        place = 0
        for value in old.known if isinstance(old, Choice) else ():
            keys = [identity(each) for each in known]
            if identity(value) in keys:
                place = keys.index(identity(value))
            else:
                known.insert(place, value)
            place += 1
        if all(map(is_number, known)) and _is_rising(self.values):
            known.sort(key=as_finite)
        return replace(self, known=tuple(known))

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._declared == other._declared

    @property
    def _declared(self) -> object:
        return list(map(identity, self.values)), self.when, identity(self.guess), self.fidelity

    @cached_property
    def _positions(self) -> dict[tuple[bool, Value], int]:
        return {identity(value): position for position, value in enumerate(self.known or self.values)}

    @cached_property
    def _present(self) -> frozenset[tuple[bool, Value]]:
        return frozenset(map(identity, self.values))


class Ordinal(Choice):
    """Choices in an order that matters: neighbours are expected to behave alike."""

    def position(self, value: Value) -> float | None:
        """A result may lie between rising numbers, or beyond them: 64 among 16, 32 and 128."""
        listed = super().position(value)
        if listed is not None or not (is_number(value) and self.is_numeric and _is_rising(self.known)):
            return listed
        numbers = [as_finite(each) for each in self.known]
        right = min(max(bisect(numbers, value), 1), len(numbers) - 1)
        return right - min(max((numbers[right] - value) / (numbers[right] - numbers[right - 1] or 1), -1e6), 1e6)


@dataclass(frozen=True, eq=False, repr=False)
class Categorical(Choice):
    """Choices without an order. `descriptors` gives numbers for each, as a dict of dicts or a data frame."""

    descriptors: Any = field(default=None, kw_only=True)  # once checked, Descriptors or None

    is_ordered = False

    @property
    def described_by(self) -> Any:
        return self.descriptors

    def checked(self) -> Self:
        checked, table = super().checked(), self.descriptors
        if table is None or (isinstance(table, Descriptors) and len(table.rows) == checked.size):
            return checked
        with about("descriptors"):
            return replace(checked, descriptors=Descriptors.of(table, checked.values))

    @property
    def _declared(self) -> object:
        return super()._declared, self.descriptors


KINDS: dict[str, type[Parameter]] = {kind.__name__.lower(): kind for kind in (Float, Int, Ordinal, Categorical)}


def _as_choices(declared: object) -> tuple[Value, ...]:
    if isinstance(declared, Mapping) or hasattr(declared, "columns"):
        raise InvalidArgument(
            "expected a list of choices, got a table, whose values would be dropped. Give its names as a list, "
            "and any numbers that describe the choices as descriptors="
        )
    if isinstance(declared, str | bytes | Set) or not isinstance(declared, Iterable):
        raise InvalidArgument(f"expected a list of choices, got {shown(declared)}")
    values = tuple(map(as_value, islice(declared, limits.CHOICES + 1)))
    if not values:
        raise InvalidArgument("needs at least one choice")
    if len(values) > limits.CHOICES:
        raise InvalidArgument(f"has more than {limits.CHOICES} choices; use Int or Float for a long range")
    (_, commonest), times = Counter(map(identity, values)).most_common(1)[0]
    if times > 1:
        raise InvalidArgument(f"the choice {shown(commonest)} appears twice")
    return values


def _is_rising(numbers: Sequence[Any]) -> bool:
    return list(numbers) == sorted(numbers)


def _decimal(number: float) -> Fraction:
    """The number as it was typed: 0.1 is a tenth, not the binary fraction nearest to it."""
    return Fraction(repr(number))
