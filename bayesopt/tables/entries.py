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
from bayesopt.tables.cells import Choices, is_blank, plain
from bayesopt.tables.numbers import Number, looks_numeric
from bayesopt.tables.sheet import Sheet, says_failed
from bayesopt.tables.titles import Titles

BLANK = object()  # an empty cell, since None may be a choice
EXCLUDED = "excluded"
TAG_SEPARATOR = "; "
_LARGEST_NUMBER = 2**53  # of a trial; floats are exact up to here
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
    return [*definition.space, *definition.metrics, Titles.of(definition).trial]


def read(sheet: Sheet, definition: Definition, trial_count: int) -> Entries:
    titles = Titles.of(definition)
    columns = _find_columns(sheet, definition, titles)
    choices = {name: each for name, each in definition.space.items() if name in columns and isinstance(each, Choice)}
    numeric = {name: column for name, column in columns.items() if name not in (*titles.standard, *choices)}
    sheet.require_true_values([column for name, column in columns.items() if name != titles.note])
    if not sheet.is_settled:  # as it is after inference
        sheet.settle(numeric.values())
    if not trial_count and _has_foreign_numbers(sheet, definition, columns, titles.trial):
        sheet.notices.append('Trials were numbered from 1, in order. To import this file again, give ignore="trial".')
        del columns[titles.trial]

    cells = {name: choices_in(sheet, columns[name], each) for name, each in choices.items()}
    cells |= {name: _marking_blanks(sheet.values(column)) for name, column in numeric.items()}
    others = {name: _marking_blanks(values) for name, values in attrs.read(sheet, columns.values()).items()}
    count = len(sheet.table.rows)
    fields = (  # a list for each field of Entry, in its order
        sheet.table.lines,
        _trials(sheet, columns.get(titles.trial)),
        _by_row({name: cells.get(name) for name in definition.space}, count),
        _by_row({metric: cells.get(metric) for metric in definition.metrics}, count),
        _by_row({metric: cells.get(title) for metric, title in titles.stderr.items()}, count),
        _by_row(others, count),
        _states(sheet, columns.get(titles.state)),
        _texts(sheet, columns.get(titles.note)),
        _texts(sheet, columns.get(titles.tags)),
    )
    entries = list(map(Entry, *fields))
    _keep_bounds(sheet, entries, numeric)
    _mark_failures(sheet, entries, {name: columns[name] for name in definition.targets})
    _set_aside_partial_values(sheet, entries)

    hidden = [name for name, column in columns.items() if column in sheet.table.hidden_columns]
    if hidden:
        sheet.notices.append(f"The columns {shown(hidden)} are hidden, but belong to the study and were read.")
    if others:
        sheet.notices.append(f"The columns {shown(list(others))} are kept as attrs, which steer nothing.")
    if titles.trial not in columns:
        return Entries(entries, {})
    return Entries(entries, {name: partial(sheet.written, column) for name, column in numeric.items()})


def _find_columns(sheet: Sheet, definition: Definition, titles: Titles) -> dict[str, int]:
    """By name, the columns that the study has a use for. Rows that name their trial need no settings."""
    declared = [*definition.space, *definition.metrics]
    columns = sheet.table.find_each([*declared, *titles.standard, *titles.stderr.values()], declared)
    if titles.curve in columns and not _holds_curves(sheet, columns[titles.curve]):
        del columns[titles.curve]
    required = list(definition.required_metrics)
    if titles.trial not in columns:
        required += _unconditional(definition)
    for name in required:
        sheet.require(name, declared)
    return columns


def _unconditional(definition: Definition) -> list[str]:
    return [name for name, parameter in definition.space.items() if not parameter.when]


def _has_foreign_numbers(sheet: Sheet, definition: Definition, columns: Mapping[str, int], trial: str) -> bool:
    """For an empty study: whether whole rows come with labels in the trial column that its trials will not get."""
    has_settings = all(name in columns for name in _unconditional(definition))
    return trial in columns and has_settings and not _counts(sheet, columns[trial])


def tags_in(text: str) -> tuple[str, ...]:
    parts = [part.strip() for part in text.split(TAG_SEPARATOR.strip())]
    tags = tuple(dict.fromkeys(as_label(part) for part in parts if part))
    limits.require(len(tags), limits.TAGS, "tags")
    return tags


def _holds_curves(sheet: Sheet, column: int) -> bool:
    """An export's curves are for reading, and are not taken back. Any other column of that name is an attr."""
    return all(text.startswith("[[") for text in sheet.table.column(column) if text)


def _marking_blanks(values: list[Any]) -> list[Any]:
    return [BLANK if value is None else value for value in values]


def _by_row(columns: Mapping[str, list[Any] | None], count: int) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = [{} for _ in range(count)]
    for name, cells in columns.items():
        for row, cell in zip(rows, cells or (), strict=False):
            if cell is not BLANK:
                row[name] = cell
    return rows


def _counts(sheet: Sheet, column: int) -> bool:
    """Whether it holds the numbers from 1 up, in any order, as the trials of an empty study will."""
    texts = [text for text in sheet.table.column(column) if not is_blank(text)]
    try:
        return sorted(sheet.number(text).value for text in texts) == list(range(1, len(texts) + 1))
    except InvalidArgument:
        return False


def _trials(sheet: Sheet, column: int | None) -> list[int | None]:
    if column is None:
        return [None] * len(sheet.table.rows)
    try:
        values = sheet.values(column)
    except InvalidArgument as error:
        remedy = 'if these are not the numbers that the study gave, give ignore="trial"'
        raise InvalidArgument.needing("ignore", f"{error}; {remedy}") from None
    for row, value in enumerate(values):
        if value is not None and not (0 <= value < _LARGEST_NUMBER and value == int(value)):
            raise InvalidArgument(f"{sheet.place(row, column)}: expected a trial's number, got {value}")
    return [None if value is None else int(value) for value in values]


def choices_in(sheet: Sheet, column: int, parameter: Choice) -> list[Any]:
    """Each cell's choice, or BLANK."""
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
                known[text] = BLANK
    return [known[text] for text in texts]


def _states(sheet: Sheet, column: int | None) -> list[str]:
    if column is None:
        return [""] * len(sheet.table.rows)
    texts = sheet.table.column(column)
    states = {text: "" if is_blank(text) else _STATES.get(plain(text)) for text in set(texts)}
    for row, text in enumerate(texts):
        if states[text] is None:
            raise InvalidArgument(f"{sheet.place(row, column)}: expected {_STATES_TO_TYPE}, got {shown(text)}")
    return [states[text] or "" for text in texts]


def _texts(sheet: Sheet, column: int | None) -> list[str]:
    if column is None:
        return [""] * len(sheet.table.rows)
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
