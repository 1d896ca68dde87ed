"""A sheet's rows in a study's terms."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from bayesopt import limits
from bayesopt.errors import InvalidArgument, shown
from bayesopt.space import Choice, Value
from bayesopt.space.values import as_label
from bayesopt.study import Definition, State
from bayesopt.study.trial import bound_attr
from bayesopt.tables import attrs
from bayesopt.tables.cells import Choices, free_name, is_blank, plain
from bayesopt.tables.numbers import Number, looks_numeric
from bayesopt.tables.sheet import Sheet, says_failed

EXCLUDED = "excluded"
TAG_SEPARATOR = "; "
_OPEN = dict.fromkeys(["running", "queued", "expired"], "")
_SYNONYMS = {
    "complete": "completed",
    "done": "completed",
    "fail": "failed",
    "pruned": "stopped",
    "canceled": "cancelled",
}
_STATES = {state.value: state.value for state in State} | _OPEN | _SYNONYMS | {EXCLUDED: EXCLUDED}
_ENDED_EARLY = (State.FAILED, State.CANCELLED, State.STOPPED)
_STATES_TO_TYPE = "completed, failed, cancelled, stopped, excluded or a blank (if it is a setting, rename the column)"


@dataclass(slots=True)
class Entry:
    """What a row says. Blank cells are absent."""

    line: int
    trial: int | None
    params: dict[str, Any]
    metrics: dict[str, float]
    stderr: dict[str, float]
    attrs: dict[str, Value]
    state: str  # a state, "excluded", or blank
    note: str
    tags: str

    @property
    def has_outcome(self) -> bool:
        return bool(self.metrics or self.state)

    @property
    def is_waiting(self) -> bool:
        """Whether it is neither a trial nor a result yet."""
        return self.trial is None and not self.has_outcome


@dataclass(frozen=True)
class Entries:
    rows: list[Entry]
    written: dict[str, Callable[[int], Number]]  # by parameter or metric: a row's digits, to tell rounding from editing


def names(definition: Definition) -> list[str]:
    """What a header may hold."""
    declared = [*definition.space, *definition.metrics]
    return [*declared, free_name("trial", declared)]


def read(sheet: Sheet, definition: Definition, trial_count: int) -> Entries:
    space = definition.space
    declared = [*space, *definition.metrics]
    trial, state, note, tags, curve = (
        free_name(name, declared) for name in ("trial", "state", "note", "tags", "curve")
    )
    errors = {metric: free_name(f"{metric} stderr", declared) for metric in definition.metrics}
    found = {
        name: sheet.table.find(name, declared)
        for name in (*declared, trial, state, note, tags, curve, *errors.values())
    }
    if found[curve] is not None and not _holds_curves(sheet, found[curve]):
        found[curve] = None
    columns = {name: column for name, column in found.items() if column is not None}
    settings = [name for name in space if not space[name].when]
    for name in (*definition.required_metrics, *([] if trial in columns else settings)):
        sheet.require(name, declared)
    choices = {name: each for name, each in space.items() if name in columns and isinstance(each, Choice)}
    numeric = {
        name: column for name, column in columns.items() if name not in (trial, state, note, tags, curve, *choices)
    }
    sheet.require_true_values([column for name, column in columns.items() if name != note])
    if not sheet.is_settled:  # by inference
        sheet.settle(numeric.values())
    if not trial_count and trial in columns and columns.keys() >= set(settings) and not _counts(sheet, columns[trial]):
        sheet.notices.append('Trials were numbered from 1, in order. To import this file again, give ignore="trial".')
        del columns[trial]

    count = len(sheet.table.rows)
    cells: dict[str, list[Any]] = {name: choices_in(sheet, columns[name], each) for name, each in choices.items()}
    cells |= {name: _marking_blanks(sheet.values(column)) for name, column in numeric.items()}
    others = {name: _marking_blanks(values) for name, values in attrs.read(sheet, columns.values()).items()}
    entries = list(
        map(
            Entry,
            sheet.table.lines,
            _trials(sheet, columns[trial]) if trial in columns else [None] * count,
            _by_row({name: cells.get(name) for name in space}, count),
            _by_row({metric: cells.get(metric) for metric in definition.metrics}, count),
            _by_row({metric: cells.get(name) for metric, name in errors.items()}, count),
            _by_row(others, count),
            _states(sheet, columns[state]) if state in columns else [""] * count,
            _notes(sheet, columns[note]) if note in columns else [""] * count,
            _notes(sheet, columns[tags]) if tags in columns else [""] * count,
        )
    )
    _keep_bounds(sheet, entries, numeric)
    _mark_failures(sheet, entries, {name: columns[name] for name in definition.targets})
    _set_aside_partial_values(sheet, entries)
    hidden = [name for name, column in columns.items() if column in sheet.table.hidden_columns]
    if hidden:
        sheet.notices.append(f"The columns {shown(hidden)} are hidden, but belong to the study and were read.")
    if others:
        sheet.notices.append(f"The columns {shown(list(others))} are kept as attrs, which steer nothing.")
    written = {name: partial(sheet.written, column) for name, column in numeric.items() if trial in columns}
    return Entries(entries, dict(written))


def tags_in(text: str) -> tuple[str, ...]:
    tags = tuple(dict.fromkeys(as_label(tag.strip()) for tag in text.split(TAG_SEPARATOR.strip()) if tag.strip()))
    limits.require(len(tags), limits.TAGS, "tags")
    return tags


def _holds_curves(sheet: Sheet, column: int | None) -> bool:
    """An export's curves are for reading, and are not taken back."""
    return column is not None and all(text.startswith("[[") for text in sheet.table.column(column) if text)


def _marking_blanks(values: list[Any]) -> list[Any]:
    """Ellipsis stands for a blank, since None may be a choice."""
    return [... if value is None else value for value in values]


def _by_row(columns: Mapping[str, list[Any] | None], count: int) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = [{} for _ in range(count)]
    for name, cells in columns.items():
        for row, cell in zip(rows, cells or (), strict=False):
            if cell is not ...:
                row[name] = cell
    return rows


def _counts(sheet: Sheet, column: int) -> bool:
    """Whether it holds the numbers from 1 up, in any order, as the trials of an empty study will."""
    texts = [text for text in sheet.table.column(column) if not is_blank(text)]
    try:
        return sorted(sheet.number(text).value for text in texts) == list(range(1, len(texts) + 1))
    except InvalidArgument:
        return False


def _trials(sheet: Sheet, column: int) -> list[int | None]:
    try:
        values = sheet.values(column)
    except InvalidArgument as error:
        remedy = 'if these are not the numbers that the study gave, give ignore="trial"'
        raise InvalidArgument.needing("ignore", f"{error}; {remedy}") from None
    for row, value in enumerate(values):
        if value is not None and not (0 <= value < 2**53 and value == int(value)):
            raise InvalidArgument(f"{sheet.place(row, column)}: expected a trial's number, got {value}")
    return [None if value is None else int(value) for value in values]


def choices_in(sheet: Sheet, column: int, parameter: Choice) -> list[Any]:
    choices = Choices(parameter)
    texts = sheet.table.column(column)
    known: dict[str, Any] = {}
    for row, text in enumerate(texts):
        if text not in known:
            try:
                number = sheet.number(text) if text not in parameter.known and looks_numeric(text) else None
                known[text] = choices.value(text, number)
            except InvalidArgument as error:
                if not is_blank(text):
                    raise sheet.placed(error, row, column) from None
                known[text] = ...
    return [known[text] for text in texts]


def _states(sheet: Sheet, column: int) -> list[str]:
    texts = sheet.table.column(column)
    states = {text: "" if is_blank(text) else _STATES.get(plain(text)) for text in set(texts)}
    for row, text in enumerate(texts):
        if states[text] is None:
            raise InvalidArgument(f"{sheet.place(row, column)}: expected {_STATES_TO_TYPE}, got {shown(text)}")
    return [states[text] or "" for text in texts]


def _notes(sheet: Sheet, column: int) -> list[str]:
    texts = sheet.table.column(column)
    for row, text in enumerate(texts):
        if len(text) > limits.NOTE_LENGTH:
            raise InvalidArgument(f"{sheet.place(row, column)} is over the limit of {limits.NOTE_LENGTH} characters")
    return list(map(str, texts))


def _keep_bounds(sheet: Sheet, entries: list[Entry], numeric: Mapping[str, int]) -> None:
    for name, column in numeric.items():
        for row in sheet.bounds.get(column, ()):
            entries[row].attrs[bound_attr(name)] = sheet.table.rows[row][column].strip().removeprefix("'")


def _mark_failures(sheet: Sheet, entries: list[Entry], targets: Mapping[str, int]) -> None:
    for name, column in targets.items():
        for entry, texts in zip(entries, sheet.table.rows, strict=True):
            if name not in entry.metrics and says_failed(texts[column]):
                entry.state = State.FAILED


def _set_aside_partial_values(sheet: Sheet, entries: list[Entry]) -> None:
    ended = [entry for entry in entries if entry.metrics and entry.state in _ENDED_EARLY]
    for entry in ended:
        entry.attrs |= entry.metrics
        entry.metrics = {}
    if ended:
        lines = [entry.line for entry in ended]
        sheet.notices.append(
            f"Rows {shown(lines)} did not complete, so their values are kept as attrs, not as results."
        )
