"""Where the next suggestion looks, and which results its models see.

Suggestions take turns between boxes of several sizes around the best point. Once that basin has stopped paying,
most turns go elsewhere: to another basin, or to the widest gap.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.spatial.distance import cdist

from bayesopt.gp.arrays import Array, Rows
from bayesopt.gp.local import near_and_far
from bayesopt.optimizer.beliefs import Beliefs, Facts
from bayesopt.surrogate.model import COLD_STEPS

_RADII = (0.15, 0.35, 0.15, None)
_TABLE_DOUBT = 2.0  # with nothing to fine-tune, what pays is trying other levels
_STALLED = 1e-3  # of the way from a typical early result to the best
_GAP_SHARE = 0.2
_RESOLUTIONS = (0.04, 0.4)
_BASIN_RESULTS = 64
_RECENT, _CONTENDERS = 1500, 300


@dataclass(frozen=True)
class Focus:
    kind: Literal["main", "basin", "gap"]
    rows: Rows
    radius: float | None = None  # of the box, as a share of an axis
    doubt: float = 1.0  # scales the variance


def model_size(dimensions: int) -> int:
    """The most results that a model holds, which bounds the time of a suggestion."""
    return min(160 + 6 * dimensions, 400)


class Focuses:
    def __init__(self, facts: Facts, random: np.random.Generator) -> None:
        self._history, self._measured = facts.history, facts.measured
        definition, self._merit = facts.history.definition, _merit(facts, random)
        self.main = self._measured
        if len(self.main) > (size := model_size(facts.history.encoding.dimensions)):
            self.main = self._around(self.main, self.main[self._merit[self.main].argmin()], size - size // 4, size // 4)
        self._has_basins = len(definition.objectives) == 1 and self._history.encoding.is_smooth.any()

    def at(self, number: int, random: np.random.Generator) -> Focus:
        is_away = self._has_basins and number % 8 > 1 and self._has_stalled()
        if is_away and (elsewhere := self._elsewhere(random)):
            return elsewhere
        if self._history.encoding.is_smooth.any():
            return Focus("main", self.main, _RADII[number % len(_RADII)])
        return Focus("main", self.main, doubt=_TABLE_DOUBT)

    def _has_stalled(self) -> bool:
        merit, window = self._merit[self._measured], 10 + 2 * self._history.encoding.dimensions
        if len(merit) < 2 * window:
            return False
        best, typical = merit.min(), np.sort(merit[:20])[6]
        return bool(merit[:-window].min() - best <= _STALLED * (typical - best))

    def _elsewhere(self, random: np.random.Generator) -> Focus | None:
        """At a random resolution, a floor is a result with no better one nearby."""
        encoding, rows = self._history.encoding, self._measured
        if random.random() < _GAP_SHARE:
            return Focus("gap", self.main)
        radius = float(np.exp(random.uniform(*np.log(_RESOLUTIONS))))
        rows = np.union1d(rows[-_RECENT:], self.main)
        rows = rows[np.argsort(self._merit[rows], kind="stable")]
        x = encoding.features(self._history.units[rows])
        is_near = cdist(x[:_CONTENDERS], x, "sqeuclidean") < radius**2 * encoding.dimensions / 3
        floors = np.flatnonzero(is_near.argmax(axis=1) == np.arange(len(is_near)))
        # The best floor with few neighbours as yet. Its model sees no better result, so it has a best of its own.
        young = floors[is_near[floors].sum(axis=1) < 4 * encoding.dimensions]
        if not len(young) or len(rows) - young[0] < 8:
            return None
        return Focus("basin", self._around(rows[young[0] :], rows[young[0]], _BASIN_RESULTS, 0), radius)

    def _around(self, rows: Rows, centre: int, near: int, far: int) -> Rows:
        units = self._history.units
        is_most = 2 * len(rows) > len(units)  # then it is cheaper to measure all than to gather these
        distances = self._history.encoding.distances(units if is_most else units[rows], units[centre])
        return rows[near_and_far(distances[rows] if is_most else distances, near, far)]


def settled_beliefs(facts: Facts) -> Beliefs:
    """The optimizer's main models, fitted afresh so that they depend on the results alone."""
    fitted = facts.history.fitted
    if Beliefs not in fitted:
        fitted[Beliefs] = Beliefs.of(facts, Focuses(facts, np.random.default_rng(0)).main, {}, COLD_STEPS)
    beliefs: Beliefs = fitted[Beliefs]
    return beliefs


def _merit(facts: Facts, random: np.random.Generator) -> Array:
    """One number for each trial, lower for the better; infeasible ones come last. Objectives get random weights."""
    columns = [facts.results[metric].losses for metric in facts.history.definition.targets]
    merit = columns[0]
    if len(columns) > 1:
        scaled = [(losses - np.nanmin(losses)) / (np.nanmax(losses) - np.nanmin(losses) or 1) for losses in columns]
        merit = np.max(random.dirichlet(np.ones(len(columns)))[:, None] * scaled, axis=0)
    known = merit[~np.isnan(merit)]
    worst, spread = (known.max(), np.ptp(known)) if len(known) else (0, 0)
    return np.where(np.isnan(merit), worst + 2 * spread, merit + spread * ~facts.history.feasible)
