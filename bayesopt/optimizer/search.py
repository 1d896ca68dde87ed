"""Finding where the acquisition is highest: many random candidates, then gradient steps from the best few."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import fmin_l_bfgs_b, minimize
from scipy.spatial.distance import cdist

from bayesopt.gp.arrays import Array, Mask
from bayesopt.optimizer.acquisition import Acquisition
from bayesopt.surrogate.region import Region

_ANYWHERE, _NEAR_LEADERS, _NEAR_CANDIDATES = 96, 160, 96
_POLISHED, _EVALUATIONS = 3, 8


@dataclass(frozen=True)
class Box:
    low: Array
    high: Array

    @classmethod
    def around(cls, centre: Array, radius: float | None, region: Region) -> "Box":
        """With no radius, the whole region. Any category and the next level of any grid are always in reach."""
        encoding, (low, high) = region.encoding, region.bounds
        reach = np.maximum(radius, 1.01 / encoding.levels) if radius else np.inf
        reach = np.where(encoding.is_periodic, np.minimum(reach, 0.5), reach)
        is_free = encoding.is_category | ~encoding.active(centre[None])[0]
        reach = np.where(is_free & ~encoding.is_periodic, 1, reach)
        return cls(np.clip(centre - reach, low, high), np.clip(centre + reach, low, high))


@dataclass(frozen=True)
class Search:
    acquisition: Acquisition
    region: Region
    box: Box
    known: Array  # the observed points
    wanted: Callable[[Array], Array]  # drops the points that may not be returned
    random: np.random.Generator

    def ranked(self, leaders: Array) -> Array:
        """Points of the region, best first."""
        encoding, box, random = self.region.encoding, self.box, self.random
        anywhere = box.low + (box.high - box.low) * random.random((_ANYWHERE, encoding.dimensions))
        scales = np.exp(random.uniform(np.log(0.002), np.log(0.4), (_NEAR_LEADERS, 1)))
        points, values = self._merged(np.vstack([anywhere, self._near(leaders, scales)]), leaders[:0], np.zeros(0))
        is_smooth = (encoding.is_smooth & (box.low < box.high)).any()
        # Gradients cannot change a level, so the best candidates mutate instead.
        for _ in range(0 if encoding.is_continuous or not len(points) else 1 if is_smooth else 2):
            points, values = self._merged(self._near(points[:4], np.full((_NEAR_CANDIDATES, 1), 0.08)), points, values)
        if len(points) and is_smooth:
            points, values = self._merged(self._polished(points[:_POLISHED]), points, values)
        return points

    def _merged(self, units: Array, points: Array, values: Array) -> tuple[Array, Array]:
        boxed = np.minimum(np.maximum(units, self.box.low), self.box.high)
        units = self.wanted(self.region.repaired(boxed, self.random))
        if len(units):
            points, values = np.vstack([points, units]), np.append(values, self.acquisition(units))
        order = np.argsort(-values, kind="stable")
        return points[order], values[order]

    def _near(self, centres: Array, scales: Array) -> Array:
        """Each moves in all, half or one or two of the coordinates, which matters when few of them do."""
        encoding, random, size = self.region.encoding, self.random, (len(scales), centres.shape[1])
        shares = np.array([1, 0.5, 1.5 / size[1]])[random.integers(3, size=(size[0], 1))]
        steps = (random.random(size) < shares) * random.standard_normal(size) * scales
        moved = centres[random.integers(len(centres), size=size[0])] + steps * ~encoding.is_category
        if encoding.is_continuous:
            return np.asarray(moved)
        chance = np.where(encoding.is_category, 1.2, 0.5 * np.isfinite(encoding.levels)) / size[1]
        return np.where(random.random(size) < chance, random.random(size), moved)

    def _polished(self, starts: Array) -> Array:
        """All starts climb in one run, each in units of the spacing of the results around it."""
        region, box = self.region, self.box
        starts = starts[:1] if region.comparisons else starts
        free, points = region.encoding.is_smooth & (box.low < box.high), starts.copy()
        spacing = np.sort(cdist(starts[:, free], self.known[:, free]))[:, :3][:, -1:]
        unit = np.minimum(np.maximum(spacing, 1e-4), 0.3) / 2

        def placed(flat: Array) -> Array:
            points[:, free] = flat.reshape(len(starts), -1) * unit
            return points

        def descent(flat: Array) -> tuple[float, Array]:
            values, gradient = self.acquisition.with_gradient(placed(flat))
            return -values.sum(), -(gradient[:, free] * unit).ravel()

        def constraint(kind: str, rows: Mask) -> Any:
            scale = unit.mean()
            return {
                "type": kind,
                "fun": lambda flat: region.constraints.slack(placed(flat))[0, rows] / scale,
                "jac": lambda flat: region.constraints.slopes(placed(flat))[0, rows][:, free] * unit / scale,
            }

        start, low, high = ((each / unit).ravel() for each in (starts[:, free], box.low[free], box.high[free]))
        bounds = list(zip(low.tolist(), high.tolist(), strict=True))
        if region.comparisons:
            kinds = {"eq": region.constraints.is_equality, "ineq": ~region.constraints.is_equality}
            rules = [constraint(kind, rows) for kind, rows in kinds.items() if rows.any()]
            options: Any = {"maxiter": _EVALUATIONS, "ftol": 1e-3}
            found = minimize(descent, start, (), "SLSQP", jac=True, bounds=bounds, constraints=rules, options=options).x
        else:
            found = fmin_l_bfgs_b(descent, start, bounds=bounds, maxfun=_EVALUATIONS, factr=1e11)[0]
        polished = placed(np.nan_to_num(found))
        return np.where(np.abs(polished - polished.round()) < 1e-12, polished.round(), polished)  # meet a bound exactly
