"""A study's rules as functions on the unit cube.

leaf       a rule without logic: a comparison of numbers, or a membership in a set of choices
term       a number, name or operation in a rule. Their count measures the work of evaluating it.
slack      how far a comparison is from being broken, relative to the usual size of its terms; below 0 if it is
binding    the comparisons chosen to hold at a point, so that the rules' logic does: (points, comparisons)
distance   how far a leaf or a rule is from holding; below 0 if it does
"""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from bayesopt.gp.arrays import Array, Mask
from bayesopt.space.rules import AtLeast, Comparison, Leaf, Membership, Relation, Rule, leaves, verdict
from bayesopt.surrogate.axes import ChoiceAxis
from bayesopt.surrogate.encoding import Encoding

_DIFFERENCE = 1e-6  # of an axis; near the best step for a central difference in double precision
_LARGEST_ARRAY = 2_000_000  # numbers; a projection holds a few such at a time
_MOST_DIFFERENCES = 5_000_000  # terms worked out for one round of slopes, which is about a tenth of a second
_FEWEST_POINTS = 2  # however large the rules are
_PROBES = 9  # points at which the usual size of a comparison's terms is measured; its order of magnitude is enough
_DISTANCE_JITTER = 0.5  # the standard deviation of a random log factor, so that points try different ways to hold
_LEAST_DISTANCE = 1e-12  # a broken comparison with a slack of 0 still ranks behind one that holds
_UNDEFINED_SLACK = -1e3  # such as that of log(-1): far worse than an ordinary breach
_LARGEST_SLACK = 1e12  # keeps differences and their squares finite
_CHANGE_OF_CHOICE = 0.3  # how far a broken membership counts as being from holding, beside a comparison's terms


class Rulebook:
    """Logic is met by choosing, for each point, which leaves are to hold."""

    def __init__(self, encoding: Encoding, rules: Sequence[Rule]) -> None:
        self.encoding = encoding
        self._rules = rules
        all_leaves = [leaf for rule in rules for leaf in leaves(rule)]
        self._comparisons = [leaf for leaf in all_leaves if isinstance(leaf, Comparison)]
        self._choices = {leaf: _allowed(encoding, leaf) for leaf in all_leaves if isinstance(leaf, Membership)}
        self.terms = sum(rule.terms for rule in rules)
        self.columns = {name: encoding.columns[name] for each in self._comparisons for name in each.names}  # compared
        self.is_equality = np.array([each.is_equality for each in self._comparisons], dtype=bool)
        self._is_not_equal = np.array([each.relation is Relation.UNEQUAL for each in self._comparisons], dtype=bool)
        probes = np.random.default_rng(0).random(_PROBES)
        numbers = {name: encoding.axes[name].numbers(probes) for name in self.columns}
        self._scales = [_usual_size(comparison, numbers) for comparison in self._comparisons]

    @cached_property
    def most_points(self) -> int:
        """How many can be projected at once, in bounded time and memory. For most studies it is thousands."""
        grids = sum(bool(self.encoding.axes[name].cells) for name in self.columns)
        comparisons = len(self._comparisons)
        dimensions = self.encoding.dimensions
        slopes = comparisons * dimensions
        moves = 2 * grids * (comparisons + dimensions)
        differences = sum(each.terms * len(each.names) for each in self._comparisons)
        affordable = min(_LARGEST_ARRAY // max(slopes, moves, 1), _MOST_DIFFERENCES // max(differences, 1))
        return max(affordable, _FEWEST_POINTS)

    def hold(self, snapped: Array) -> Mask:
        """(points,): whether all the rules hold."""
        holding = self._holding(snapped)
        return all_hold(self._rules, holding.__getitem__, len(snapped))

    def choose(self, snapped: Array, random: np.random.Generator | None = None) -> tuple[Array, Mask]:
        """Chooses the leaves that are nearest to holding, and returns the points and their binding comparisons.

        With `random`, a leaf that is a little farther off may be chosen too, and the points' categories are changed
        to meet the chosen memberships.
        """
        holding = self._holding(snapped)
        distances: dict[Leaf, Array] = {}
        for membership in self._choices:
            distances[membership] = np.where(holding[membership], -np.inf, _CHANGE_OF_CHOICE)
        for comparison, gap in zip(self._comparisons, np.abs(self.slack(snapped)).T, strict=True):
            distances[comparison] = np.where(holding[comparison], -gap, gap + _LEAST_DISTANCE)
        if random:
            for distance in distances.values():
                distance *= random.lognormal(0, _DISTANCE_JITTER, len(distance))
        chosen: dict[Leaf, Mask] = {}
        for rule in self._rules:
            _mark(rule, np.ones(len(snapped), dtype=bool), distances, chosen)
        points = snapped.copy()
        for leaf, allowed in self._choices.items():
            rows = np.flatnonzero(chosen[leaf] & ~holding[leaf])
            if random and len(allowed):
                points[rows, self.encoding.columns[leaf.name]] = random.choice(allowed, len(rows))
        binding = np.array([chosen[each] for each in self._comparisons], dtype=bool).reshape(-1, len(snapped)).T
        return points, binding & ~self._is_not_equal  # there is no surface to project onto for !=

    def slack(self, units: Array) -> Array:
        """(points, comparisons). A comparison that is undefined at a point counts as broken."""
        numbers = self._numbers(units)
        excesses = np.array([each.excess(numbers)[0] for each in self._comparisons]).reshape(-1, len(units))
        return _as_slack(excesses.T, self._scales)

    def slopes(self, units: Array, wanted: Mask) -> Array:
        """(points, wanted comparisons, dimensions): the gradient of `slack`, by central differences."""
        here = self._numbers(units)
        nudged = {
            name: self.encoding.axes[name].numbers(units[:, column] + [[_DIFFERENCE], [-_DIFFERENCE]])
            for name, column in self.columns.items()
        }
        slopes = np.zeros((len(units), np.count_nonzero(wanted), units.shape[1]))
        for place, index in enumerate(np.flatnonzero(wanted)):
            comparison = self._comparisons[index]
            names = comparison.names
            # (names, 2, points): each name is nudged in its own turn, unless it is inactive.
            turns = np.eye(len(names), dtype=bool)[:, :, None, None]
            numbers = {
                name: np.where(turn & ~np.isnan(here[name]), nudged[name], here[name])
                for name, turn in zip(names, turns, strict=True)
            }
            excesses = comparison.excess(numbers)[0]
            ahead, behind = _as_slack(excesses, self._scales[index]).transpose(1, 2, 0)
            slopes[:, place, [self.columns[name] for name in names]] = (ahead - behind) / (2 * _DIFFERENCE)
        return slopes

    def _holding(self, snapped: Array) -> dict[Leaf, Mask]:
        """For each leaf, the points at which it holds."""
        numbers = self._numbers(snapped)
        for name in numbers:
            if self.encoding.space[name].is_whole:
                numbers[name] = np.rint(numbers[name])
        active = self.encoding.active(snapped)
        holding: dict[Leaf, Mask] = {each: each.holds(numbers) for each in self._comparisons}
        for leaf, allowed in self._choices.items():
            column = self.encoding.columns[leaf.name]
            holding[leaf] = np.where(active[:, column], np.isin(snapped[:, column], allowed), leaf.if_inactive)
        return holding

    def _numbers(self, units: Array) -> dict[str, Array]:
        """The compared parameters' values at each point; NaN where one is inactive."""
        encoding = self.encoding
        active = encoding.active(encoding.snap(units) if encoding.space.is_conditional else units)
        return {
            name: np.where(active[:, column], encoding.axes[name].numbers(units[:, column]), np.nan)
            for name, column in self.columns.items()
        }


def _allowed(encoding: Encoding, leaf: Membership) -> Array:
    """The coordinates of the choices that it allows, in rising order."""
    axis = encoding.axes[leaf.name]
    assert isinstance(axis, ChoiceAxis)
    is_named = np.isin(axis.known, axis.encode(leaf.choices))
    return np.asarray(axis.known[is_named != leaf.excludes])


def _usual_size(comparison: Comparison, numbers: dict[str, Array]) -> float:
    _, sizes = comparison.excess(numbers)
    return float(np.median(np.nan_to_num(sizes, posinf=0))) or 1.0


def _as_slack(excesses: Array, scales: ArrayLike) -> Array:
    with np.errstate(all="ignore"):
        relative = -excesses / np.asarray(scales)
    return np.asarray(np.clip(np.nan_to_num(relative, nan=_UNDEFINED_SLACK), -_LARGEST_SLACK, _LARGEST_SLACK))


def all_hold(rules: Sequence[Rule], of_leaf: Callable[[Leaf], Mask], count: int) -> Mask:
    holding = np.ones(count, dtype=bool)
    for rule in rules:
        holding &= verdict(rule, of_leaf)
    return holding


def _distance(rule: Rule, of_leaves: dict[Leaf, Array]) -> Array:
    """A rule that needs k of its parts is as far from holding as the k-th nearest of them."""
    if not isinstance(rule, AtLeast):
        return of_leaves[rule]
    parts = np.sort([_distance(part, of_leaves) for part in rule.parts], axis=0)
    if not 0 < rule.count <= len(parts):
        return np.full(parts.shape[1], np.inf if rule.count > 0 else -np.inf)
    return np.asarray(parts[rule.count - 1])


def _mark(rule: Rule, is_needed: Mask, distances: dict[Leaf, Array], chosen: dict[Leaf, Mask]) -> None:
    """Records in `chosen` the points that need each leaf: where the rule is needed, its nearest parts are."""
    if not isinstance(rule, AtLeast):
        chosen[rule] = is_needed
        return
    ranks = np.argsort([_distance(part, distances) for part in rule.parts], axis=0).argsort(axis=0)
    for part, rank in zip(rule.parts, ranks, strict=True):
        _mark(part, is_needed & (rank < rule.count), distances, chosen)
