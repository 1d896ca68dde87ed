"""How much of a metric's variation each parameter accounts for."""

import numpy as np

from bayesopt.analysis.forecast import Forecast
from bayesopt.errors import Conflict, shown
from bayesopt.gp.arrays import Array
from bayesopt.study import Estimate
from bayesopt.surrogate.history import History
from bayesopt.surrogate.model import Surrogate

_FEWEST_RESULTS = (6, 12)  # or two more than there are parameters, if that lies between
_FUNCTIONS = 16  # drawn from the posterior
_ANCHORS = 96  # the points at which each is drawn; between them it is smooth
_PREDICTIONS = 6_000  # of each function, in all
_POINTS = (96, 1024)  # the least and the most for one parameter


def importances(history: History, metric: str) -> dict[str, Estimate]:
    """Total Sobol indices over the space, scaled to sum to 1. A parameter is credited with its interactions too.

    They are worked out for several functions that fit the results, whose spread gives each its interval.
    """
    encoding, count = history.encoding, np.count_nonzero(~np.isnan(history.losses(metric)))
    needed = np.clip(encoding.dimensions + 2, *_FEWEST_RESULTS)
    if count < needed:
        raise Conflict(f"too few results to say what matters: {shown(metric)} has {count}, and it takes {needed}")
    random, fitted = np.random.default_rng(0), Forecast.of(history, metric).surrogate
    if not np.ptp(fitted.evidence.values):
        return dict.fromkeys(encoding.space, Estimate(0, 0, 0))
    region = history.region
    points = region.sample(int(np.clip(_PREDICTIONS // encoding.dimensions, *_POINTS)), random)
    samples = fitted.scores[np.linspace(0, len(fitted.scores) - 1, _FUNCTIONS).round().astype(int)]
    functions = Surrogate.of(fitted.evidence, samples).drawn(region.sample(_ANCHORS, random), random)
    effects = _total_effects(functions, points, random)
    shares = effects / np.maximum(effects.sum(axis=0), 1e-300)
    roots = np.sqrt(shares)  # these are about normal, where the shares are skewed
    reach = 2 * roots.std(axis=1, ddof=1)
    values = shares.mean(axis=1)
    lows = np.minimum((roots.mean(axis=1) - reach).clip(0, 1) ** 2, values)
    highs = np.maximum((roots.mean(axis=1) + reach).clip(0, 1) ** 2, values)
    return dict(zip(encoding.space, map(Estimate, values.tolist(), lows.tolist(), highs.tolist()), strict=True))


def _total_effects(functions: Surrogate, points: Array, random: np.random.Generator) -> Array:
    """(d, s), by Jansen's estimator: the squared change when one parameter is drawn afresh.

    Each function weighs the points at random, as a bootstrap does, so that the estimator's own error shows too.
    """
    weights = random.exponential(size=(len(functions.scores), len(points)))

    def losses(units: Array) -> Array:
        return functions.warp.inverse(functions.means(functions.encoding.snap(units))) / functions.warp.range

    before, effects = losses(points), []
    for column in range(points.shape[1]):
        redrawn = points.copy()
        redrawn[:, column] = np.roll(points[:, column], 1)
        effects.append(np.vecdot(weights, (losses(redrawn) - before) ** 2))
    return np.array(effects)
