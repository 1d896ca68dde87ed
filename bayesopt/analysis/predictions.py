"""The model's beliefs about given points, and the point that it trusts most."""

import numpy as np

from bayesopt.analysis import ranking
from bayesopt.analysis.forecast import Forecast, steering_surrogates
from bayesopt.gp.arrays import Array
from bayesopt.optimizer import terms
from bayesopt.optimizer.acquisition import Acquisition
from bayesopt.optimizer.incumbents import Incumbents
from bayesopt.optimizer.rounding import roundings
from bayesopt.optimizer.search import Box, Search
from bayesopt.optimizer.terms import Term
from bayesopt.space import Params
from bayesopt.study import Prediction
from bayesopt.surrogate.history import History
from bayesopt.surrogate.region import Region
from bayesopt.surrogate.training import TrainingData

_CAUTION = 1.0  # standard deviations that count against a recommendation
_SAFE = 0.95  # the wanted chance that it is feasible and works
_PROVEN = 200  # the best feasible results, each of which may be recommended
_RADIUS = 0.15  # of an axis: how far from the best of those the search goes
_ROUNDING_SCALE = 50  # so that rounding may cost a thousandth of the results' standard deviation


def predict(history: History, points: list[Params]) -> list[Prediction]:
    """For every metric that has results enough."""
    definition, units = history.definition, history.encoding.encode(points)
    metrics = [m for m in definition.metrics if len(history.results(m).measured) > 1] or list(definition.targets)
    by_metric, beyond = zip(*(Forecast.of(history, metric).distributions(units) for metric in metrics), strict=True)
    by_point = [dict(zip(metrics, row, strict=True)) for row in zip(*by_metric, strict=True)]
    return list(map(Prediction, points, by_point, np.any(beyond, axis=0).tolist()))


def recommend(history: History, metric: str) -> Prediction | None:
    """The best cautious estimate among the points that are very likely feasible or were measured to be."""
    if not TrainingData(history).has_targets():
        return None
    forecast, random = Forecast.of(history, metric), np.random.default_rng(0)
    surrogates = steering_surrogates(history, forecast.rows)
    region = Region(history.encoding, history.definition.comparisons)
    odds = Acquisition(None, Incumbents(surrogates, region).odds(surrogates.metrics))
    is_judged = history.definition.outcome_limits.keys() <= surrogates.metrics.keys()

    def safe(units: Array) -> Array:
        return units[(odds(units) > np.log(_SAFE)) & is_judged] if len(units) else units

    proven = history.units[np.array(ranking.best(history, metric, _PROVEN), dtype=int) - 1]
    pool = np.vstack([region.project_feasible(proven, random), safe(region.project_feasible(surrogates.units, random))])
    if not len(pool):
        return None
    trust = Acquisition(None, [Term(forecast.surrogate, terms.cautious(_CAUTION))])
    leaders = pool[np.argsort(-trust(pool))[:3]]
    box = Box.around(leaders[0], _RADIUS, region)
    pool = np.vstack([leaders, Search(trust, region, box, surrogates.units, safe, random).around(leaders).units])
    for unit in pool[np.argsort(-trust(pool), kind="stable")]:
        for params in roundings(region, unit, lambda units: _ROUNDING_SCALE * trust(units) + odds(units)):
            return predict(history, [params])[0]
    return None
