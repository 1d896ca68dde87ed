"""A study's candidates on the unit cube, without those that its present space and rules exclude."""

from collections.abc import Sequence

import numpy as np

from bayesopt.errors import InvalidArgument
from bayesopt.gp.arrays import Array, Rows
from bayesopt.space import Params, Range
from bayesopt.space.candidates import Candidates, Column
from bayesopt.space.rules import Rule
from bayesopt.surrogate.encoding import RESTING, Encoding
from bayesopt.surrogate.rulebook import Rulebook

_RESOLUTION = 1e9  # points are the same if they agree to one part in so many
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio: Fibonacci hashing
_HASH_SHIFT = np.uint64(29)  # folds high bits into low ones, since a product carries only upwards


class Catalogue:
    """`units` are all at the highest fidelity, and none is there twice."""

    def __init__(self, encoding: Encoding, rules: Sequence[Rule], candidates: Candidates) -> None:
        self._encoding = encoding
        self._candidates = candidates
        units = np.full((len(candidates), encoding.dimensions), np.nan)
        for name, column in candidates.columns.items():
            units[:, encoding.columns[name]] = _encoded(encoding, name, column)
        if encoding.fidelity:
            units[:, encoding.fidelity.column] = encoding.fidelity.highest
        units = np.where(encoding.active(units), units, RESTING)
        rows = np.flatnonzero(~np.isnan(units).any(axis=1))
        if rules and len(rows):
            rows = rows[Rulebook(encoding, rules).hold(units[rows])]
        self._hashes, firsts = np.unique(self._hashed(units[rows]), return_index=True)
        self._rows = rows[firsts]  # in the order of the hashes, which is as good as random
        self.units = units[self._rows]

    def places(self, units: Array) -> Rows:
        """Each point's index in `self.units`, or -1 if it is not a candidate."""
        if not len(self.units):
            return np.full(len(units), -1)
        hashes = self._hashed(units)
        places = self._hashes.searchsorted(hashes).clip(max=len(self._hashes) - 1)
        return np.where(self._hashes[places] == hashes, places, -1)

    def params(self, unit: Array) -> Params | None:
        """The candidate's values exactly as they were listed, or None if the point is not a candidate."""
        (place,) = self.places(unit[None])
        if place < 0:
            return None
        space = self._encoding.space
        return space.active(self._encoding.decode(unit) | self._candidates.params(self._rows[place], space))

    def _hashed(self, units: Array) -> np.ndarray:
        hashes = np.zeros(len(units), dtype=np.uint64)
        for column in np.rint(units.T * _RESOLUTION).astype(np.int64).view(np.uint64):
            hashes = (hashes ^ (hashes >> _HASH_SHIFT) ^ column) * _HASH_FACTOR
        return hashes


def _encoded(encoding: Encoding, name: str, column: Column) -> Array:
    """A column's coordinates. NaN for a blank, or for a value that the space no longer has."""
    parameter = encoding.space[name]
    axis = encoding.axes[name]
    is_known = ~np.isnan(column.numbers)
    units = np.full(len(is_known), np.nan)
    if not column.values and isinstance(parameter, Range) and parameter.size is None:
        is_known &= (parameter.low <= column.numbers) & (column.numbers <= parameter.high)
        units[is_known] = axis.encode(column.numbers[is_known].tolist())
        return units
    # A discrete parameter has few distinct values, so each is checked once.
    distinct, codes = np.unique(column.numbers[is_known], return_inverse=True)
    of_distinct = np.full(len(distinct), np.nan)
    for place, number in enumerate(distinct.tolist()):
        try:
            value = parameter.accept(column.values[int(number)] if column.values else number)
        except InvalidArgument:
            continue
        if parameter.allows(value):
            of_distinct[place] = axis.snap(axis.encode([value]))[0]
    units[is_known] = of_distinct[codes]
    return units
