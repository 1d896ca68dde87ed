"""What a constraint says, as a tree. Negations are pushed down to its leaves: comparisons and memberships."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any

import numpy as np

from bayesopt.errors import InvalidArgument, about
from bayesopt.space import arithmetic
from bayesopt.space.arithmetic import ADD, Steps
from bayesopt.space.values import Value, as_finite, identity

# Tolerances, as shares of a comparison's largest term.
_ROUNDING = 1e-13  # so that 0.1 + 0.2 <= 0.3
_EQUAL = 1e-10  # looser, since a suggestion meets an equality by numerical projection


class Relation(Enum):
    AT_MOST = "<="
    BELOW = "<"
    EQUAL = "=="
    UNEQUAL = "!="


@dataclass(frozen=True, eq=False)
class Comparison:
    """`smaller` stands in the relation to `larger`."""

    text: str
    smaller: Steps
    larger: Steps
    relation: Relation
    if_inactive: bool | None = True  # whether it holds when a whole side drops out; None counts that side as 0

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys(arithmetic.names(self.smaller + self.larger)))

    @cached_property
    def terms(self) -> int:
        return arithmetic.terms(self.smaller) + arithmetic.terms(self.larger)

    @property
    def is_equality(self) -> bool:
        return self.relation is Relation.EQUAL

    @property
    def has_constant_side(self) -> bool:
        return not (arithmetic.names(self.smaller) and arithmetic.names(self.larger))

    @cached_property
    def total(self) -> tuple[list[str], float] | None:
        """The parts and their total, if it has the form a + b + c == 100."""
        if not self.is_equality:
            return None
        for parts, total in ((self.smaller, self.larger), (self.larger, self.smaller)):
            is_sum = all(isinstance(step, str) or step is ADD for step in parts)
            if is_sum and len(total) == 1 and isinstance(total[0], int | float):
                return arithmetic.names(parts), total[0]
        return None

    def as_limit(self) -> tuple[str, float, float]:
        """(name, low, high), for a comparison of one name with a number."""
        name, *others = self.names
        is_plain = self.relation in (Relation.AT_MOST, Relation.BELOW) and (name,) in (self.smaller, self.larger)
        with about("outcome constraint", self.text):
            if others or not is_plain:
                raise InvalidArgument("expected `metric <= number` or `>=`")
            if not self.has_constant_side:
                raise InvalidArgument("names its metric twice")
            at_zero = as_finite(float(self.excess({name: 0})[0]))
        is_strict = self.relation is Relation.BELOW
        if self.smaller == (name,):
            high = float(np.nextafter(-at_zero, -np.inf)) if is_strict else -at_zero
            return name, -np.inf, high
        low = float(np.nextafter(at_zero, np.inf)) if is_strict else at_zero
        return name, low, np.inf

    def excess(self, values: Mapping[str, Any]) -> tuple[Any, Any]:
        """smaller - larger, and the size of the terms behind it, for numbers or arrays."""
        with np.errstate(all="ignore"):
            left, left_size, has_left = arithmetic.evaluated(self.smaller, values)
            right, right_size, has_right = arithmetic.evaluated(self.larger, values)
            size = np.fmax(np.fmax(left_size, right_size), np.fmax(abs(left), abs(right)))
            if self.if_inactive is None:
                return np.where(has_left, left, 0) - np.where(has_right, right, 0), size
            applies = has_left & has_right
            excess = np.where(applies, left - right, self._excess_if_inactive)
            return excess, np.where(applies, size, 1)

    @cached_property
    def _excess_if_inactive(self) -> int:
        """A stand-in that makes the comparison hold or not, as `if_inactive` says."""
        if self.if_inactive:
            return 0 if self.relation is Relation.EQUAL else -1
        return 0 if self.relation is Relation.UNEQUAL else 1

    def holds(self, values: Mapping[str, Any], slack: float = _EQUAL) -> Any:
        """`slack` is how far an equality may miss, as a share of its terms. A side that is NaN never holds."""
        left = arithmetic.exact(self.smaller, values)
        right = arithmetic.exact(self.larger, values)
        if left is not None and right is not None:
            return self._is_met(left - right, 0, 0)
        excess, size = self.excess(values)
        return np.isfinite(excess) & self._is_met(excess, _ROUNDING * size, slack * size)

    def _is_met(self, excess: Any, rounding: Any, slack: Any) -> Any:
        match self.relation:
            case Relation.AT_MOST:
                return excess <= rounding
            case Relation.BELOW:
                return excess < -rounding
            case Relation.EQUAL:
                return abs(excess) <= slack
            case Relation.UNEQUAL:
                return abs(excess) > slack


@dataclass(frozen=True, eq=False)
class Membership:
    """A parameter has one of these choices or, if it `excludes` them, none."""

    text: str
    name: str
    choices: tuple[Value, ...]
    if_inactive: bool = True
    excludes: bool = False

    @property
    def terms(self) -> int:
        return max(len(self.choices), 1)

    @property
    def names(self) -> list[str]:
        return [self.name]

    def holds(self, values: Mapping[str, Any]) -> bool:
        if self.name not in values:
            return self.if_inactive
        return (identity(values[self.name]) in self._identities) != self.excludes

    @cached_property
    def _identities(self) -> frozenset[tuple[bool, Value]]:
        return frozenset(map(identity, self.choices))


@dataclass(frozen=True, eq=False)
class AtLeast:
    """So many of the parts hold: all of them for `and`, one for `or`, and any number for `count`."""

    text: str
    count: int
    parts: tuple["Rule", ...]

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for part in self.parts for name in part.names))

    @property
    def terms(self) -> int:
        """Its names, numbers and choices. The time to check a point is in proportion."""
        return sum(part.terms for part in self.parts)

    def holds(self, values: Mapping[str, Any]) -> Any:
        return verdict(self, lambda leaf: leaf.holds(values))


Leaf = Comparison | Membership
Rule = Leaf | AtLeast


def leaves(rule: Rule) -> Iterator[Leaf]:
    if isinstance(rule, AtLeast):
        for part in rule.parts:
            yield from leaves(part)
    else:
        yield rule


def verdict(rule: Rule, of_leaf: Callable[[Leaf], Any]) -> Any:
    """Whether it holds, given whether each leaf does: as a bool, or an array of them."""
    if isinstance(rule, AtLeast):
        holding = sum(verdict(part, of_leaf) for part in rule.parts)
        return holding >= rule.count
    return of_leaf(rule)
