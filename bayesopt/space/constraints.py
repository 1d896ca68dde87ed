"""Constraints such as `ratio * layers <= 4` or `base != "KOAc" or count(a > 0, b > 0) <= 1`, parsed into rules."""

import ast
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, NamedTuple

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space import arithmetic, syntax
from bayesopt.space.arithmetic import Step, Steps
from bayesopt.space.parameters import Choice, Ordinal
from bayesopt.space.rules import AtLeast, Comparison, Leaf, Membership, Relation, Rule
from bayesopt.space.space import Space
from bayesopt.space.syntax import Quoted, Word
from bayesopt.space.values import Value, as_text, require_known

_OPERATORS: dict[type, arithmetic.Function] = {
    ast.Add: arithmetic.ADD,
    ast.Sub: arithmetic.SUBTRACT,
    ast.Mult: arithmetic.MULTIPLY,
    ast.Div: arithmetic.DIVIDE,
    ast.Mod: arithmetic.REMAINDER,
    ast.Pow: arithmetic.POWER,
    ast.USub: arithmetic.NEGATE,
    ast.UAdd: arithmetic.KEEP,
}
_SIGNS: dict[type, str] = {ast.LtE: "<=", ast.Lt: "<", ast.GtE: ">=", ast.Gt: ">", ast.Eq: "==", ast.NotEq: "!="}
_SIGNS |= {ast.In: "in", ast.NotIn: "not in"}
_OPPOSITES = {"<=": ">", "<": ">=", "==": "!=", "in": "not in"}
_OPPOSITES |= {opposite: sign for sign, opposite in _OPPOSITES.items()}
_MIRRORED = {"<=": ">=", "<": ">", ">=": "<=", ">": "<", "==": "==", "!=": "!="}
_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
}
_CONSTANTS: dict[Word, Value] = {"True": True, "true": True, "False": False, "false": False, "None": None}


def parse(text: object, space: Space | None = None) -> list[Rule]:
    """Rules that must all hold: two for "1 <= x <= 2". With no space, every name stands for a number."""
    with about("constraint", text):
        source = as_text(text, limits.CONSTRAINT_LENGTH)
        root, words = syntax.tree(source, frozenset(space or ()))
        try:
            rule = _Parser(source, words, space).rule(root, _Sense())
        except RecursionError:
            raise InvalidArgument("is nested too deeply") from None
        return [_totalled(part, space) for part in _conjuncts(rule)]


def parse_limits(text: object) -> list[Comparison]:
    """An outcome constraint, which has no logic but `and`."""
    rules = parse(text)
    comparisons = [rule for rule in rules if isinstance(rule, Comparison)]
    if len(comparisons) < len(rules):
        raise InvalidArgument(f"outcome constraint {shown(text)}: expected `metric <= number` or `>=`")
    return comparisons


class _Sense(NamedTuple):
    """Where a condition stands: under a negation or not, and what it gives if its parameters are inactive."""

    is_negated: bool = False
    if_inactive: bool = True

    def negated(self) -> "_Sense":
        return self._replace(is_negated=not self.is_negated)


@dataclass
class _Parser:
    text: str
    words: dict[int, Word]
    space: Space | None
    _leaves: int = 0
    _sides: dict[ast.expr, Steps] = field(default_factory=dict)  # spelling out the logic repeats them

    def rule(self, node: ast.expr, sense: _Sense) -> Rule:
        match node:
            case ast.UnaryOp(op=ast.Not()):
                return self.rule(node.operand, sense.negated())
            case ast.BoolOp():
                needs_all = isinstance(node.op, ast.And) != sense.is_negated
                return self._joined([self.rule(part, sense) for part in node.values], needs_all)
            case ast.Compare() if all(type(op) in _SIGNS for op in node.ops):
                links = zip([node.left, *node.comparators], node.ops, node.comparators, strict=False)
                signs = _OPPOSITES if sense.is_negated else {}
                parts = [
                    self._link(left, signs.get(_SIGNS[type(op)], _SIGNS[type(op)]), right, sense.if_inactive)
                    for left, op, right in links
                ]
                return self._joined(parts, needs_all=not sense.is_negated)
        choice = self._choice(node)
        if choice and all(isinstance(value, bool) for value in choice[1].known):
            return self._leaf(Membership(self.text, choice[0], (not sense.is_negated,), sense.if_inactive))
        raise InvalidArgument(f"expected a comparison, such as a <= 1, at character {max(node.col_offset, 1)}")

    def _leaf(self, leaf: Leaf) -> Leaf:
        """They are counted as they come, since each count() inside another can double them."""
        self._leaves += 1
        limits.require(self._leaves, limits.COMPARISONS, "comparisons")
        return leaf

    def _joined(self, parts: Sequence[Rule], needs_all: bool) -> Rule:
        return parts[0] if len(parts) == 1 else AtLeast(self.text, len(parts) if needs_all else 1, tuple(parts))

    def _link(self, left: ast.expr, sign: str, right: ast.expr, if_inactive: bool) -> Rule:
        if sign in ("in", "not in"):
            if not isinstance(right, ast.List | ast.Tuple) or not right.elts:
                raise InvalidArgument(f'expected a list such as ["a", "b"] at character {right.col_offset}')
            if self._choice(left):
                return self._membership(left, sign, right.elts, if_inactive)
            equalities = [self._link(left, "==" if sign == "in" else "!=", each, if_inactive) for each in right.elts]
            return self._joined(equalities, needs_all=sign == "not in")
        if self._is_count(right) or (self._is_worded(right) and not self._choice(left)):
            left, sign, right = right, _MIRRORED[sign], left
        if self._is_count(left):
            return self._counted(left, sign, right)
        if self._is_worded(left) and self._choice(right):
            return self._alike(left, sign, right, if_inactive)
        if self._is_worded(left):
            return self._membership(left, sign, [right], if_inactive)
        if sign in (">=", ">"):
            left, sign, right = right, _MIRRORED[sign], left
        comparison = Comparison(self.text, self._steps(left), self._steps(right), Relation(sign), if_inactive)
        if not any(isinstance(step, str) for step in chain(comparison.smaller, comparison.larger)):
            raise InvalidArgument("compares only numbers")
        return self._leaf(comparison)

    def _membership(self, node: ast.expr, sign: str, others: Sequence[ast.expr], if_inactive: bool) -> Rule:
        name, parameter = self._choice(node) or ("", Ordinal(()))
        with about("parameter", name):
            named = [self._value(other, parameter) for other in others]
            if sign in _ORDERS:
                if not parameter.is_ordered:
                    raise InvalidArgument(f"is not a number and has no order, so use ==, != or in, and not {sign}")
                place = parameter.position(named[0])
                named = [each for position, each in enumerate(parameter.known) if _ORDERS[sign](position, place)]
        return self._leaf(Membership(self.text, name, tuple(named), if_inactive, excludes=sign in ("!=", "not in")))

    def _alike(self, left: ast.expr, sign: str, right: ast.expr, if_inactive: bool) -> Rule:
        """Two parameters have the same choice, or have not."""
        (first, one), (second, other) = (self._choice(node) or ("", Ordinal(())) for node in (left, right))
        shared = [value for value in one.known if other.position(value) is not None]
        if sign not in ("==", "!=") or not shared:
            raise InvalidArgument(
                f"{shown(first)} and {shown(second)} can only be compared for a choice that both have"
            )

        def has(name: str, value: Value) -> Rule:
            return self._leaf(Membership(self.text, name, (value,), if_inactive, excludes=sign == "!="))

        pairs = [self._joined([has(first, each), has(second, each)], sign == "==") for each in shared]
        return self._joined(pairs, needs_all=sign == "!=")

    def _counted(self, call: Any, sign: str, other: ast.expr) -> Rule:
        """A condition on an inactive parameter is not counted."""
        number = arithmetic.exact(self._steps(other), {})
        if number is None or not call.args:
            raise InvalidArgument("write count(condition, ...) on one side, and a plain number on the other")

        def at_least(count: int) -> Rule:
            return AtLeast(self.text, count, tuple(self.rule(each, _Sense(False, False)) for each in call.args))

        def at_most(count: int) -> Rule:
            failing = tuple(self.rule(each, _Sense(True, True)) for each in call.args)
            return AtLeast(self.text, len(failing) - count, failing)

        floor, ceiling = math.floor(number), math.ceil(number)
        if sign == "==":
            return self._joined([at_least(ceiling), at_most(floor)], needs_all=True)
        if sign == "!=":
            return self._joined([at_least(floor + 1), at_most(ceiling - 1)], needs_all=False)
        if sign in (">=", ">"):
            return at_least(ceiling if sign == ">=" else floor + 1)
        return at_most(floor if sign == "<=" else ceiling - 1)

    def _word(self, node: ast.expr) -> Word | None:
        return self.words[node.col_offset] if isinstance(node, ast.Name) else None

    def _choice(self, node: ast.expr) -> tuple[str, Choice] | None:
        name = self._word(node)
        parameter = self.space.get(name) if self.space and isinstance(name, str) else None
        return (str(name), parameter) if isinstance(parameter, Choice) else None

    def _is_worded(self, node: ast.expr) -> bool:
        choice = self._choice(node)
        return choice is not None and not choice[1].is_numeric

    def _is_count(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Call) and self._word(node.func) == "count"

    def _value(self, node: ast.expr, parameter: Choice) -> Value:
        word = self._word(node)
        if isinstance(word, Quoted):
            return parameter.accept(word.text)
        if word in _CONSTANTS:
            return parameter.accept(_CONSTANTS[word])
        if isinstance(word, str):
            raise InvalidArgument(f'put quotes around a choice, as in "{word}"')
        steps = self._steps(node)
        if arithmetic.names(steps):
            raise InvalidArgument("is not a number, so compare it with one of its choices")
        return parameter.accept(word if word is not None else float(arithmetic.evaluated(steps, {})[0]))

    def _steps(self, root: ast.expr) -> Steps:
        if root in self._sides:
            return self._sides[root]
        steps = tuple(self._reversed_steps(root))[::-1]
        for name in arithmetic.names(steps) if self.space else ():
            require_known([name], self.space or (), "parameter")
            if self.space and isinstance(parameter := self.space[name], Choice) and not parameter.is_numeric:
                raise InvalidArgument(f"{shown(name)} is not a number, so compare it with one of its choices")
        self._sides[root] = steps
        return steps

    def _reversed_steps(self, root: ast.expr) -> Iterator[Step]:
        """Without recursion, since a long sum is a deep tree."""
        waiting = [root]
        while waiting:
            node = waiting.pop()
            word, place = self._word(node), max(node.col_offset, 1)
            if isinstance(word, Quoted):
                raise InvalidArgument(
                    f"the choice {shown(word.text)} can only be compared with a parameter that has it"
                )
            if word is not None:
                yield word
            elif isinstance(node, ast.BinOp | ast.UnaryOp) and type(node.op) in _OPERATORS:
                yield _OPERATORS[type(node.op)]
                waiting += [node.left, node.right] if isinstance(node, ast.BinOp) else [node.operand]
            elif isinstance(node, ast.Call) and not node.keywords and self._word(node.func) in arithmetic.NAMED:
                name = str(self._word(node.func))
                if len(node.args) != arithmetic.NAMED[name].arity:
                    raise InvalidArgument(f"{name} at character {place} takes {arithmetic.NAMED[name].arity} values")
                yield arithmetic.NAMED[name]
                waiting += node.args
            else:
                allowed = f"+ - * / % ** and {', '.join(arithmetic.NAMED)}; count(...) stands alone on its side"
                raise InvalidArgument(f"the part at character {place} is not allowed; use {allowed}")


def _conjuncts(rule: Rule) -> Iterator[Rule]:
    if isinstance(rule, AtLeast) and rule.count == len(rule.parts):
        for part in rule.parts:
            yield from _conjuncts(part)
    else:
        yield rule


def _totalled(rule: Rule, space: Space | None) -> Rule:
    """A total of parts that come and go separately applies even with none of them."""
    if space is None or not isinstance(rule, Comparison) or not rule.has_constant_side:
        return rule
    is_sum = arithmetic.ADD in (rule.smaller[-1], rule.larger[-1])
    is_separate = len({repr(space[name].when) for name in rule.names}) > 1
    return replace(rule, if_inactive=None) if is_sum and is_separate else rule
