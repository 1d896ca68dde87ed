"""Finding where the acquisition is highest: many random candidates, then gradient steps from the best few."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import fmin_l_bfgs_b
from scipy.spatial.distance import cdist

from bayesopt.gp.arrays import Array
from bayesopt.optimizer.acquisition import Acquisition
from bayesopt.optimizer.batch import Batch

_ANYWHERE, _NEAR_LEADERS, _NEAR_CANDIDATES = 96, 160, 96
_POLISHED, _EVALUATIONS = 3, 8


@dataclass(frozen=True)
class Search:
    batch: Batch
    acquisition: Acquisition
    known: Array  # the observed points, best first
    shape: Array  # relative lengthscales: moves are longer where the function is flatter
    low: Array
    high: Array
    random: np.random.Generator

    def ranked(self) -> Array:
        """Untried points, best first."""
        encoding, random = self.batch.encoding, self.random
        anywhere = self.low + (self.high - self.low) * random.random((_ANYWHERE, encoding.dimensions))
        scales = np.exp(random.uniform(np.log(0.002), np.log(0.4), (_NEAR_LEADERS, 1)))
        points, values = self._scored(np.vstack([anywhere, self._near(self.known[:3], scales)]))
        # Gradients cannot change a level, so the best candidates mutate instead.
        for _ in range(0 if encoding.is_continuous else 1 if encoding.is_smooth.any() else 2):
            if len(points):
                points, values = self._scored(
                    self._near(points[:4], np.full((_NEAR_CANDIDATES, 1), 0.08)), points, values
                )
        if len(points) and encoding.is_smooth.any():
            points, values = self._scored(self._polished(points[:_POLISHED]), points, values)
        return points

    def _scored(self, units: Array, points: Array | None = None, values: Array | None = None) -> tuple[Array, Array]:
        """The new ones among these points, merged into a ranking."""
        units = self.batch.untried(self.batch.encoding.snap(np.minimum(np.maximum(units, self.low), self.high)))
        scores = self.acquisition(units) if len(units) else np.zeros(0)
        if points is not None and values is not None:
            units, scores = np.vstack([points, units]), np.append(values, scores)
        order = np.argsort(-scores, kind="stable")
        return units[order], scores[order]

    def _near(self, centres: Array, scales: Array) -> Array:
        """Each moves in all, half or one or two of the coordinates, which matters when few of them do."""
        encoding, random, size = self.batch.encoding, self.random, (len(scales), self.batch.encoding.dimensions)
        shares = np.array([1, 0.5, 1.5 / size[1]])[random.integers(3, size=(size[0], 1))]
        steps = (random.random(size) < shares) * random.standard_normal(size) * scales * self.shape
        moved = centres[random.integers(len(centres), size=size[0])] + steps * ~encoding.is_category
        if encoding.is_continuous:
            return np.asarray(moved)
        chance = np.where(encoding.is_category, 1.2, 0.5 * np.isfinite(encoding.levels)) / size[1]
        return np.where(random.random(size) < chance, random.random(size), moved)

    def _polished(self, starts: Array) -> Array:
        """All starts climb in one L-BFGS run, each in units of the spacing of the results around it."""
        free, points = self.batch.encoding.is_smooth, starts.copy()
        shape = self.shape[free]
        spacing = np.sort(cdist(starts[:, free] / shape, self.known[:, free] / shape))[:, :3][:, -1:]
        unit = np.minimum(np.maximum(spacing, 1e-4), 0.3) * shape / 2

        def descent(flat: Array) -> tuple[float, Array]:
            points[:, free] = flat.reshape(unit.shape) * unit
            values, gradient = self.acquisition.with_gradient(points)
            return -values.sum(), -(gradient[:, free] * unit).ravel()

        bounds = list(
            zip((self.low[free] / unit).ravel().tolist(), (self.high[free] / unit).ravel().tolist(), strict=True)
        )
        found = fmin_l_bfgs_b(descent, (starts[:, free] / unit).ravel(), bounds=bounds, maxfun=_EVALUATIONS, factr=1e11)
        points[:, free] = np.round(found[0].reshape(unit.shape) * unit, 14)  # so that a bound is met exactly
        return points
