"""Every point that meets the rules, by halving boxes and dropping those in which interval arithmetic finds none.

Sampling cannot show that nothing is left. This can, even for 66 points among a billion. An integer programming solver
could too, but only for linear rules.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from bayesopt.gp.arrays import Array, Mask
from bayesopt.space import Choice, Params, Range, Value
from bayesopt.space.rules import Leaf, Membership, Rule
from bayesopt.surrogate import intervals
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.intervals import Interval
from bayesopt.surrogate.rulebook import all_hold
from bayesopt.surrogate.work_limit import WorkLimit

_BOXES_AT_ONCE = 4096  # enough to outweigh Python's overhead, yet few enough to reach single points early
_SIDES_AT_ONCE = 2**16  # so fewer boxes, if they have many dimensions
_WAITING_BYTES = 100 * 2**20  # the most memory for the boxes that are yet to be looked at
_INTERVAL_COST = 2  # a term has two ends
_CONTINUOUS_CELLS = 2**20  # a continuous range is cut into so many, each about as wide as SAME_POINT
_MOST_LEVELS = 2**53  # a float counts exactly up to here


class GaveUp(Exception):
    """There were too many boxes to go through."""


class Listing:
    """A box is a first and a last level for each parameter: (2, d)."""

    def __init__(self, encoding: Encoding, rules: Sequence[Rule], pins: Params) -> None:
        self._encoding = encoding
        self._rules = rules
        self._pins = pins
        sizes = [1 if name in pins else parameter.size for name, parameter in encoding.space.items()]
        self.is_finite = all(sizes)
        last_levels = [min(size or _CONTINUOUS_CELLS, _MOST_LEVELS) - 1 for size in sizes]
        self._whole = np.array([[0] * len(sizes), last_levels])
        ruled = {name for rule in rules for name in rule.names}
        self._is_ruled = np.array([name in ruled for name in encoding.space])
        self._allowed_before: dict[Membership, Array] = {}  # for each level, how many of those before it are allowed

    def points(self, rounds: int) -> Iterator[Array]:
        """Slices of (m, d) levels, some of which may still break a rule. After so many rounds it raises GaveUp."""
        waiting = [self._whole[None]]
        at_once = min(_BOXES_AT_ONCE, _SIDES_AT_ONCE // self._encoding.dimensions)
        terms = sum(rule.terms for rule in self._rules)
        work = WorkLimit()
        for _ in range(rounds):
            if not waiting or work.is_spent or sum(each.nbytes for each in waiting) > _WAITING_BYTES:
                break
            boxes = waiting.pop()
            work.spend(_INTERVAL_COST * terms, len(boxes))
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
        priority = np.where(self._is_ruled & (widths > 0), 2.0 * _MOST_LEVELS, 0.0)  # more than any width
        columns = (widths + priority).argmax(axis=1)
        rows = np.arange(len(boxes))
        middles = boxes[rows, 0, columns] + widths[rows, columns] // 2
        lower = boxes.copy()
        lower[rows, 1, columns] = middles
        upper = boxes.copy()
        upper[rows, 0, columns] = middles + 1
        return np.concatenate([lower, upper])

    def _may_hold(self, boxes: Array) -> Mask:
        def of_leaf(leaf: Leaf) -> Mask:
            if any(self._encoding.space[name].when for name in leaf.names):  # they may be inactive
                return np.ones(len(boxes), dtype=bool)
            if isinstance(leaf, Membership):
                return self._may_be_member(leaf, boxes)
            return intervals.may_hold(leaf, {name: self._range(name, boxes) for name in leaf.names})

        with np.errstate(all="ignore"):
            return all_hold(self._rules, of_leaf, len(boxes))

    def _may_be_member(self, leaf: Membership, boxes: Array) -> Mask:
        if leaf not in self._allowed_before:
            parameter = self._encoding.space[leaf.name]
            assert isinstance(parameter, Choice)
            values = [self._pins[leaf.name]] if leaf.name in self._pins else _levels(parameter)
            is_allowed = [leaf.holds({leaf.name: value}) for value in values]
            self._allowed_before[leaf] = np.cumsum([0, *is_allowed])
        allowed_before = self._allowed_before[leaf]
        first, last = boxes[:, :, self._encoding.columns[leaf.name]].T
        return np.asarray(allowed_before[last + 1] > allowed_before[first])

    def _range(self, name: str, boxes: Array) -> Interval:
        """The values that a parameter takes in each box."""
        if name in self._pins:
            pinned = np.full(len(boxes), float(self._pins[name]))
            return pinned, pinned
        parameter = self._encoding.space[name]
        first, last = boxes[:, :, self._encoding.columns[name]].T
        if isinstance(parameter, Choice):  # its numbers may be in any order
            numbers = np.array(_levels(parameter), dtype=float)
            low = np.where(first == last, numbers[first], numbers.min())
            high = np.where(first == last, numbers[first], numbers.max())
            return low, high
        assert isinstance(parameter, Range)
        step = float(parameter.step or (parameter.high - parameter.low) / _CONTINUOUS_CELLS)
        end = last + 1 if parameter.step is None else last  # a continuous cell reaches to the start of the next
        return parameter.low + step * first, parameter.low + step * end


def _levels(parameter: Choice) -> list[Value]:
    return [value for value in parameter.known if parameter.contains(value)]
