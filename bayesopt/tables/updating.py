"""What one row does to the trial that it stands for."""

from collections.abc import Mapping
from dataclasses import replace

from bayesopt import limits
from bayesopt.errors import Conflict, about, shown
from bayesopt.space import Value
from bayesopt.space.values import as_finite
from bayesopt.storage import Change
from bayesopt.study import Definition, Origin, Result, State, Trial
from bayesopt.study.result_checks import checked_result
from bayesopt.study.trial import NEXT_STATES, bound_attr
from bayesopt.tables import attrs
from bayesopt.tables.entries import EXCLUDED, TAG_SEPARATOR, Entry, tags_in
from bayesopt.tables.outdated import is_same_note


def updated(definition: Definition, entry: Entry, old: Trial, reason: str) -> list[Change]:
    """At most one change. `reason` allows it to replace a stored result."""
    told = _with_outcome(definition, entry, old, reason)
    new = told
    if entry.state == EXCLUDED and told.state not in NEXT_STATES:
        new = new.excluding(True, entry.note or "marked in a sheet")
    if entry.note.strip() and not any(is_same_note(entry.note, text) for text in (old.note, old.reason)):
        new = replace(new, note=entry.note)
    tags = tags_in(entry.tags)
    if tags and tags != tags_in(TAG_SEPARATOR.join(old.tags)):  # as an export would give them back
        new = replace(new, tags=tags)
    edited = _edited_attrs(entry, new, reason)
    if edited:
        new = new.with_attrs(edited)
    if new is old:
        return []
    if told is old:
        return [Change(old, new, "annotated" if new.excluded == old.excluded else "excluded")]
    if new.state is old.state and new.state not in (State.COMPLETED, State.FAILED):
        return [Change(old, new, "amended")]
    return [Change(old, new) if old.state in NEXT_STATES else Change(old, new, "corrected", reason)]


def state_of(entry: Entry) -> State:
    if entry.state in ("", EXCLUDED):
        return State.COMPLETED if entry.metrics else State.FAILED
    return State(entry.state)


def result_of(definition: Definition, metrics: dict[str, float], stderr: dict[str, float]) -> Result:
    for metric, value in metrics.items():
        if not abs(value) <= limits.MAGNITUDE:  # a tell would take it for a failure, but here it is a typo
            with about("metric", metric):
                as_finite(value)
    return checked_result(definition, dict.fromkeys(definition.required_metrics) | metrics, stderr, {})


def _with_outcome(definition: Definition, entry: Entry, old: Trial, reason: str) -> Trial:
    """With the row's state, settings and result."""
    state = state_of(entry) if entry.metrics or entry.state not in ("", EXCLUDED) else old.state
    values = old.metrics | entry.metrics
    stderr = old.stderr | entry.stderr
    is_same_result = state is not State.COMPLETED or (values, stderr) == (old.metrics, old.stderr)
    if state is old.state and is_same_result and old.params | entry.params == old.params:
        return old
    params = definition.space.accept(entry.params, old.params)
    if state not in (State.COMPLETED, State.FAILED):
        if state is not old.state and old.state not in NEXT_STATES:
            raise Conflict(f"trial {old.number} is already {old.state}; to set it aside, exclude it")
        return old.entering(state).run_with(params)
    if state is State.COMPLETED:
        result = result_of(definition, values, stderr)
    else:
        result = Result({}, failure=entry.note or old.reason or "failed")
    if old.state in NEXT_STATES:
        return old.told(result, params, "")
    was_blank_row = old.origin is Origin.ADDED and old.state is State.CANCELLED
    if not reason and not was_blank_row:
        _require_only_additions(old, state, params | result.metrics)
    return old.corrected(result, params, reason or "measured later")


def _edited_attrs(entry: Entry, trial: Trial, reason: str) -> dict[str, Value]:
    """A blank cell removes nothing, but a plain number takes the place of a bound."""
    edited = {name: value for name, value in entry.attrs.items() if not attrs.is_same(value, trial.attrs.get(name))}
    for metric in entry.metrics:
        name = bound_attr(metric)
        stored = trial.attrs.get(name)
        if stored is None:
            continue
        if str(entry.attrs.get(name))[:1] == str(stored)[:1]:  # the same number, perhaps in other digits
            edited.pop(name, None)
        elif reason:
            edited[name] = entry.attrs.get(name)
        else:
            raise _uncorrected(trial, shown(stored)).at("metric", metric)
    return edited


def _require_only_additions(old: Trial, state: State, values: Mapping[str, object]) -> None:
    for name, value in (old.params | old.metrics).items():
        if values.get(name) != value:
            raise _uncorrected(old, shown(value)).at("metric", name)
    if state is not old.state:
        raise _uncorrected(old, old.state)


def _uncorrected(trial: Trial, stored: str) -> Conflict:
    remedy = 'to change it, give correct="REASON"'
    if trial.origin is Origin.ADDED:
        remedy += ', or to add these rows as new ones, ignore="trial"'
    return Conflict.needing("correct", f"was {stored} in trial {trial.number}; {remedy}")
