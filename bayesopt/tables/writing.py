"""Trials as a sheet that a spreadsheet opens safely and `import` takes back."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from typing import Any

from bayesopt.errors import InvalidArgument, shown
from bayesopt.space import Choice, Value
from bayesopt.study import Definition, State, Trial
from bayesopt.study.trial import bound_attr
from bayesopt.tables import attrs
from bayesopt.tables.cells import Choices, free_name, guarded, plain
from bayesopt.tables.entries import EXCLUDED, TAG_SEPARATOR
from bayesopt.tables.sheet import FRAME_COLUMNS

_LONGEST_INTEGER = 10**15  # a spreadsheet keeps 15 digits, so longer ones go in as text
_LEAST_WIDTH = 12  # of a column, in characters
_CURVE_POINTS = 500  # a cell holds 32,767 characters


def _curve(trial: Trial) -> str:
    every = -(-len(trial.curve) // _CURVE_POINTS)
    return json.dumps(trial.curve[::-every][::-1]) if trial.curve else ""


_EXTRAS = {"tags": lambda trial: TAG_SEPARATOR.join(trial.tags), "curve": _curve}


class _InFull(float):
    """XlsxWriter asks for 16 digits, and a float may need 17 to come back the same."""

    def __format__(self, _: str) -> str:
        return repr(float(self))


def write(definition: Definition, trials: Sequence[Trial], file_format: str) -> bytes:
    if file_format not in ("csv", "xlsx"):
        raise InvalidArgument(f"format: expected csv or xlsx, got {shown(file_format)}")
    return (_csv if file_format == "csv" else _workbook)(_rows(definition, trials))


def _rows(definition: Definition, trials: Sequence[Trial]) -> Iterator[list[Value]]:
    space = definition.space
    metrics = definition.metrics
    declared = [*space, *metrics]
    choices = {name: Choices(parameter) for name, parameter in space.items() if isinstance(parameter, Choice)}
    with_errors = [metric for metric in metrics if any(metric in trial.stderr for trial in trials)]
    errors = {metric: free_name(f"{metric} stderr", declared) for metric in metrics}
    number, state, note = (free_name(name, declared) for name in ("trial", "state", "note"))
    extras = {name: free_name(name, declared) for name in _EXTRAS}
    filled = [name for name in _EXTRAS if any(getattr(trial, name) for trial in trials)]
    taken = set(map(plain, [number, state, note, *extras.values(), *declared, *errors.values(), *FRAME_COLUMNS]))
    records = list(dict.fromkeys(name for trial in trials if trial.attrs for name in _records(trial)))
    yield [
        number,
        *declared,
        *map(errors.get, with_errors),
        state,
        note,
        *map(extras.get, filled),
        *(attrs.title(name, taken) for name in records),
    ]

    def setting(name: str, value: Any) -> Any:
        return choices[name].text(value) if name in choices and type(value) not in (int, float) else value

    for trial in trials:
        yield [
            trial.number,
            *[setting(name, trial.params[name]) if name in trial.params else None for name in space],
            *[_result(trial, metric) for metric in metrics],
            *map(trial.stderr.get, with_errors),
            EXCLUDED if trial.excluded else None if trial.state is State.RUNNING else trial.state.value,
            trial.note or (trial.reason if trial.state is State.FAILED else None),
            *[_EXTRAS[name](trial) or None for name in filled],
            *[attrs.text(value) if isinstance(value, str) else value for value in map(trial.attrs.get, records)],
        ]


def _records(trial: Trial) -> list[str]:
    """The attrs that need a column. A bound stands in its result's cell."""
    bounds = [bound_attr(metric) for metric in trial.metrics if trial.bound(metric)]
    return [name for name in trial.attrs if name not in bounds]


def _result(trial: Trial, metric: str) -> Value:
    value = trial.metrics.get(metric)
    sign = trial.bound(metric)
    return f"{sign}{value!r}".removesuffix(".0") if sign else value


def _csv(rows: Iterator[list[Value]]) -> bytes:
    output = io.StringIO()
    csv.writer(output).writerows([guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    text = output.getvalue()
    # Excel needs the byte-order mark to read anything beyond ASCII, and other programs trip over it.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _workbook(rows: Iterator[list[Value]]) -> bytes:
    import xlsxwriter

    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"constant_memory": True}) as workbook:
        sheet = workbook.add_worksheet("trials")
        sheet.freeze_panes(1, 1)
        for row, cells in enumerate(rows):
            for column, value in enumerate(cells):
                if row == 0:
                    sheet.set_column(column, column, max(len(str(value)) + 2, _LEAST_WIDTH))
                _write_cell(sheet, row, column, value)
    return output.getvalue()


def _write_cell(sheet: Any, row: int, column: int, value: Value) -> None:
    if isinstance(value, float):
        sheet.write_number(row, column, _InFull(value))
    elif isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, int) and abs(value) < _LONGEST_INTEGER:
        sheet.write_number(row, column, value)
    elif value is not None and value != "":
        sheet.write_string(row, column, str(value))  # text, even if it starts with =
