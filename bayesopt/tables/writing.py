"""Trials as a sheet that a spreadsheet opens safely and `import` takes back."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from typing import Any

from bayesopt.errors import InvalidArgument, shown
from bayesopt.space import Choice
from bayesopt.study import Definition, State, Trial
from bayesopt.tables.cells import Choices, free_name, guarded
from bayesopt.tables.entries import EXCLUDED

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
Cell = str | float | None


def write(definition: Definition, trials: Sequence[Trial], file_format: str) -> bytes:
    if file_format not in ("csv", "xlsx"):
        raise InvalidArgument(f"format: expected csv or xlsx, got {shown(file_format)}")
    return (_csv if file_format == "csv" else _workbook)(_rows(definition, trials))


def _rows(definition: Definition, trials: Sequence[Trial]) -> Iterator[list[Cell]]:
    space, metrics, declared = definition.space, definition.metrics, [*definition.space, *definition.metrics]
    choices = {name: Choices(parameter) for name, parameter in space.items() if isinstance(parameter, Choice)}
    with_errors = [metric for metric in metrics if any(metric in trial.stderr for trial in trials)]
    ours = [free_name(name, declared) for name in ("trial", *(f"{m} stderr" for m in with_errors), "state", "note")]
    yield [ours[0], *declared, *ours[1:]]

    def setting(name: str, value: Any) -> Cell:
        return choices[name].text(value) if name in choices and type(value) not in (int, float) else value

    for trial in trials:
        yield [
            trial.number,
            *[setting(name, trial.params[name]) if name in trial.params else None for name in space],
            *map(trial.metrics.get, metrics),
            *map(trial.stderr.get, with_errors),
            EXCLUDED if trial.excluded else None if trial.state is State.RUNNING else trial.state.value,
            trial.note or (trial.reason if trial.state is State.FAILED else None),
        ]


def _csv(rows: Iterator[list[Cell]]) -> bytes:
    csv.writer(text := io.StringIO()).writerows([guarded(c) if isinstance(c, str) else c for c in row] for row in rows)
    # Excel needs the byte-order mark to read anything beyond ASCII, and other programs trip over it.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")


def _workbook(rows: Iterator[list[Cell]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    def typed(value: Cell) -> Any:
        if value is None or isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**15):
            return value
        cell = WriteOnlyCell(sheet, str(value))
        cell.data_type = "s"  # text, even if it starts with =
        return cell

    header, *_ = everything = list(rows)
    if any(isinstance(cell, str) and _NOT_IN_XML.search(cell) for row in everything for cell in row):
        raise InvalidArgument("some text holds a control character, which xlsx cannot; export CSV")
    sheet = (workbook := Workbook(write_only=True)).create_sheet("trials")
    sheet.freeze_panes = "B2"
    for column, title in enumerate(header, 1):
        sheet.column_dimensions[get_column_letter(column)].width = max(len(str(title)) + 2, 12)
    for row in everything:
        sheet.append([typed(value) for value in row])
    workbook.save(content := io.BytesIO())
    return content.getvalue()
