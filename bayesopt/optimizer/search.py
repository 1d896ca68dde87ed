"""Maximizing the acquisition function: many random candidates, then gradient steps from the best few."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.optimizer.ascent import MAX_COORDINATES, Ascent
from bayesopt.optimizer.box import Box
from bayesopt.surrogate.region import Region
from bayesopt.surrogate.sampling import log_uniform

# How many candidates of each kind. Scoring them takes most of a search's time.
_ANYWHERE = 80
_NEAR_LEADERS = 128
_MUTANTS = 64
_MUTATED = 4  # the best candidates, which the mutants are drawn near
_ASCENT_STARTS = 3

# Steps are shares of an axis.
_LEADER_STEPS = (0.003, 0.6)  # drawn evenly on a log scale, since the right scale is unknown
_MUTATION_STEP = 0.1  # about one level of a coarse grid
_OVERSHOOT = 0.25  # draws pass each side of the box by this much and are clipped: good settings often lie on bounds

# How many coordinates of a candidate change, on average.
_FEW_MOVES = 1.5
_LEVEL_REDRAWS = 1.0  # this is the only way that a category changes
_NUMBER_REDRAWS = 0.3  # rarer, since numbers also move by steps

# For a study with its own list of candidates, which may be too long to score in full.
_LISTED_ANYWHERE = 2000
_LISTED_NEARBY = 400  # in each round after the first
_LISTED_ROUNDS = 4
_LISTED_KEPT = 400  # choosing a batch takes the covariances between all that are kept


@dataclass(frozen=True)
class RankedPoints:
    """Points of the region with their acquisition values, the best first."""

    units: Array
    values: Array

    def __len__(self) -> int:
        return len(self.units)


@dataclass(frozen=True)
class Search:
    acquisition: Callable[[Array], Array]
    region: Region
    box: Box
    observed: Array
    keep: Callable[[Array], Array]  # drops the points that may not be returned
    random: np.random.Generator

    def around(self, leaders: Array) -> RankedPoints:
        """Searches the whole box, and most closely near these points."""
        found = RankedPoints(leaders[:0], np.zeros(0))
        if self.region.catalogue:
            return self._among_listed(found, leaders[0])
        steps = log_uniform(*_LEADER_STEPS, (_NEAR_LEADERS, 1), self.random)
        anywhere = self._anywhere()
        nearby = self._near(leaders, steps)
        found = self._add_projected(found, np.vstack([anywhere, nearby]))
        if not found:
            return found

        encoding = self.region.encoding
        smooth_columns = np.flatnonzero(encoding.is_smooth & (self.box.low < self.box.high))
        if not encoding.is_continuous:  # gradients cannot change a level, so the best candidates mutate
            found = self._add_mutants(found)
            if not len(smooth_columns):  # a second round stands in for the ascent
                found = self._add_mutants(found)
        if len(smooth_columns):
            free = np.sort(self.random.permutation(smooth_columns)[:MAX_COORDINATES])
            ascent = Ascent(self.acquisition, self.region, found.units[:_ASCENT_STARTS], free, self.observed)
            found = self._add_projected(found, ascent.run(self.box))
        return found

    def _among_listed(self, found: RankedPoints, leader: Array) -> RankedPoints:
        """Scores a sample of the study's own candidates, then those nearest the leader, then those nearest the best."""
        listed = self.region.listed
        is_seen = np.zeros(len(listed), dtype=bool)
        rows = self.random.choice(len(listed), min(len(listed), _LISTED_ANYWHERE), replace=False)
        for turn in range(_LISTED_ROUNDS):
            is_seen[rows] = True
            found = self._add(found, listed[rows])
            if is_seen.all():
                break
            centre = found.units[0] if turn > 0 and found else leader
            distances = np.where(is_seen, np.inf, self.region.encoding.distances(listed, centre))
            rows = distances.argpartition(_LISTED_NEARBY)[:_LISTED_NEARBY]
            rows = rows[~is_seen[rows]]
        return RankedPoints(found.units[:_LISTED_KEPT], found.values[:_LISTED_KEPT])

    def _add_mutants(self, found: RankedPoints) -> RankedPoints:
        steps = np.full((_MUTANTS, 1), _MUTATION_STEP)
        return self._add_projected(found, self._near(found.units[:_MUTATED], steps))

    def _add_projected(self, found: RankedPoints, units: Array) -> RankedPoints:
        in_box = units.clip(self.box.low, self.box.high)
        return self._add(found, self.region.project_feasible(in_box, self.random))

    def _add(self, found: RankedPoints, units: Array) -> RankedPoints:
        new = self.keep(units)
        if not len(new):
            return found
        values = np.append(found.values, self.acquisition(new))
        order = np.argsort(-values, kind="stable")
        return RankedPoints(np.vstack([found.units, new])[order], values[order])

    def _anywhere(self) -> Array:
        return np.asarray(self.box.low + (self.box.high - self.box.low) * self._uniform(_ANYWHERE))

    def _near(self, centres: Array, steps: Array) -> Array:
        """One point for each of the (m, 1) step sizes, near a centre chosen at random."""
        encoding = self.region.encoding
        random = self.random
        count = len(steps)
        shape = (count, encoding.dimensions)
        # A point moves in all, half or a few of its coordinates. The last helps when few parameters matter.
        shares = np.array([1, 0.5, _FEW_MOVES / encoding.dimensions])
        move_chances = shares[random.integers(len(shares), size=(count, 1))]
        is_moving = (random.random(shape) < move_chances) & ~encoding.is_category
        moves = is_moving * random.standard_normal(shape) * steps
        moved = centres[random.integers(len(centres), size=count)] + moves
        # Now and then a coordinate is drawn afresh, which is how a level changes or a number jumps to a bound.
        redraws = np.where(np.isfinite(encoding.levels), _LEVEL_REDRAWS, _NUMBER_REDRAWS)
        is_redrawn = random.random(shape) < redraws / encoding.dimensions
        return np.where(is_redrawn, self._uniform(count), moved)

    def _uniform(self, count: int) -> Array:
        """(count, d): draws from 0 to 1, and beyond both on the axes that have bounds worth reaching."""
        encoding = self.region.encoding
        overshoot = np.where(encoding.is_smooth & ~encoding.is_periodic, _OVERSHOOT, 0.0)
        return self.random.uniform(-overshoot, 1 + overshoot, (count, encoding.dimensions))
