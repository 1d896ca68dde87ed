"""Interval arithmetic on the two sides of a rule's comparison, for many boxes at once."""

from itertools import product

import numpy as np

from bayesopt.gp.arrays import Array, Mask
from bayesopt.space import arithmetic
from bayesopt.space.arithmetic import Function, Steps
from bayesopt.space.rules import Comparison, Relation

_SLACK = 1e-9  # of a comparison's terms; it keeps rounding from dropping a box
_RISING_NAMES = ("sqrt", "exp", "log", "log2", "log10", "min", "max")
_RISING = [arithmetic.KEEP, arithmetic.ADD, *(arithmetic.NAMED[name] for name in _RISING_NAMES)]  # in every operand

Interval = tuple[Array, Array]  # the low ends and the high ends. NaN stands for an open end.


def may_hold(comparison: Comparison, ranges: dict[str, Interval]) -> Mask:
    """False for each box in which the comparison cannot hold. `ranges` has the boxes' sides, by parameter."""
    low, high = _evaluated(comparison.smaller, ranges)
    other_low, other_high = _evaluated(comparison.larger, ranges)
    is_above = low - other_high > _SLACK * (np.abs(low) + np.abs(other_high))
    is_below = other_low - high > _SLACK * (np.abs(high) + np.abs(other_low))
    is_ruled_out = is_above | (is_below & comparison.is_equality)
    return np.asarray(~is_ruled_out | (comparison.relation is Relation.UNEQUAL))


def _evaluated(steps: Steps, ranges: dict[str, Interval]) -> Interval:
    """It holds every value that the steps can take, and may be wider."""
    stack: list[Interval] = []
    for step in steps:
        if isinstance(step, Function):
            stack[-step.arity :] = [_applied(step, stack[-step.arity :])]
        elif isinstance(step, str):
            stack.append(ranges[step])
        else:
            constant = np.array(float(step))
            stack.append((constant, constant))
    return stack[0]


def _applied(function: Function, operands: list[Interval]) -> Interval:
    if function in _RISING:
        lows, highs = zip(*operands, strict=True)
        return function.on_floats(*lows), function.on_floats(*highs)
    corners = np.array(np.broadcast_arrays(*(function.on_floats(*ends) for ends in product(*operands))))
    least, most = corners.min(axis=0), corners.max(axis=0)
    if function is arithmetic.NAMED["abs"] or function is arithmetic.POWER:
        low, high = operands[0]
        least = np.where((low < 0) & (high > 0), np.minimum(least, 0), least)  # they may turn at 0
    is_bounded = _is_bounded_by_corners(function, operands)
    return np.where(is_bounded, least, np.nan), np.where(is_bounded, most, np.nan)


def _is_bounded_by_corners(function: Function, operands: list[Interval]) -> Mask:
    """Whether its extremes lie at the operands' ends, or at 0. For such as the sine, only a single point is sure."""
    low, high = operands[0]
    other_low, other_high = operands[-1]
    if function in (arithmetic.SUBTRACT, arithmetic.MULTIPLY, arithmetic.NEGATE, arithmetic.NAMED["abs"]):
        return np.array(True)
    if function is arithmetic.DIVIDE:
        return other_low * other_high > 0
    if function is arithmetic.POWER:
        has_fixed_positive_exponent = (other_low == other_high) & (other_low > 0)
        return np.asarray((low > 0) | has_fixed_positive_exponent)
    return np.asarray((low == high) & (other_low == other_high))
