"""A study's trials as arrays. Each trial is encoded when it changes, and never again."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bayesopt.gp.arrays import Array
from bayesopt.study import Definition, State, Trial
from bayesopt.surrogate.encoding import Encoding

_CODES = {state: code for code, state in enumerate(State, 1)}  # 0 is a row not read yet
_OCCUPYING = {State.QUEUED, State.RUNNING, State.COMPLETED, State.FAILED, State.STOPPED}
_ON_GRID = 1e-5  # of the axis: above any rounding error


class History:
    """Row i is trial i + 1."""

    def __init__(self, definition: Definition) -> None:
        self.definition = definition
        self.encoding = Encoding(definition.space)
        self.taken: Counter[bytes] = Counter()  # the points of the space that are tried or being tried
        self._keys: dict[int, bytes] = {}
        self._size = 0
        self._units = np.zeros((0, self.encoding.dimensions))
        self._metrics = np.zeros((0, len(definition.metrics)))
        self._states = np.zeros(0, dtype=np.int8)
        self._eligible = np.zeros(0, dtype=bool)

    def __len__(self) -> int:
        return self._size

    @property
    def units(self) -> Array:
        return self._units[: self._size]

    @property
    def eligible(self) -> NDArray[np.bool_]:
        """Which trials lie within the space."""
        return self._eligible[: self._size]

    def losses(self, metric: str) -> Array:
        """The metric, negated if it is maximized. NaN where it was not measured."""
        return self.definition.sign(metric) * self._metrics[: self._size, self.definition.metrics.index(metric)]

    def rows(self, *states: State) -> NDArray[np.intp]:
        return np.flatnonzero(np.logical_or.reduce([self._states[: self._size] == _CODES[state] for state in states]))

    def count(self, state: State) -> int:
        return len(self.rows(state))

    def update(self, trials: Sequence[Trial]) -> None:
        if not trials:
            return
        rows = [trial.number - 1 for trial in trials]
        self._grow(max(rows) + 1)
        units = self.encoding.encode([trial.params for trial in trials])
        self._units[rows] = units
        self._metrics[rows] = [[t.metrics.get(metric, np.nan) for metric in self.definition.metrics] for t in trials]
        self._states[rows] = [_CODES[trial.state] for trial in trials]
        self._eligible[rows] = [self.definition.space.contains(trial.params) for trial in trials]
        snapped = self.encoding.snap(units)
        on_grid = (np.abs(snapped - units) < _ON_GRID).all(axis=1) & self._eligible[rows]
        for row, trial, point, is_in_space in zip(rows, trials, snapped, on_grid, strict=True):
            self._occupy(row, point.tobytes() if is_in_space and trial.state in _OCCUPYING else None)

    def _occupy(self, row: int, key: bytes | None) -> None:
        if (old := self._keys.pop(row, None)) is not None:
            self.taken[old] -= 1
            if not self.taken[old]:
                del self.taken[old]
        if key is not None:
            self._keys[row] = key
            self.taken[key] += 1

    def _grow(self, size: int) -> None:
        self._size = max(self._size, size)
        if size > len(self._states):
            extra = size + size // 2 + 16 - len(self._states)
            self._units = np.pad(self._units, ((0, extra), (0, 0)))
            self._metrics = np.pad(self._metrics, ((0, extra), (0, 0)), constant_values=np.nan)
            self._states, self._eligible = np.pad(self._states, (0, extra)), np.pad(self._eligible, (0, extra))
