"""A worksheet's XML as a grid, in one pass and in bounded memory.

No library gives values, formats, formulas, merged cells and hidden rows together, short of an object for each cell.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import IO, NamedTuple
from xml.parsers import expat

from openpyxl.utils import column_index_from_string, range_boundaries
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import SHEET_MAIN_NS

from bayesopt import limits
from bayesopt.errors import InvalidArgument
from bayesopt.tables.grid import COLUMNS, Grid, Merged, require_characters, require_size

_CELL = f"{SHEET_MAIN_NS} c"
_VALUE = f"{SHEET_MAIN_NS} v"
_TEXT = f"{SHEET_MAIN_NS} t"
_FORMULA = f"{SHEET_MAIN_NS} f"
_ROW = f"{SHEET_MAIN_NS} row"
_COLUMN = f"{SHEET_MAIN_NS} col"
_MERGED = f"{SHEET_MAIN_NS} mergeCell"
_STRING = f"{SHEET_MAIN_NS} si"
_PHONETIC = f"{SHEET_MAIN_NS} rPh"  # how to pronounce the text, which is no part of it
_TRUE = ("1", "true")
LAST_ROW = 2**20  # of any worksheet
_LAST_COLUMN = 2**14
_CHUNK_BYTES = 2**16
_LONGEST = 2**19  # Excel allows a cell 32,767 characters; a tag may list thousands of ranges
_DEEPEST = 100  # a real worksheet nests about ten deep
_TELLING_ZEROS = 3  # fewer formulas may well all come to 0
_UNCALCULATED = (
    "is a formula that was never calculated. Open the file in Excel or LibreOffice, recalculate it "
    "(Ctrl+Shift+F9 in LibreOffice) and save it; if it really is 0, type 0"
)


class Style(NamedTuple):
    text: Callable[[str], str]  # of a number, as it is stored
    doubt: str  # why a cell in this style is no value


class _Reader:
    """Gathers the text of a cell, or of a shared string, from its pieces."""

    def __init__(self) -> None:
        self._characters: list[str] = []
        self._content = ""
        self._is_phonetic = False
        self._depth = 0

    def parse(self, source: IO[bytes], is_done: Callable[[], bool] = lambda: False) -> None:
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.buffer_text = True
        parser.StartDoctypeDeclHandler = _refuse_doctype
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._characters.append
        size = 0
        while not is_done():
            chunk = source.read(_CHUNK_BYTES)
            parser.Parse(chunk, not chunk)
            if not chunk:
                return
            size += len(chunk)
            limits.require(size - parser.CurrentByteIndex, _LONGEST, "bytes in one tag")
            limits.require(len(self._content) + sum(map(len, self._characters)), _LONGEST, "characters in a cell")
            limits.require(self._depth, _DEEPEST, "levels of XML")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        self._characters.clear()
        if tag == _PHONETIC:
            self._is_phonetic = True

    def _end(self, tag: str) -> None:
        self._depth -= 1
        if tag == _TEXT and not self._is_phonetic:
            self._content += "".join(self._characters)
        elif tag == _PHONETIC:
            self._is_phonetic = False


class Strings(_Reader):
    """The texts that a workbook's cells share."""

    def __init__(self) -> None:
        super().__init__()
        self._strings: list[str] = []

    def read(self, source: IO[bytes]) -> list[str]:
        self.parse(source)
        return self._strings

    def _end(self, tag: str) -> None:
        super()._end(tag)
        if tag == _STRING:
            self._strings.append(unescape(self._content))
            self._content = ""
            require_size(cells=len(self._strings))


class Worksheet(_Reader):
    """`is_calculated` is False if the program that wrote it left the formulas for a spreadsheet to work out."""

    def __init__(self, strings: Sequence[str], styles: dict[str, Style], is_calculated: bool, most_rows: int) -> None:
        super().__init__()
        self._most_rows = most_rows
        self._strings = strings
        self._styles = styles
        self._is_calculated = is_calculated
        self._grid = Grid()
        self._row: list[str] = []
        self._column = -1
        self._attributes: dict[str, str] = {}
        self._formula: str | None = None
        self._cell_count = 0
        self._character_count = 0
        self._zeros: list[tuple[int, int]] = []  # the formulas that came to 0
        self._has_other_formulas = False

    def read(self, source: IO[bytes]) -> Grid:
        self.parse(source, is_done=lambda: len(self._grid.rows) > self._most_rows)
        # LibreOffice saves the zeros that stand for uncalculated formulas again, as if it had calculated them.
        if len(self._zeros) >= _TELLING_ZEROS and not self._has_other_formulas:
            self._grid.doubts |= dict.fromkeys(self._zeros, _UNCALCULATED)
        return self._grid

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        super()._start(tag, attributes)
        if tag == _CELL:
            self._attributes = attributes
        elif tag == _ROW:
            self._start_row(attributes)
        elif tag == _COLUMN and _is_hidden(attributes, "width"):
            self._hide(range(COLUMNS)[int(attributes["min"]) - 1 : int(attributes["max"])])
        elif tag == _MERGED:
            self._merge(attributes["ref"])

    def _end(self, tag: str) -> None:
        super()._end(tag)
        if tag == _VALUE:
            self._content = "".join(self._characters)
        elif tag == _CELL:
            self._end_cell()
        elif tag == _FORMULA:
            self._formula = "".join(self._characters)

    def _start_row(self, attributes: dict[str, str]) -> None:
        rows = self._grid.rows
        number = int(attributes.get("r", len(rows) + 1))
        if not len(rows) < number <= LAST_ROW:
            raise ValueError("a row is out of order")
        self._cell_count += self._column + 1
        require_size(cells=self._cell_count)
        rows.append([])
        while len(rows) < number and len(rows) <= self._most_rows:  # or a glance would lay out a million empty rows
            rows.append([])
        self._row = rows[-1]
        self._column = -1
        if _is_hidden(attributes, "ht"):
            self._grid.hidden_rows.add(number - 1)

    def _end_cell(self) -> None:
        attributes = self._attributes
        column = _column_of(attributes["r"].rstrip("0123456789")) if "r" in attributes else self._column + 1
        if column >= _LAST_COLUMN:
            raise self._too_wide()
        if column <= self._column:
            raise ValueError("a cell is out of order")
        self._column = column
        kind = attributes.get("t", "n")
        style = self._styles[attributes.get("s", "0")]
        text = self._content
        self._content = ""
        if self._formula is not None and self._is_placeholder(kind, text):
            self._put(f"={self._formula}", _UNCALCULATED)
        elif text:
            self._put(style.text(text) if kind == "n" else self._text(kind, text), style.doubt)
        self._formula = None

    def _text(self, kind: str, stored: str) -> str:
        if kind == "s":
            return self._strings[int(stored)]
        return str(stored in _TRUE) if kind == "b" else unescape(stored)

    def _is_placeholder(self, kind: str, stored: str) -> bool:
        """A program that cannot calculate stores nothing, or 0, as a formula's value."""
        if stored == "0" and kind == "n":
            self._zeros.append((len(self._grid.rows) - 1, self._column))
            return not self._is_calculated
        self._has_other_formulas = True
        may_be_empty_text = kind == "str" and self._is_calculated
        return not stored and not may_be_empty_text

    def _put(self, text: str, doubt: str) -> None:
        row = self._row
        if self._column >= COLUMNS:
            raise self._too_wide()
        self._character_count += len(text)
        require_characters(self._character_count)
        if len(row) < self._column:
            row += [""] * (self._column - len(row))
        row.append(text)
        if doubt:
            self._grid.doubts[len(self._grid.rows) - 1, self._column] = doubt

    def _too_wide(self) -> InvalidArgument:
        return InvalidArgument(
            f"row {len(self._grid.rows)} is over the limit of {COLUMNS} columns", reason="over_limit"
        )

    def _hide(self, columns: range) -> None:
        self._cell_count += len(columns)  # or the same ones could be hidden without end
        require_size(cells=self._cell_count)
        self._grid.hidden_columns.update(columns)

    def _merge(self, reference: str) -> None:
        left, top, right, bottom = range_boundaries(reference)
        rows = range(len(self._grid.rows))[(top or 1) - 1 : bottom]
        columns = range(COLUMNS)[(left or 1) - 1 : right]
        if rows and columns:
            self._grid.merged.append(Merged(rows, columns))
            limits.require(len(self._grid.merged), LAST_ROW, "merged cells")


@cache
def _column_of(letters: str) -> int:
    return column_index_from_string(letters) - 1


def _is_hidden(attributes: dict[str, str], size: str) -> bool:
    return attributes.get("hidden") in _TRUE or attributes.get(size) == "0"


def _refuse_doctype(*_: object) -> None:
    raise ValueError("a workbook declares no entities")
