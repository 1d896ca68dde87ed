"""Attrs as a sheet's columns, and back with their types."""

import json
import math
from collections.abc import Collection
from contextlib import suppress

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space import Value
from bayesopt.space.values import as_name, as_value, from_text, is_number
from bayesopt.tables.cells import plain
from bayesopt.tables.numbers import SPREADSHEET_TOLERANCE
from bayesopt.tables.sheet import Sheet

SUFFIX = " (attr)"  # marks the column of an attr whose name means something else too
_INTEGER_TOLERANCE = 1e-5  # Excel saves a long one as 1.23457E+11


def title(name: str, taken: Collection[str]) -> str:
    """`taken` holds the `plain` names of the other columns."""
    is_clear = plain(name) not in taken and not name.endswith(SUFFIX) and name == " ".join(name.split())
    return name if is_clear else text(name) + SUFFIX


def text(value: str) -> str:
    """In quotes, if it would otherwise come back as something else."""
    return json.dumps(value, ensure_ascii=False) if _needs_quotes(value) else value


def read(sheet: Sheet, used: Collection[int]) -> dict[str, list[Value]]:
    """By name, each filled column that has no other use. None stands for a blank."""
    found: dict[str, list[Value]] = {}
    for column, heading in enumerate(sheet.table.header):
        if column in used or column in sheet.ignored:
            continue
        texts = sheet.table.column(column)
        if any(map(str.strip, texts)):
            name = _name(heading) or f"column {column + 1}"
            if name in found:
                name += f" (column {column + 1})"
            with about("column", column + 1):
                found[as_name(name)] = _values(sheet, column, texts)
    if len(found) > limits.ATTRS:
        message = f"{len(found)} other columns are over the limit of {limits.ATTRS} attrs; leave some out with ignore="
        raise InvalidArgument.needing("ignore", message)
    return found


def is_same(given: Value, stored: Value) -> bool:
    """Whether they differ by no more than a spreadsheet changes a value when it opens and saves a file."""
    if isinstance(given, str) and isinstance(stored, str):
        return given.split() == stored.split()
    if is_number(given) and isinstance(stored, str):
        with suppress(ValueError):
            return math.isclose(given, float(stored), rel_tol=SPREADSHEET_TOLERANCE)  # 007 becomes 7
    if not (is_number(given) and is_number(stored)):
        return given is stored
    if isinstance(stored, float):
        return math.isclose(given, stored, rel_tol=SPREADSHEET_TOLERANCE)
    if isinstance(given, float):
        return math.isclose(given, stored, rel_tol=_INTEGER_TOLERANCE)
    return given == stored


def _name(heading: str) -> str:
    return str(_unquoted(heading.removesuffix(SUFFIX))) if heading.endswith(SUFFIX) else " ".join(heading.split())


def _values(sheet: Sheet, column: int, texts: list[str]) -> list[Value]:
    known: dict[str, Value] = {}
    for row, cell in enumerate(texts):
        if cell not in known:
            try:
                known[cell] = as_value(_value(sheet, cell.strip()))
            except InvalidArgument as error:
                remedy = f"shorten it, or leave {shown(sheet.table.header[column])} out with ignore="
                raise InvalidArgument.needing("ignore", f"row {sheet.table.lines[row]}: {error}; {remedy}") from None
    return [known[cell] for cell in texts]


def _value(sheet: Sheet, cell: str) -> Value:
    if not cell:
        return None
    if sheet.has_decimal_comma and "." not in cell:
        number = from_text(cell.replace(",", "."))
        if is_number(number):
            return number
    return _unquoted(cell) if cell.startswith('"') else _typed(cell)


def _typed(cell: str) -> Value:
    if cell in ("TRUE", "FALSE"):  # as spreadsheets save them
        return cell == "TRUE"
    if cell[:1] in "-0123456789":  # a number just as Python writes it, also one too long for `from_text`
        for kind in (int, float):
            with suppress(ValueError):
                if repr(kind(cell)) == cell:
                    return as_value(kind(cell))
    value = from_text(cell.replace("E", "e"))
    return str(cell) if isinstance(value, str) else value


def _unquoted(cell: str) -> str:
    """Only the quotes that `text` would have put there. Others are the writer's own."""
    if len(cell) <= limits.NOTE_LENGTH and cell.startswith('"'):
        with suppress(ValueError):
            inner = str(json.loads(cell))
            if _needs_quotes(inner):
                return inner
    return cell


def _needs_quotes(value: str) -> bool:
    return not value or value != value.strip() or not isinstance(_typed(value), str) or _unquoted(value) != value
