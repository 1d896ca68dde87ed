"""Telling what someone changed in a sheet's numbered rows from what only looks changed."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from bayesopt.errors import Conflict, shown
from bayesopt.space.values import is_number
from bayesopt.storage import Change
from bayesopt.study import Definition, Event, State, Trial
from bayesopt.study.trial import NEXT_STATES
from bayesopt.surrogate.encoding import Encoding
from bayesopt.tables.entries import Entries, Entry
from bayesopt.tables.numbers import Number

_FAR = 0.1  # of an axis: more than weighing or a dial would be off by


def undo_rounding(entries: Entries, trials: list[Trial]) -> None:
    """A cell that is the stored value, rounded, was not edited.

    That is believed if it keeps three digits, or if the whole column is rounded alike: 2.4 retyped as 2 is an edit.
    """
    numbered = list(_numbered(entries, trials))
    for name, cells in entries.numbers.items():
        filled, rounded = 0, list[tuple[dict[str, float], Number, float]]()
        for row, entry, trial in numbered:
            given, known = (entry.params, trial.params) if name in entry.params else (entry.metrics, trial.metrics)
            if (cell := cells[row]) and name in given and name in known:
                filled += 1
                if cell.value != known[name] and cell.could_be(known[name]):
                    rounded.append((given, cell, known[name]))
        for given, cell, stored in rounded:
            if len(rounded) > max(filled / 2, 1) or abs(cell.value) >= 200 * cell.tolerance:
                given[name] = stored


def undo_outdated(entries: Entries, trials: list[Trial], corrections: Iterable[Event]) -> list[str]:
    """A value that has been corrected since the sheet was written is no edit either, or the typo would come back."""
    former: dict[int | None, list[tuple[str, Any]]] = {}
    for event in corrections:
        former.setdefault(event.trial, []).extend((event.old.get("params", {}) | event.old.get("metrics", {})).items())
    outdated = set()
    for _, entry, trial in _numbered(entries, trials):
        for name, old in former.get(trial.number, ()):
            given, known = (entry.params, trial.params) if name in entry.params else (entry.metrics, trial.metrics)
            if name in given and _is_same(given[name], old) and given[name] != known.get(name):
                del given[name]
                given |= {name: known[name]} if name in known else {}
                outdated.add(trial.number)
    what = "were corrected after this sheet was written, and stay so; to go back, use `correct`"
    return [f"Trials {shown(sorted(outdated))} {what}."] if outdated else []


def require_own_sheet(definition: Definition, changes: list[Change]) -> None:
    """A trial's number means nothing in another study, whose sheet would replace the settings of most trials."""
    told = [(old, new) for old, new, *_ in changes if old and old.state in NEXT_STATES]
    encoding = Encoding(definition.space)
    planned, run = (encoding.encode([pair[side].params for pair in told]) for side in (0, 1))
    moved = np.mean(np.abs(run - planned) > np.where(encoding.is_category, 0, _FAR), axis=1)
    is_other = (moved >= 0.5) & (moved > np.mean(run == planned, axis=1))
    if (others := np.count_nonzero(is_other)) > max(len(told) / 2, 1):
        raise Conflict(
            f"{others} of {len(told)} rows have quite other settings than their trials; is this another study's sheet? "
            "If those settings were really run, give --correct REASON"
        )


def notices(definition: Definition, changes: list[Change], trials: list[Trial]) -> list[str]:
    """What an import does that its user may not have meant."""
    running = {_rounded(trial) for trial in trials if trial.state is State.RUNNING}
    found = {
        "were corrected": [new.number for _, new, kind, _ in changes if kind == "corrected"],
        "were run with other settings than planned": [
            new.number for old, new, kind, _ in changes if old and not kind and new.params != old.params
        ],
        "lie outside the bounds or constraints, so they teach the model but are never best": [
            new.number for _, new, *_ in changes if not definition.contains(new.params)
        ],
        "are new, but have the settings of running trials; to tell those, number the rows in a column 'trial'": [
            new.number for old, new, *_ in changes if running and not old and _rounded(new) in running
        ],
    }
    return [f"Trials {shown(numbers)} {what}." for what, numbers in found.items() if numbers]


def _numbered(entries: Entries, trials: list[Trial]) -> Iterator[tuple[int, Entry, Trial]]:
    for row, entry in enumerate(entries.rows):
        if entry.trial and entry.trial <= len(trials):
            yield row, entry, trials[entry.trial - 1]


def _rounded(trial: Trial) -> str:
    return repr([f"{value:.6g}" if isinstance(value, float) else value for value in trial.params.values()])


def _is_same(given: Any, old: Any) -> bool:
    """To eight digits, which survive a spreadsheet."""
    return math.isclose(given, old, rel_tol=1e-8) if is_number(given) and isinstance(old, float) else bool(given == old)
