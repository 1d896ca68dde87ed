"""Finding the columns whose amounts total 100 or 1."""

import math
from collections.abc import Iterator, Mapping
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from bayesopt.study.weighing import MOST_ROUNDING, WEIGHING_SLACK, half_unit

Array = Any  # amounts, with a row for each blend and a column for each ingredient

_TOTALS = (100, 1)
_CHECKED_ROWS = 400  # spread over the sheet
_SEARCHED_ROWS = 60  # of those; more make the search slower and no surer
_LEAST_ROWS = 3  # of different blends; fewer show no pattern
_AGREEING = 0.9  # of the rows: the others have a typo, and are reported as outside
_CHANCE = 0.05  # the most sets of columns that may be expected to fit so well by luck
# These three bound the time that a wide sheet takes.
_SEARCHES = 24
_NODES = 200
_SECONDS = 1.0


class Mixture(NamedTuple):
    parts: list[str]
    total: int


def find(columns: Mapping[str, list[float]]) -> list[Mixture]:
    """No two share a column."""
    if len(columns) < 2:
        return []
    names = list(columns)
    count = len(columns[names[0]])
    rows = np.unique(np.linspace(0, count - 1, _CHECKED_ROWS).astype(int))
    sample = np.array([[columns[name][row] for name in names] for row in rows], dtype=float)
    amounts = np.unique(sample, axis=0)
    if len(amounts) < _LEAST_ROWS:
        return []
    finder = _Finder(np.random.default_rng(0).permutation(amounts))
    found = []
    for total in _TOTALS:
        for parts in finder.all(total):
            found.append(Mixture([names[part] for part in parts], total))
    return found


class _Finder:
    def __init__(self, amounts: Array) -> None:
        self._amounts = amounts
        # Each column's rounding. Some cells end in zeros, and a few may have more digits than the rest.
        half_units = np.vectorize(half_unit)(amounts[:_SEARCHED_ROWS])
        self._rounding = np.quantile(half_units, 0.25, axis=0, method="lower")
        # The columns that could be amounts, and are in no mixture yet.
        self._is_free = (amounts >= 0).all(axis=0) & (amounts > 0).any(axis=0)
        self._searches = 0

    def all(self, total: int) -> Iterator[list[int]]:
        """A row with a typo spoils the search that it is in, so each half of the rows is searched too."""
        samples = [self._amounts]
        may_have_typo = len(self._amounts) * (1 - _AGREEING) > 0.99  # one row, but for the error of floats
        if may_have_typo:
            samples += [self._amounts[0::2], self._amounts[1::2]]
        for sample in samples:
            while parts := self._next(sample[:_SEARCHED_ROWS], total):
                self._is_free[parts] = False
                yield parts

    def _next(self, sample: Array, total: int) -> list[int]:
        is_small = sample.max(axis=0) <= total * (1 + MOST_ROUNDING)
        candidates: list[int] = np.flatnonzero(self._is_free & is_small).tolist()
        if len(candidates) < 2 or self._searches >= _SEARCHES:
            return []
        if self._is_mixture(candidates, total, len(candidates)):
            parts = candidates
        else:
            self._searches += 1
            is_part = _search(sample[:, candidates] / total, self._rounding[candidates] / total)
            parts = list(compress(candidates, is_part))
        if not parts:
            return []
        parts = self._refined(parts, candidates, total)
        return parts if parts and self._is_mixture(parts, total, len(candidates)) else []

    def _refined(self, parts: list[int], candidates: list[int], total: int) -> list[int]:
        """A column of traces fits with or without. It belongs if it clearly brings the totals closer."""
        for column in sorted(candidates, key=lambda column: -self._amounts[:, column].sum()):
            without = [part for part in parts if part != column]
            is_needed = self._typical_miss([*without, column], total) < self._typical_miss(without, total) / 2
            is_large = column in parts and self._amounts[:, column].max() > MOST_ROUNDING * total
            parts = sorted([*without, column]) if is_needed or is_large else without
        return parts

    def _typical_miss(self, parts: list[int], total: int) -> float:
        misses = np.sort(np.abs(self._amounts[:, parts].sum(axis=1) - total))
        return float(misses[: math.ceil(_AGREEING * len(misses))].mean())

    def _is_mixture(self, parts: list[int], total: int, candidates: int) -> bool:
        """Whether nearly all rows reach the total, and too closely for some set among the candidates to do by luck."""
        amounts = self._amounts[:, parts]
        rounding = self._rounding[parts].sum()
        # As `is_near_enough` judges a trial. The factors near 1 keep binary fractions from deciding a tie.
        allowed = max(WEIGHING_SLACK * total, min(0.999 * rounding, 1.001 * MOST_ROUNDING * total))
        misses = np.abs(amounts.sum(axis=1) - total)
        is_near = misses <= allowed
        is_reachable = amounts.min(axis=0).sum() < total < amounts.max(axis=0).sum()
        if len(parts) < 2 or is_near.mean() < _AGREEING or not is_reachable:
            return False
        # Unrelated columns would total this with the chance of their sum's bell curve, in each row.
        window = 2 * max(misses[is_near].max(), self._rounding[parts].min())
        chance = min(window / math.sqrt(2 * math.pi * amounts.var(axis=0).sum()), 1)
        blends = len(np.unique(amounts[is_near], axis=0))
        ways = math.comb(candidates, len(parts)) * math.comb(len(amounts), int(np.sum(~is_near)))
        return blends >= _LEAST_ROWS and math.log(ways) + blends * math.log(chance) < math.log(_CHANCE)


def _search(shares: Array, rounding: Array) -> Array:
    """Which columns total 1 in every row: an integer program with a 0 or a 1 for each column."""
    if (shares.sum(axis=1) < 1 - MOST_ROUNDING).any():
        return np.zeros(len(rounding), dtype=bool)
    from scipy.optimize import Bounds, LinearConstraint, milp

    constraints = [
        LinearConstraint(shares, 1 - MOST_ROUNDING, 1 + MOST_ROUNDING),
        LinearConstraint(shares - rounding, ub=1 + WEIGHING_SLACK),
        LinearConstraint(shares + rounding, lb=1 - WEIGHING_SLACK),
        LinearConstraint(np.ones_like(rounding), lb=2),
    ]
    ones: Any = np.ones(len(rounding))
    options: Any = {"node_limit": _NODES, "time_limit": _SECONDS}
    solution: Any = milp(ones, integrality=ones, bounds=Bounds(0.0, 1.0), constraints=constraints, options=options).x
    return np.zeros(len(rounding), dtype=bool) if solution is None else solution > 0.5
