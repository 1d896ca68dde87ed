"""One experiment, and the changes of state open to it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import auto

from bayesopt import limits
from bayesopt.errors import Conflict, about, shown
from bayesopt.space import Params, Value
from bayesopt.space.values import as_name, as_value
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


# A state that is not a key here is final.
NEXT_STATES = {
    State.QUEUED: {State.RUNNING, State.COMPLETED, State.FAILED, State.CANCELLED},
    State.RUNNING: {State.COMPLETED, State.FAILED, State.CANCELLED, State.STOPPED, State.EXPIRED},
    State.EXPIRED: {State.COMPLETED, State.FAILED, State.CANCELLED, State.STOPPED},
}
_SPENDING = {State.RUNNING, State.COMPLETED, State.FAILED, State.STOPPED}
_BOUND_SUFFIX = " as written"
_BOUND_SIGN = re.compile("[<>≤≥~]=?")


def bound_attr(name: str) -> str:
    """The name of the attr that keeps a bound such as >2 as it was written. The value itself holds only the 2."""
    return name[: limits.NAME_LENGTH - len(_BOUND_SUFFIX)] + _BOUND_SUFFIX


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
    skipped: bool = field(default=False, repr=False)  # cancelled, and its point is not offered again
    outside: bool = field(default=False, repr=False)  # of the present bounds or constraints
    feasible: bool = field(default=False, repr=False)  # may be best
    created: datetime | None = field(default=None, repr=False)
    ended: datetime | None = field(default=None, repr=False)
    attrs: dict[str, Value] = field(default_factory=dict, repr=False)  # the user's records; they steer nothing
    residuals: tuple[float, ...] = field(default=(), repr=False)
    curve: list[tuple[float, float]] = field(default_factory=list, repr=False, compare=False)  # (step, value) reports

    @property
    def spends_budget(self) -> bool:
        return self.origin is not Origin.ADDED and self.state in _SPENDING

    def bound(self, metric: str) -> str:
        """The sign, if the metric's value is only a bound."""
        if not self.attrs or metric not in self.metrics:
            return ""
        sign = _BOUND_SIGN.match(str(self.attrs.get(bound_attr(metric))))
        return sign[0] if sign else ""

    def run_with(self, params: Params) -> "Trial":
        """With other settings, and the plan beside them."""
        if params == self.params:
            return self
        planned = self.planned or self.params
        return replace(self, params=params, planned=None if params == planned else planned)

    def entering(self, state: State) -> "Trial":
        return self._transition_to(replace(self, state=state))

    def told(self, result: Result, params: Params, note: str) -> "Trial":
        """With a result, for the parameters really run."""
        told = self._transition_to(self._with_result(result, params))
        return told if note in ("", told.note) else replace(told, note=note)

    def with_attrs(self, attrs: Mapping[str, object]) -> "Trial":
        """With these attrs beside its others. None removes one."""
        merged = dict(self.attrs)
        for name, value in attrs.items():
            with about("attr", name):
                merged[as_name(name)] = as_value(value)
        kept: dict[str, Value] = {name: value for name, value in merged.items() if value is not None}
        limits.require(len(kept), limits.ATTRS, "attrs")
        is_same = repr(kept) == repr(self.attrs)  # == would take 1, 1.0 and True for the same
        return self if is_same else replace(self, attrs=kept)

    def failed(self, reason: str) -> "Trial":
        return self._transition_to(replace(self, state=State.FAILED, reason=reason))

    def corrected(self, result: Result, params: Params, reason: str) -> "Trial":
        """With another result. Old standard errors, gradient and residuals stay where they still apply."""
        self._require_finished()
        stderr = {metric: error for metric, error in self.stderr.items() if metric in result.metrics} | result.stderr
        gradient = result.gradient or (self.gradient if result.metrics else {})
        objective = next(iter(self.metrics), "")
        is_same_fit = result.metrics.get(objective) == self.metrics.get(objective)
        residuals = result.residuals or (self.residuals if is_same_fit else ())
        new = self._with_result(replace(result, stderr=stderr, gradient=gradient, residuals=residuals), params)
        if new._outcome == self._outcome:
            return self
        return replace(new, reason=_joined(self.reason, reason) if self.excluded else reason)

    def reopened(self) -> "Trial":
        """Running again, as it was handed out."""
        if self.state in NEXT_STATES:
            return self
        if self.origin is Origin.ADDED:
            raise Conflict(f"trial {self.number} was never handed out; correct it, or exclude it")
        emptied = self._with_result(Result({}), self.planned or self.params)
        return replace(emptied, state=State.RUNNING, reason="", excluded=False, skipped=False, ended=None)

    def excluding(self, excluded: bool, reason: str) -> "Trial":
        self._require_finished()
        if self.state is State.FAILED:
            reason = self.reason  # why it failed stays; the history has both
        elif excluded:
            reason = _joined(self.reason, reason)
        return self if excluded == self.excluded else replace(self, excluded=excluded, reason=reason)

    @property
    def _outcome(self) -> object:
        return self.state, self.params, self.metrics, self.stderr, self.gradient, self.residuals

    def _with_result(self, result: Result, params: Params) -> "Trial":
        old_bounds = [bound_attr(name) for name, value in self.metrics.items() if result.metrics.get(name) != value]
        return replace(
            self.run_with(params),
            state=State.FAILED if result.failure else State.COMPLETED,
            attrs={name: value for name, value in self.attrs.items() if name not in old_bounds},
            metrics=result.metrics,
            stderr=result.stderr,
            gradient=result.gradient,
            residuals=result.residuals,
            reason=result.failure or self.reason,
        )

    def _transition_to(self, new: "Trial") -> "Trial":
        """`new`, if its state may follow this one. Repeating the present outcome is allowed, and changes nothing."""
        if new._outcome == self._outcome:
            return self
        if new.state in NEXT_STATES.get(self.state, ()):
            return new
        message = f"trial {self.number} is already {self.state}"
        if self.metrics:
            message += f" with {shown(self.metrics)}"
        if self.state not in NEXT_STATES:
            message += "; use correct to change its result, or exclude to set it aside"
        raise Conflict(message)

    def _require_finished(self) -> None:
        if self.state in NEXT_STATES:
            raise Conflict(f"trial {self.number} is {self.state} and has no result yet; tell or cancel it")


def _joined(earlier: str, later: str) -> str:
    return f"{earlier}; {later}"[: limits.NOTE_LENGTH] if earlier else later
