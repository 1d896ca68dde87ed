"""Telling what someone changed in a sheet's numbered rows from what only looks changed."""

from collections import defaultdict

import numpy as np

from bayesopt.errors import Conflict, shown
from bayesopt.storage import Change
from bayesopt.study import Definition, State, Trial
from bayesopt.study.trial import NEXT_STATES
from bayesopt.surrogate.encoding import Encoding
from bayesopt.tables.entries import Entries
from bayesopt.tables.numbers import THREE_DIGITS

_FAR = 0.1  # of an axis: more than weighing or a dial would be off by
_CORRECTED = "were corrected"
_RUN_OTHERWISE = "were run with other settings than planned"
_AMENDED = "have no result yet, and now have the sheet's settings"
_OUTSIDE = "lie outside the bounds or constraints, so they teach the model but are never best"
_UNNUMBERED = "are new, but have the settings of running trials; to tell those, number the rows in a column 'trial'"


def undo_rounding(entries: Entries, trials: list[Trial]) -> None:
    """A cell that is the stored value, rounded, was not edited.

    That is believed if it keeps three digits, or if the whole column is rounded alike: 2.4 retyped as 2 is an edit.
    """
    numbered = [
        (row, entry, trials[entry.trial - 1])
        for row, entry in enumerate(entries.rows)
        if entry.trial and entry.trial <= len(trials)
    ]
    for name, written in entries.written.items():
        filled = 0
        rounded = []
        for row, entry, trial in numbered:
            given = entry.params if name in entry.params else entry.metrics
            known = trial.params if name in entry.params else trial.metrics
            if name in given and name in known:
                filled += 1
                if given[name] != known[name] and written(row).could_be(known[name]):
                    rounded.append((given, written(row), known[name]))
        is_rounded_alike = len(rounded) > max(filled / 2, 1)
        for given, cell, stored in rounded:
            if is_rounded_alike or abs(cell.value) >= THREE_DIGITS * cell.tolerance:
                given[name] = stored


def require_own_sheet(definition: Definition, changes: list[Change]) -> None:
    """A trial's number means nothing in another study, whose sheet would replace the settings of most trials."""
    told = [(old, new) for old, new, kind, _ in changes if old and old.state in NEXT_STATES and kind != "annotated"]
    encoding = Encoding(definition.space)
    planned = encoding.encode([old.params for old, _ in told])
    run = encoding.encode([new.params for _, new in told])
    is_far = np.abs(run - planned) > np.where(encoding.is_category, 0, _FAR)
    share_far = np.mean(is_far, axis=1)  # of each row's settings
    share_same = np.mean(run == planned, axis=1)
    others = np.count_nonzero((share_far >= 0.5) & (share_far > share_same))
    if others > max(len(told) / 2, 1):
        raise Conflict.needing(
            "correct",
            f"{others} of {len(told)} rows have quite other settings than their trials; is this another study's sheet? "
            'If those settings were really run, give correct="REASON"',
        )


def notices(changes: list[Change], saved: list[Trial], trials: list[Trial]) -> list[str]:
    """What an import did that its user may not have meant. `trials` are those from before it."""
    running = {_rounded(trial) for trial in trials if trial.state is State.RUNNING}
    found = defaultdict(list)
    for old, new, kind, _ in changes:
        if kind == "corrected":
            found[_CORRECTED].append(new.number)
        elif kind == "amended":
            found[_AMENDED].append(new.number)
        elif old and not kind and new.params != old.params:
            found[_RUN_OTHERWISE].append(new.number)
        elif running and not old and _rounded(new) in running:
            found[_UNNUMBERED].append(new.number)
    found[_OUTSIDE] = [trial.number for trial in saved if trial.outside]
    in_order = (_CORRECTED, _RUN_OTHERWISE, _AMENDED, _OUTSIDE, _UNNUMBERED)
    return [f"Trials {shown(found[what])} {what}." for what in in_order if found[what]]


def _rounded(trial: Trial) -> str:
    return repr([f"{value:.6g}" if isinstance(value, float) else value for value in trial.params.values()])
