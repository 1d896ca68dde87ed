"""The part of the unit cube that one search covers."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.surrogate.region import Region

_ONE_LEVEL = 1.01  # a little over one step of a grid, so that rounding cannot leave the next level out


@dataclass(frozen=True)
class Box:
    low: Array  # (d,)
    high: Array  # (d,)

    @classmethod
    def around(cls, centre: Array, radius: float | None, region: Region) -> Self:
        """With no radius, the whole region. Any category and the next level of any grid are always in reach."""
        encoding = region.encoding
        reach = np.maximum(radius, _ONE_LEVEL / encoding.levels) if radius else np.inf
        reach = np.where(encoding.is_periodic, np.minimum(reach, 0.5), reach)  # half a turn each way is the circle
        has_no_centre = encoding.is_category | ~encoding.active(centre[None])[0]
        reach = np.where(has_no_centre & ~encoding.is_periodic, 1, reach)
        low, high = region.bounds
        return cls(np.clip(centre - reach, low, high), np.clip(centre + reach, low, high))
