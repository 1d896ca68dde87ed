"""Rows under a table that sum it up. Taken for a result, a total would be the best one."""

import statistics
from collections.abc import Callable, Collection
from contextlib import suppress

from bayesopt.errors import InvalidArgument
from bayesopt.tables.cells import plain
from bayesopt.tables.numbers import Number

_MOST_FOOTERS = 8  # a total, a mean, a deviation and a few more
_LEAST_ROWS = 3  # with fewer above it, a row may well be their sum by chance
_LABELS = {"total", "totals", "grand total", "std", "stdev", "std dev", "sd", "standard deviation"}
# These may be choices too, as in pooling by mean or max, so the numbers must bear them out.
_STATISTICS: dict[str, Callable[[list[float]], float]] = {
    "sum": sum,
    "mean": statistics.fmean,
    "average": statistics.fmean,
    "avg": statistics.fmean,
    "median": statistics.median,
    "min": min,
    "max": max,
}
_ALL_LABELS = {*_LABELS, *_STATISTICS}

Row = list[str]
Reader = Callable[[str], Number]


def count(rows: list[Row], numeric: Collection[int], read: Reader) -> int:
    """How many of the last rows sum up the others."""
    labelled = 0
    for row in reversed(rows[1:][-_MOST_FOOTERS:]):
        if _label(row) not in _ALL_LABELS:
            break
        labelled += 1
    for size in range(max(labelled, 1), 0, -1):  # the very last row may have no label
        body = rows[:-size]
        if body and all(_is_footer(row, body, numeric, read) for row in rows[-size:]):
            return size
    return 0


def _is_footer(row: Row, body: list[Row], numeric: Collection[int], read: Reader) -> bool:
    start = _first_filled(row)
    label = _label(row)
    if label in _ALL_LABELS:
        if any(_as_label(other[start]) == label for other in body):
            return False
        return label in _LABELS or _is_statistic(_STATISTICS[label], row, body, numeric, read)
    # With no label, it starts further right than the others, and has their sums.
    sums = [cell for cell in _numbers([row[column] for column in numeric], read) if cell.value]
    if len(body) < _LEAST_ROWS or len(sums) < 2 or any(_first_filled(other) >= start for other in body):
        return False
    return _is_statistic(sum, row, body, numeric, read)


def _is_statistic(
    statistic: Callable[[list[float]], float], row: Row, body: list[Row], numeric: Collection[int], read: Reader
) -> bool:
    """Whether each number in the row is this statistic of the column above it."""
    for column in numeric:
        for cell in _numbers([row[column]], read):
            above = [each.value for each in _numbers([other[column] for other in body], read)]
            if not above or not cell.could_be(float(statistic(above))):
                return False
    return True


def _numbers(cells: list[str], read: Reader) -> list[Number]:
    """Without the cells that hold none."""
    found = []
    for cell in cells:
        with suppress(InvalidArgument):
            found.append(read(cell))
    return found


def _first_filled(row: Row) -> int:
    return next((column for column, cell in enumerate(row) if cell.strip()), 0)


def _label(row: Row) -> str:
    return _as_label(row[_first_filled(row)])


def _as_label(cell: str) -> str:
    return plain(cell).rstrip(":")
