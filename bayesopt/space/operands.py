"""What stands on each side of a comparison: arithmetic, a parameter with choices, or one of those choices."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from bayesopt.errors import InvalidArgument, shown
from bayesopt.space import arithmetic
from bayesopt.space.arithmetic import Step, Steps
from bayesopt.space.choices import Choice
from bayesopt.space.space import Space
from bayesopt.space.syntax import Quoted, Word
from bayesopt.space.values import Value, require_known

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
_CONSTANTS: dict[Word, Value] = {"True": True, "true": True, "False": False, "false": False, "None": None}


class NamedChoice(NamedTuple):
    name: str
    parameter: Choice


class Operands:
    """Reads the nodes of one constraint's syntax tree. With no space, every name stands for a number."""

    def __init__(self, words: dict[int, Word], space: Space | None) -> None:
        self._words = words
        self._space = space
        self._steps: dict[ast.expr, Steps] = {}  # kept, since `in` and count() read a side many times

    def choice(self, node: ast.expr) -> NamedChoice | None:
        """The Ordinal or Categorical that the node names, if it names one."""
        name = self._word(node)
        if self._space is None or not isinstance(name, str):
            return None
        parameter = self._space.get(name)
        return NamedChoice(name, parameter) if isinstance(parameter, Choice) else None

    def is_non_numeric(self, node: ast.expr) -> bool:
        """Whether it names a parameter with a choice that is not a number."""
        choice = self.choice(node)
        return choice is not None and not choice.parameter.is_numeric

    def is_count(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Call) and self._word(node.func) == "count"

    def value(self, node: ast.expr, parameter: Choice) -> Value:
        """The node as one of the parameter's choices."""
        word = self._word(node)
        if isinstance(word, Quoted):
            return parameter.accept(word.text)
        if word in _CONSTANTS:
            return parameter.accept(_CONSTANTS[word])
        if isinstance(word, str):
            raise InvalidArgument(f'put quotes around a choice, as in "{word}"')
        if word is not None:
            return parameter.accept(word)
        steps = self.steps(node)  # such as a negative number
        if arithmetic.names(steps):
            raise InvalidArgument("is not a number, so compare it with one of its choices")
        number, _, _ = arithmetic.evaluated(steps, {})
        return parameter.accept(float(number))

    def steps(self, node: ast.expr) -> Steps:
        """The node as arithmetic."""
        if node not in self._steps:
            steps = tuple(self._reversed_steps(node))[::-1]
            self._require_numbers(arithmetic.names(steps))
            self._steps[node] = steps
        return self._steps[node]

    def _word(self, node: ast.expr) -> Word | None:
        return self._words[node.col_offset] if isinstance(node, ast.Name) else None

    def _require_numbers(self, names: list[str]) -> None:
        if self._space is None:
            return
        for name in names:
            require_known([name], self._space, "parameter")
            parameter = self._space[name]
            if isinstance(parameter, Choice) and not parameter.is_numeric:
                raise InvalidArgument(f"{shown(name)} is not a number, so compare it with one of its choices")

    def _reversed_steps(self, root: ast.expr) -> Iterator[Step]:
        """Walks the tree without recursion, since a long sum is a deep tree."""
        waiting = [root]
        while waiting:
            node = waiting.pop()
            word = self._word(node)
            place = max(node.col_offset, 1)
            if isinstance(word, Quoted):
                choice = shown(word.text)
                raise InvalidArgument(f"the choice {choice} can only be compared with a parameter that has it")
            if word is not None:
                yield word
            elif isinstance(node, ast.BinOp | ast.UnaryOp) and type(node.op) in _OPERATORS:
                yield _OPERATORS[type(node.op)]
                waiting += [node.left, node.right] if isinstance(node, ast.BinOp) else [node.operand]
            elif isinstance(node, ast.Call) and not node.keywords and self._word(node.func) in arithmetic.NAMED:
                name = str(self._word(node.func))
                function = arithmetic.NAMED[name]
                if len(node.args) != function.arity:
                    raise InvalidArgument(f"{name} at character {place} takes {function.arity} values")
                yield function
                waiting += node.args
            else:
                allowed = f"+ - * / % ** and {', '.join(arithmetic.NAMED)}; count(...) stands alone on its side"
                raise InvalidArgument(f"the part at character {place} is not allowed; use {allowed}")
