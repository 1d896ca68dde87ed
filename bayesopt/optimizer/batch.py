"""The points picked for one ask, each of them valid and new."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.space import Params
from bayesopt.study import Origin, State
from bayesopt.surrogate.history import History


@dataclass(frozen=True)
class Suggestion:
    params: Params
    origin: Origin
    reason: str = ""


class Batch:
    def __init__(self, history: History) -> None:
        self.history, self.encoding = history, history.encoding
        self.suggestions: list[Suggestion] = []
        self.pending = history.units[history.rows(State.QUEUED, State.RUNNING, State.FAILED)]
        self._picked: set[bytes] = set()

    @property
    def number(self) -> int:
        """That of the next trial."""
        return len(self.history) + len(self.suggestions) + 1

    @property
    def occupied(self) -> int:
        return len(self.history.taken) + len(self._picked)

    def random(self) -> np.random.Generator:
        """Depends on the seed and the trial's number alone, so a restart changes nothing."""
        return np.random.default_rng([self.history.definition.seed or 0, self.number])

    def untried(self, units: Array) -> Array:
        if self.encoding.is_continuous:  # a repeat is next to impossible, and `take` would catch it
            return units
        return units.compress([not self._is_taken(unit.tobytes()) for unit in units], axis=0)

    def take(self, unit: Array, origin: Origin, reason: str = "") -> bool:
        """Add a point, unless rounding to the user's values makes it an old one."""
        return self.take_params(self.encoding.decode(unit), origin, reason)

    def take_params(self, params: Params, origin: Origin, reason: str = "") -> bool:
        unit = self.encoding.snap(self.encoding.encode([params]))
        if self._is_taken(unit.tobytes()):
            return False
        self._picked.add(unit.tobytes())
        self.pending = np.vstack([self.pending, unit])
        self.suggestions.append(Suggestion(params, origin, reason))
        return True

    def grid(self) -> Iterator[Params]:
        """The points of a finite space, lazily: the first new one comes within as many steps as there are trials."""
        size = self.encoding.space.size
        for index in count() if size else ():
            if index == size:
                return
            params, rest = {}, index
            for name, axis in self.encoding.axes.items():
                rest, level = divmod(rest, axis.size or 1)
                params[name] = axis.level(level)
            yield params

    def _is_taken(self, key: bytes) -> bool:
        return key in self.history.taken or key in self._picked
