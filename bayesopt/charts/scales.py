"""Where a value lies along an axis, and which values get a label."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from bayesopt.gp.arrays import Array

_TICKS = 6  # at most; more would collide on a phone
_LABEL_ROOM = 32  # characters, for all the labels along the bottom of a narrow chart
_MARGIN = 0.06  # of the range, on each side
_CORE = 0.05  # the share of the values at each end that does not count toward their spread
_WILD = 3  # spreads beyond the core, past which a value is drawn at the edge
_FEWEST_TO_JUDGE = 6  # values, among which one can be called wild
_FINEST = 1e-12  # of a value; a smaller range is rounding error


@dataclass(frozen=True)
class Scale:
    title: str
    low: float
    high: float
    is_log: bool = False
    is_whole: bool = False
    labels: Sequence[str] = ()  # of the places 0, 1, ..., if it runs over choices

    @classmethod
    def around(cls, title: str, values: ArrayLike, always: Sequence[float] = ()) -> Self:
        """It leaves out wild values, so that one typo cannot flatten a chart; but none of `always`."""
        kept = np.asarray(values, dtype=float)
        kept = kept[np.isfinite(kept)]
        if len(kept) >= _FEWEST_TO_JUDGE:
            low = np.quantile(kept, _CORE, method="higher")
            high = np.quantile(kept, 1 - _CORE, method="lower")
            reach = _WILD * (high - low) or np.inf
            kept = kept[(kept >= low - reach) & (kept <= high + reach)]
        return cls.covering(title, [*kept.tolist(), *always])

    @classmethod
    def covering(cls, title: str, values: Sequence[float]) -> Self:
        finite = list(filter(math.isfinite, values)) or [0.0]
        low, high = min(finite), max(finite)
        is_flat = high - low <= _FINEST * abs(high)
        width = (abs(high) or 1) if is_flat else high - low
        margin = _MARGIN * width
        return cls(title, low - margin, high + margin)

    def beyond(self, limits: tuple[float, float] | None) -> list[tuple[float, float]]:
        """The stretches that lie outside a metric's limits."""
        if limits is None:
            return []
        stretches = [(self.low, limits[0]), (limits[1], self.high)]
        return [(start, end) for start, end in stretches if start < end]

    def shares(self, values: ArrayLike) -> Array:
        """0 at the low end and 1 at the high end."""
        scaled = np.log if self.is_log else np.asarray
        low, high = scaled([self.low, self.high])
        return np.asarray((scaled(np.asarray(values, dtype=float)) - low) / (high - low))

    def ticks(self, is_across: bool = False) -> list[tuple[float, str]]:
        """Places with their labels. Along the bottom, long labels are thinned out so that they do not collide."""
        if self.labels:
            return [(place, label) for place, label in enumerate(self.labels) if label]
        ticks = [(place, _label(place)) for place in self._round_values()]
        if not is_across or len(ticks) <= 2:
            return ticks
        width = max(len(label) for _, label in ticks) + 1
        gap = math.ceil(len(ticks) / max(_LABEL_ROOM // width, 1))
        return ticks[:: min(gap, len(ticks) - 1)]

    def _round_values(self) -> list[float]:
        if not self.is_log or self.high < 10 * self.low:
            step = self._step()
            return [n * step for n in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]
        first = math.ceil(math.log10(self.low) - _FINEST)
        last = math.floor(math.log10(self.high) + _FINEST)
        if self.high >= 100 * self.low:
            return [10.0**power for power in range(first, last + 1, math.ceil((last - first + 1) / _TICKS))]
        values = [factor * 10.0**power for power in range(first - 1, last + 1) for factor in (1, 2, 5)]
        return [value for value in values if self.low <= value <= self.high]

    def _step(self) -> float:
        """1, 2 or 5 times a power of ten."""
        least = max((self.high - self.low) / _TICKS, 1 if self.is_whole else 0)
        power = 10.0 ** math.floor(math.log10(least))
        return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)


def _label(value: float) -> str:
    """With the digits that tell neighbours apart."""
    is_plain = value == 0 or 1e-3 <= abs(value) < 1e9
    if is_plain:
        return f"{value:,.14g}"
    return np.format_float_scientific(value, precision=12, trim="-", exp_digits=1).replace("+", "")
