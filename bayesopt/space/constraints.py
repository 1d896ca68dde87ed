"""Comparisons such as "ratio * layers <= 4", parsed into arithmetic. Nothing is ever run as Python."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space.space import Space
from bayesopt.space.values import as_finite, as_text, require_known

_TOKEN = re.compile(
    r"(?P<number>([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?)|(?P<name>`[^`]+`|[^\W\d]\w*)|\s|(?P<sign>.)"
)
_SIGNS = set("+-*/()<>=,")
_OPERATORS: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_FUNCTIONS: dict[str, np.ufunc] = {
    **{name: getattr(np, name) for name in ("abs", "sqrt", "exp", "log", "log2", "log10", "sin", "cos")},
    "min": np.minimum,
    "max": np.maximum,
}
_ROUNDING = 1e-13  # so that 0.1 + 0.2 <= 0.3
_EQUAL = 1e-10

Step = float | str | np.ufunc  # in postfix order: push a number, push a named value, or apply a function


@dataclass(frozen=True)
class Comparison:
    """smaller <= larger, or the two equal."""

    text: str
    smaller: tuple[Step, ...]
    larger: tuple[Step, ...]
    is_equality: bool
    is_always_applied: bool = False  # a side that drops out whole then counts as 0

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(step for step in self.smaller + self.larger if isinstance(step, str)))

    @property
    def has_constant_side(self) -> bool:
        return not all(any(isinstance(step, str) for step in side) for side in (self.smaller, self.larger))

    @cached_property
    def total(self) -> tuple[list[str], float] | None:
        """The parts and their total, if it has the form a + b + c == 100."""
        for parts, total in ((self.smaller, self.larger), (self.larger, self.smaller)):
            is_sum = all(isinstance(step, str) or step is np.add for step in parts)
            if self.is_equality and is_sum and len(total) == 1 and isinstance(total[0], float):
                return [step for step in parts if isinstance(step, str)], total[0]
        return None

    def within(self, space: Space) -> "Comparison":
        """A total of parts that come and go separately applies even with none of them."""
        is_sum = any(side[-1] is np.add for side in (self.smaller, self.larger))
        is_separate = len({repr(space[name].when) for name in self.names}) > 1
        return replace(self, is_always_applied=is_sum and self.has_constant_side and is_separate)

    def as_limit(self) -> tuple[str, float, float]:
        """(name, low, high), for a comparison of one name with a number."""
        name, *others = self.names
        with about("outcome constraint", self.text):
            if others or self.is_equality or (name,) not in (self.smaller, self.larger):
                raise InvalidArgument("expected `metric <= number` or `>=`")
            if not self.has_constant_side:
                raise InvalidArgument("names its metric twice")
            at_zero = as_finite(float(self.excess({name: 0})[0]))
        return (name, -np.inf, -at_zero) if self.smaller == (name,) else (name, at_zero, np.inf)

    def excess(self, values: Mapping[str, Any]) -> tuple[Any, Any]:
        """smaller - larger, and the size of the terms behind it, for numbers or arrays.

        An inactive parameter is absent or NaN. A term that holds one drops out of its sum, and if a whole side
        drops out, the comparison does not apply.
        """
        with np.errstate(all="ignore"):
            (left, left_size, has_left), (right, right_size, has_right) = (
                _evaluated(side, values) for side in (self.smaller, self.larger)
            )
            size = np.fmax(np.fmax(left_size, right_size), np.fmax(abs(left), abs(right)))
            if self.is_always_applied:
                return np.where(has_left, left, 0) - np.where(has_right, right, 0), size
            applies = has_left & has_right
            return np.where(applies, left - right, 0 if self.is_equality else -1), np.where(applies, size, 1)

    def holds(self, values: Mapping[str, Any], slack: float = _EQUAL) -> Any:
        """`slack` is how far an equality may miss, as a share of its terms. What is not a number never holds."""
        excess, size = self.excess(values)
        is_met = np.abs(excess) <= slack * size if self.is_equality else excess <= _ROUNDING * size
        return np.isfinite(excess) & is_met


def parse(text: object, known: Collection[str] | None = None) -> list[Comparison]:
    """One comparison, or two for "1 <= x <= 2"."""
    with about("constraint", text):
        source = as_text(text, limits.CONSTRAINT_LENGTH)
        tree, words = _tree(source)
        if not isinstance(tree, ast.Compare) or not all(isinstance(op, ast.LtE | ast.GtE | ast.Eq) for op in tree.ops):
            raise InvalidArgument("expected a comparison with <=, >= or ==")
        sides = [tuple(_steps(side, words))[::-1] for side in (tree.left, *tree.comparators)]
        comparisons = [
            Comparison(source, *((right, left) if isinstance(op, ast.GtE) else (left, right)), isinstance(op, ast.Eq))
            for left, op, right in zip(sides, tree.ops, sides[1:], strict=False)
        ]
        for comparison in comparisons:
            if not comparison.names:
                raise InvalidArgument("compares only numbers")
            if known is not None:
                require_known(comparison.names, known, "parameter")
        return comparisons


def _evaluated(steps: tuple[Step, ...], values: Mapping[str, Any]) -> tuple[Any, Any, Any]:
    """The value, the size of its largest term, and whether it is present."""
    stack: list[tuple[Any, Any]] = []
    size: Any = 0.0
    for step in steps:
        if not isinstance(step, np.ufunc):
            value = np.asarray(values.get(step, np.nan) if isinstance(step, str) else step, dtype=float)
            stack.append((value, value == value))
            continue
        operands, present = zip(*stack[-step.nin :], strict=True)
        if step in (np.add, np.subtract):
            left, right = np.where(present[0], operands[0], 0), np.where(present[1], operands[1], 0)
            size = np.maximum(size, np.maximum(abs(left), abs(right)))
            stack[-2:] = [(step(left, right), present[0] | present[1])]
        else:
            stack[-step.nin :] = [(step(*operands), present[0] & present[-1])]
    return stack[0][0], size, stack[0][1]


def _tree(source: str) -> tuple[ast.expr, dict[int, float | str]]:
    """Python's parser sees every name and number as a run of x's, so `yield` and 温度 are names like any other."""
    masked, words = "(", dict[int, float | str]()
    for token in _TOKEN.finditer(source):
        if token["sign"] and token["sign"] not in _SIGNS:
            hint = "use ** for a power" if token[0] == "^" else "put `back quotes` around an awkward name"
            raise InvalidArgument(f"unexpected {shown(token[0])} at character {token.start() + 1}; {hint}")
        if token["number"] or token["name"]:
            if masked.rstrip().endswith("x"):
                raise InvalidArgument(f"an operator is missing at character {token.start() + 1}")
            words[len(masked)] = as_finite(float(token[0])) if token["number"] else token[0].strip("`")
        masked += token["sign"] or ("x" if token["number"] or token["name"] else " ") * len(token[0])
    try:
        return ast.parse(masked + ")", mode="eval").body, words
    except SyntaxError as error:
        place = min(max((error.offset or 2) - 1, 1), len(source))
        hint = "write == for equality" if re.search(r"(?<![<>=])=(?!=)", masked) else "check its operators and brackets"
        raise InvalidArgument(f"cannot be read at character {place}; {hint}") from None
    except (RecursionError, MemoryError):
        raise InvalidArgument("is nested too deeply") from None


def _steps(root: ast.expr, words: dict[int, float | str]) -> Iterator[Step]:
    """In reverse postfix order, without recursion: a long sum is a deep tree."""
    waiting = [root]
    while waiting:
        match node := waiting.pop():
            case ast.Name():
                yield words[node.col_offset]
            case ast.BinOp() | ast.UnaryOp() if type(node.op) in _OPERATORS:
                yield _OPERATORS[type(node.op)]
                waiting += [node.left, node.right] if isinstance(node, ast.BinOp) else [node.operand]
            case ast.Call(func=ast.Name(), keywords=[]) if (name := str(words[node.func.col_offset])) in _FUNCTIONS:
                if len(node.args) != _FUNCTIONS[name].nin:
                    raise InvalidArgument(f"{name} at character {node.col_offset} takes {_FUNCTIONS[name].nin} values")
                yield _FUNCTIONS[name]
                waiting += node.args
            case _:
                allowed = f"+ - * / ** and {', '.join(_FUNCTIONS)}"
                raise InvalidArgument(f"the part at character {max(node.col_offset, 1)} is not allowed; use {allowed}")
