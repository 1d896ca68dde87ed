"""Finding the table in a file: its worksheet or separator, and its header, by the names that it must have."""

import csv
import io
import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from bayesopt import limits
from bayesopt.errors import InvalidArgument, shown
from bayesopt.tables.cells import plain, unguarded
from bayesopt.tables.grid import Grid, require_size
from bayesopt.tables.numbers import looks_numeric

if TYPE_CHECKING:
    from bayesopt.tables.workbook import Workbook

_WORKBOOK = b"PK\x03\x04"  # how such files start
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
_SEPARATORS = ",;\t|"
_TITLE_ROWS = 100  # the header is looked for among so many
_TITLE_CHARACTERS = 200_000  # and, for each separator, in so much text
_TEXT_COLUMNS = 2**14  # as in Excel; a table of descriptors may have thousands
_MOST_SEPARATORS = 1_000_000  # in a row before it is split, so also those within quotes
_END = "\ue000end"

Rows = Iterable[list[str]]


class _Header(NamedTuple):
    matches: int
    width: int
    row: int


@dataclass
class Table:
    header: list[str]
    rows: list[list[str]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)  # each row's number, as a spreadsheet shows it
    separator: str = ""
    notices: list[str] = field(default_factory=list)
    hidden_columns: set[int] = field(default_factory=set)
    doubts: dict[int, tuple[int, str]] = field(default_factory=dict)  # by column: a line with no true value, and why
    unread: list[str] = field(default_factory=list)  # the parts of a workbook that hold something else

    def find(self, name: str, others: Collection[str] = ()) -> int | None:
        """The column of this name: spelt exactly, or else loosely and not exactly as one of the `others`."""
        alike = [column for column, title in enumerate(self.header) if plain(title) == plain(name)]
        alike = [column for column in alike if self.header[column] == name or self.header[column] not in others]
        alike = [column for column in alike if column not in self.hidden_columns] or alike
        found = [column for column in alike if self.header[column] == name] or alike
        if len(found) > 1:
            raise InvalidArgument(f"columns {found[0] + 1} and {found[1] + 1} are both named {shown(name)}; rename one")
        return found[0] if found else None

    def rename(self, names: Mapping[str, str]) -> None:
        """Give the columns with these headers other names."""
        places = {title: self.find(title) for title in names}
        for title, place in places.items():
            if place is None:
                raise InvalidArgument(f"there is no column {shown(title)} to read as {shown(names[title])}")
            self.header[place] = names[title]

    def column(self, index: int) -> list[str]:
        return [row[index] for row in self.rows]

    def keep(self, is_kept: Sequence[bool]) -> None:
        self.rows = [row for row, kept in zip(self.rows, is_kept, strict=True) if kept]
        self.lines = [line for line, kept in zip(self.lines, is_kept, strict=True) if kept]


def read(
    content: bytes, names: Collection[str], sheet: str = "", encoding: str = "", most_rows: int = limits.ADDED_ROWS
) -> Table:
    """`most_rows` applies to text; a workbook is too slow to read beyond the usual limit."""
    limits.require_bytes(len(content), limits.FILE_BYTES, "the file")
    if content.startswith(_OLD_WORKBOOK):
        raise InvalidArgument("this is an old .xls or an encrypted workbook; save it as .xlsx or CSV")
    if content.startswith(_WORKBOOK):
        return _from_workbook(content, names, sheet)
    return _from_text(content, names, encoding, most_rows)


def likely_header(content: bytes, sheet: str, encoding: str) -> list[str]:
    """For a file whose columns nobody has named yet: the first row with most words."""
    limits.require_bytes(len(content), limits.FILE_BYTES, "the file")
    if content.startswith(_OLD_WORKBOOK):
        return []
    if content.startswith(_WORKBOOK):
        from bayesopt.tables.workbook import Workbook

        workbook = Workbook(content)
        named = [title for title in workbook.titles if plain(title) == plain(sheet)]
        visible = [title for title in workbook.titles if title not in workbook.hidden]
        starts: list[Rows] = [workbook.grid(title, _TITLE_ROWS).rows for title in named or visible]
    else:
        text = _decoded(content, encoding)[:_TITLE_CHARACTERS]
        starts = [_records(text, separator) for separator in _SEPARATORS]
    rows = (row for start in starts for row in islice(start, _TITLE_ROWS))
    return max(
        ([cell for cell in row if cell.strip() and not looks_numeric(cell)] for row in rows), key=len, default=[]
    )


def _decoded(content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding or json.detect_encoding(content))  # UTF-8, unless it is marked as UTF-16
    except (ValueError, LookupError):
        remedy = "save it as CSV UTF-8, or give encoding=, such as cp1252 for Excel on Windows"
        raise InvalidArgument.needing(
            "encoding", f"the file is not {shown(encoding or 'UTF-8')} text; {remedy}"
        ) from None


def _from_text(content: bytes, names: Collection[str], encoding: str, most_rows: int) -> Table:
    text = _decoded(content, encoding)
    headers = {each: _header(_records(text[:_TITLE_CHARACTERS], each), names) for each in _SEPARATORS}
    separator = max(_SEPARATORS, key=lambda each: headers[each].matches)
    return _table(_records(text, separator, is_whole=True), headers[separator], names, separator, most_rows)


def _records(text: str, separator: str, is_whole: bool = False) -> Iterator[list[str]]:
    """A quote that is left open would swallow every later row, and with them the mark added at the end."""
    line = 0
    separators = 0  # in the record so far, which may span lines

    def lines() -> Iterator[str]:
        nonlocal separators
        for each in io.StringIO(f"{text}\n{_END}", newline=""):
            separators += each.count(separator)
            if separators > _MOST_SEPARATORS:
                raise _too_wide(line + 1)
            yield each

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
    with suppress(csv.Error):  # such as a cell of over 128 kB
        for row in reader:
            if row == [_END]:
                return
            if row and row[-1].endswith(_END):
                break
            line += 1
            separators = 0
            if is_whole and len(row) > _TEXT_COLUMNS:
                raise _too_wide(line)
            yield [unguarded(cell) for cell in row] if "'" in "".join(row) else row
    if is_whole:
        raise InvalidArgument(f"row {line + 1} has a quote that is never closed")


def _too_wide(line: int) -> InvalidArgument:
    return InvalidArgument(f"row {line} is over the limit of {_TEXT_COLUMNS} columns", reason="over_limit")


def _from_workbook(content: bytes, names: Collection[str], wanted: str) -> Table:
    from bayesopt.tables.workbook import Workbook  # openpyxl is slow to load

    workbook = Workbook(content)
    headers = {title: _header(workbook.grid(title, _TITLE_ROWS).rows, names) for title in workbook.titles}
    title = _worksheet(workbook, headers, wanted)
    table = _from_grid(workbook.grid(title), names)
    table.unread += [f"worksheet {shown(other)}" for other in headers if other != title and headers[other].width]
    passed_over = [other for other in workbook.hidden if other != title and headers[other].matches]
    if passed_over and not wanted:
        table.notices.append(f"Worksheet {shown(title)} was read, and not the hidden {shown(passed_over)}.")
    return table


def _worksheet(workbook: "Workbook", headers: dict[str, _Header], wanted: str) -> str:
    """The one that is asked for, or else the visible one with most of the names."""
    if wanted:
        titles = [title for title in headers if plain(title) == plain(wanted)]
    else:
        titles = [title for title in headers if title not in workbook.hidden]
    if not titles:
        raise InvalidArgument(f"there is no worksheet {shown(wanted)}; there are {shown(workbook.titles)}")
    most = max(headers[title].matches for title in titles)
    best = [title for title in titles if headers[title].matches == most]
    if most and len(best) > 1:
        raise InvalidArgument.needing("sheet", f"worksheets {shown(best)} all have the columns; choose with sheet=")
    hidden = [title for title in workbook.hidden if headers[title].matches]
    if hidden and not most and not wanted:
        message = f"only the hidden worksheets {shown(hidden)} have the columns; choose with sheet="
        raise InvalidArgument.needing("sheet", message)
    return best[0]


def _from_grid(grid: Grid, names: Collection[str]) -> Table:
    grid.fill_merged()  # a heading may be merged down into the header's row
    start = _header(grid.rows, names)
    merged = grid.fill_merged(start.row)
    table = _table(grid.rows, start, names)
    table.hidden_columns = grid.hidden_columns
    if merged:
        lines = sorted({each.rows[0] + 1 for each in merged})
        table.notices.append(f"The merged cells that start in rows {shown(lines)} count for each cell that they cover.")
    hidden = [line for line in table.lines if line - 1 in grid.hidden_rows]
    if hidden:
        table.keep([line - 1 not in grid.hidden_rows for line in table.lines])
        table.notices.append(f"Rows {shown(hidden)} are hidden or filtered out, and were left out; unhide any to keep.")
        table.unread.append(f"hidden rows {shown(hidden)}")
    kept = set(table.lines)
    for (row, column), why in sorted(grid.doubts.items()):
        if row + 1 in kept:
            table.doubts.setdefault(column, (row + 1, f"{shown(str(grid.cell(row, column)))} {why}"))
    return table


def _header(rows: Rows, names: Collection[str]) -> _Header:
    """The row with most of the names; of equals, the widest, and then the first."""
    wanted = set(map(plain, names))
    found = [_Header(0, 0, 0)]
    for index, row in enumerate(islice(rows, _TITLE_ROWS)):
        titles = set(map(plain, row))
        titles |= {title.removeprefix("params_") for title in titles}
        found.append(_Header(len(wanted & titles), sum(map(bool, row)), index))
    return max(found, key=lambda header: (header.matches, header.width))


def _table(
    rows: Rows, start: _Header, names: Collection[str], separator: str = "", most_rows: int = limits.ADDED_ROWS
) -> Table:
    if not start.matches:
        first: Sequence[str] = next(filter(any, islice(rows, _TITLE_ROWS)), [])
        raise InvalidArgument(f"found no header with any of {shown(list(names))}; the file starts with {shown(first)}")
    numbered = islice(enumerate(rows, 1), start.row, None)
    _, header = next(numbered)
    table = Table(header, separator=separator)
    width = len(header)
    for line, row in numbered:
        if len(row) > width and "".join(row[width:]).strip():
            if separator:
                remedy = f"quote any cell that holds {separator!r}"
                raise InvalidArgument(f"row {line} has more cells than the header; {remedy}")
            width = len(row)  # in a workbook, remarks may stand beside the table
        if row != header and any(map(str.strip, row)):
            table.rows.append(row)
            table.lines.append(line)
        require_size(len(table.rows), max(len(table.rows) * width, line), most_rows)
    for row in (header, *table.rows):
        if len(row) != width:
            row[:] = (row + [""] * width)[:width]
    return table
