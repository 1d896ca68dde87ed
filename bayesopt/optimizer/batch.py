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
    count: int
    fixed: Params = field(default_factory=dict)
    same: tuple[str, ...] = ()
    is_model_too_costly: bool = False  # then the points only fill space


@dataclass(frozen=True)
class Suggestion:
    params: Params
    origin: Origin
    reason: str = ""
    expected: dict[str, Estimate] = field(default_factory=dict)
    queued: int | None = None  # the number of the queued trial, if it is one


class Batch:
    """`shunned` lists values of the shared parameters that could not fill a batch.

    Points are looked for at the highest fidelity, and taken at `level`.
    """

    def __init__(self, history: History, wanted: Wanted, shunned: list[Params]) -> None:
        self.history, self.encoding, self._wanted, self._shunned = history, history.encoding, wanted, shunned
        self.region = history.whole_region.fixing(wanted.fixed)
        self.has_given_up = False
        self.level: float | None = None  # as a coordinate on the fidelity's axis
        self.suggestions: list[Suggestion] = []
        self.pending = history.units[history.rows(State.QUEUED, State.RUNNING)]
        self.skipped = history.units[sorted(history.skipped)]
        self._under_way = set(self.encoding.keys(self.encoding.snap(np.vstack([self.pending, self.skipped]))))
        if history.skipped:  # until a later trial has a result, the search also keeps away from them
            latest = history.rows(State.COMPLETED).max(initial=-1)
            self.pending = np.vstack(
                [history.units[sorted(row for row in history.skipped if row > latest)], self.pending]
            )
        # Once replicates have shown noise, measuring a point again can be the best use of a trial.
        self._tried = () if history.is_noisy else history.taken
        for number, trial in sorted(history.queued.items()):
            if self.missing and all(identity(trial.params.get(n)) == identity(v) for n, v in self.region.pins.items()):
                self._add(Suggestion(trial.params, trial.origin, queued=number))

    @property
    def missing(self) -> int:
        return self._wanted.count - len(self.suggestions)

    @property
    def shared(self) -> Params:
        return {name: value for name, value in self.region.pins.items() if name in self._wanted.same}

    @property
    def is_undecided(self) -> bool:
        """Whether the next point will settle values for the rest."""
        return len(self.shared) < len(self._wanted.same) and not self.suggestions

    @property
    def real_region(self) -> Region:
        return self.region.pinning(self.history.region.pins) if self.encoding.fidelity else self.region

    @property
    def shortfall(self) -> float:
        return float(self.encoding.shortfalls(self.as_run(np.zeros((1, self.encoding.dimensions))))[0])

    @property
    def is_confirming(self) -> bool:
        """Whether the next run is real, and the last was a preview."""
        if self.encoding.fidelity is None or not len(self.history):
            return False
        last = np.vstack([self.history.units[-1:], self.pending])[-1:]
        return not self.shortfall and bool(self.encoding.shortfalls(last)[0])

    def as_run(self, units: Array) -> Array:
        if self.encoding.fidelity is None:
            return units
        return np.where(np.arange(self.encoding.dimensions) == self.encoding.fidelity.column, self.level or 0.0, units)

    def random(self) -> np.random.Generator:
        """Depends on the seed and the trial's number alone, so a restart changes nothing."""
        return np.random.default_rng([self.history.definition.seed or 0, len(self.history) + len(self.suggestions)])

    def untried(self, units: Array) -> Array:
        as_run = self.as_run(units)
        is_open = np.array([not self._is_taken(key) for key in self.encoding.keys(as_run)], dtype=bool)
        for shared in self._shunned:
            columns = [self.encoding.columns[name] for name in shared]
            is_open &= np.abs(as_run - self.encoding.encode([shared]))[:, columns].max(axis=1) > SAME_POINT
        return units.compress(is_open, axis=0)

    def take(
        self, unit: Array, origin: Origin, reason: str = "", worth: Callable[[Array], Array] | None = None
    ) -> bool:
        """Add a point with as few digits as will do, unless on the user's own values it proves old or invalid."""
        if not self.missing or not len(self.untried(unit[None])):
            return False
        for params in roundings(self.real_region, unit, worth):
            if fidelity := self.encoding.fidelity:
                params[fidelity.name] = self.region.pins.get(fidelity.name, fidelity.value(self.level or 0.0))
            point = self.encoding.snap(self.encoding.encode([params]))
            if len(self.untried(point)):
                self._under_way.update(self.encoding.keys(point))
                self.pending = np.vstack([self.pending, point])
                self._add(Suggestion(params, origin, reason))
                return True
        return False

    def _add(self, suggestion: Suggestion) -> None:
        self.suggestions.append(suggestion)
        space, params = self.encoding.space, suggestion.params
        if shared := {name: params[name] for name in self._wanted.same if name in params and name not in self.shared}:
            if all(space[name].allows(value) for name, value in shared.items()):
                self.region = self.region.pinning(shared)
            else:  # a queued point outside the space cannot be shared, so it waits for a plain ask
                self.suggestions.pop()

    def _is_taken(self, key: bytes) -> bool:
        return key in self._tried or key in self._under_way
