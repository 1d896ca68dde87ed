"""Finding the table in a file: its worksheet or separator, and its header, by the names that it must have."""

import csv
import io
import json
import warnings
import zipfile
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from bayesopt import limits
from bayesopt.errors import InvalidArgument, shown
from bayesopt.tables.cells import plain, unguarded

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 100  # the header is looked for among so many
_UNPACKED_BYTES = 8 * limits.FILE_BYTES
_COLUMNS = 2_000
_CELLS = 10_000_000

Rows = Iterator[list[str]]


class Stored(str):
    """A number from a workbook. Its decimal mark is a point, whatever the text cells around it use."""


@dataclass
class Table:
    header: list[str]
    rows: list[list[str]]
    lines: list[int]  # each row's number, as a spreadsheet shows it
    separator: str = ""

    def find(self, name: str, others: Collection[str] = ()) -> int | None:
        """The column of this name: spelt exactly, or else loosely and not exactly as one of the `others`."""
        found = [column for column, title in enumerate(self.header) if title == name] or [
            column for column, title in enumerate(self.header) if plain(title) == plain(name) and title not in others
        ]
        if len(found) > 1:
            raise InvalidArgument(f"columns {found[0] + 1} and {found[1] + 1} are both named {shown(name)}; rename one")
        return found[0] if found else None

    def column(self, index: int) -> list[str]:
        return [row[index] for row in self.rows]


def read(content: bytes, names: Collection[str], sheet: str, encoding: str) -> Table:
    if len(content) > limits.FILE_BYTES:
        raise InvalidArgument(f"the file is over the limit of {limits.FILE_BYTES >> 20} MB; import it in parts")
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InvalidArgument("this is an old .xls or an encrypted workbook; save it as .xlsx or CSV")
    return (
        _from_workbook(content, names, sheet)
        if content.startswith(b"PK\x03\x04")
        else _from_text(content, names, encoding)
    )


def _from_text(content: bytes, names: Collection[str], encoding: str) -> Table:
    try:
        text = content.decode(encoding or json.detect_encoding(content))  # UTF-8, unless it is marked as UTF-16
    except (ValueError, LookupError):
        remedy = "save it as CSV UTF-8, or give --encoding, such as cp1252 for Excel on Windows"
        raise InvalidArgument(f"the file is not {shown(encoding or 'UTF-8')} text; {remedy}") from None

    def rows(separator: str, lines: str, strict: bool) -> Rows:
        reader = csv.reader(io.StringIO(lines, newline=""), delimiter=separator, skipinitialspace=True)
        try:
            for row in reader:
                yield [unguarded(cell) for cell in row] if "'" in "".join(row) else row
        except csv.Error as error:
            if strict:
                raise InvalidArgument(f"line {reader.line_num}: {error}; is a quote left open?") from None

    separator = max(_SEPARATORS, key=lambda each: _header(rows(each, text[:200_000], False), names)[0])
    start = _header(rows(separator, text[:200_000], False), names)
    return _table(rows(separator, text, True), start, names, separator)


def _from_workbook(content: bytes, names: Collection[str], wanted: str) -> Table:
    import openpyxl

    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()) > _UNPACKED_BYTES:
            raise InvalidArgument(f"the workbook unpacks to over {_UNPACKED_BYTES >> 20} MB; import it in parts")
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it skips
            sheets = {each.title: each for each in openpyxl.load_workbook(io.BytesIO(content), True, data_only=True)}
            titles = [title for title in sheets if not wanted or plain(title) == plain(wanted)]
            if not titles:
                raise InvalidArgument(f"there is no worksheet {shown(wanted)}; there are {shown(list(sheets))}")
            starts = {title: _header(_cells(sheets[title]), names) for title in titles}
            best = [title for title in titles if starts[title][0] == max(starts.values())[0]]
            if len(best) > 1 and starts[best[0]][0]:
                raise InvalidArgument(f"the worksheets {shown(best)} all have the columns; choose one with --sheet")
            return _table(_cells(sheets[best[0]]), starts[best[0]], names)
    except InvalidArgument:
        raise
    except Exception as error:  # a damaged workbook can raise almost anything
        raise InvalidArgument(f"the file cannot be read as .xlsx ({type(error).__name__}); save it again") from None


def _cells(sheet: Any) -> Rows:
    sheet.reset_dimensions()  # some writers state them wrongly
    for row in sheet.iter_rows():
        yield [_text(cell) for cell in row[:_COLUMNS]]


def _text(cell: Any) -> str:
    if type(cell.value) not in (int, float):
        return "" if cell.value is None else str(cell.value)
    is_percent = "%" in cell.number_format.replace('"%"', "").replace("\\%", "")
    return Stored(f"{100 * cell.value:.14g}%" if is_percent else repr(cell.value))


def _header(rows: Rows, names: Collection[str]) -> tuple[int, int]:
    """How many of the names the likeliest header holds, and minus its index. Of equals, the widest wins."""
    wanted = set(map(plain, names))
    found = (
        (
            len(wanted & {plain(cell).removeprefix("params_") for cell in row} | wanted & set(map(plain, row))),
            sum(map(bool, row)),
            -index,
        )
        for index, row in enumerate(islice(rows, _TITLE_ROWS))
    )
    count, _, index = max(found, default=(0, 0, 0))
    return count, index


def _table(rows: Rows, start: tuple[int, int], names: Collection[str], separator: str = "") -> Table:
    if not start[0]:
        first: Sequence[str] = next(filter(any, islice(rows, _TITLE_ROWS)), [])
        raise InvalidArgument(f"found no header with any of {shown(list(names))}; the file starts with {shown(first)}")
    numbered = islice(enumerate(rows, 1), -start[1], None)
    _, header = next(numbered)
    table, width = Table(header, [], [], separator), len(header)
    for line, row in numbered:
        if separator and any(cell.strip() for cell in row[width:]):
            raise InvalidArgument(f"row {line} has more cells than the header; quote any cell that holds {separator!r}")
        if row != header and "".join(row).strip():
            table.rows.append(row if len(row) == width else (row + [""] * width)[:width])
            table.lines.append(line)
        if len(table.rows) > limits.ADDED_ROWS or len(table.rows) * width > _CELLS or line > 2**21:
            raise InvalidArgument(f"the file is over the limit of {limits.ADDED_ROWS} rows or {_CELLS} cells; split it")
    return table
