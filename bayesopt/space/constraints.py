"""Constraints such as `ratio * layers <= 4` or `base != "KOAc" or count(a > 0, b > 0) <= 1`, parsed into rules."""

import ast
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any, NamedTuple

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space import arithmetic, syntax
from bayesopt.space.operands import NamedChoice, Operands
from bayesopt.space.rules import AtLeast, Comparison, Leaf, Membership, Relation, Rule
from bayesopt.space.space import Space
from bayesopt.space.values import as_text

_SIGNS: dict[type, str] = {
    ast.LtE: "<=",
    ast.Lt: "<",
    ast.GtE: ">=",
    ast.Gt: ">",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.In: "in",
    ast.NotIn: "not in",
}
_NEGATED = {"<=": ">", "<": ">=", ">=": "<", ">": "<=", "==": "!=", "!=": "==", "in": "not in", "not in": "in"}
_MIRRORED = {"<=": ">=", "<": ">", ">=": "<=", ">": "<", "==": "==", "!=": "!="}  # with the sides swapped
_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
}


def parse(text: object, space: Space | None = None) -> list[Rule]:
    """Rules that must all hold: two for "1 <= x <= 2". With no space, every name stands for a number."""
    with about("constraint", text):
        source = as_text(text, limits.CONSTRAINT_LENGTH)
        root, words = syntax.tree(source, frozenset(space or ()))
        try:
            rule = _Parser(source, Operands(words, space)).rule(root, _Context())
        except RecursionError:
            raise InvalidArgument("is nested too deeply") from None
        return [_binding_if_total(part, space) for part in _conjuncts(rule)]


def parse_limits(text: object) -> list[Comparison]:
    """An outcome constraint, which has no logic but `and`."""
    rules = parse(text)
    comparisons = [rule for rule in rules if isinstance(rule, Comparison)]
    if len(comparisons) < len(rules):
        raise InvalidArgument(f"outcome constraint {shown(text)}: expected `metric <= number` or `>=`")
    return comparisons


class _Context(NamedTuple):
    """Where a condition stands: under a negation or not, and whether it holds if its parameters are inactive."""

    is_negated: bool = False
    if_inactive: bool = True

    def negated(self) -> "_Context":
        return self._replace(is_negated=not self.is_negated)


class _Parser:
    """Turns the logic of a syntax tree into a rule, pushing each negation down to the leaves."""

    def __init__(self, text: str, operands: Operands) -> None:
        self._text = text
        self._operands = operands
        self._leaf_count = 0

    def rule(self, node: ast.expr, context: _Context) -> Rule:
        match node:
            case ast.UnaryOp(op=ast.Not()):
                return self.rule(node.operand, context.negated())
            case ast.BoolOp():
                needs_all = isinstance(node.op, ast.And) != context.is_negated  # De Morgan's laws
                return self._joined([self.rule(part, context) for part in node.values], needs_all)
            case ast.Compare() if all(type(op) in _SIGNS for op in node.ops):
                return self._chain(node, context)
        choice = self._operands.choice(node)
        if choice and all(isinstance(value, bool) for value in choice.parameter.known):  # a switch, standing alone
            return self._leaf(Membership(self._text, choice.name, (not context.is_negated,), context.if_inactive))
        raise InvalidArgument(f"expected a comparison, such as a <= 1, at character {max(node.col_offset, 1)}")

    def _chain(self, node: ast.Compare, context: _Context) -> Rule:
        """a < b < c means a < b and b < c."""
        links = []
        for op, (left, right) in zip(node.ops, pairwise([node.left, *node.comparators]), strict=True):
            sign = _SIGNS[type(op)]
            if context.is_negated:
                sign = _NEGATED[sign]
            links.append(self._link(left, sign, right, context.if_inactive))
        return self._joined(links, needs_all=not context.is_negated)

    def _link(self, left: ast.expr, sign: str, right: ast.expr, if_inactive: bool) -> Rule:
        """Two operands and the sign between them."""
        operands = self._operands
        if sign in ("in", "not in"):
            return self._in_list(left, sign, right, if_inactive)
        # A count, or a parameter that is not a number, goes on the left.
        if operands.is_count(right) or (operands.is_non_numeric(right) and not operands.choice(left)):
            left, right = right, left
            sign = _MIRRORED[sign]
        if operands.is_count(left):
            return self._count(left, sign, right)
        choice = operands.choice(left)
        if choice is None or choice.parameter.is_numeric:
            return self._comparison(left, sign, right, if_inactive)
        other_choice = operands.choice(right)
        if other_choice:
            return self._same_choice(choice, sign, other_choice, if_inactive)
        return self._membership(choice, sign, [right], if_inactive)

    def _in_list(self, left: ast.expr, sign: str, right: ast.expr, if_inactive: bool) -> Rule:
        if not isinstance(right, ast.List | ast.Tuple) or not right.elts:
            raise InvalidArgument(f'expected a list such as ["a", "b"] at character {right.col_offset}')
        choice = self._operands.choice(left)
        if choice:
            return self._membership(choice, sign, right.elts, if_inactive)
        item_sign = "==" if sign == "in" else "!="
        links = [self._link(left, item_sign, item, if_inactive) for item in right.elts]
        return self._joined(links, needs_all=sign == "not in")

    def _comparison(self, left: ast.expr, sign: str, right: ast.expr, if_inactive: bool) -> Rule:
        if sign in (">=", ">"):
            left, right = right, left
            sign = _MIRRORED[sign]
        smaller = self._operands.steps(left)
        larger = self._operands.steps(right)
        if not any(isinstance(step, str) for step in chain(smaller, larger)):
            raise InvalidArgument("compares only numbers")
        return self._leaf(Comparison(self._text, smaller, larger, Relation(sign), if_inactive))

    def _membership(self, choice: NamedChoice, sign: str, others: Sequence[ast.expr], if_inactive: bool) -> Rule:
        """A parameter compared with some of its choices. An order becomes the list of the choices that keep it."""
        name, parameter = choice
        with about("parameter", name):
            values = [self._operands.value(other, parameter) for other in others]
            if sign in _ORDERS:
                if not parameter.is_ordered:
                    raise InvalidArgument(f"is not a number and has no order, so use ==, != or in, and not {sign}")
                limit = parameter.position(values[0])
                values = [value for position, value in enumerate(parameter.known) if _ORDERS[sign](position, limit)]
        return self._leaf(Membership(self._text, name, tuple(values), if_inactive, excludes=sign in ("!=", "not in")))

    def _same_choice(self, first: NamedChoice, sign: str, second: NamedChoice, if_inactive: bool) -> Rule:
        """With ==, there is a choice that both parameters have. With !=, there is none."""
        shared = [value for value in first.parameter.known if second.parameter.position(value) is not None]
        if sign not in ("==", "!=") or not shared:
            names = f"{shown(first.name)} and {shown(second.name)}"
            raise InvalidArgument(f"{names} can only be compared for a choice that both have")
        differ = sign == "!="
        pairs = []
        for value in shared:
            both = [
                self._leaf(Membership(self._text, name, (value,), if_inactive, excludes=differ))
                for name in (first.name, second.name)
            ]
            pairs.append(self._joined(both, needs_all=not differ))
        return self._joined(pairs, needs_all=differ)

    def _count(self, call: Any, sign: str, other: ast.expr) -> Rule:
        """count(...) compared with a number. A condition on an inactive parameter is not counted."""
        number = arithmetic.exact(self._operands.steps(other), {})
        if number is None or not call.args:
            raise InvalidArgument("write count(condition, ...) on one side, and a plain number on the other")

        def at_least(count: int) -> Rule:
            holding = tuple(self.rule(condition, _Context(if_inactive=False)) for condition in call.args)
            return AtLeast(self._text, count, holding)

        def at_most(count: int) -> Rule:
            failing = tuple(self.rule(condition, _Context(is_negated=True)) for condition in call.args)
            return AtLeast(self._text, len(failing) - count, failing)

        floor = math.floor(number)
        ceiling = math.ceil(number)
        match sign:
            case ">=":
                return at_least(ceiling)
            case ">":
                return at_least(floor + 1)
            case "<=":
                return at_most(floor)
            case "<":
                return at_most(ceiling - 1)
            case "==":
                return self._joined([at_least(ceiling), at_most(floor)], needs_all=True)
            case _:
                return self._joined([at_least(floor + 1), at_most(ceiling - 1)], needs_all=False)

    def _leaf(self, leaf: Leaf) -> Leaf:
        """Leaves are counted as they are made, since each count() inside another can double them."""
        self._leaf_count += 1
        limits.require(self._leaf_count, limits.COMPARISONS, "comparisons")
        return leaf

    def _joined(self, parts: Sequence[Rule], needs_all: bool) -> Rule:
        """By `and` or by `or`."""
        if len(parts) == 1:
            return parts[0]
        return AtLeast(self._text, len(parts) if needs_all else 1, tuple(parts))


def _conjuncts(rule: Rule) -> Iterator[Rule]:
    if isinstance(rule, AtLeast) and rule.count == len(rule.parts):
        for part in rule.parts:
            yield from _conjuncts(part)
    else:
        yield rule


def _binding_if_total(rule: Rule, space: Space | None) -> Rule:
    """A sum whose parts have different conditions is compared with its constant even when no part is active."""
    if space is None or not isinstance(rule, Comparison) or not rule.has_constant_side:
        return rule
    is_sum = arithmetic.ADD in (rule.smaller[-1], rule.larger[-1])
    is_separate = len({repr(space[name].when) for name in rule.names}) > 1
    return replace(rule, if_inactive=None) if is_sum and is_separate else rule
