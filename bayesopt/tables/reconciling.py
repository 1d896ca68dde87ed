"""What a sheet's rows change in a study. Importing the same rows again changes nothing."""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from bayesopt.errors import Conflict, InvalidArgument, about, shown
from bayesopt.space.values import as_finite
from bayesopt.storage import Change
from bayesopt.study import Definition, Event, Origin, Result, State, Trial
from bayesopt.study.trial import NEXT_STATES
from bayesopt.tables import edits
from bayesopt.tables.entries import EXCLUDED, Entries, Entry

Fingerprint = frozenset[str]


def changes(
    definition: Definition, entries: Entries, trials: list[Trial], corrections: list[Event], reason: str
) -> tuple[list[Change], list[str]]:
    """And notices for the user. `reason` allows changes to finished trials."""
    edits.undo_rounding(entries, trials)
    notices = edits.undo_outdated(entries, trials, corrections)
    found, lines, unnumbered = list[Change](), dict[int, int](), []
    for entry in entries.rows:
        with _in_row(entry.line):
            if entry.trial is None:
                unnumbered += [(entry, new)] if (new := _added(definition, entry)) else []
            elif not 1 <= entry.trial <= len(trials):
                remedy = "leave the number out to add the row, or give --ignore trial"
                raise InvalidArgument(f"the study has no trial {entry.trial}; {remedy}")
            elif (first := lines.setdefault(entry.trial, entry.line)) != entry.line:
                raise InvalidArgument(f"trial {entry.trial} is also in row {first}; a replicate has no number")
            else:
                found += _updated(definition, entry, trials[entry.trial - 1], reason)
    if not reason:
        edits.require_own_sheet(definition, found)

    earlier, number = _Earlier([trial for trial in trials if trial.number not in lines], corrections), len(trials)
    matched = [(entry, new, earlier.take_same(new)) for entry, new in unnumbered]
    for entry, new, same in matched:
        with _in_row(entry.line):
            if same and not entry.state:
                continue
            if old := same or earlier.take_partial(new):
                metrics = old.metrics if same else entry.metrics | old.metrics
                found += _updated(definition, replace(entry, params={}, metrics=metrics), old, reason)
            elif reason and earlier.has_spare(new):
                raise Conflict("has no trial number, so it cannot correct a trial; export the study, and edit that")
            else:
                found.append(Change(None, replace(new, number=(number := number + 1))))
    return found, notices + edits.notices(definition, found, trials)


@contextmanager
def _in_row(line: int) -> Iterator[None]:
    """To someone with a sheet, a parameter or a metric is a column."""
    try:
        yield
    except (InvalidArgument, Conflict) as error:
        kind, _, rest = str(error).partition(" ")
        message = f"row {line}, column {rest}" if kind in ("parameter", "metric") else f"row {line}: {error}"
        raise type(error)(message) from None


class _Earlier:
    """The trials that were added before. Each can stand for one unnumbered row."""

    def __init__(self, trials: list[Trial], corrections: Iterable[Event]) -> None:
        first: dict[int | None, dict[str, Any]] = {}
        for event in corrections:
            first[event.trial] = event.old | first.get(event.trial, {})
        # Also as they first were, so that an old sheet does not bring a typo back.
        self._spare: dict[Fingerprint, dict[int, tuple[Trial, set[Fingerprint]]]] = {}
        self._taken: set[int] = set()
        for trial in trials:
            if trial.origin is Origin.ADDED:
                old = first.get(trial.number, {})
                results = {_fingerprint(trial.metrics), _fingerprint(old.get("metrics", trial.metrics))}
                for params in {_fingerprint(trial.params), _fingerprint(old.get("params", trial.params))}:
                    self._spare.setdefault(params, {})[trial.number] = trial, results

    def take_same(self, new: Trial) -> Trial | None:
        return self._take(new, operator.eq)

    def take_partial(self, new: Trial) -> Trial | None:
        """One that lacked some of these measurements."""
        return self._take(new, lambda old, metrics: bool(old) and old < metrics)

    def has_spare(self, new: Trial) -> bool:
        return bool(self._spare.get(_fingerprint(new.params), {}).keys() - self._taken)

    def _take(self, new: Trial, fits: Callable[[Fingerprint, Fingerprint], bool]) -> Trial | None:
        if not self._spare:
            return None
        spare, metrics = self._spare.get(_fingerprint(new.params), {}), _fingerprint(new.metrics)
        for number, (trial, results) in spare.items():
            if number not in self._taken and any(fits(result, metrics) for result in results):
                self._taken.add(number)
                del spare[number]
                return trial
        return None


def _added(definition: Definition, entry: Entry) -> Trial | None:
    if not entry.metrics and not entry.state:
        return None
    params, state = definition.space.accept(entry.params), _state(entry)
    result = _result(definition, entry.metrics, entry.stderr) if state is State.COMPLETED else Result({})
    is_excluded = entry.state == EXCLUDED
    return Trial(0, state, params, result.metrics, note=entry.note, stderr=result.stderr, excluded=is_excluded)


def _updated(definition: Definition, entry: Entry, old: Trial, reason: str) -> list[Change]:
    if entry.state == EXCLUDED and old.state not in NEXT_STATES:
        entry = replace(entry, metrics=old.metrics | entry.metrics)
    if not entry.metrics and (not entry.state or (entry.state == EXCLUDED and old.state is not State.FAILED)):
        return []
    state, values, stderr = _state(entry), old.metrics | entry.metrics, old.stderr | entry.stderr
    is_same = (state, old.params | entry.params) == (old.state, old.params)
    if is_same and (state is not State.COMPLETED or (values, stderr) == (old.metrics, old.stderr)):
        return _relabelled(entry, old)
    params = definition.space.accept(entry.params, old.params)
    result = (
        _result(definition, values, stderr) if state is State.COMPLETED else Result({}, failure=entry.note or "failed")
    )
    has_outcome = state in (State.COMPLETED, State.FAILED)
    if old.state in NEXT_STATES:
        new = old.told(result, params, "") if has_outcome else old.entering(state)
        return [Change(old, replace(new, note=entry.note or old.note, excluded=entry.state == EXCLUDED))]
    if not has_outcome:
        raise Conflict(f"trial {old.number} is already {old.state}; to set it aside, exclude it")
    if not reason:
        _require_only_additions(old, state, params | result.metrics)
    new = old.corrected(result, params, reason or "measured later")
    return [] if new is old else [Change(old, new, "corrected", reason)]


def _relabelled(entry: Entry, old: Trial) -> list[Change]:
    if entry.state == EXCLUDED and not old.excluded:
        return [Change(old, old.excluding(True, entry.note or "marked in a sheet"), "excluded")]
    if entry.note.strip() not in ("", old.note.strip(), old.reason):
        return [Change(old, replace(old, note=entry.note), "annotated")]
    return []


def _require_only_additions(old: Trial, state: State, values: Mapping[str, object]) -> None:
    remedy = f"in trial {old.number}; to change it, give --correct REASON"
    for name, value in (old.params | old.metrics).items():
        if values.get(name) != value:
            raise Conflict(f"metric {shown(name)}: was {shown(value)} {remedy}")
    if state is not old.state:
        raise Conflict(f"was {old.state} {remedy}")


def _state(entry: Entry) -> State:
    if entry.state in ("", EXCLUDED):
        return State.COMPLETED if entry.metrics else State.FAILED
    return State(entry.state)


def _result(definition: Definition, metrics: dict[str, float], stderr: dict[str, float]) -> Result:
    for metric, value in metrics.items():
        with about("metric", metric):
            as_finite(value)
    return Result.of(definition, dict.fromkeys(definition.steering) | metrics, stderr, {})


def _fingerprint(values: Mapping[str, object]) -> Fingerprint:
    """To eight digits, which survive a spreadsheet."""
    return frozenset(f"{name}={v:.8g}" if isinstance(v, float) else f"{name}={v!r}" for name, v in values.items())
