"""Numbers that describe each choice of a category, such as a solvent's polarity."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space.values import Value, as_finite, as_float, as_mapping, as_value, identity


@dataclass(frozen=True)
class Descriptors:
    """A row for each choice. None is a number that is not known."""

    columns: tuple[str, ...]
    rows: tuple[tuple[float | None, ...], ...]

    @classmethod
    def of(cls, table: Any, choices: Sequence[Value]) -> Self:
        """From a dict of dicts or a data frame, either by choice. Rows of other choices are left out."""
        by_choice = _by_choice(table)
        missing = [choice for choice in choices if identity(choice) not in by_choice]
        if missing:
            raise InvalidArgument(f"there is no row for {shown(missing)}; give an empty one if nothing is known")
        rows = []
        for choice in choices:
            with about("choice", choice):
                given = as_mapping(by_choice[identity(choice)], "numbers by their names")
                rows.append({str(column): value for column, value in given.items()})
        columns = tuple(dict.fromkeys(column for row in rows for column in row))
        limits.require(len(columns) * len(rows), limits.DESCRIPTORS, "numbers")
        numbers = [_numbers(choice, row, columns) for choice, row in zip(choices, rows, strict=True)]
        return cls(columns, tuple(numbers))

    def as_dict(self, choices: Sequence[Value]) -> dict[Value, dict[str, float | None]]:
        return {
            choice: dict(zip(self.columns, row, strict=True)) for choice, row in zip(choices, self.rows, strict=True)
        }

    def __repr__(self) -> str:
        return f"<{len(self.columns)} columns>"


def _by_choice(table: Any) -> dict[tuple[bool, Value], Any]:
    """Each row by its choice's `identity`."""
    if hasattr(table, "columns"):
        if not table.index.is_unique:
            raise InvalidArgument(f"there are two rows for {shown(table.index[table.index.duplicated()][0])}")
        table = table.to_dict("index")
    return {identity(as_value(choice)): row for choice, row in as_mapping(table, "choices and their numbers").items()}


def _numbers(choice: Value, row: dict[str, Any], columns: tuple[str, ...]) -> tuple[float | None, ...]:
    numbers: list[float | None] = []
    for column in columns:
        value = row.get(column)
        try:
            is_blank = value is None or value == "" or math.isnan(as_float(value))
            numbers.append(None if is_blank else as_finite(value))
        except InvalidArgument as error:
            raise InvalidArgument(f"{shown(column)} of {shown(choice)}: {error}") from None
    return tuple(numbers)
