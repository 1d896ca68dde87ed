"""One experiment, and the changes of state open to it."""

import math
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum, auto

from bayesopt.errors import Conflict, shown
from bayesopt.space import Params


class _Word(StrEnum):
    def __repr__(self) -> str:
        return repr(self.value)


class State(_Word):
    QUEUED = auto()
    RUNNING = auto()
    COMPLETED = auto()
    FAILED = auto()
    STOPPED = auto()
    CANCELLED = auto()
    EXPIRED = auto()


class Origin(_Word):
    """Who chose the parameters."""

    DESIGN = auto()  # space-filling, before there is enough to model
    MODEL = auto()
    FALLBACK = auto()  # space-filling, because the fit failed
    ENQUEUED = auto()
    ADDED = auto()


NEXT_STATES = {
    State.QUEUED: {State.RUNNING, State.COMPLETED, State.FAILED, State.CANCELLED},
    State.RUNNING: {State.COMPLETED, State.FAILED, State.CANCELLED, State.STOPPED, State.EXPIRED},
    State.EXPIRED: {State.COMPLETED, State.FAILED, State.CANCELLED},
}
_SPENDING = {State.RUNNING, State.COMPLETED, State.FAILED, State.STOPPED}


@dataclass(frozen=True, slots=True)
class Trial:
    number: int
    state: State
    params: Params
    metrics: dict[str, float] = field(default_factory=dict)
    origin: Origin = Origin.ADDED
    planned: Params | None = field(default=None, repr=False)  # what was handed out, if something else was run
    note: str = field(default="", repr=False)
    reason: str = field(default="", repr=False)  # why it failed
    created: datetime | None = field(default=None, repr=False)
    ended: datetime | None = field(default=None, repr=False)

    @property
    def spends_budget(self) -> bool:
        return self.origin is not Origin.ADDED and self.state in _SPENDING

    def started(self) -> "Trial":
        return self._becoming(replace(self, state=State.RUNNING))

    def told(self, metrics: dict[str, float], params: Params, note: str) -> "Trial":
        """With a result, for the parameters really run. A value that is not finite fails the trial."""
        planned = self.planned or self.params
        run = replace(self, params=params, planned=None if params == planned else planned, note=note or self.note)
        for metric, value in metrics.items():
            if not math.isfinite(value):
                return self._becoming(replace(run, state=State.FAILED, reason=f"{metric} was {value}"))
        return self._becoming(replace(run, state=State.COMPLETED, metrics=metrics))

    def failed(self, reason: str) -> "Trial":
        return self._becoming(replace(self, state=State.FAILED, reason=reason))

    def cancelled(self) -> "Trial":
        return self._becoming(replace(self, state=State.CANCELLED))

    def _becoming(self, new: "Trial") -> "Trial":
        if (new.state, new.metrics, new.params) == (self.state, self.metrics, self.params):
            return self
        if new.state not in NEXT_STATES.get(self.state, ()):
            result = f" with {shown(self.metrics)}" if self.metrics else ""
            raise Conflict(f"trial {self.number} is already {self.state}{result}")
        return new
