"""One experiment, and the changes of state open to it."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import auto

from bayesopt.errors import Conflict, shown
from bayesopt.space import Params
from bayesopt.study.prediction import Estimate
from bayesopt.study.result import Result
from bayesopt.study.word import Word

Curves = dict[int, list[tuple[float, float]]]  # by trial number: its (step, value) reports, in order


class State(Word):
    QUEUED = auto()
    RUNNING = auto()
    COMPLETED = auto()
    FAILED = auto()
    STOPPED = auto()
    CANCELLED = auto()
    EXPIRED = auto()


class Origin(Word):
    """Who chose the parameters."""

    DESIGN = auto()  # space-filling, before there is enough to model
    MODEL = auto()
    FALLBACK = auto()  # space-filling, because the fit failed
    ENQUEUED = auto()
    ADDED = auto()
    RETRY = auto()  # the point of a trial that was lost


NEXT_STATES = {
    State.QUEUED: {State.RUNNING, State.COMPLETED, State.FAILED, State.CANCELLED},
    State.RUNNING: {State.COMPLETED, State.FAILED, State.CANCELLED, State.STOPPED, State.EXPIRED},
    State.EXPIRED: {State.COMPLETED, State.FAILED, State.CANCELLED, State.STOPPED},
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
    reason: str = field(default="", repr=False)  # why it failed, was corrected or is excluded
    stderr: dict[str, float] = field(default_factory=dict, repr=False)
    gradient: dict[str, float] = field(default_factory=dict, repr=False)
    expected: dict[str, Estimate] = field(default_factory=dict, repr=False)  # by the model that suggested it
    tags: tuple[str, ...] = field(default=(), repr=False)
    key: str = field(default="", repr=False)
    excluded: bool = field(default=False, repr=False)
    outside: bool = field(default=False, repr=False)  # of the present bounds or constraints
    feasible: bool = field(default=False, repr=False)  # may be best
    created: datetime | None = field(default=None, repr=False)
    ended: datetime | None = field(default=None, repr=False)

    @property
    def spends_budget(self) -> bool:
        return self.origin is not Origin.ADDED and self.state in _SPENDING

    def entering(self, state: State) -> "Trial":
        return self._becoming(replace(self, state=state))

    def told(self, result: Result, params: Params, note: str) -> "Trial":
        """With a result, for the parameters really run."""
        return self._becoming(replace(self._with(result, params), note=note or self.note))

    def failed(self, reason: str) -> "Trial":
        return self._becoming(replace(self, state=State.FAILED, reason=reason))

    def corrected(self, result: Result, params: Params, reason: str) -> "Trial":
        self._require_finished()
        stderr = {metric: error for metric, error in self.stderr.items() if metric in result.metrics} | result.stderr
        gradient = result.gradient or (self.gradient if result.metrics else {})
        new = self._with(replace(result, stderr=stderr, gradient=gradient), params)
        return self if new._outcome == self._outcome else replace(new, reason=reason)

    def excluding(self, excluded: bool, reason: str) -> "Trial":
        self._require_finished()
        reason = self.reason if self.state is State.FAILED else reason  # why it failed stays; the history has both
        return self if excluded == self.excluded else replace(self, excluded=excluded, reason=reason)

    @property
    def _outcome(self) -> object:
        return self.state, self.params, self.metrics, self.stderr, self.gradient

    def _with(self, result: Result, params: Params) -> "Trial":
        planned = self.planned or self.params
        return replace(
            self,
            state=State.FAILED if result.failure else State.COMPLETED,
            params=params,
            planned=None if params == planned else planned,
            metrics=result.metrics,
            stderr=result.stderr,
            gradient=result.gradient,
            reason=result.failure or self.reason,
        )

    def _becoming(self, new: "Trial") -> "Trial":
        if new._outcome == self._outcome:
            return self
        if new.state not in NEXT_STATES.get(self.state, ()):
            result = f" with {shown(self.metrics)}" if self.metrics else ""
            remedy = "; use correct to change its result, or exclude to set it aside" * (self.state not in NEXT_STATES)
            raise Conflict(f"trial {self.number} is already {self.state}{result}{remedy}")
        return new

    def _require_finished(self) -> None:
        if self.state in NEXT_STATES:
            raise Conflict(f"trial {self.number} is {self.state} and has no result yet; tell or cancel it")
