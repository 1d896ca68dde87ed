"""A study's rules as functions on the unit cube."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from bayesopt.gp.arrays import Array, Mask
from bayesopt.space.rules import AtLeast, Comparison, Leaf, Membership, Relation, Rule, leaves, verdict
from bayesopt.surrogate.axes import ChoiceAxis
from bayesopt.surrogate.encoding import Encoding

_DIFFERENCE = 1e-6
_LARGEST_ARRAY = 2_000_000  # numbers; a projection holds a few such at a time
_MOST_DIFFERENCES = 5_000_000  # terms worked out for one round of slopes, which is about a tenth of a second
_FEWEST_POINTS = 2
_CHANGE_OF_CHOICE = 0.3  # how far a broken membership counts as being from holding, beside a comparison's terms


class Rulebook:
    """Logic is met by choosing, for each point, which leaves are to hold. Those comparisons are its *binding* ones."""

    def __init__(self, encoding: Encoding, rules: Sequence[Rule]) -> None:
        self.encoding, self._rules = encoding, rules
        all_leaves = [leaf for rule in rules for leaf in leaves(rule)]
        self._comparisons = [leaf for leaf in all_leaves if isinstance(leaf, Comparison)]
        self._choices = {leaf: _allowed(encoding, leaf) for leaf in all_leaves if isinstance(leaf, Membership)}
        self.terms = sum(rule.terms for rule in rules)
        self.columns = {name: encoding.columns[name] for each in self._comparisons for name in each.names}
        self.is_equality = np.array([each.is_equality for each in self._comparisons], dtype=bool)
        self._is_inequation = np.array([each.relation is Relation.UNEQUAL for each in self._comparisons], dtype=bool)
        probes = np.random.default_rng(0).random(9)
        numbers = {name: encoding.axes[name].numbers(probes) for name in self.columns}
        # The usual size of each comparison's terms.
        self._scales = [np.median(np.nan_to_num(each.excess(numbers)[1], posinf=0)) or 1 for each in self._comparisons]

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
        holding = self._holding(snapped)
        return all_hold(self._rules, holding.__getitem__, len(snapped))

    def choose(self, snapped: Array, random: np.random.Generator | None = None) -> tuple[Array, Mask]:
        """The leaves that are nearest to holding: the points with their choices mended, and the binding comparisons.

        With `random`, a leaf that is a little farther off may be taken too.
        """
        holding, slack = self._holding(snapped), self.slack(snapped)
        distances: dict[Leaf, Array] = {
            leaf: np.where(holding[leaf], -np.inf, _CHANGE_OF_CHOICE) for leaf in self._choices
        }
        for comparison, own in zip(self._comparisons, slack.T, strict=True):
            distances[comparison] = np.where(holding[comparison], -np.abs(own), np.abs(own) + 1e-12)
        if random:
            distances = {leaf: own * random.lognormal(0, 0.5, len(own)) for leaf, own in distances.items()}
        chosen: dict[Leaf, Mask] = {}
        for rule in self._rules:
            _mark(rule, np.ones(len(snapped), dtype=bool), distances, chosen)
        mended = snapped.copy()
        for leaf, allowed in self._choices.items():
            rows = np.flatnonzero(chosen[leaf] & ~holding[leaf])
            if random and len(allowed):
                mended[rows, self.encoding.columns[leaf.name]] = random.choice(allowed, len(rows))
        binding = np.array([chosen[each] for each in self._comparisons], dtype=bool).reshape(-1, len(snapped)).T
        return mended, binding & ~self._is_inequation

    def slack(self, units: Array) -> Array:
        """(points, comparisons): how far each is from being broken, relative to its terms. NaN counts as broken."""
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
        numbers, active = self._numbers(snapped), self.encoding.active(snapped)
        numbers = {name: np.rint(own) if self.encoding.space[name].is_whole else own for name, own in numbers.items()}
        holding: dict[Leaf, Mask] = {each: each.holds(numbers) for each in self._comparisons}
        for leaf, allowed in self._choices.items():
            column = self.encoding.columns[leaf.name]
            holding[leaf] = np.where(active[:, column], np.isin(snapped[:, column], allowed), leaf.if_inactive)
        return holding

    def _numbers(self, units: Array) -> dict[str, Array]:
        """NaN for an inactive parameter."""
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


def _as_slack(excesses: Array, scales: ArrayLike) -> Array:
    with np.errstate(all="ignore"):
        relative = -excesses / np.asarray(scales)
    return np.asarray(np.clip(np.nan_to_num(relative, nan=-1e3), -1e12, 1e12))


def all_hold(rules: Sequence[Rule], of_leaf: Callable[[Leaf], Mask], count: int) -> Mask:
    holding = np.ones(count, dtype=bool)
    for rule in rules:
        holding &= verdict(rule, of_leaf)
    return holding


def _distance(rule: Rule, of_leaves: dict[Leaf, Array]) -> Array:
    """From holding; below 0 if it does."""
    if not isinstance(rule, AtLeast):
        return of_leaves[rule]
    parts = np.sort([_distance(part, of_leaves) for part in rule.parts], axis=0)
    if not 0 < rule.count <= len(parts):
        return np.full(parts.shape[1], np.inf if rule.count > 0 else -np.inf)
    return np.asarray(parts[rule.count - 1])


def _mark(rule: Rule, is_needed: Mask, distances: dict[Leaf, Array], chosen: dict[Leaf, Mask]) -> None:
    if not isinstance(rule, AtLeast):
        chosen[rule] = is_needed
        return
    ranks = np.argsort([_distance(part, distances) for part in rule.parts], axis=0).argsort(axis=0)
    for part, rank in zip(rule.parts, ranks, strict=True):
        _mark(part, is_needed & (rank < rule.count), distances, chosen)
