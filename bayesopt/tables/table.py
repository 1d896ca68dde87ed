"""Finding the table in a file: its worksheet or separator, and its header, by the names that it must have."""

import csv
import io
import json
import re
import warnings
import zipfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from bayesopt import limits
from bayesopt.errors import InvalidArgument, shown
from bayesopt.tables.cells import plain, unguarded

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 100  # the header is looked for among so many
_UNPACKED_BYTES = 8 * limits.FILE_BYTES
_END = "\ue000end"
_COLUMNS = 2_000
_CELLS = 10_000_000

Rows = Iterator[list[str]]


class _Header(NamedTuple):
    matches: int
    width: int
    row: int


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
    limits.require_bytes(len(content), limits.FILE_BYTES, "the file")
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InvalidArgument("this is an old .xls or an encrypted workbook; save it as .xlsx or CSV")
    if content.startswith(b"PK\x03\x04"):
        return _from_workbook(content, names, sheet)
    return _from_text(content, names, encoding)


def _from_text(content: bytes, names: Collection[str], encoding: str) -> Table:
    try:
        text = content.decode(encoding or json.detect_encoding(content))  # UTF-8, unless it is marked as UTF-16
    except (ValueError, LookupError):
        remedy = "save it as CSV UTF-8, or give --encoding, such as cp1252 for Excel on Windows"
        raise InvalidArgument(f"the file is not {shown(encoding or 'UTF-8')} text; {remedy}") from None

    headers = {each: _header(_records(text[:200_000], each), names) for each in _SEPARATORS}
    separator = max(_SEPARATORS, key=lambda each: headers[each].matches)
    return _table(_records(text, separator, is_whole=True), headers[separator], names, separator)


def _records(text: str, separator: str, is_whole: bool = False) -> Rows:
    """A quote that is left open would swallow every later row, and with them the mark added at the end."""
    reader = csv.reader(io.StringIO(f"{text}\n{_END}", newline=""), delimiter=separator, skipinitialspace=True)
    line = 0
    with suppress(csv.Error):  # such as a cell of over 128 kB
        for row in reader:
            if row == [_END]:
                return
            if row and row[-1].endswith(_END):
                break
            line += 1
            yield [unguarded(cell) for cell in row] if "'" in "".join(row) else row
    if is_whole:
        raise InvalidArgument(f"row {line + 1} has a quote that is never closed")


def _from_workbook(content: bytes, names: Collection[str], wanted: str) -> Table:
    import openpyxl

    try:
        size = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
        limits.require_bytes(size, _UNPACKED_BYTES, "unpacked, the workbook")
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it skips
            sheets = {each.title: each for each in openpyxl.load_workbook(io.BytesIO(content), True, data_only=True)}
            titles = [title for title in sheets if not wanted or plain(title) == plain(wanted)]
            if not titles:
                raise InvalidArgument(f"there is no worksheet {shown(wanted)}; there are {shown(list(sheets))}")
            headers = {title: _header(_cells(sheets[title]), names) for title in titles}
            most = max(header.matches for header in headers.values())
            best, *rivals = (title for title in titles if headers[title].matches == most)
            if rivals and most:
                raise InvalidArgument(f"worksheets {shown([best, *rivals])} all have the columns; choose with --sheet")
            has_formulas = _has_unworked_formulas(content)
            formulas = openpyxl.load_workbook(io.BytesIO(content), True)[best] if has_formulas else None
            return _table(_cells(sheets[best], formulas), headers[best], names)
    except InvalidArgument:
        raise
    except Exception as error:  # a damaged workbook can raise almost anything
        raise InvalidArgument(f"the file cannot be read as .xlsx ({type(error).__name__}); save it again") from None


def _has_unworked_formulas(content: bytes) -> bool:
    """A program that writes a formula may not store its value, which would then read as a blank."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    parts = (name for name in archive.namelist() if name.startswith("xl/worksheets/"))
    return any(re.search(rb"</f>(<v ?/>|<v></v>)?</c>", archive.read(name)) for name in parts)


def _cells(sheet: Any, formulas: Any = None) -> Rows:
    sheet.reset_dimensions()  # some writers state them wrongly
    for row, written in zip_longest(sheet.iter_rows(), formulas.iter_rows() if formulas else (), fillvalue=()):
        texts = [_text(cell) for cell in row[:_COLUMNS]]
        for column, (cell, formula) in enumerate(zip(row[:_COLUMNS], written, strict=False)):
            if cell.value is None and cell.data_type == "n" and formula.data_type == "f":
                texts[column] = str(formula.value)  # refused, if it stands where a value is needed
        yield texts


def _text(cell: Any) -> str:
    if type(cell.value) not in (int, float):
        return "" if cell.value is None else str(cell.value)
    is_percent = "%" in cell.number_format.replace('"%"', "").replace("\\%", "")
    return Stored(f"{100 * cell.value:.14g}%" if is_percent else repr(cell.value))


def _header(rows: Rows, names: Collection[str]) -> _Header:
    """The row with most of the names; of equals, the widest, and then the first."""
    wanted, found = set(map(plain, names)), [_Header(0, 0, 0)]
    for index, row in enumerate(islice(rows, _TITLE_ROWS)):
        titles = {plain(cell) for cell in row} | {plain(cell).removeprefix("params_") for cell in row}
        found.append(_Header(len(wanted & titles), sum(map(bool, row)), index))
    return max(found, key=lambda header: (header.matches, header.width))


def _table(rows: Rows, start: _Header, names: Collection[str], separator: str = "") -> Table:
    if not start.matches:
        first: Sequence[str] = next(filter(any, islice(rows, _TITLE_ROWS)), [])
        raise InvalidArgument(f"found no header with any of {shown(list(names))}; the file starts with {shown(first)}")
    numbered = islice(enumerate(rows, 1), start.row, None)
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
