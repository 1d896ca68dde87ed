"""A list of the only points that may be suggested, kept by column so that a million of them are quick."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space.base import Parameter
from bayesopt.space.space import Params, Space
from bayesopt.space.values import Value, as_finite, as_mapping, as_value, require_known


class Column(NamedTuple):
    """Each row's number or, if there are `values`, its index into them. NaN is a blank."""

    numbers: np.ndarray
    values: Sequence[Value] = ()

    @classmethod
    def of(cls, cells: Any, parameter: Parameter) -> "Column":
        """From a list or a column of a data frame. A blank is NaN, or None unless that is a choice."""
        if parameter.is_real:
            is_numeric_array = hasattr(cells, "dtype") and cells.dtype.kind in "fiu"
            if not is_numeric_array:
                cells = [np.nan if cell is None or cell != cell else as_finite(cell) for cell in cells]
            return cls(np.asarray(cells, dtype=float))
        codes, values = _factorized(cells.tolist() if hasattr(cells, "tolist") else cells)
        is_blank = np.array([value is None and not parameter.contains(None) for value in values], dtype=bool)
        return cls(np.where(is_blank[codes], np.nan, codes), values)

    def value(self, row: int) -> Value:
        return self.values[int(self.numbers[row])] if self.values else float(self.numbers[row])


@dataclass(frozen=True, eq=False)
class Candidates:
    columns: dict[str, Column]

    @classmethod
    def of(cls, points: Any, space: Space) -> Self:
        """From a list of params, or a data frame, whose other columns are left out."""
        if hasattr(points, "columns"):
            cells = {name: points[name] for name in space if name in points.columns}
        elif isinstance(points, Mapping) or not isinstance(points, Iterable):
            raise InvalidArgument(f"expected a list of params or a data frame, got {shown(points)}")
        else:
            rows = [point if type(point) is dict else as_mapping(point, "parameters") for point in points]
            names = set().union(*rows)
            require_known(names, space, "parameter")
            cells = {name: [row.get(name) for row in rows] for name in space if name in names}
        columns = {}
        for name, own in cells.items():
            with about("parameter", name):
                columns[name] = Column.of(own, space[name])
        return cls(columns)

    def __len__(self) -> int:
        return max((len(column.numbers) for column in self.columns.values()), default=0)

    def params(self, row: int, space: Space) -> Params:
        params = {}
        for name, parameter in space.items():
            column = self.columns.get(name)
            if column is not None and not np.isnan(column.numbers[row]):
                params[name] = parameter.accept(column.value(row))
        return params

    def require_whole(self, space: Space) -> None:
        """Refuses a list that is empty or too long, or that lacks a value which every point needs."""
        limits.require(len(self), limits.CANDIDATES, "candidates")
        if not len(self):
            raise InvalidArgument("no row has any of the parameters; give None for no list at all")
        require_known(self.columns, space, "parameter")
        for name, parameter in space.items():
            if name not in self.columns and not (parameter.fidelity or parameter.when):
                raise InvalidArgument(f"they lack the parameter {shown(name)}")
        for name, (numbers, values) in self.columns.items():
            is_blank = np.isnan(numbers)
            with about("parameter", name):
                has_stray_index = values and not np.isin(numbers[~is_blank], range(len(values))).all()
                if len(numbers) != len(self) or has_stray_index:
                    raise InvalidArgument("its column has another length, or a place that is not among its values")
                if is_blank.any() and not space[name].when:
                    raise InvalidArgument(f"is missing in candidate {int(is_blank.argmax()) + 1}")

    def require_within(self, space: Space) -> None:
        """Refuses a value that could not be suggested."""
        for name, column in self.columns.items():
            with about("parameter", name):
                _require_allowed(column, space[name])


def _factorized(cells: Iterable[Any]) -> tuple[np.ndarray, list[Value]]:
    """Each cell's index among the distinct values, and those values. NaN counts as None."""
    indices: dict[tuple[type, Any], int] = {}
    codes = []
    try:
        for cell in cells:
            key = (type(cell), cell if cell == cell else None)  # the type keeps 1 and True apart
            codes.append(indices.setdefault(key, len(indices)))
    except TypeError:
        raise InvalidArgument("expected a number, text, True, False or None in each row") from None
    return np.array(codes, dtype=int), [as_value(value) for _, value in indices]


def _require_allowed(column: Column, parameter: Parameter) -> None:
    known = column.numbers[~np.isnan(column.numbers)]
    is_continuous = not column.values and parameter.size is None
    # In a continuous range, only the extremes can be out of bounds.
    distinct = np.array([known.min(), known.max()]) if is_continuous and len(known) else np.unique(known)
    for number in distinct.tolist():
        value = column.values[int(number)] if column.values else number
        try:
            if not parameter.allows(parameter.accept(value)):
                raise InvalidArgument(f"{shown(value)} is not a value of {shown(parameter)}")
        except InvalidArgument as error:
            row = int((column.numbers == number).argmax())
            raise InvalidArgument(f"candidate {row + 1}: {error}") from None
