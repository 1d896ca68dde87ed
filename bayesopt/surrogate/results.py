"""What is known of one metric, as arrays."""

from dataclasses import dataclass, field, replace

import numpy as np

from bayesopt.gp.arrays import Array, Rows


@dataclass(frozen=True, eq=False)
class Results:
    """A loss is NaN where it was not measured."""

    units: Array
    losses: Array
    stderr: dict[int, float] = field(default_factory=dict)  # by row
    gradients: dict[int, Array] = field(default_factory=dict)  # by row, along the unit axes; NaN where unknown
    older: tuple["Results", ...] = ()  # from the studies that this one learns from
    may_warp: bool = True  # if not, it is modelled in its own units
    noise_scales: Array | None = None  # by row: its variance of noise beside the usual one, if that varies
    is_local: bool = False  # they are one neighbourhood, which is modelled as if it were the whole space

    @property
    def measured(self) -> Rows:
        return np.flatnonzero(~np.isnan(self.losses))

    def at(self, rows: Rows) -> "Results":
        places = list(enumerate(rows.tolist())) if self.stderr or self.gradients else []
        return replace(
            self,
            units=self.units[rows],
            losses=self.losses[rows],
            stderr={new: self.stderr[old] for new, old in places if old in self.stderr},
            gradients={new: self.gradients[old] for new, old in places if old in self.gradients},
            noise_scales=None if self.noise_scales is None else self.noise_scales[rows],
        )

    def logarithms(self) -> "Results":
        """Of a positive metric."""
        stderr = {row: value / self.losses[row] for row, value in self.stderr.items()}
        return Results(self.units, np.log(np.maximum(self.losses, 1e-300)), stderr, may_warp=False)
