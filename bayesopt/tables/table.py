"""Finding the table in a file: its worksheet or separator, and its header, by the names that it must have."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING

from bayesopt import limits
from bayesopt.errors import InvalidArgument, shown
from bayesopt.tables import delimited, headers
from bayesopt.tables.cells import plain
from bayesopt.tables.grid import Grid, require_size
from bayesopt.tables.headers import SEARCHED_ROWS, Guess, Header, Rows

if TYPE_CHECKING:
    from bayesopt.tables.workbook import Workbook

# How such files start.
_WORKBOOK = b"PK\x03\x04"
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
_SEARCHED_CHARACTERS = 200_000  # of a text file, for its header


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

    def find_each(self, names: Iterable[str], others: Collection[str]) -> dict[str, int]:
        """The column of each of these names that has one."""
        found = {name: self.find(name, others) for name in names}
        return {name: column for name, column in found.items() if column is not None}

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
    _require_readable(content)
    if content.startswith(_WORKBOOK):
        return _from_workbook(content, names, sheet)
    return _from_text(content, names, encoding, most_rows)


def likely_header(content: bytes, sheet: str, encoding: str) -> list[str]:
    """The names to `read` a file by, when nobody has named its columns yet."""
    _require_readable(content)
    best = _guess_in_workbook(content, sheet) if content.startswith(_WORKBOOK) else _guess_in_text(content, encoding)
    cells = [str(cell) for cell in best.cells if cell.strip()]
    if not cells:
        raise InvalidArgument(f"the file is empty, at least in its first {SEARCHED_ROWS} rows")
    if best.is_data:
        raise InvalidArgument(f"found no header above rows such as {shown(cells)}; put a name above each column")
    return cells


def _guess_in_text(content: bytes, encoding: str) -> Guess:
    text = delimited.decoded(content, encoding)[:_SEARCHED_CHARACTERS]
    guesses = {separator: headers.guess(delimited.rows(text, separator)) for separator in delimited.SEPARATORS}

    def strength(separator: str) -> tuple[int, ...]:
        # Commas also stand in titles and numbers, so another separator that fits as well is the true one.
        guess = guesses[separator]
        is_other_fit = separator != "," and guess.over_data > 1
        return guess.over_numbers, is_other_fit, *guess.strength

    return guesses[max(guesses, key=strength)]


def _guess_in_workbook(content: bytes, sheet: str) -> Guess:
    workbook = _open_workbook(content)
    guesses = []
    for title in _eligible(workbook, sheet):
        rows = workbook.grid(title, SEARCHED_ROWS).rows[:SEARCHED_ROWS]
        width = max(map(len, rows), default=0)  # a row ends at its last filled cell, which says nothing of the table
        guesses.append(headers.guess(_padded(row, width) for row in rows))
    return max(guesses, key=lambda guess: guess.strength)


def _padded(row: list[str], width: int) -> list[str]:
    return row + [""] * (width - len(row))


def _require_readable(content: bytes) -> None:
    limits.require_bytes(len(content), limits.FILE_BYTES, "the file")
    if content.startswith(_OLD_WORKBOOK):
        raise InvalidArgument("this is an old .xls or an encrypted workbook; save it as .xlsx or CSV")


def _from_text(content: bytes, names: Collection[str], encoding: str, most_rows: int) -> Table:
    text = delimited.decoded(content, encoding)
    start = text[:_SEARCHED_CHARACTERS]
    found = {each: headers.find(delimited.rows(start, each), names) for each in delimited.SEPARATORS}
    separator = max(found, key=lambda each: found[each].matches)
    return _table(delimited.rows(text, separator, is_whole=True), found[separator], names, separator, most_rows)


def _open_workbook(content: bytes) -> "Workbook":
    from bayesopt.tables.workbook import Workbook  # openpyxl is slow to load

    return Workbook(content)


def _from_workbook(content: bytes, names: Collection[str], wanted: str) -> Table:
    workbook = _open_workbook(content)
    found = {title: headers.find(workbook.grid(title, SEARCHED_ROWS).rows, names) for title in workbook.titles}
    title = _best_worksheet(workbook, found, wanted)
    table = _from_grid(workbook.grid(title), names)
    table.unread += [f"worksheet {shown(other)}" for other in found if other != title and found[other].width]
    passed_over = [other for other in workbook.hidden if other != title and found[other].matches]
    if passed_over and not wanted:
        table.notices.append(f"Worksheet {shown(title)} was read, and not the hidden {shown(passed_over)}.")
    return table


def _eligible(workbook: "Workbook", wanted: str) -> list[str]:
    """The title of the worksheet that is asked for, or else those of the visible ones."""
    if wanted:
        titles = [title for title in workbook.titles if plain(title) == plain(wanted)]
    else:
        titles = [title for title in workbook.titles if title not in workbook.hidden]
    if not titles:
        raise InvalidArgument(f"there is no worksheet {shown(wanted)}; there are {shown(workbook.titles)}")
    return titles


def _best_worksheet(workbook: "Workbook", found: dict[str, Header], wanted: str) -> str:
    """The eligible one whose header has most of the names."""
    titles = _eligible(workbook, wanted)
    most = max(found[title].matches for title in titles)
    best = [title for title in titles if found[title].matches == most]
    if most and len(best) > 1:
        raise InvalidArgument.needing("sheet", f"worksheets {shown(best)} all have the columns; choose with sheet=")
    hidden = [title for title in workbook.hidden if found[title].matches]
    if hidden and not most and not wanted:
        message = f"only the hidden worksheets {shown(hidden)} have the columns; choose with sheet="
        raise InvalidArgument.needing("sheet", message)
    return best[0]


def _from_grid(grid: Grid, names: Collection[str]) -> Table:
    grid.fill_merged()  # a heading may be merged down into the header's row
    start = headers.find(grid.rows, names)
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


def _table(
    rows: Rows, start: Header, names: Collection[str], separator: str = "", most_rows: int = limits.ADDED_ROWS
) -> Table:
    """The rows under the header, all of one width. Empty rows and repeats of the header are left out."""
    if not start.matches:
        first: Sequence[str] = next(filter(any, islice(rows, SEARCHED_ROWS)), [])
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
        cells = max(len(table.rows) * width, line)  # empty rows count too, or they could go on without end
        require_size(cells, len(table.rows), most_rows)
    for row in (header, *table.rows):
        if len(row) != width:
            row[:] = _padded(row, width)[:width]
    return table
