"""How much of a metric's variation each parameter accounts for."""

import numpy as np

from bayesopt.analysis.forecast import Forecast
from bayesopt.errors import Conflict, shown
from bayesopt.gp.arrays import Array
from bayesopt.study import Estimate
from bayesopt.surrogate.history import History
from bayesopt.surrogate.model import Surrogate

_NEEDED_RESULTS = (6, 12)  # two more than there are parameters, clipped to this range
_FUNCTIONS = 16  # drawn from the posterior; enough for a standard deviation
_ANCHORS = 96  # the points at which each is drawn; between them it is interpolated
_PREDICTIONS = 6_000  # of each function, shared among the parameters, which bounds the time
_POINTS = (96, 1024)  # the least and the most for one parameter
_INTERVAL_STDS = 2  # about 95%


def importances(history: History, metric: str) -> dict[str, Estimate]:
    """Total Sobol indices over the space, scaled to sum to 1. A parameter is credited with its interactions too.

    They are worked out for several functions that fit the results, whose spread gives each its interval.
    """
    encoding = history.encoding
    count = np.count_nonzero(~np.isnan(history.losses(metric)))
    needed = np.clip(encoding.dimensions + 2, *_NEEDED_RESULTS)
    if count < needed:
        raise Conflict(f"too few results to say what matters: {shown(metric)} has {count}, and it takes {needed}")
    surrogate = Forecast.of(history, metric).surrogate
    if not np.ptp(surrogate.evidence.values):
        return dict.fromkeys(encoding.space, Estimate(0, 0, 0))

    random = np.random.default_rng(0)
    points = history.region.sample(int(np.clip(_PREDICTIONS // encoding.dimensions, *_POINTS)), random)
    anchors = history.region.sample(_ANCHORS, random)
    evenly_spaced = np.linspace(0, len(surrogate.scores) - 1, _FUNCTIONS).round().astype(int)
    functions = Surrogate.of(surrogate.evidence, surrogate.scores[evenly_spaced]).drawn(anchors, random)
    effects = _total_effects(functions, points, random)
    shares = effects / np.maximum(effects.sum(axis=0), 1e-300)  # a flat function has no effects to share
    return dict(zip(encoding.space, _estimates(shares), strict=True))


def _estimates(shares: Array) -> list[Estimate]:
    """From (d, s) shares. They are skewed, so the intervals come from their square roots, which are about normal."""
    means = shares.mean(axis=1)
    roots = np.sqrt(shares)
    half_widths = _INTERVAL_STDS * roots.std(axis=1, ddof=1)
    lows = np.minimum((roots.mean(axis=1) - half_widths).clip(0, 1) ** 2, means)
    highs = np.maximum((roots.mean(axis=1) + half_widths).clip(0, 1) ** 2, means)
    return list(map(Estimate, means.tolist(), lows.tolist(), highs.tolist()))


def _total_effects(functions: Surrogate, points: Array, random: np.random.Generator) -> Array:
    """(d, s), by Jansen's estimator: the squared change when one parameter is drawn afresh.

    Each function weighs the points at random, as a bootstrap does, so that the estimator's own error shows too.
    """
    weights = random.exponential(size=(len(functions.scores), len(points)))

    def losses(units: Array) -> Array:
        return functions.warp.inverse(functions.means(functions.encoding.snap(units))) / functions.warp.range

    before = losses(points)
    effects = []
    for column in range(points.shape[1]):
        redrawn = points.copy()
        redrawn[:, column] = np.roll(points[:, column], 1)
        effects.append(np.vecdot(weights, (losses(redrawn) - before) ** 2))
    return np.array(effects)
