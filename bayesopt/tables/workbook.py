"""An xlsx file: its worksheets, and the styles and texts that they share."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.styles.stylesheet import Stylesheet
from openpyxl.xml.constants import ARC_STYLE, SHARED_STRINGS
from openpyxl.xml.functions import fromstring

from bayesopt import limits
from bayesopt.errors import InvalidArgument, shown
from bayesopt.tables.formats import Format
from bayesopt.tables.grid import Grid
from bayesopt.tables.worksheet import LAST_ROW, Strings, Style, Worksheet

_UNPACKED_BYTES = 8 * limits.FILE_BYTES
_MOST_PACKING = 100  # spreadsheets pack about ten to one
_SMALL_BYTES = 2 * 2**20  # so little may be packed however well
_WHOLE_PART_BYTES = 16 * 2**20  # room for the 65,490 styles that Excel allows
_MOST_PARTS = 10_000  # files in the zip; a worksheet has a few
_LONGEST_FORMAT = 255  # as in Excel
_ASKS_FOR_CALCULATION = re.compile(rb"""fullCalcOnLoad=["'](1|true)""")
_EAST_ASIAN_DATES = dict.fromkeys([*range(27, 37), *range(50, 59)], "yyyy-mm-dd")  # built in, but not in openpyxl
_STRUCK_OUT = "is struck out; clear the cell, or remove the line through it"


class _Archive(zipfile.ZipFile):
    """A zip file that unpacks to a size in proportion to its own."""

    def __init__(self, content: bytes) -> None:
        super().__init__(io.BytesIO(content))
        parts = self.infolist()
        limits.require(len(parts), _MOST_PARTS, "parts in a workbook")
        if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
            raise ValueError("no workbook is packed like this")
        allowed = min(max(_MOST_PACKING * len(content), _SMALL_BYTES), _UNPACKED_BYTES)
        if sum(part.file_size for part in parts) > allowed:
            limit = f"the limit of {allowed >> 20} MB for a file of its size"
            raise InvalidArgument(f"unpacked, the workbook is over {limit}; save it as CSV", reason="over_limit")

    def read(self, name: str | zipfile.ZipInfo, pwd: bytes | None = None) -> bytes:
        """For the styles and the lists of parts, which openpyxl takes in whole. The cells are streamed."""
        with self.open(name) as part:
            content = part.read(_WHOLE_PART_BYTES + 1)
        if len(content) > _WHOLE_PART_BYTES:
            message = (
                f"{shown(name)} is over the limit of {_WHOLE_PART_BYTES >> 20} MB; copy the cells to a new workbook"
            )
            raise InvalidArgument(message, reason="over_limit")
        return content


class Workbook:
    def __init__(self, content: bytes) -> None:
        with _reading():
            reader: Any = ExcelReader(io.BytesIO(content), read_only=True, keep_links=False)
            self._archive = reader.archive = _Archive(content)
            reader.read_manifest()
            reader.read_workbook()
            sheets = [(sheet, part) for sheet, part in reader.parser.find_sheets() if part.Type.endswith("/worksheet")]
            self._parts = {sheet.name: part.target for sheet, part in sheets}
            if len(set(self._parts.values())) < len(sheets):
                raise ValueError("two worksheets have the same name or the same part")
            self.titles: list[str] = list(self._parts)
            self.hidden: list[str] = [sheet.name for sheet, _ in sheets if sheet.state != "visible"]
            strings = reader.package.find(SHARED_STRINGS)
            self._strings = Strings().read(self._archive.open(strings.PartName[1:])) if strings else []
            self._styles = self._read_styles(reader.wb.epoch)
            self._is_calculated = not _ASKS_FOR_CALCULATION.search(self._archive.read(reader.parser.workbook_part_name))

    def grid(self, title: str, most_rows: int = LAST_ROW) -> Grid:
        """With `most_rows`, reading ends soon after so many, and merged cells may be missed."""
        worksheet = Worksheet(self._strings, self._styles, self._is_calculated, most_rows)
        with _reading(), self._archive.open(self._parts[title]) as source:
            return worksheet.read(source)

    def _read_styles(self, epoch: Any) -> dict[str, Style]:
        """By the number that a cell names."""
        styles = {"0": Style(Format("General", epoch).text, "")}
        if ARC_STYLE not in self._archive.namelist():
            return styles
        tree: Any = fromstring(self._archive.read(ARC_STYLE))
        sheet: Any = Stylesheet.from_tree(tree)
        codes = _EAST_ASIAN_DATES | BUILTIN_FORMATS | sheet.custom_formats
        formats = {number: Format(code[:_LONGEST_FORMAT], epoch) for number, code in codes.items()}
        struck = {number for number, font in enumerate(sheet.fonts) if font.strike}
        for number, style in enumerate(sheet.cellXfs.xf):
            shown_as = formats.get(style.numFmtId, formats[0])
            styles[str(number)] = Style(shown_as.text, _STRUCK_OUT if style.fontId in struck else shown_as.doubt)
        return styles


@contextmanager
def _reading() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of extensions that openpyxl skips
            yield
    except InvalidArgument:
        raise
    except Exception as error:  # a damaged workbook can raise almost anything
        raise InvalidArgument(f"the file cannot be read as .xlsx ({type(error).__name__}); save it again") from None
