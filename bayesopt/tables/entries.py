"""A sheet's rows in a study's terms."""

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
    table, space, declared = sheet.table, definition.space, [*definition.space, *definition.metrics]
    ours = {name: free_name(name, declared) for name in ("trial", "state", "note")}
    errors = {metric: free_name(f"{metric} stderr", declared) for metric in definition.metrics}
    found = {name: table.find(name, declared) for name in (*declared, *ours.values(), *errors.values())}
    columns = {name: column for name, column in found.items() if column is not None}
    for name in [
        *definition.steering,
        *(name for name in space if ours["trial"] not in columns and not space[name].when),
    ]:
        sheet.require(name, declared)
    numeric = [
        name
        for name in columns
        if name not in (ours["state"], ours["note"]) and not isinstance(space.get(name), Choice)
    ]
    if not sheet.is_new:  # inference has settled it already
        sheet.settle([columns[name] for name in numeric])
        if extra := [
            title for column, title in enumerate(table.header) if title.strip() and column not in columns.values()
        ]:
            sheet.notices.append(f"The study has no use for the columns {shown(extra)}.")

    numbers = {name: sheet.numbers(columns[name]) for name in numeric}
    cells: dict[str, list[Any]] = {name: [each.value if each else ... for each in numbers[name]] for name in numeric}
    cells |= {
        name: _choices(sheet, columns[name], each)
        for name, each in space.items()
        if name in columns and isinstance(each, Choice)
    }
    states, notes = _states(sheet, columns.get(ours["state"])), columns.get(ours["note"])
    params = [(name, cells[name]) for name in space if name in cells]
    metrics = [(name, cells[name]) for name in definition.metrics if name in cells]
    stderr = [(metric, cells[name]) for metric, name in errors.items() if name in cells]
    entries = []
    for row, texts in enumerate(table.rows):
        trial = cells[ours["trial"]][row] if ours["trial"] in cells else ...
        if trial is not ... and not (0 <= trial < 2**53 and trial == int(trial)):
            raise InvalidArgument(f"{sheet.place(row, columns[ours['trial']])}: expected a trial's number, got {trial}")
        filled = [
            {name: column[row] for name, column in group if column[row] is not ...}
            for group in (params, metrics, stderr)
        ]
        has_failed = len(filled[1]) < len(metrics) and any(
            says_failed(texts[columns[name]]) for name in definition.targets
        )
        state, note = State.FAILED if has_failed else states[row], "" if notes is None else texts[notes]
        entries.append(
            Entry(table.lines[row], None if trial is ... else int(trial), filled[0], filled[1], filled[2], state, note)
        )
    if partial := [
        entry.line for entry in entries if entry.metrics and entry.state in ("failed", "cancelled", "stopped")
    ]:
        sheet.notices.append(f"Rows {shown(partial)} did not complete, so their values are not kept as results.")
    return Entries(entries, numbers)


def _choices(sheet: Sheet, column: int, parameter: Choice) -> list[Any]:
    """Ellipsis stands for a blank, since None may be a choice."""
    choices, known, texts = Choices(parameter), dict[str, Any](), sheet.table.column(column)
    for row, text in enumerate(texts):
        if text not in known:
            try:
                number = sheet.number(text) if text not in parameter.known and looks_numeric(text) else None
                known[text] = choices.value(text, *number[:2]) if number else choices.value(text)
            except InvalidArgument as error:
                if not is_blank(text):
                    raise InvalidArgument(f"{sheet.place(row, column)}: {error}") from None
                known[text] = ...
    return [known[text] for text in texts]


def _states(sheet: Sheet, column: int | None) -> list[str]:
    if column is None:
        return [""] * len(sheet.table.rows)
    texts = sheet.table.column(column)
    states = {text: "" if is_blank(text) else _STATES.get(plain(text)) for text in set(texts)}
    for row, text in enumerate(texts):
        if states[text] is None:
            expected = (
                "completed, failed, cancelled, stopped, excluded or a blank (if it is a setting, rename the column)"
            )
            raise InvalidArgument(f"{sheet.place(row, column)}: expected {expected}, got {shown(text)}")
    return [states[text] or "" for text in texts]


def renumbered(entries: Entries, notices: list[str]) -> Entries:
    """For a new study, every row is added. Unfinished trials keep their place, so that the numbers still fit."""
    numbers = [entry.trial for entry in entries.rows if entry.trial is not None]
    if sorted(numbers) != list(range(1, len(numbers) + 1)):
        notices.append(
            "Trials were numbered from 1 in the rows' order. To import this file again, give --ignore trial."
        )
        rows = entries.rows
    else:
        rows = sorted(entries.rows, key=lambda entry: entry.trial or len(numbers) + 1)
    for entry in rows:
        if entry.trial is not None and not entry.metrics:
            entry.state = entry.state or State.CANCELLED
        entry.trial = None
    return Entries(rows, {})
