"""The model's beliefs about given points, and the point that it trusts most."""

import numpy as np

from bayesopt.analysis import ranking
from bayesopt.analysis.forecast import Forecast
from bayesopt.gp.arrays import Array
from bayesopt.optimizer import terms
from bayesopt.optimizer.acquisition import Acquisition, Standing
from bayesopt.optimizer.beliefs import Facts
from bayesopt.optimizer.focus import settled_beliefs
from bayesopt.optimizer.search import Box, Search
from bayesopt.optimizer.terms import Term
from bayesopt.space import Params
from bayesopt.study import Prediction
from bayesopt.surrogate.history import History
from bayesopt.surrogate.region import Region

_CAUTION = 1.0  # standard deviations by which doubt counts against a recommendation
_SAFE = 0.95  # the wanted chance that it is feasible and works


def predict(history: History, points: list[Params]) -> list[Prediction]:
    """For every metric that has results enough."""
    definition, units = history.definition, history.encoding.encode(points)
    metrics = [m for m in definition.metrics if len(history.results(m).measured) > 1] or list(definition.targets)
    beliefs, beyond = zip(*(Forecast.of(history, metric).beliefs(units) for metric in metrics), strict=True)
    by_point = [dict(zip(metrics, row, strict=True)) for row in zip(*beliefs, strict=True)]
    return list(map(Prediction, points, by_point, np.any(beyond, axis=0).tolist()))


def recommend(history: History, metric: str) -> Prediction | None:
    """The best cautious estimate among the points that are very likely feasible or were measured to be."""
    facts, encoding, random = Facts(history), history.encoding, np.random.default_rng(0)
    if any(len(facts.results[target].measured) < 2 for target in history.definition.targets):
        return None
    beliefs = settled_beliefs(facts)
    region, forecast = Region(encoding, history.definition.comparisons), Forecast.of(history, metric)
    odds = Standing(beliefs, region).odds(beliefs.models)
    is_judged = history.definition.outcome_limits.keys() <= beliefs.models.keys()

    def safe(units: Array) -> Array:
        return units[(Acquisition(encoding, odds)(units) > np.log(_SAFE)) & is_judged] if len(units) else units

    proven = region.repaired(history.units[np.array(ranking.best(history, metric, 200), dtype=int) - 1], random)
    pool = np.vstack([proven, safe(region.repaired(beliefs.units, random))])
    if not len(pool):
        return None
    trust = Acquisition(encoding, [Term([forecast.model], terms.cautious(_CAUTION))])
    leaders = pool[np.argsort(-trust(pool))[:3]]
    box = Box.around(leaders[0], 0.15, region)
    pool = np.vstack([leaders, Search(trust, region, box, beliefs.units, safe, random).ranked(leaders)])
    params = next(filter(None, map(region.params, pool[np.argsort(-trust(pool), kind="stable")])), None)
    return predict(history, [params])[0] if params else None
