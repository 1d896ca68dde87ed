"""Finding where the acquisition is highest: many random candidates, then gradient steps from the best few."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import fmin_l_bfgs_b, minimize
from scipy.spatial.distance import cdist

from bayesopt.gp.arrays import Array, Mask, Rows
from bayesopt.surrogate.region import Region
from bayesopt.surrogate.sampling import log_uniform

_ANYWHERE, _NEAR_LEADERS, _NEAR_CANDIDATES = 80, 128, 64  # how many candidates of each kind
_LISTED_ANYWHERE, _LISTED_NEARBY, _LISTED_TURNS, _LISTED_KEPT = 2000, 400, 4, 400  # where a study has a list of its own
_OVERSHOOT = 0.25  # of the box on each side, and then clipped: the best settings often lie on bounds
_LEADER_STEPS = (0.003, 0.6)  # as shares of an axis, drawn evenly on a log scale
_MUTATION_STEP = 0.1
_MUTATED = 4  # the best candidates, which the next ones are drawn near
_CLIMBERS = 3
_CLIMBING_EVALUATIONS = 6
_CLIMBING_COORDINATES = 40  # the most that move in one climb, since a gradient costs one point for each
_DIFFERENCE = 1e-3  # for gradients, in units of the spacing of the results


@dataclass(frozen=True)
class Box:
    low: Array
    high: Array

    @classmethod
    def around(cls, centre: Array, radius: float | None, region: Region) -> "Box":
        """With no radius, the whole region. Any category and the next level of any grid are always in reach."""
        encoding, (low, high) = region.encoding, region.bounds
        reach = np.maximum(radius, 1.01 / encoding.levels) if radius else np.inf
        reach = np.where(encoding.is_periodic, np.minimum(reach, 0.5), reach)
        is_free = encoding.is_category | ~encoding.active(centre[None])[0]
        reach = np.where(is_free & ~encoding.is_periodic, 1, reach)
        return cls(np.clip(centre - reach, low, high), np.clip(centre + reach, low, high))


@dataclass(frozen=True)
class Candidates:
    """Points of the region with their worth, the best first."""

    units: Array
    worth: Array

    def __len__(self) -> int:
        return len(self.units)


@dataclass(frozen=True)
class Search:
    acquisition: Callable[[Array], Array]
    region: Region
    box: Box
    known: Array  # the observed points
    wanted: Callable[[Array], Array]  # drops the points that may not be returned
    random: np.random.Generator

    def around(self, leaders: Array) -> Candidates:
        if self.region.catalogue:
            return self._among_listed(leaders)
        encoding = self.region.encoding
        steps = log_uniform(*_LEADER_STEPS, (_NEAR_LEADERS, 1), self.random)
        none_yet = Candidates(leaders[:0], np.zeros(0))
        found = self._joined(none_yet, np.vstack([self._anywhere(), self._near(leaders, steps)]))
        can_climb = (encoding.is_smooth & (self.box.low < self.box.high)).any()
        # Gradients cannot change a level, so the best candidates mutate instead.
        mutations = 0 if encoding.is_continuous else 1 if can_climb else 2
        for _ in range(mutations if found else 0):
            steps = np.full((_NEAR_CANDIDATES, 1), _MUTATION_STEP)
            found = self._joined(found, self._near(found.units[:_MUTATED], steps))
        if found and can_climb:
            found = self._joined(found, self._climbed(found.units[:_CLIMBERS]))
        return found

    def _among_listed(self, leaders: Array) -> Candidates:
        """A sample of the study's own candidates, then those nearest the leaders, and then those nearest the best."""
        listed, found = self.region.listed, Candidates(leaders[:0], np.zeros(0))
        is_seen = np.zeros(len(listed), dtype=bool)
        rows = self.random.choice(len(listed), min(len(listed), _LISTED_ANYWHERE), replace=False)
        for turn in range(_LISTED_TURNS):
            is_seen[rows] = True
            found = self._with(found, self.wanted(listed[rows]))
            if is_seen.all():
                break
            centre = found.units[0] if turn and found else leaders[0]
            distances = np.where(is_seen, np.inf, self.region.encoding.distances(listed, centre))
            rows = distances.argpartition(_LISTED_NEARBY)[:_LISTED_NEARBY]
            rows = rows[~is_seen[rows]]
        return Candidates(found.units[:_LISTED_KEPT], found.worth[:_LISTED_KEPT])

    def _joined(self, found: Candidates, units: Array) -> Candidates:
        inside = self.region.project_feasible(units.clip(self.box.low, self.box.high), self.random)
        return self._with(found, self.wanted(inside))

    def _with(self, found: Candidates, new: Array) -> Candidates:
        if not len(new):
            return found
        worth = np.append(found.worth, self.acquisition(new))
        order = np.argsort(-worth, kind="stable")
        return Candidates(np.vstack([found.units, new])[order], worth[order])

    def _anywhere(self) -> Array:
        encoding = self.region.encoding
        overshoot = _OVERSHOOT * (encoding.is_smooth & ~encoding.is_periodic)
        shares = self.random.uniform(-overshoot, 1 + overshoot, (_ANYWHERE, encoding.dimensions))
        return np.asarray(self.box.low + (self.box.high - self.box.low) * shares)

    def _near(self, centres: Array, steps: Array) -> Array:
        """Each moves in all, half or one or two of the coordinates, which matters when few of them do."""
        encoding, random = self.region.encoding, self.random
        count, dimensions = size = len(steps), encoding.dimensions
        shares = np.array([1, 0.5, 1.5 / dimensions])[random.integers(3, size=(count, 1))]
        moves = (random.random(size) < shares) * random.standard_normal(size) * steps
        moved = centres[random.integers(len(centres), size=count)] + moves * ~encoding.is_category
        # Now and then a coordinate is drawn afresh, which is how a level changes or a number jumps to a bound.
        chances = np.where(np.isfinite(encoding.levels), 1.0, 0.3) / dimensions
        overshoot = _OVERSHOOT * (encoding.is_smooth & ~encoding.is_periodic)
        return np.where(random.random(size) < chances, random.uniform(-overshoot, 1 + overshoot, size), moved)

    def _climbed(self, starts: Array) -> Array:
        """All starts climb in one run, each in units of the spacing of the results around it."""
        region = self.region
        free = self._climbing_coordinates()
        starts = starts[:1] if region.rules or len(free) * len(starts) > _CLIMBING_COORDINATES else starts
        third_nearest = np.sort(cdist(starts[:, free], self.known[:, free]))[:, :3][:, -1:]
        spacing = third_nearest.clip(1e-4, 0.3) / 2
        nudges = np.zeros((1 + len(free), 1, starts.shape[1]))
        nudges[1 + np.arange(len(free)), 0, free] = _DIFFERENCE

        def placed(flat: Array) -> Array:
            points = starts.copy()
            points[:, free] = flat.reshape(len(starts), -1) * spacing
            return points

        def descent(flat: Array) -> tuple[float, Array]:
            nudged = placed(flat) + nudges * spacing
            worth = self.acquisition(nudged.reshape(-1, starts.shape[1])).reshape(-1, len(starts))
            return -worth[0].sum(), ((worth[0] - worth[1:]) / _DIFFERENCE).T.ravel()

        def constraint(kind: str, rows: Mask) -> Any:
            return {
                "type": kind,
                "fun": lambda flat: region.rulebook.slack(placed(flat))[0, rows] / spacing[0],
                "jac": lambda flat: region.rulebook.slopes(placed(flat), rows)[0][:, free],
            }

        start, low, high = (
            (each / spacing).ravel() for each in (starts[:, free], self.box.low[free], self.box.high[free])
        )
        bounds = list(zip(low.tolist(), high.tolist(), strict=True))
        binding = region.rulebook.choose(starts)[1][0] if region.rules else np.zeros(0, dtype=bool)
        if binding.any():
            kinds = {"eq": binding & region.rulebook.is_equality, "ineq": binding & ~region.rulebook.is_equality}
            rules = [constraint(kind, rows) for kind, rows in kinds.items() if rows.any()]
            options: Any = {"maxiter": _CLIMBING_EVALUATIONS, "ftol": 1e-3}
            found = minimize(descent, start, (), "SLSQP", jac=True, bounds=bounds, constraints=rules, options=options).x
        else:
            found = fmin_l_bfgs_b(descent, start, bounds=bounds, maxfun=_CLIMBING_EVALUATIONS, factr=1e11)[0]
        climbed = placed(np.nan_to_num(found))
        return np.where(np.abs(climbed - climbed.round()) < 1e-12, climbed.round(), climbed)  # meet a bound exactly

    def _climbing_coordinates(self) -> Rows:
        free = np.flatnonzero(self.region.encoding.is_smooth & (self.box.low < self.box.high))
        return np.sort(self.random.permutation(free)[:_CLIMBING_COORDINATES])
