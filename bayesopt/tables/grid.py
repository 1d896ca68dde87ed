"""A worksheet's cells as text, with what its layout says about them."""

from dataclasses import dataclass, field
from typing import NamedTuple

from bayesopt import limits
from bayesopt.errors import InvalidArgument
from bayesopt.tables.cells import Stored

COLUMNS = 2_000  # room for the most parameters, metrics and attrs, twice over
CELLS = 10_000_000  # about a gigabyte, once they are text
_CHARACTERS = 4 * limits.FILE_BYTES  # a workbook stores a text once, however many cells show it


class Merged(NamedTuple):
    rows: range
    columns: range


@dataclass
class Grid:
    """Rows and columns count from 0. A row ends at its last filled cell."""

    rows: list[list[str]] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged: list[Merged] = field(default_factory=list)
    doubts: dict[tuple[int, int], str] = field(default_factory=dict)  # why the cell at (row, column) is no value

    def cell(self, row: int, column: int) -> str:
        cells = self.rows[row] if row < len(self.rows) else []
        return cells[column] if column < len(cells) else ""

    def fill_merged(self, header: int = -1) -> list[Merged]:
        """Put each merged cell's text in every row that it spans, and return those that are below the header.

        A number also fills the columns that it spans. Text there is a banner, and a heading stops at the header.
        """
        require_size(cells=sum(len(each.rows) * len(each.columns) for each in self.merged))
        size = sum(map(len, self.rows))
        characters = 0
        below = []
        for merged in self.merged:
            top = merged.rows[0]
            left = merged.columns[0]
            text = self.cell(top, left)
            is_number = isinstance(text, Stored)
            if text and top > header and (len(merged.rows) > 1 or is_number):
                below.append(merged)
            if text:
                size += sum(max(left + 1 - len(self.rows[row]), 0) for row in merged.rows)
                characters += len(text) * len(merged.rows) * len(merged.columns)
                require_size(cells=size)
                require_characters(characters)
            for row in merged.rows:
                is_under_heading = top <= header < row
                for column in merged.columns:
                    is_covered = (column == left or is_number) and not is_under_heading
                    self._put(row, column, text if is_covered else "")
        return below

    def _put(self, row: int, column: int, text: str) -> None:
        if row < len(self.rows) and text != self.cell(row, column):
            cells = self.rows[row]
            cells += [""] * (column + 1 - len(cells))
            cells[column] = text


def require_characters(count: int) -> None:
    limits.require(count, _CHARACTERS, "characters in a worksheet")


def require_size(cells: int, rows: int = 0, most_rows: int = limits.ADDED_ROWS) -> None:
    if rows > most_rows or cells > CELLS:
        raise InvalidArgument(
            f"the file is over the limit of {most_rows} rows or {CELLS} cells; split it", reason="over_limit"
        )
