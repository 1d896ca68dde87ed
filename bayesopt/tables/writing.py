"""Trials as a sheet that a spreadsheet opens safely and `import` takes back."""

import csv
import io
import json
import math
from collections.abc import Iterator, Sequence
from typing import Any

from bayesopt.errors import InvalidArgument, shown
from bayesopt.space import Choice, Value
from bayesopt.study import Definition, State, Trial
from bayesopt.study.trial import bound_attr
from bayesopt.tables import attrs
from bayesopt.tables.cells import Choices, guarded, plain
from bayesopt.tables.entries import EXCLUDED, TAG_SEPARATOR
from bayesopt.tables.sheet import FRAME_COLUMNS
from bayesopt.tables.titles import Titles

_LONGEST_INTEGER = 10**15  # a spreadsheet keeps 15 digits, so longer ones go in as text
_LEAST_WIDTH = 12  # of a column, in characters
_CURVE_POINTS = 500  # a cell holds 32,767 characters


class _InFull(float):
    """XlsxWriter asks for 16 digits, and a float may need 17 to come back the same."""

    def __format__(self, _: str) -> str:
        return repr(float(self))


def write(definition: Definition, trials: Sequence[Trial], file_format: str) -> bytes:
    if file_format not in ("csv", "xlsx"):
        raise InvalidArgument(f"format: expected csv or xlsx, got {shown(file_format)}")
    rows = _rows(definition, trials)
    return _csv(rows) if file_format == "csv" else _workbook(rows)


def _rows(definition: Definition, trials: Sequence[Trial]) -> Iterator[list[Value]]:
    """The header, and a row for each trial. Optional columns appear only if some trial fills them."""
    space = definition.space
    metrics = definition.metrics
    titles = Titles.of(definition)
    choices = {name: Choices(parameter) for name, parameter in space.items() if isinstance(parameter, Choice)}
    with_errors = [metric for metric in metrics if any(metric in trial.stderr for trial in trials)]
    has_tags = any(trial.tags for trial in trials)
    has_curves = any(trial.curve for trial in trials)
    attr_names = list(dict.fromkeys(name for trial in trials if trial.attrs for name in _attr_names(trial)))
    taken = set(map(plain, [*titles.standard, *space, *metrics, *titles.stderr.values(), *FRAME_COLUMNS]))

    header: list[Value] = [titles.trial, *space, *metrics]
    header += [titles.stderr[metric] for metric in with_errors]
    header += [titles.state, titles.note]
    if has_tags:
        header.append(titles.tags)
    if has_curves:
        header.append(titles.curve)
    header += [attrs.title(name, taken) for name in attr_names]
    yield header

    for trial in trials:
        row: list[Value] = [trial.number]
        row += [_setting(trial, name, choices.get(name)) for name in space]
        row += [_result(trial, metric) for metric in metrics]
        row += [trial.stderr.get(metric) for metric in with_errors]
        row += [_state(trial), _note(trial)]
        if has_tags:
            row.append(TAG_SEPARATOR.join(trial.tags))
        if has_curves:
            row.append(_curve(trial))
        row += [_attr(trial, name) for name in attr_names]
        yield row


def _setting(trial: Trial, name: str, choices: Choices | None) -> Value:
    if name not in trial.params:
        return None
    value: Value = trial.params[name]
    return value if choices is None or type(value) in (int, float) else choices.text(value)


def _state(trial: Trial) -> str:
    """Blank for a running trial, whose row is there to be filled in."""
    if trial.excluded:
        return EXCLUDED
    return "" if trial.state is State.RUNNING else trial.state.value


def _note(trial: Trial) -> str:
    return trial.reason if trial.state is State.FAILED and not trial.note else trial.note


def _curve(trial: Trial) -> str:
    """Thinned evenly to fit a cell, counting from the end so that the last report stays."""
    if not trial.curve:
        return ""
    stride = math.ceil(len(trial.curve) / _CURVE_POINTS)
    first = (len(trial.curve) - 1) % stride
    return json.dumps(trial.curve[first::stride])


def _attr(trial: Trial, name: str) -> Value:
    value = trial.attrs.get(name)
    return attrs.text(value) if isinstance(value, str) else value


def _attr_names(trial: Trial) -> list[str]:
    """The attrs that need a column. A bound stands in its result's cell."""
    bounds = [bound_attr(metric) for metric in trial.metrics if trial.bound(metric)]
    return [name for name in trial.attrs if name not in bounds]


def _result(trial: Trial, metric: str) -> Value:
    value = trial.metrics.get(metric)
    sign = trial.bound(metric)
    return f"{sign}{value!r}".removesuffix(".0") if sign else value


def _csv(rows: Iterator[list[Value]]) -> bytes:
    output = io.StringIO()
    writer = csv.writer(output)
    for row in rows:
        writer.writerow([guarded(cell) if isinstance(cell, str) else cell for cell in row])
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
