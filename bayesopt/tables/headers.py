"""Which of a file's first rows is its header. Titles and remarks may stand above it."""

from collections.abc import Collection, Iterable
from itertools import islice
from typing import NamedTuple

from bayesopt.tables.cells import plain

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
