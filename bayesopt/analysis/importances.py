"""How much of a metric's variation each parameter accounts for."""

import numpy as np

from bayesopt.analysis.forecast import Forecast
from bayesopt.gp.arrays import Array
from bayesopt.surrogate.history import History
from bayesopt.surrogate.region import Region

_PREDICTIONS = 16_384


def importances(history: History, metric: str) -> dict[str, float]:
    """Total Sobol indices of the model's median over the space, by Jansen's estimator, scaled to sum to 1.

    A parameter is credited with its interactions too.
    """
    encoding, surrogate = history.encoding, Forecast.of(history, metric).surrogate
    count = int(np.clip(_PREDICTIONS // encoding.dimensions, 128, 2048))
    points = Region(encoding, history.definition.comparisons).sample(count, np.random.default_rng(0))

    def median(units: Array) -> Array:
        losses = surrogate.warp.inverse(surrogate.moments(encoding.snap(units)).means)
        return np.asarray(np.median(losses / surrogate.warp.range, axis=0))

    before, effects = median(points), np.zeros(encoding.dimensions)
    for column in range(encoding.dimensions):
        redrawn = points.copy()
        redrawn[:, column] = np.roll(points[:, column], 1)
        effects[column] = np.sum((median(redrawn) - before) ** 2)
    return dict(zip(encoding.space, (effects / (effects.sum() or 1)).tolist(), strict=True))
