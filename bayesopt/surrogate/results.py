"""What is known of one metric, as arrays."""

from dataclasses import dataclass, field, replace

import numpy as np

from bayesopt.gp.arrays import Array, Rows
from bayesopt.gp.local import near_and_far
from bayesopt.surrogate.encoding import Encoding

_PREVIEWS = (56, 16, 32, 40)  # the most of each kind that a surrogate holds


@dataclass(frozen=True, eq=False)
class Previews:
    """Values from runs short of the real thing: at a low fidelity, or partway along a learning curve."""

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
    """A loss is NaN where the real thing was not measured."""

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
    def are_enough(self) -> bool:
        """A model needs two values, one of them of the real thing."""
        real = len(self.measured)
        return real > 0 and real + len(self.previews or ()) > 1

    def at(self, rows: Rows) -> "Results":
        places = list(enumerate(rows.tolist())) if self.stderr or self.gradients or self.residuals else []
        return replace(
            self,
            units=self.units[rows],
            losses=self.losses[rows],
            stderr={new: self.stderr[old] for new, old in places if old in self.stderr},
            gradients={new: self.gradients[old] for new, old in places if old in self.gradients},
            residuals={new: self.residuals[old] for new, old in places if old in self.residuals},
            noise_scales=None if self.noise_scales is None else self.noise_scales[rows],
        )

    def with_fewer_previews(self, encoding: Encoding) -> "Results":
        """Those nearest the best result, the best, the latest, and a spread of the others."""
        if self.previews is None or len(self.previews) <= sum(_PREVIEWS) or not len(self.measured):
            return self
        near, best, latest, spread = _PREVIEWS
        distances = encoding.distances(self.previews.units, self.units[np.nanargmin(self.losses)])
        order = np.arange(len(self.previews))
        kept = [near_and_far(distances, near, spread), self.previews.losses.argsort()[:best], order[-latest:]]
        return replace(self, previews=self.previews.at(np.unique(np.concatenate(kept))))

    def logarithms(self) -> "Results":
        """Of a positive metric."""
        stderr = {row: value / self.losses[row] for row, value in self.stderr.items()}
        previews = self.previews and replace(self.previews, losses=_logarithms(self.previews.losses))
        return Results(self.units, _logarithms(self.losses), stderr, previews=previews, may_warp=False)


def _logarithms(values: Array) -> Array:
    return np.log(np.maximum(values, 1e-300))
