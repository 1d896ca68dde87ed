"""The settings that the model trusts most."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bayesopt.analysis import ranking
from bayesopt.analysis.forecast import Forecast, steering_surrogates
from bayesopt.analysis.predictions import predict
from bayesopt.gp.arrays import Array
from bayesopt.optimizer.acquisition import Acquisition
from bayesopt.optimizer.hypervolume import is_nondominated
from bayesopt.optimizer.incumbents import Incumbents
from bayesopt.optimizer.rounding import roundings
from bayesopt.optimizer.search import Box, Search
from bayesopt.study import Prediction
from bayesopt.surrogate.history import History
from bayesopt.surrogate.model import Moments
from bayesopt.surrogate.training import TrainingData

_CAUTION = 1.0  # standard deviations that count against a recommendation
_SAFE = 0.97  # the chance that it keeps every limit; above the 95% promised, since the search leans on this edge
_SAFE_SCORE = 1.9  # the normal score of that chance
_WORKS = 0.95  # the chance that it runs, unless it has been run
_PROVEN = 200  # the best feasible results, each of which may be recommended
_LEADERS = 3
_RADIUS = 0.15  # of an axis: how far from the best of those the search goes
_ROUNDING_SCALE = 50  # so that rounding may cost a thousandth of the results' standard deviation
_TIE_BREAK = 0.05  # the weight of the objectives' sum beside the worst of them


def recommend(history: History, objectives: tuple[str, ...]) -> Prediction | None:
    """The best cautious estimate among the points that very likely keep the limits. Several objectives are balanced."""
    definition, data = history.definition, TrainingData(history)
    if not all(data.results[metric].are_enough for metric in (*definition.targets, *definition.outcome_limits)):
        return None
    random, region = np.random.default_rng(0), history.region
    surrogates = steering_surrogates(history, Forecast.of(history, objectives[0]).rows)
    incumbents = Incumbents(surrogates, region)
    anchor = incumbents.leaders(random)[0]
    forecasts = {
        metric: Forecast.of(history, metric).around(anchor) for metric in (*objectives, *definition.outcome_limits)
    }
    tails = {metric: _Tail(forecasts[metric]) for metric in definition.outcome_limits}
    keeps_limits = Acquisition(None, incumbents.limit_odds(tails))
    works = Acquisition(None, incumbents.working_odds(power=1))

    def within_limits(units: Array) -> Array:
        return units[keeps_limits(units) > np.log(_SAFE)] if len(units) else units

    def safe(units: Array) -> Array:
        return within_limits(units[works(units) > np.log(_WORKS)]) if len(units) else units

    numbers = ranking.best(history, objectives[0], _PROVEN) if len(objectives) == 1 else ranking.pareto(history)
    proven = region.project_feasible(history.units[np.array(numbers[-_PROVEN:], dtype=int) - 1], random)
    tried = region.project_feasible(surrogates.units, random)
    proven = within_limits(proven)
    if len(proven) and len(objectives) == 1 and _is_taken_as_measured(history, objectives[0]):
        return predict(history, [history.encoding.decode(proven[0])])[0]
    pool = np.vstack([proven, safe(tried)])
    if not len(pool) and len(tried) and tails:  # no trial is safe, but a point further inside may be
        leaders = tried[np.argsort(-keeps_limits(tried))[:_LEADERS]]
        box = Box.around(leaders[0], _RADIUS, region)
        pool = Search(keeps_limits, region, box, surrogates.units, safe, random).around(leaders).units
    if not len(pool):
        return None

    trust = _trust([forecasts[metric] for metric in objectives], pool)
    leaders = pool[np.argsort(-trust(pool))[:_LEADERS]]
    box = Box.around(leaders[0], _RADIUS, region)
    pool = np.vstack([leaders, Search(trust, region, box, surrogates.units, safe, random).around(leaders).units])
    for unit in pool[np.argsort(-trust(pool), kind="stable")]:
        for params in roundings(region, unit, lambda units: _ROUNDING_SCALE * (trust(units) + keeps_limits(units))):
            return predict(history, [params])[0]
    return None


def _is_taken_as_measured(history: History, metric: str) -> bool:
    """Among choices, only replicates or standard errors can tell noise from a combination's own merit."""
    return not (history.encoding.is_smooth.any() or history.is_noisy or history.results(metric).stderr)


@dataclass(frozen=True)
class _Tail:
    """A forecast as a normal variable that is as likely as it is to lie far out."""

    forecast: Forecast

    def moments(self, units: Array) -> Moments:
        means, variances = self.forecast.moments(units)
        return Moments(means, variances * (self.forecast.surrogate.student_score(_SAFE_SCORE) / _SAFE_SCORE) ** 2)


def _trust(forecasts: list[Forecast], pool: Array) -> Callable[[Array], Array]:
    """Higher for the better. With several objectives, each runs from 0 to 1 along the front, and the worst counts."""
    if len(forecasts) == 1:
        return lambda units: -_cautious_target(forecasts[0], units)

    def losses(units: Array) -> Array:
        return np.column_stack(
            [each.surrogate.warp.inverse(_cautious_target(each, units)).mean(axis=0) for each in forecasts]
        )

    in_pool = losses(pool)
    front = in_pool[is_nondominated(in_pool)]
    ideal = front.min(axis=0)
    extents = np.where(
        np.ptp(front, axis=0) > 0, np.ptp(front, axis=0), [each.surrogate.warp.range for each in forecasts]
    )

    def balance(units: Array) -> Array:
        shares = (losses(units) - ideal) / extents
        return np.asarray(-shares.max(axis=1) - _TIE_BREAK * shares.sum(axis=1))

    return balance


def _cautious_target(forecast: Forecast, units: Array) -> Array:
    """The mean, plus so many standard deviations over all the samples."""
    means, variances = forecast.moments(units)
    return np.asarray(means.mean(axis=0) + _CAUTION * np.sqrt(variances.mean(axis=0) + means.var(axis=0)))
