"""Every point that meets the rules, by halving boxes and dropping those in which interval arithmetic finds none.

Sampling cannot show that nothing is left. This can, even for 66 points among a billion. An integer programming solver
could too, but only for linear rules.
"""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from bayesopt.gp.arrays import Array, Mask
from bayesopt.space import Choice, Params, Range, Value, arithmetic
from bayesopt.space.arithmetic import Function, Steps
from bayesopt.space.rules import Leaf, Membership, Relation, Rule
from bayesopt.surrogate.effort import Effort
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.rulebook import all_hold

_BOXES_AT_ONCE = 4096
_SIDES_AT_ONCE = 2**16  # so fewer boxes, if they have many dimensions
_WAITING_BYTES = 100 * 2**20
_INTERVAL_COST = 2  # a term has two ends
_CONTINUOUS_CELLS = 2**20
_SLACK = 1e-9  # of a comparison's terms; it keeps rounding from dropping a box
_RISING = [arithmetic.KEEP, *(arithmetic.NAMED[name] for name in ("sqrt", "exp", "log", "log2", "log10", "min", "max"))]

Interval = tuple[Array, Array]


class GaveUp(Exception):
    """There were too many boxes to go through."""


class Listing:
    """A box is a first and a last level for each parameter: (2, d)."""

    def __init__(self, encoding: Encoding, rules: Sequence[Rule], pins: Params) -> None:
        self._encoding, self._rules, self._pins = encoding, rules, pins
        sizes = [1 if name in pins else parameter.size for name, parameter in encoding.space.items()]
        self.is_finite = all(sizes)
        self._whole = np.array([[0] * len(sizes), [min(size or _CONTINUOUS_CELLS, 2**53) - 1 for size in sizes]])
        ruled = {name for rule in rules for name in rule.names}
        self._is_ruled = np.array([name in ruled for name in encoding.space])
        self._members: dict[Membership, Array] = {}  # how many levels it allows, before each

    def points(self, rounds: int) -> Iterator[Array]:
        """In slices, as levels. Some may yet break a rule. After so many rounds it gives up."""
        waiting = [self._whole[None]]
        at_once = min(_BOXES_AT_ONCE, _SIDES_AT_ONCE // self._encoding.dimensions)
        terms = sum(rule.terms for rule in self._rules)
        effort = Effort()
        for _ in range(rounds):
            if not waiting or effort.is_spent or sum(each.nbytes for each in waiting) > _WAITING_BYTES:
                break
            boxes = waiting.pop()
            effort.spend(_INTERVAL_COST * terms, len(boxes))
            boxes = boxes[self._may_hold(boxes)]
            is_point = (boxes[:, 0] == boxes[:, 1]).all(axis=1)
            if is_point.any():
                yield boxes[is_point, 0]
            halves = self._halved(boxes[~is_point])
            waiting += [halves[start : start + at_once].copy() for start in range(0, len(halves), at_once)]
        if waiting:
            raise GaveUp

    def _halved(self, boxes: Array) -> Array:
        """Along the widest parameter that a rule names, and the others last."""
        widths = boxes[:, 1] - boxes[:, 0]
        columns = (widths + 2.0**54 * (self._is_ruled & (widths > 0))).argmax(axis=1)
        rows, lower, upper = np.arange(len(boxes)), boxes.copy(), boxes.copy()
        middles = boxes[rows, 0, columns] + widths[rows, columns] // 2
        lower[rows, 1, columns], upper[rows, 0, columns] = middles, middles + 1
        return np.concatenate([lower, upper])

    def _may_hold(self, boxes: Array) -> Mask:
        def of_leaf(leaf: Leaf) -> Mask:
            if any(self._encoding.space[name].when for name in leaf.names):  # they may be inactive
                return np.ones(len(boxes), dtype=bool)
            if isinstance(leaf, Membership):
                return self._may_be_member(leaf, boxes)
            ranges = {name: self._range(name, boxes) for name in leaf.names}
            (low, high), (other_low, other_high) = _interval(leaf.smaller, ranges), _interval(leaf.larger, ranges)
            is_above = low - other_high > _SLACK * (np.abs(low) + np.abs(other_high))
            is_below = other_low - high > _SLACK * (np.abs(high) + np.abs(other_low))
            is_ruled_out = is_above | (is_below & leaf.is_equality)
            return np.asarray(~is_ruled_out | (leaf.relation is Relation.UNEQUAL))

        with np.errstate(all="ignore"):
            return all_hold(self._rules, of_leaf, len(boxes))

    def _may_be_member(self, leaf: Membership, boxes: Array) -> Mask:
        parameter, (first, last) = self._encoding.space[leaf.name], boxes[:, :, self._encoding.columns[leaf.name]].T
        assert isinstance(parameter, Choice)
        if leaf not in self._members:
            values = [self._pins[leaf.name]] if leaf.name in self._pins else _levels(parameter)
            self._members[leaf] = np.cumsum([0, *(leaf.holds({leaf.name: value}) for value in values)])
        members = self._members[leaf]
        return np.asarray(members[last + 1] > members[first])

    def _range(self, name: str, boxes: Array) -> Interval:
        parameter, (first, last) = self._encoding.space[name], boxes[:, :, self._encoding.columns[name]].T
        if name in self._pins:
            return np.full(len(boxes), float(self._pins[name])), np.full(len(boxes), float(self._pins[name]))
        if isinstance(parameter, Choice):
            numbers = np.array(_levels(parameter), dtype=float)
            return np.where(first == last, numbers[first], numbers.min()), np.where(
                first == last, numbers[first], numbers.max()
            )
        assert isinstance(parameter, Range)
        step = float(parameter.step or (parameter.high - parameter.low) / _CONTINUOUS_CELLS)
        return parameter.low + step * first, parameter.low + step * (last + (parameter.step is None))


def _levels(parameter: Choice) -> list[Value]:
    return [value for value in parameter.known if parameter.contains(value)]


def _interval(steps: Steps, ranges: dict[str, Interval]) -> Interval:
    """It holds every value that the steps can take, and may be wider. NaN stands for an open end."""
    stack: list[Interval] = []
    for step in steps:
        if isinstance(step, Function):
            stack[-step.arity :] = [_applied(step, stack[-step.arity :])]
        else:
            stack.append(ranges[step] if isinstance(step, str) else (np.array(float(step)), np.array(float(step))))
    return stack[0]


def _applied(function: Function, operands: list[Interval]) -> Interval:
    (low, high), (other_low, other_high) = operands[0], operands[-1]
    if function in _RISING or function is arithmetic.ADD:
        return function.on_floats(*(each[0] for each in operands)), function.on_floats(*(each[1] for each in operands))
    ends = product(*operands)
    corners = np.array(np.broadcast_arrays(*(function.on_floats(*each) for each in ends)))
    least, most = corners.min(axis=0), corners.max(axis=0)
    is_known = (low == high) & (other_low == other_high)
    if function is arithmetic.NAMED["abs"] or function is arithmetic.POWER:
        least = np.where((low < 0) & (high > 0), np.minimum(least, 0), least)
        is_known = (function is not arithmetic.POWER) | (low > 0) | ((other_low == other_high) & (other_low > 0))
    elif function is arithmetic.DIVIDE:
        is_known = other_low * other_high > 0
    elif function in (arithmetic.SUBTRACT, arithmetic.MULTIPLY, arithmetic.NEGATE):
        is_known = np.array(True)
    return np.where(is_known, least, np.nan), np.where(is_known, most, np.nan)
