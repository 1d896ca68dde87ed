"""What is known of one metric, as arrays."""

from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from bayesopt.gp.arrays import Array, Rows
from bayesopt.gp.local import near_and_far
from bayesopt.surrogate.encoding import Encoding

Entry = TypeVar("Entry")

# The most previews of each kind that a surrogate holds.
_NEAR_PREVIEWS = 56  # around the best result, for detail
_BEST_PREVIEWS = 16  # which may point to a better basin
_LATEST_PREVIEWS = 32  # so that the search does not repeat them
_SPREAD_PREVIEWS = 40  # for the broad shape
_MOST_PREVIEWS = _NEAR_PREVIEWS + _BEST_PREVIEWS + _LATEST_PREVIEWS + _SPREAD_PREVIEWS


@dataclass(frozen=True, eq=False)
class Previews:
    """Values from runs short of a real one: at a low fidelity, or partway along a learning curve."""

    units: Array
    shortfalls: Array
    losses: Array

    @classmethod
    def none(cls, dimensions: int) -> "Previews":
        return cls(np.zeros((0, dimensions)), np.zeros(0), np.zeros(0))

    def __len__(self) -> int:
        return len(self.losses)

    def at(self, rows: Rows) -> "Previews":
        return Previews(self.units[rows], self.shortfalls[rows], self.losses[rows])


@dataclass(frozen=True, eq=False)
class Results:
    """(n, d) points and their (n,) losses. A loss is NaN where no real run measured it."""

    units: Array
    losses: Array
    stderr: dict[int, float] = field(default_factory=dict)  # by row
    gradients: dict[int, Array] = field(default_factory=dict)  # by row, along the unit axes; NaN where unknown
    residuals: dict[int, Array] = field(default_factory=dict)  # by row
    older: tuple["Results", ...] = ()  # from the studies that this one learns from
    previews: Previews | None = None
    bounds: tuple[float, float] = (-np.inf, np.inf)  # that no true loss lies outside
    may_warp: bool = True  # if not, it is modelled in its own units
    noise_scales: Array | None = None  # by row: its variance of noise beside the usual one, if that varies
    is_local: bool = False  # they are one neighbourhood, which is modelled as if it were the whole space

    @property
    def measured(self) -> Rows:
        return np.flatnonzero(~np.isnan(self.losses))

    @property
    def preview_count(self) -> int:
        return 0 if self.previews is None else len(self.previews)

    @property
    def are_enough(self) -> bool:
        """A model needs two values, one of them from a real run."""
        real = len(self.measured)
        return real > 0 and real + self.preview_count > 1

    def at(self, rows: Rows) -> "Results":
        """Only these rows, numbered afresh."""
        return replace(
            self,
            units=self.units[rows],
            losses=self.losses[rows],
            stderr=_renumbered(self.stderr, rows),
            gradients=_renumbered(self.gradients, rows),
            residuals=_renumbered(self.residuals, rows),
            noise_scales=None if self.noise_scales is None else self.noise_scales[rows],
        )

    def with_fewer_previews(self, encoding: Encoding) -> "Results":
        """Those nearest the best result, the best, the latest, and a spread of the others."""
        if self.previews is None or len(self.previews) <= _MOST_PREVIEWS or not len(self.measured):
            return self
        distances = encoding.distances(self.previews.units, self.units[np.nanargmin(self.losses)])
        near_and_spread = near_and_far(distances, _NEAR_PREVIEWS, _SPREAD_PREVIEWS)
        best = self.previews.losses.argsort()[:_BEST_PREVIEWS]
        latest = np.arange(len(self.previews))[-_LATEST_PREVIEWS:]
        kept = np.unique(np.concatenate([near_and_spread, best, latest]))
        return replace(self, previews=self.previews.at(kept))

    def logarithms(self) -> "Results":
        """The logarithms of a positive metric, such as a cost, to be modelled without a warp."""
        stderr = {row: value / self.losses[row] for row, value in self.stderr.items()}
        previews = self.previews
        if previews is not None:
            previews = replace(previews, losses=_logarithms(previews.losses))
        return Results(self.units, _logarithms(self.losses), stderr, previews=previews, may_warp=False)


def _renumbered(by_row: dict[int, Entry], rows: Rows) -> dict[int, Entry]:
    if not by_row:  # the usual case, which need not walk a long history
        return {}
    return {new: by_row[old] for new, old in enumerate(rows.tolist()) if old in by_row}


def _logarithms(values: Array) -> Array:
    return np.log(np.maximum(values, 1e-300))  # finite even for 0
