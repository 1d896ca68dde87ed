"""What a sheet's rows change in a study. Importing the same rows again changes nothing."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from bayesopt import limits
from bayesopt.errors import Conflict, InvalidArgument, shown
from bayesopt.storage import Change
from bayesopt.study import Definition, Event, Origin, State, Trial
from bayesopt.tables import edits
from bayesopt.tables.entries import EXCLUDED, Entries, Entry, tags_in
from bayesopt.tables.matching import AddedTrials
from bayesopt.tables.outdated import Past
from bayesopt.tables.updating import result_of, state_of, updated


def changes(
    definition: Definition, entries: Entries, trials: list[Trial], corrections: list[Event], past: Past, reason: str
) -> tuple[list[Change], list[str]]:
    """Returns the changes, and notices for the user. `reason` allows changes to finished trials."""
    edits.undo_rounding(entries, trials)
    reconciler = _Reconciler(definition, trials, past, reason)
    counted = _counted_rows(entries.rows, trials)
    numbered = [entry for entry in entries.rows if entry.trial is not None and _says_anything(entry)]
    unnumbered = [entry for entry in entries.rows if entry.trial is None and entry.has_outcome]
    _for_each([entry for entry in numbered if entry.trial not in counted], reconciler.update)
    if not reason:
        edits.require_own_sheet(definition, reconciler.changes)
    _for_each(counted.values(), reconciler.add_counted)
    reconciler.add_or_match(unnumbered, corrections)

    notices = past.notices()
    waiting = [entry.line for entry in entries.rows if entry.is_waiting]
    if waiting:
        notices.append(f"Rows {shown(waiting)} have neither a trial's number nor a result yet, and were left out.")
    return reconciler.changes, notices


def _says_anything(entry: Entry) -> bool:
    return bool(entry.has_outcome or entry.params or entry.note or entry.attrs or entry.tags)


def _counted_rows(rows: list[Entry], trials: list[Trial]) -> dict[int | None, Entry]:
    """By number, the rows that count on from the last trial. They are new, if the study never handed out a number."""
    new = [entry for entry in rows if (entry.trial or 0) > len(trials) and _says_anything(entry)]
    new.sort(key=lambda entry: entry.trial or 0)
    is_count = all(entry.trial == number and entry.params for number, entry in enumerate(new, len(trials) + 1))
    if is_count and all(trial.origin is Origin.ADDED for trial in trials):
        return {entry.trial: entry for entry in new}
    return {}


def _for_each(entries: Iterable[Entry], step: Callable[[Entry], None]) -> None:
    """Errors name their row. To someone with a sheet, a parameter or a metric is a column."""
    for entry in entries:
        try:
            step(entry)
        except (InvalidArgument, Conflict) as error:
            match error.place:
                case ("parameter" | "metric", name):
                    message = f"row {entry.line}, column {shown(name)}{error.after_place}"
                case _:
                    message = f"row {entry.line}: {error}"
            raise type(error)(message, field=error.field, reason=error.reason) from None


class _Reconciler:
    def __init__(self, definition: Definition, trials: list[Trial], past: Past, reason: str) -> None:
        self.changes: list[Change] = []
        self._definition = definition
        self._trials = trials
        self._past = past
        self._reason = reason
        self._count = len(trials)
        self._lines: dict[int, int] = {}  # by trial number, the row that names it

    def update(self, entry: Entry) -> None:
        number = entry.trial or 0
        if not 1 <= number <= len(self._trials):
            remedy = 'leave the number out to add the row, or give ignore="trial"'
            raise InvalidArgument.needing("ignore", f"the study has no trial {number}; {remedy}")
        first = self._lines.setdefault(number, entry.line)
        if first != entry.line:
            raise InvalidArgument(f"trial {number} is also in row {first}; a replicate has no number")
        self._update(entry, self._trials[number - 1])

    def add_counted(self, entry: Entry) -> None:
        """A row with no result keeps its place, so that the numbers still fit."""
        self._add(entry if entry.has_outcome else replace(entry, state=State.CANCELLED))

    def add_or_match(self, entries: list[Entry], corrections: list[Event]) -> None:
        """A row that was added before is not added again."""
        spare = [trial for trial in self._trials if trial.origin is Origin.ADDED and trial.number not in self._lines]
        if not spare or not entries:
            _for_each(entries, self._add)
            return
        earlier = AddedTrials(spare, corrections)
        unmatched: dict[int, Trial] = {}  # by line

        def match_whole(entry: Entry) -> None:
            new = self._trial(entry, number=0)
            old = earlier.take_same(new)
            if old is None:
                unmatched[entry.line] = new
            elif entry.state or entry.note or entry.attrs or old.attrs:
                self._update(replace(entry, params={}, metrics=dict(old.metrics)), old)

        def match_partly(entry: Entry) -> None:
            new = unmatched[entry.line]
            old = earlier.take_partial(new)
            if old:
                self._update(replace(entry, params={}, metrics=entry.metrics | old.metrics), old)
            elif self._reason and earlier.has_spare(new):
                raise Conflict("has no trial number, so it cannot correct a trial; export the study, and edit that")
            else:
                self._add(entry)

        _for_each(entries, match_whole)
        _for_each([entry for entry in entries if entry.line in unmatched], match_partly)

    def _update(self, entry: Entry, old: Trial) -> None:
        self._past.undo(entry, old)
        self.changes += updated(self._definition, entry, old, self._reason)

    def _add(self, entry: Entry) -> None:
        self._count += 1
        self.changes.append(Change(None, self._trial(entry, self._count)))

    def _trial(self, entry: Entry, number: int) -> Trial:
        params = self._definition.space.accept(entry.params)
        state = state_of(entry)
        metrics: dict[str, float] = {}
        stderr: dict[str, float] = {}
        if state is State.COMPLETED:
            result = result_of(self._definition, entry.metrics, entry.stderr)
            metrics = result.metrics
            stderr = result.stderr
        limits.require(len(entry.attrs), limits.ATTRS, "attrs")
        return Trial(
            number,
            state,
            params,
            metrics,
            note=entry.note,
            stderr=stderr,
            excluded=entry.state == EXCLUDED,
            attrs=entry.attrs,
            tags=tags_in(entry.tags),
        )
