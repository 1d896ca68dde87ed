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
from bayesopt.tables.entries import EXCLUDED, Entries, Entry
from bayesopt.tables.numbers import Number

Fingerprint = frozenset[str]


def changes(
    definition: Definition, entries: Entries, trials: list[Trial], corrections: Iterable[Event], reason: str
) -> list[Change]:
    """`reason` allows changes to finished trials."""
    _undo_rounding(entries, trials)
    found, lines, unnumbered = list[Change](), dict[int, int](), []
    for entry in entries.rows:
        with _in_row(entry.line):
            if entry.trial is None:
                unnumbered += [(entry, new)] if (new := _added(definition, entry)) else []
            elif not 1 <= entry.trial <= len(trials):
                remedy = "leave the number out to add the row, or give --ignore trial"
                raise InvalidArgument(f"the study has no trial {entry.trial}; {remedy}")
            elif lines.setdefault(entry.trial, entry.line) != entry.line:
                raise InvalidArgument(
                    f"trial {entry.trial} is also in row {lines[entry.trial]}; a replicate has no number"
                )
            else:
                found += _updated(definition, entry, trials[entry.trial - 1], reason)

    earlier, number = _Earlier([trial for trial in trials if trial.number not in lines], corrections), len(trials)
    matched = [(entry, new, earlier.take_same(new)) for entry, new in unnumbered]
    for entry, new, same in matched:
        with _in_row(entry.line):
            if same and entry.state:
                found += _updated(definition, replace(entry, params={}, metrics=same.metrics), same, reason)
            elif not same and (partial := earlier.take_partial(new)):
                found += _updated(
                    definition, replace(entry, params={}, metrics=entry.metrics | partial.metrics), partial, reason
                )
            elif not same and reason and earlier.has_spare(new):
                raise Conflict(
                    "has no trial number, so it cannot correct a trial; export the study, and edit that sheet"
                )
            elif not same:
                found.append(Change(None, replace(new, number=(number := number + 1))))
    return found


@contextmanager
def _in_row(line: int) -> Iterator[None]:
    """To someone with a sheet, a parameter or a metric is a column."""
    try:
        yield
    except (InvalidArgument, Conflict) as error:
        kind, _, rest = str(error).partition(" ")
        raise type(error)(
            f"row {line}, column {rest}" if kind in ("parameter", "metric") else f"row {line}: {error}"
        ) from None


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
    if state is not State.COMPLETED:
        return Trial(0, state, params, note=entry.note, excluded=entry.state == EXCLUDED)
    result = _result(definition, entry.metrics, entry.stderr)
    return Trial(
        0, state, params, result.metrics, note=entry.note, stderr=result.stderr, excluded=entry.state == EXCLUDED
    )


def _updated(definition: Definition, entry: Entry, old: Trial, reason: str) -> list[Change]:
    if entry.state == EXCLUDED and old.state not in NEXT_STATES:
        entry = replace(entry, metrics=old.metrics | entry.metrics)
    if not entry.metrics and (not entry.state or (entry.state == EXCLUDED and old.state is not State.FAILED)):
        return []
    params, state = definition.space.accept(entry.params, old.params), _state(entry)
    result = Result({}, failure=entry.note or "failed")
    if state is State.COMPLETED:
        result = _result(definition, old.metrics | entry.metrics, old.stderr | entry.stderr)
    if old.state in NEXT_STATES:
        is_told = state in (State.COMPLETED, State.FAILED)
        new = (
            old.told(result, params, entry.note)
            if is_told
            else replace(old.entering(state), note=entry.note or old.note)
        )
        return [Change(old, replace(new, excluded=entry.state == EXCLUDED))]
    if (state, params, result.metrics, result.stderr) == (old.state, old.params, old.metrics, old.stderr):
        if entry.state == EXCLUDED and not old.excluded:
            return [Change(old, old.excluding(True, entry.note or "marked in a sheet"), "excluded")]
        return (
            [Change(old, replace(old, note=entry.note), "annotated")]
            if entry.note.strip() not in ("", old.note.strip(), old.reason)
            else []
        )
    if state not in (State.COMPLETED, State.FAILED):
        raise Conflict(f"trial {old.number} is already {old.state}; to set it aside, exclude it")
    edited = [
        name for name, value in (old.params | old.metrics).items() if (params | result.metrics).get(name) != value
    ]
    if not reason and (edited or state is not old.state):
        what = (
            f"metric {shown(edited[0])}: was {shown((old.params | old.metrics)[edited[0]])}"
            if edited
            else f"was {old.state}"
        )
        raise Conflict(f"{what} in trial {old.number}; to change it, give --correct REASON")
    return [Change(old, old.corrected(result, params, reason or "measured later"), "corrected", reason)]


def _state(entry: Entry) -> State:
    if entry.state in ("", EXCLUDED):
        return State.COMPLETED if entry.metrics else State.FAILED
    return State(entry.state)


def _result(definition: Definition, metrics: dict[str, float], stderr: dict[str, float]) -> Result:
    for metric, value in metrics.items():
        with about("metric", metric):
            as_finite(value)
    return Result.of(definition, dict.fromkeys(definition.steering) | metrics, stderr, {})


def _undo_rounding(entries: Entries, trials: list[Trial]) -> None:
    """A cell that is the stored value, rounded, was not edited.

    That is believed if it keeps three digits, or if the whole column is rounded alike: 2.4 retyped as 2 is an edit.
    """
    numbered = [(row, entry) for row, entry in enumerate(entries.rows) if 1 <= (entry.trial or 0) <= len(trials)]
    for name, cells in entries.numbers.items():
        pairs: list[tuple[dict[str, float], Number, float]] = []
        for row, entry in numbered:
            trial = trials[(entry.trial or 0) - 1]
            given, known = (entry.params, trial.params) if name in entry.params else (entry.metrics, trial.metrics)
            if (cell := cells[row]) and name in given and name in known:
                pairs.append((given, cell, known[name]))
        differing = [(given, cell, stored) for given, cell, stored in pairs if cell.value != stored]
        rounded = [each for each in differing if abs(each[1].value - each[2]) <= each[1].tolerance * (1 + 1e-9)]
        is_whole_column = len(rounded) > max(len(pairs) / 2, 1)
        for given, cell, stored in rounded:
            if is_whole_column or abs(cell.value) >= 200 * cell.tolerance:
                given[name] = stored


def _fingerprint(values: Mapping[str, object]) -> Fingerprint:
    """To eight digits, which survive a spreadsheet."""
    return frozenset(
        f"{name}={value:.8g}" if isinstance(value, float) else f"{name}={value!r}" for name, value in values.items()
    )
