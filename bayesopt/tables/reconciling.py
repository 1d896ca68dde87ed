"""What a sheet's rows change in a study. Importing the same rows again changes nothing."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from bayesopt.errors import Conflict, InvalidArgument, about, shown
from bayesopt.space.values import as_finite
from bayesopt.storage import Change
from bayesopt.study import Definition, Event, Origin, Result, State, Trial
from bayesopt.study.trial import NEXT_STATES
from bayesopt.tables.entries import EXCLUDED, Entries, Entry
from bayesopt.tables.numbers import Number


def changes(
    definition: Definition, entries: Entries, trials: list[Trial], corrections: Iterable[Event], reason: str
) -> list[Change]:
    """`reason` allows changes to finished trials."""
    _undo_rounding(entries, trials)
    unmatched, found, seen, number = _originals(trials, corrections), [], dict[int, int](), len(trials)
    for entry in entries.rows:
        try:
            if entry.trial is None:
                if (new := _added(definition, entry, number + 1)) is None:
                    continue
                if unmatched and unmatched[key := _fingerprint(new)] > 0:
                    unmatched[key] -= 1
                else:
                    found.append(Change(None, new))
                    number += 1
            elif not 1 <= entry.trial <= len(trials):
                raise InvalidArgument(f"the study has no trial {entry.trial}; leave the number out to add the row")
            elif seen.setdefault(entry.trial, entry.line) != entry.line:
                raise InvalidArgument(
                    f"trial {entry.trial} is also in row {seen[entry.trial]}; a replicate has no number"
                )
            else:
                found += _updated(definition, entry, trials[entry.trial - 1], reason)
        except (InvalidArgument, Conflict) as error:
            place, named = re.subn("^(parameter|metric) ", ", column ", str(error))
            raise type(error)(f"row {entry.line}{'' if named else ': '}{place}") from None
    return found


def _added(definition: Definition, entry: Entry, number: int) -> Trial | None:
    if not entry.metrics and not entry.state:
        return None
    params, state = definition.space.accept(entry.params), _state(entry)
    if state is not State.COMPLETED:
        return Trial(number, state, params, note=entry.note, excluded=entry.state == EXCLUDED)
    result = _result(definition, entry.metrics, entry.stderr)
    return Trial(
        number, state, params, result.metrics, note=entry.note, stderr=result.stderr, excluded=entry.state == EXCLUDED
    )


def _updated(definition: Definition, entry: Entry, old: Trial, reason: str) -> list[Change]:
    if not entry.metrics and entry.state in ("", EXCLUDED):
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
        return []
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
        with about(f"metric {shown(metric)}"):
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


def _originals(trials: list[Trial], corrections: Iterable[Event]) -> Counter[object]:
    """The added trials as they are and as they first were, so that an old sheet does not bring a typo back."""
    first: dict[int | None, dict[str, object]] = {}
    for event in corrections:
        first[event.trial] = event.old | first.get(event.trial, {})
    added = [trial for trial in trials if trial.origin is Origin.ADDED]
    counts = Counter(map(_fingerprint, added))
    for trial in added:
        if old := {
            field: value for field, value in first.get(trial.number, {}).items() if field in ("params", "metrics")
        }:
            counts[_fingerprint(replace(trial, **old))] += 1  # type: ignore[arg-type]
    return counts


def _fingerprint(trial: Trial) -> object:
    """To eight digits, which survive a spreadsheet."""
    values = (trial.params | trial.metrics).items()
    return frozenset((name, f"{value:.8g}" if isinstance(value, float) else repr(value)) for name, value in values)
