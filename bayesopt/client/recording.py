"""Storing a run's outcome. Whatever cannot be a metric of its trial is kept as an attr."""

import logging
import math
from collections.abc import Mapping
from typing import NamedTuple

from bayesopt import limits
from bayesopt.client import worker_calls
from bayesopt.client.outcomes import Outcome, is_measurement, storable
from bayesopt.client.trial_calls import TrialCalls
from bayesopt.errors import Conflict, InvalidArgument, shown
from bayesopt.space import Value
from bayesopt.study import Definition, State, Trial
from bayesopt.study.trial import NEXT_STATES

log = logging.getLogger(__name__)


class Recorded(NamedTuple):
    trial: Trial
    by_others: bool = False  # someone else had settled the trial
    fault: str = ""  # what was wrong with the result, which the next run would get wrong too


def record(study: TrialCalls, number: int, outcome: Outcome) -> Recorded:
    definition = study.definition
    trial, is_cut_short = worker_calls.heartbeat(study, number)
    if trial.state not in NEXT_STATES:  # it has ended for good
        return _keep_beside_others(study, trial, outcome)
    try:
        if outcome.state is State.CANCELLED:
            return Recorded(_end_without_result(study, trial, outcome))
        if is_cut_short and not _diverged_target(definition, outcome.values):
            return Recorded(_end_without_result(study, trial, Outcome(State.STOPPED, outcome.values)))
        if outcome.state is State.COMPLETED:
            return _store_result(study, trial, definition, outcome)
        return Recorded(_end_without_result(study, trial, outcome))
    except Conflict:
        return _keep_beside_others(study, study.trial(number), outcome)


def split(definition: Definition, values: Mapping[str, Value]) -> tuple[dict[str, float | None], dict[str, Value]]:
    """The metrics, with None for a required one that has no number; and all the rest, as attrs."""
    metrics: dict[str, float | None] = dict.fromkeys(definition.required_metrics)
    others: dict[str, Value] = {}
    for name, value in values.items():
        if name in definition.metrics and is_measurement(value) and _is_within_limits(value):
            metrics[name] = float(value)
        elif value is not None:
            others[name] = value
    return metrics, {name: _as_attr(value) for name, value in others.items()}


def _store_result(study: TrialCalls, trial: Trial, definition: Definition, outcome: Outcome) -> Recorded:
    values = outcome.values
    metric = _diverged_target(definition, values)
    if metric:
        failure = Outcome(State.FAILED, values, f"{metric} was {values[metric]}")
        return Recorded(_end_without_result(study, trial, failure))
    metrics, attrs = split(definition, values)
    faults = {name: _fault(name, values) for name in definition.required_metrics}
    fault = next(filter(None, faults.values()), "")
    if not any(faults[name] for name in definition.targets):
        try:
            told = study.tell(trial, metrics, attrs=_attrs_that_fit(trial, attrs), residuals=outcome.residuals)
            return Recorded(told, fault=fault)
        except InvalidArgument as refusal:
            fault = str(refusal)
    return Recorded(_end_without_result(study, trial, Outcome(State.CANCELLED, values, fault)), fault=fault)


def _end_without_result(study: TrialCalls, trial: Trial, outcome: Outcome) -> Trial:
    _keep_as_attrs(study, trial, outcome.values)
    reason = storable(outcome.reason, limits.NOTE_LENGTH)
    if outcome.state is State.FAILED:
        return study.fail(trial, reason)
    if outcome.state is State.STOPPED:
        return study.stop(trial)
    return worker_calls.cancel(study, trial.number, reason, outcome.retry)


def _keep_beside_others(study: TrialCalls, trial: Trial, outcome: Outcome) -> Recorded:
    """Someone else has settled the trial. That stands, and whatever this run adds is kept as attrs."""
    differing = {name: value for name, value in outcome.values.items() if trial.metrics.get(name) != value}
    if differing and outcome.state is State.COMPLETED:
        log.warning("trial %d was already %s, so its result is kept as attrs", trial.number, trial.state)
    _keep_as_attrs(study, trial, differing)
    return Recorded(trial, by_others=True)


def _keep_as_attrs(study: TrialCalls, trial: Trial, values: Mapping[str, Value]) -> None:
    declared = study.opened.definition.metrics
    names = sorted(values, key=lambda name: name not in declared)  # metrics first, in case not all fit
    attrs = {name: _as_attr(values[name]) for name in names if values[name] is not None}
    if attrs:
        worker_calls.heartbeat(study, trial.number, _attrs_that_fit(trial, attrs))


def _attrs_that_fit(trial: Trial, attrs: dict[str, Value]) -> dict[str, Value]:
    room = limits.ATTRS - len(trial.attrs)
    excess = [name for name in attrs if name not in trial.attrs][room:]
    if excess:
        left_out = {name: attrs[name] for name in excess}
        log.warning("trial %d has no room for over %d attrs. Left out: %r", trial.number, limits.ATTRS, left_out)
    return {name: value for name, value in attrs.items() if name not in excess}


def _diverged_target(definition: Definition, values: Mapping[str, Value]) -> str:
    """The target that is NaN or too large to store, if there is one."""
    return next((name for name in definition.targets if not _is_within_limits(values.get(name))), "")


def _fault(metric: str, values: Mapping[str, Value]) -> str:
    """What is wrong with the value given for this metric, if anything."""
    if metric not in values:
        return f"it has no {shown(metric)}, only {shown(dict(values))}"
    if values[metric] is None or is_measurement(values[metric]):
        return ""
    return f"metric {shown(metric)}: expected a number, got {shown(values[metric])}"


def _is_within_limits(value: Value) -> bool:
    return not isinstance(value, float) or (not math.isnan(value) and abs(value) <= limits.MAGNITUDE)


def _as_attr(value: Value) -> Value:
    return value if _is_within_limits(value) else str(value)
