"""A sheet may be older than the study's last changes. A value that a trial used to have is then no edit."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from bayesopt.errors import shown
from bayesopt.space.values import is_number
from bayesopt.study import Event, Trial
from bayesopt.study.trial import NEXT_STATES, bound_attr
from bayesopt.tables import attrs
from bayesopt.tables.entries import EXCLUDED, Entry
from bayesopt.tables.numbers import SPREADSHEET_TOLERANCE


class Past:
    """A study's history, which is read only if a row differs from its trial."""

    def __init__(self, events: Callable[[], Iterable[Event]], corrections: Iterable[Event]) -> None:
        self._read = events
        self._reopened = {event.trial for event in corrections if event.kind == "reopened"}
        self._events: dict[int | None, list[Event]] | None = None
        self._outdated: set[int] = set()

    def undo(self, entry: Entry, trial: Trial) -> None:
        """Take out of the row whatever the trial once had and has no more, or a typo would come back."""
        if not _differs(entry, trial) and trial.number not in self._reopened:
            return
        has_outcome = entry.has_outcome
        for event in self._of(trial):
            found = _undo_labels(entry, trial, event)
            if event.kind == "corrected":
                found |= _undo_outcome(entry, trial, event)
            elif event.kind == "reopened" and has_outcome:
                found |= _undo_ending(entry, trial, event)
            elif not has_outcome:  # with a result, its settings are those that were run
                _undo_values(entry.params, trial.params, event.old.get("params", {}))
            if found:
                self._outdated.add(trial.number)

    def notices(self) -> list[str]:
        what = "were changed after this sheet was written, and stay so; to go back, use correct, exclude or annotate"
        return [f"Trials {shown(sorted(self._outdated))} {what}."] if self._outdated else []

    def _of(self, trial: Trial) -> list[Event]:
        if self._events is None:
            self._events = defaultdict(list)
            for event in self._read():
                if event.old:
                    self._events[event.trial].append(event)
        return self._events.get(trial.number, [])


def is_same_note(given: str, stored: str) -> bool:
    """Spreadsheets change line breaks."""
    return given.split() == stored.split()


def _differs(entry: Entry, trial: Trial) -> bool:
    """Whether the row changes the trial, other than by giving an open one its outcome."""
    if not (entry.params.items() <= trial.params.items() and entry.attrs.items() <= trial.attrs.items()):
        return True
    if entry.note not in ("", trial.note):
        return True
    is_same_result = entry.metrics.items() <= trial.metrics.items() and entry.stderr.items() <= trial.stderr.items()
    is_same_state = entry.state in ("", EXCLUDED if trial.excluded else trial.state)
    return trial.state not in NEXT_STATES and not (is_same_result and is_same_state)


def _undo_outcome(entry: Entry, trial: Trial, event: Event) -> bool:
    """This and the other `_undo` functions change the entry, and return whether it was outdated."""
    given = dict(entry.metrics)
    found = [
        _undo_values(entry.params, trial.params, event.old.get("params", {})),
        _undo_values(entry.metrics, trial.metrics, event.old.get("metrics", {})),
        _undo_values(entry.stderr, trial.stderr, event.old.get("stderr", {})),
    ]
    for metric, value in given.items():
        if entry.metrics.get(metric) != value:  # a bound goes with its number
            _restore(entry.attrs, trial.attrs, bound_attr(metric))
    if entry.state == event.old.get("state") and entry.state != trial.state:
        entry.state = ""
        return True
    return any(found)


def _undo_ending(entry: Entry, trial: Trial, event: Event) -> bool:
    """For a trial that was reopened. A new result may share some values with the old one, so it is all or nothing."""
    is_former = _says(entry, event.old.get("state", ""), event.old.get("metrics", {}))
    if not is_former or _says(entry, trial.state, trial.metrics):
        return False
    entry.state = ""
    entry.params, entry.metrics, entry.stderr = {}, {}, {}
    return True


def _says(entry: Entry, state: str, metrics: dict[str, float]) -> bool:
    """Whether the row's outcome is this one."""
    if not entry.metrics:
        return entry.state == state
    return all(_is_same(value, metrics.get(name)) for name, value in entry.metrics.items())


def _undo_labels(entry: Entry, trial: Trial, event: Event) -> bool:
    found = False
    if entry.state == EXCLUDED and event.old.get("excluded") and not trial.excluded:
        entry.state = ""
        found = True
    if entry.note.strip() and not is_same_note(entry.note, trial.note):
        if is_same_note(entry.note, event.old.get("note", "")):
            entry.note = ""
            found = True
        elif is_same_note(entry.note, event.reason):  # why a trial failed is exported as its note
            entry.note = ""
    return _undo_values(entry.attrs, trial.attrs, event.old.get("attrs", {}), attrs.is_same) or found


def _is_same(given: Any, old: Any) -> bool:
    if is_number(given) and isinstance(old, float):
        return math.isclose(given, old, rel_tol=SPREADSHEET_TOLERANCE)
    return bool(given == old)


def _undo_values(
    given: dict[str, Any],
    present: dict[str, Any],
    former: dict[str, Any],
    is_same: Callable[[Any, Any], bool] = _is_same,
) -> bool:
    outdated = [name for name, old in former.items() if name in given and is_same(given[name], old)]
    outdated = [name for name in outdated if name not in present or not is_same(given[name], present[name])]
    for name in outdated:
        _restore(given, present, name)
    return bool(outdated)


def _restore(given: dict[str, Any], present: dict[str, Any], name: str) -> None:
    """Make the row agree with the trial on this name."""
    if name in present:
        given[name] = present[name]
    else:
        given.pop(name, None)
