"""The points picked for one ask, each of them valid and new."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.optimizer.rounding import roundings
from bayesopt.space import Params
from bayesopt.space.values import identity
from bayesopt.study import Estimate, Origin, State
from bayesopt.surrogate.encoding import SAME_POINT
from bayesopt.surrogate.history import History
from bayesopt.surrogate.region import Region


@dataclass(frozen=True)
class Wanted:
    """What an ask requests."""

    count: int
    fixed: Params = field(default_factory=dict)
    same: tuple[str, ...] = ()  # parameters whose values all the points must share
    is_model_too_costly: bool = False  # then the points only fill space


@dataclass(frozen=True)
class Suggestion:
    params: Params
    origin: Origin
    reason: str = ""
    expected: dict[str, Estimate] = field(default_factory=dict)
    queued: int | None = None  # the number of the queued trial, if it is one


class Batch:
    """Starts with the queued trials that suit the request, and grows by `take`.

    `rejected` lists values of the shared parameters that could not fill an earlier attempt at this batch.
    In a study with a fidelity, points are searched for at the highest one and taken at `level`.
    """

    def __init__(self, history: History, wanted: Wanted, rejected: list[Params]) -> None:
        self.history = history
        self.encoding = history.encoding
        self.region = history.whole_region.fixing(wanted.fixed)
        self.suggestions: list[Suggestion] = []
        self.level: float | None = None  # as a coordinate on the fidelity's axis
        self.has_given_up = False  # on listing the points that are left
        self.pending = history.units[history.rows(State.QUEUED, State.RUNNING)]
        self.skipped = history.units[sorted(history.skipped)]
        self._wanted = wanted
        self._rejected = rejected
        self._reserved_keys = set(self.encoding.keys(self.encoding.snap(np.vstack([self.pending, self.skipped]))))
        # Once replicates have shown noise, measuring a point again can be the best use of a trial.
        self._tried_keys = () if history.is_noisy else history.taken
        if history.skipped:  # until a later trial has a result, the search keeps away from them as if they ran
            latest_result = history.rows(State.COMPLETED).max(initial=-1)
            just_skipped = sorted(row for row in history.skipped if row > latest_result)
            self.pending = np.vstack([history.units[just_skipped], self.pending])
        for number, trial in sorted(history.queued.items()):
            if self.missing and self._matches_pins(trial.params):
                self._add(Suggestion(trial.params, trial.origin, queued=number))

    @property
    def missing(self) -> int:
        return self._wanted.count - len(self.suggestions)

    @property
    def shared(self) -> Params:
        """The values settled so far for the parameters that all points share."""
        return {name: value for name, value in self.region.pins.items() if name in self._wanted.same}

    @property
    def is_undecided(self) -> bool:
        """Whether the next point will settle the shared values for the rest."""
        return len(self.shared) < len(self._wanted.same) and not self.suggestions

    @property
    def real_region(self) -> Region:
        """The region at the highest fidelity."""
        return self.region.pinning(self.history.region.pins) if self.encoding.fidelity else self.region

    @property
    def shortfall(self) -> float:
        """Of the next run."""
        any_point = np.zeros((1, self.encoding.dimensions))
        return float(self.encoding.shortfalls(self.at_level(any_point))[0])

    @property
    def is_confirming(self) -> bool:
        """Whether the next run is real, and the last was a preview."""
        if self.encoding.fidelity is None or not len(self.history):
            return False
        last = np.vstack([self.history.units[-1:], self.pending])[-1:]
        return not self.shortfall and bool(self.encoding.shortfalls(last)[0])

    def at_level(self, units: Array) -> Array:
        """The points at the fidelity of the next run."""
        if self.encoding.fidelity is None:
            return units
        moved = units.copy()
        moved[:, self.encoding.fidelity.column] = self.level or 0.0
        return moved

    def random(self) -> np.random.Generator:
        """A new generator that depends only on the seed and the next trial's number, so a restart changes nothing."""
        return np.random.default_rng([self.history.definition.seed or 0, len(self.history) + len(self.suggestions)])

    def untried(self, units: Array) -> Array:
        """Those of the points that may still be suggested."""
        as_run = self.at_level(units)
        is_open = np.array([not self._is_taken(key) for key in self.encoding.keys(as_run)], dtype=bool)
        for shared in self._rejected:
            columns = [self.encoding.columns[name] for name in shared]
            gaps = np.abs(as_run - self.encoding.encode([shared]))[:, columns]
            is_open &= gaps.max(axis=1) > SAME_POINT
        return units.compress(is_open, axis=0)

    def take(
        self, unit: Array, origin: Origin, reason: str = "", acquisition: Callable[[Array], Array] | None = None
    ) -> bool:
        """Adds a point, rounded to as few digits as will do. False if its exact values prove tried or invalid."""
        if not self.missing or not len(self.untried(unit[None])):
            return False
        fidelity = self.encoding.fidelity
        for params in roundings(self.real_region, unit, acquisition):
            if fidelity:
                params[fidelity.name] = self.region.pins.get(fidelity.name, fidelity.value(self.level or 0.0))
            point = self.encoding.snap(self.encoding.encode([params]))
            if len(self.untried(point)):
                self._reserved_keys.update(self.encoding.keys(point))
                self.pending = np.vstack([self.pending, point])
                self._add(Suggestion(params, origin, reason))
                return True
        return False

    def _add(self, suggestion: Suggestion) -> None:
        """The first point that has a shared parameter pins it for the rest."""
        params = suggestion.params
        new_pins = {name: params[name] for name in self._wanted.same if name in params and name not in self.shared}
        if not all(self.encoding.space[name].allows(value) for name, value in new_pins.items()):
            return  # a queued point outside the space cannot be shared, so it waits for a plain ask
        self.region = self.region.pinning(new_pins)
        self.suggestions.append(suggestion)

    def _matches_pins(self, params: Params) -> bool:
        return all(identity(params.get(name)) == identity(value) for name, value in self.region.pins.items())

    def _is_taken(self, key: bytes) -> bool:
        return key in self._tried_keys or key in self._reserved_keys
