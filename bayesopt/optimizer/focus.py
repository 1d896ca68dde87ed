"""Where the next suggestion looks, and which results its model sees.

Suggestions take turns between the whole space and a small box around the best point. Once that basin has
stopped paying, most turns go to other basins instead.
"""

import os
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from bayesopt.gp.arrays import Array, Rows
from bayesopt.gp.local import near_and_far
from bayesopt.surrogate.encoding import Encoding

K = eval(os.environ.get("K", "{}"))
_NEAR, _FAR = 192, 64
_BOX = 0.15
_BASIN_RESULTS = 64
_CONTENDERS = 400


@dataclass(frozen=True)
class Focus:
    name: str  # focuses of one name share their model
    rows: Rows
    radius: float | None = None  # of the box, as a share of an axis
    doubt: float = 1.0  # scales the variance; under 1 is greedier


class Focuses:
    def __init__(self, encoding: Encoding, units: Array, losses: Array) -> None:
        self._encoding, self._units, self._losses = encoding, units, losses
        self._measured = np.flatnonzero(~np.isnan(losses))
        self._main = self._around(self._measured, self._measured[losses[self._measured].argmin()], _NEAR, _FAR)
        self._is_stalled = encoding.is_smooth.any() and self._has_stalled()

    def at(self, number: int, random: np.random.Generator) -> Focus:
        if self._is_stalled and number % K.get("every", 8) > 1 and (basin := self._another_basin(random)):
            return basin
        turns = K.get("turns", [(0.15, 0.25), (0.35, 1.0), (0.15, 0.25), (None, 1.0)])
        return Focus("main", self._main, *turns[number % len(turns)])

    def _has_stalled(self) -> bool:
        losses, window = self._losses[self._measured], 10 + K.get("win", 4) * self._encoding.dimensions
        if len(losses) < 2 * window:
            return False
        best, typical = losses.min(), np.sort(losses[:20])[6]
        return bool(losses[:-window].min() - best <= K.get("tol", 1e-5) * (typical - best))

    def _another_basin(self, random: np.random.Generator) -> Focus | None:
        """At a random resolution, the best result that has no better one nearby and few neighbours as yet."""
        radius = float(np.exp(random.uniform(np.log(K.get("r0", 0.04)), np.log(K.get("r1", 0.4)))))
        reach = radius * np.sqrt(self._encoding.dimensions / 3)
        rows = self._measured[self._measured.size - min(self._measured.size, 2000) :]
        rows = rows[np.argsort(self._losses[rows], kind="stable")]
        x = self._encoding.features(self._units[rows])
        is_near = cdist(x[:_CONTENDERS], x) < reach
        is_leader = is_near.argmax(axis=1) == np.arange(len(is_near))
        open_basins = np.flatnonzero(is_leader & (is_near.sum(axis=1) < K.get("allow", 4) * self._encoding.dimensions))
        if K.get("env") and random.random() < K["env"]:
            leaders = rows[: len(is_leader)][is_leader][:128]
            if len(leaders) > 2 * self._encoding.dimensions + 2:
                return Focus(f"basin {radius}", leaders, 2 * radius, doubt=K.get("ed", 0.25))
        if not len(open_basins) or len(rows) - open_basins[0] < 8:
            return None
        leader = open_basins[0]
        return Focus(f"basin {radius}", self._around(rows[leader:], rows[leader], _BASIN_RESULTS, 0), radius, 0.25)

    def _around(self, rows: Rows, centre: int, near: int, far: int) -> Rows:
        if len(rows) <= near + far:
            return rows
        return rows[near_and_far(self._encoding.distances(self._units, self._units[centre])[rows], near, far)]
