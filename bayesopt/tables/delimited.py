"""A CSV file's bytes as rows of cells, for any separator."""

import csv
import io
import json
from collections.abc import Iterator
from contextlib import suppress

from bayesopt.errors import InvalidArgument, shown
from bayesopt.tables.cells import unguarded

SEPARATORS = ",;\t|"
_MOST_COLUMNS = 2**14  # as in Excel; a table of descriptors may have thousands
_MOST_SEPARATORS = 1_000_000  # in a row before it is split, so also those within quotes
# Added as a last line. A quote that is left open swallows every later row, and so this mark ends up inside a cell.
_END = "\ue000end"


def decoded(content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding or json.detect_encoding(content))  # UTF-8, unless it is marked as UTF-16
    except (ValueError, LookupError):
        remedy = "save it as CSV UTF-8, or give encoding=, such as cp1252 for Excel on Windows"
        message = f"the file is not {shown(encoding or 'UTF-8')} text; {remedy}"
        raise InvalidArgument.needing("encoding", message) from None


def rows(text: str, separator: str, is_whole: bool = False) -> Iterator[list[str]]:
    """Without `is_whole`, the text may be cut short or the separator wrong, so an open quote only ends the rows."""
    count = 0
    separators = 0  # in the row so far, which may span lines

    def lines() -> Iterator[str]:
        nonlocal separators
        for line in io.StringIO(f"{text}\n{_END}", newline=""):
            separators += line.count(separator)
            if separators > _MOST_SEPARATORS:
                raise _too_wide(count + 1)
            yield line

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
    with suppress(csv.Error):  # such as a cell of over 128 kB
        for row in reader:
            if row == [_END]:
                return
            if row and row[-1].endswith(_END):
                break
            count += 1
            separators = 0
            if is_whole and len(row) > _MOST_COLUMNS:
                raise _too_wide(count)
            yield [unguarded(cell) for cell in row] if "'" in "".join(row) else row
    if is_whole:
        raise InvalidArgument(f"row {count + 1} has a quote that is never closed")


def _too_wide(line: int) -> InvalidArgument:
    return InvalidArgument(f"row {line} is over the limit of {_MOST_COLUMNS} columns", reason="over_limit")
