"""Parameters that take one of a list of values: Ordinal and Categorical."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from itertools import islice
from typing import Any, Self

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space.base import Parameter
from bayesopt.space.descriptors import Descriptors
from bayesopt.space.values import Value, as_finite, as_value, identity, is_number

_MAX_EXTRAPOLATION = 1e6  # in places beyond an ordinal's ends, so that a wild value stays finite in a model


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
        plain = as_value(value)
        position = self._positions.get(identity(plain))
        if position is not None:
            return self.known[position]
        if self.position(plain) is None:  # an ordinal also has a place for a number that it does not list
            raise InvalidArgument(f"{shown(value)} is not one of {shown(list(self.values))}{self._hint(plain)}")
        return plain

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

    def _hint(self, value: Value) -> str:
        """The end of an error message, which names a choice that is spelled much like the value."""
        if not isinstance(value, str):
            return ""
        words = {choice.casefold(): choice for choice in self.values if isinstance(choice, str)}
        close = get_close_matches(value.casefold(), words, n=1)
        return f"; did you mean {shown(words[close[0]])}?" if close else ""

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._declared == other._declared

    @property
    def _declared(self) -> object:
        """What two equal parameters share. Retired choices do not count, and 1 differs from True."""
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
        gap = numbers[right] - numbers[right - 1]
        places_before = (numbers[right] - value) / (gap or 1)
        return right - min(max(places_before, -_MAX_EXTRAPOLATION), _MAX_EXTRAPOLATION)


@dataclass(frozen=True, eq=False, repr=False)
class Categorical(Choice):
    """Choices without an order. `descriptors` gives numbers for each, as a dict of dicts or a data frame."""

    descriptors: Any = field(default=None, kw_only=True)  # once checked, Descriptors or None

    is_ordered = False

    @property
    def described_by(self) -> Any:
        return self.descriptors

    def checked(self) -> Self:
        checked = super().checked()
        table = self.descriptors
        if table is None or (isinstance(table, Descriptors) and len(table.rows) == checked.size):
            return checked
        with about("descriptors"):
            return replace(checked, descriptors=Descriptors.of(table, checked.values))

    @property
    def _declared(self) -> object:
        return super()._declared, self.descriptors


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
