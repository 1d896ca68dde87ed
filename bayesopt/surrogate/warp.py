"""Monotone maps from losses to targets that a Gaussian process fits well, whatever the metric's units."""

from dataclasses import dataclass

import numpy as np

from bayesopt.gp.arrays import Array

# In units of the median gap to the best loss. The smaller the shift, the more the poor results are squeezed.
SHIFTS = (np.inf, 3.0, 0.5, 0.1)


@dataclass(frozen=True)
class Warp:
    best: float
    gap: float
    shift: float
    centre: float = 0.0
    spread: float = 1.0

    @classmethod
    def of(cls, losses: Array, shift: float) -> "Warp":
        """The warp that gives these losses a mean of 0 and a variance of 1."""
        best = losses.min()
        gap = np.median(losses - best) or (losses - best).max() or abs(best) or 1.0
        raw = cls(best, gap, shift)(losses)
        return cls(best, gap, shift, raw.mean(), raw.std() or 1.0)

    def __call__(self, losses: Array) -> Array:
        gaps = np.minimum(losses - self.best, 1e100 * min(self.gap, 1e200)) / self.gap
        return ((gaps if self.shift == np.inf else np.log1p(gaps / self.shift)) - self.centre) / self.spread

    def inverse(self, targets: Array) -> Array:
        raw = targets * self.spread + self.centre
        return self.best + self.gap * (raw if self.shift == np.inf else self.shift * np.expm1(np.minimum(raw, 200)))

    def log_slopes(self, losses: Array) -> Array:
        slopes = (
            np.zeros(len(losses)) if self.shift == np.inf else -np.log((losses - self.best) / self.gap + self.shift)
        )
        return np.asarray(slopes - np.log(self.spread))
