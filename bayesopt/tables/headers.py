"""Which of a file's first rows is its header. Titles and remarks may stand above it."""

from collections.abc import Collection, Iterable
from itertools import islice
from typing import NamedTuple

from bayesopt.tables.cells import plain
from bayesopt.tables.numbers import looks_numeric

SEARCHED_ROWS = 100
OPTUNA_PREFIX = "params_"  # before a parameter's name, in a table from Optuna

Rows = Iterable[list[str]]


class Header(NamedTuple):
    matches: int  # how many of the wanted names it has
    width: int  # how many filled cells
    row: int


def find(rows: Rows, names: Collection[str]) -> Header:
    """The row with most of the names; of equals, the widest, and then the first."""
    wanted = set(map(plain, names))
    found = [Header(0, 0, 0)]
    for index, row in enumerate(islice(rows, SEARCHED_ROWS)):
        titles = set(map(plain, row))
        titles |= {title.removeprefix(OPTUNA_PREFIX) for title in titles}
        found.append(Header(len(wanted & titles), sum(map(bool, row)), index))
    return max(found, key=lambda header: (header.matches, header.width))


class Guess(NamedTuple):
    """A row, with the signs that it is the header, strongest first. A data row is one that holds a number."""

    over_numbers: int = 0  # how many of its words stand over a number
    over_data: int = 0  # and over any filled cell of a data row
    adjoins: bool = False  # the next row is filled and at least as long, as it seldom is under a title
    words: int = 0
    cells: tuple[str, ...] = ()

    @property
    def strength(self) -> tuple[int, ...]:
        return self.over_numbers, self.over_data, self.adjoins, self.words

    @property
    def is_data(self) -> bool:
        """If even the best guess is, the table has no header."""
        return not self.over_numbers and any(map(looks_numeric, self.cells))


def guess(rows: Rows) -> Guess:
    """With no names to look for: the row that best heads those below it, and of equals the first."""
    number_columns: set[int] = set()
    data_columns: set[int] = set()
    best = Guess()
    below: list[str] = []
    for row in reversed(list(islice(rows, SEARCHED_ROWS))):
        filled = {column for column, cell in enumerate(row) if cell.strip()}
        numbers = {column for column in filled if looks_numeric(row[column])}
        words = filled - numbers
        adjoins = bool(data_columns) and any(below) and len(below) >= len(row)
        found = Guess(len(words & number_columns), len(words & data_columns), adjoins, len(words), tuple(row))
        if filled and found.strength >= best.strength:
            best = found
        if numbers:
            number_columns |= numbers
            data_columns |= filled
        below = row
    return best
