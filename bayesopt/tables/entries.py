"""A sheet's rows in a study's terms."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bayesopt.errors import InvalidArgument, shown
from bayesopt.space import Choice
from bayesopt.study import Definition, State
from bayesopt.tables.cells import Choices, free_name, is_blank, plain
from bayesopt.tables.numbers import Number, looks_numeric
from bayesopt.tables.sheet import Sheet, says_failed

EXCLUDED = "excluded"
_OPEN = dict.fromkeys(["", "running", "queued", "expired", "waiting", "pending"], "")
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
    state: str  # a state, "excluded", or blank
    note: str


@dataclass(frozen=True)
class Entries:
    rows: list[Entry]
    numbers: dict[str, list[Number | None]]  # by parameter or metric, to tell rounding from editing


def names(definition: Definition) -> list[str]:
    """What a header may hold."""
    return [*definition.space, *definition.metrics, free_name("trial", [*definition.space, *definition.metrics])]


def read(sheet: Sheet, definition: Definition) -> Entries:
    space, declared = definition.space, [*definition.space, *definition.metrics]
    trial, state, note = (free_name(name, declared) for name in ("trial", "state", "note"))
    errors = {metric: free_name(f"{metric} stderr", declared) for metric in definition.metrics}
    found = {name: sheet.table.find(name, declared) for name in (*declared, trial, state, note, *errors.values())}
    columns = {name: column for name, column in found.items() if column is not None}
    settings = [] if trial in columns else [name for name in space if not space[name].when]
    for name in (*definition.steering, *settings):
        sheet.require(name, declared)
    choices = {name: each for name, each in space.items() if name in columns and isinstance(each, Choice)}
    numeric = [name for name in columns if name not in (state, note, *choices)]
    if not sheet.is_new:  # inference has settled it already
        sheet.settle([columns[name] for name in numeric])
        sheet.notice_others(columns.values())

    numbers = {name: sheet.numbers(columns[name]) for name in numeric}
    cells: dict[str, list[Any]] = {name: [each.value if each else ... for each in numbers[name]] for name in numeric}
    cells |= {name: _choices(sheet, columns[name], parameter) for name, parameter in choices.items()}
    count, targets = len(sheet.table.rows), [columns[name] for name in definition.targets]

    def by_row(names: Mapping[str, str]) -> list[dict[str, Any]]:
        filled = [(key, cells[name]) for key, name in names.items() if name in cells]
        return [{key: column[row] for key, column in filled if column[row] is not ...} for row in range(count)]

    params, metrics = (by_row({name: name for name in names}) for names in (space, definition.metrics))
    trials = _trials(sheet, columns[trial]) if trial in columns else [None] * count
    states = _states(sheet, columns[state]) if state in columns else [""] * count
    notes = sheet.table.column(columns[note]) if note in columns else [""] * count
    entries = list(map(Entry, sheet.table.lines, trials, params, metrics, by_row(errors), states, notes))
    for entry, texts in zip(entries, sheet.table.rows, strict=True):
        if len(entry.metrics) < len(definition.metrics) and any(says_failed(texts[column]) for column in targets):
            entry.state = State.FAILED
    if partial := [entry.line for entry in entries if entry.metrics and entry.state in _ENDED_EARLY]:
        sheet.notices.append(f"Rows {shown(partial)} did not complete, so their values are not kept as results.")
    return Entries(entries, numbers)


def _trials(sheet: Sheet, column: int) -> list[int | None]:
    for row, cell in enumerate(cells := sheet.numbers(column)):
        if cell and not (0 <= cell.value < 2**53 and cell.value == int(cell.value)):
            raise InvalidArgument(f"{sheet.place(row, column)}: expected a trial's number, got {cell.value}")
    return [int(cell.value) if cell else None for cell in cells]


def _choices(sheet: Sheet, column: int, parameter: Choice) -> list[Any]:
    """Ellipsis stands for a blank, since None may be a choice."""
    choices, known, texts = Choices(parameter), dict[str, Any](), sheet.table.column(column)
    for row, text in enumerate(texts):
        if text not in known:
            try:
                number = sheet.number(text) if text not in parameter.known and looks_numeric(text) else None
                known[text] = choices.value(text, number)
            except InvalidArgument as error:
                if not is_blank(text):
                    raise InvalidArgument(f"{sheet.place(row, column)}: {error}") from None
                known[text] = ...
    return [known[text] for text in texts]


def _states(sheet: Sheet, column: int) -> list[str]:
    texts = sheet.table.column(column)
    states = {text: "" if is_blank(text) else _STATES.get(plain(text)) for text in set(texts)}
    for row, text in enumerate(texts):
        if states[text] is None:
            raise InvalidArgument(f"{sheet.place(row, column)}: expected {_STATES_TO_TYPE}, got {shown(text)}")
    return [states[text] or "" for text in texts]


def renumbered(entries: Entries, notices: list[str]) -> Entries:
    """For a new study, every row is added. Unfinished trials keep their place, so that the numbers still fit."""
    numbers = [entry.trial for entry in entries.rows if entry.trial is not None]
    if sorted(numbers) != list(range(1, len(numbers) + 1)):
        notices.append("Trials were numbered from 1, in order. To import this file again, give --ignore trial.")
        rows = entries.rows
    else:
        rows = sorted(entries.rows, key=lambda entry: entry.trial or len(numbers) + 1)
    for entry in rows:
        if entry.trial is not None and not entry.metrics:
            entry.state = entry.state or State.CANCELLED
        entry.trial = None
    return Entries(rows, {})
