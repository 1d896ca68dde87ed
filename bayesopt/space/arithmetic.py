"""One side of a comparison, as steps in postfix order: push a number, push a parameter's value, or apply a function."""

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

# Past these, floats replace exact fractions, since reducing a very long fraction takes seconds.
_MAX_EXPONENT = 64
_MAX_BASE_BITS = 4096
_MAX_RESULT_BITS = 4 * _MAX_BASE_BITS  # far beyond any float

_WHOLE = 1e-12  # a quotient this near a whole number is one, so that 0.3 % 0.1 is 0


class Function(NamedTuple):
    arity: int
    on_floats: Callable[..., Any]
    exactly: Callable[..., Fraction] | None = None  # None if a result may be irrational


Step = int | float | str | Function
Steps = tuple[Step, ...]


def _remainder(number: Any, divisor: Any) -> Any:
    quotient = number / divisor
    return np.where(np.abs(quotient - np.rint(quotient)) <= _WHOLE * np.abs(quotient), 0, np.mod(number, divisor))


def _bits(number: Fraction) -> int:
    return number.numerator.bit_length() + number.denominator.bit_length()


def _exact_power(base: Fraction, exponent: Fraction) -> Fraction:
    if exponent.denominator > 1 or abs(exponent) > _MAX_EXPONENT or _bits(base) > _MAX_BASE_BITS:
        raise ArithmeticError
    return base**exponent.numerator


ADD = Function(2, np.add, operator.add)
SUBTRACT = Function(2, np.subtract, operator.sub)
MULTIPLY = Function(2, np.multiply, operator.mul)
DIVIDE = Function(2, np.divide, operator.truediv)
REMAINDER = Function(2, _remainder, operator.mod)
POWER = Function(2, np.power, _exact_power)
NEGATE = Function(1, np.negative, operator.neg)
KEEP = Function(1, np.positive, operator.pos)
NAMED = {
    "abs": Function(1, np.abs, abs),
    **{name: Function(1, getattr(np, name)) for name in ("sqrt", "exp", "log", "log2", "log10", "sin", "cos")},
    "min": Function(2, np.minimum, min),
    "max": Function(2, np.maximum, max),
}


def names(steps: Steps) -> list[str]:
    return [step for step in steps if isinstance(step, str)]


def terms(steps: Steps) -> int:
    """What it costs to evaluate: one for each name, number, and function of one value, such as a minus sign."""
    return sum(not isinstance(step, Function) or step.arity == 1 for step in steps)


def evaluated(steps: Steps, values: Mapping[str, Any]) -> tuple[Any, Any, Any]:
    """For numbers or arrays: the value, the size of its largest term, and whether it is present.

    An inactive parameter is absent or NaN. A term that holds one drops out of its sum.
    """
    stack: list[tuple[Any, Any]] = []  # of a value and whether it is present
    size: Any = 0.0
    for step in steps:
        if not isinstance(step, Function):
            value = np.asarray(values.get(step, np.nan) if isinstance(step, str) else step, dtype=float)
            stack.append((value, value == value))  # false for NaN
            continue
        operands, present = zip(*stack[-step.arity :], strict=True)
        if step in (ADD, SUBTRACT):
            left = np.where(present[0], operands[0], 0)
            right = np.where(present[1], operands[1], 0)
            size = np.maximum(size, np.maximum(abs(left), abs(right)))
            stack[-2:] = [(step.on_floats(left, right), present[0] | present[1])]
        else:
            stack[-step.arity :] = [(step.on_floats(*operands), present[0] & present[-1])]
    result, is_present = stack[0]
    return result, size, is_present


def exact(steps: Steps, values: Mapping[str, Any]) -> Fraction | None:
    """None unless every parameter in it is an integer, and every function keeps fractions exact."""
    stack: list[Fraction] = []
    for step in steps:
        if isinstance(step, str):
            if type(values.get(step)) is not int:
                return None
            stack.append(Fraction(values[step]))
        elif not isinstance(step, Function):
            stack.append(Fraction(repr(step)))  # as it was typed
        elif step.exactly is None:
            return None
        else:
            try:
                stack[-step.arity :] = [step.exactly(*stack[-step.arity :])]
            except ArithmeticError:
                return None
            if _bits(stack[-1]) > _MAX_RESULT_BITS:
                return None
    return stack[0]
