"""Rows under a table that sum it up. Taken for a result, a total would be the best one."""

import statistics
from collections.abc import Callable, Collection
from contextlib import suppress

from bayesopt.errors import InvalidArgument
from bayesopt.tables.cells import plain
from bayesopt.tables.numbers import Number

_MOST_FOOTERS = 8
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


def count(rows: list[list[str]], numeric: Collection[int], read: Callable[[str], Number]) -> int:
    """How many of the last rows sum up the others."""

    def numbers(part: list[list[str]], column: int) -> list[Number]:
        found = []
        for row in part:
            with suppress(InvalidArgument):
                found.append(read(row[column]))
        return found

    def is_statistic(row: list[str], body: list[list[str]], statistic: Callable[[list[float]], float]) -> bool:
        for column in numeric:
            for cell in numbers([row], column):
                above = [each.value for each in numbers(body, column)]
                if not above or not cell.could_be(float(statistic(above))):
                    return False
        return True

    def is_footer(row: list[str], body: list[list[str]]) -> bool:
        column, label = _label(row)
        if label in _LABELS or label in _STATISTICS:
            is_new_label = all(plain(other[column]).rstrip(":") != label for other in body)
            return is_new_label and (label in _LABELS or is_statistic(row, body, _STATISTICS[label]))
        # With no label, it starts further right than the others, and has their sums.
        sums = [cell for each in numeric for cell in numbers([row], each) if cell.value]
        if len(body) < _LEAST_ROWS or len(sums) < 2 or any(_label(other)[0] >= column for other in body):
            return False
        return is_statistic(row, body, sum)

    labelled = 0
    while labelled < min(_MOST_FOOTERS, len(rows) - 1) and _label(rows[-1 - labelled])[1] in {*_LABELS, *_STATISTICS}:
        labelled += 1
    for size in range(max(labelled, 1), 0, -1):
        if len(rows) > size and all(is_footer(row, rows[:-size]) for row in rows[-size:]):
            return size
    return 0


def _label(row: list[str]) -> tuple[int, str]:
    """The first filled cell, and its column."""
    return next(((column, plain(cell).rstrip(":")) for column, cell in enumerate(row) if cell.strip()), (0, ""))
