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
from bayesopt.optimizer.objectives import Objective, aimed
from bayesopt.optimizer.rounding import roundings
from bayesopt.optimizer.search import Box, Search
from bayesopt.space import Params
from bayesopt.study import Prediction
from bayesopt.surrogate.history import History
from bayesopt.surrogate.model import Moments
from bayesopt.surrogate.region import Region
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


def recommend(history: History, objectives: tuple[str, ...], fixed: Params) -> Prediction | None:
    """The best cautious estimate among the points that very likely keep the limits.

    Several objectives are balanced. With none, it is the point most safely inside the limits.
    """
    definition, data = history.definition, TrainingData(history)
    if not all(data.results[metric].are_enough for metric in (*definition.targets, *definition.outcome_limits)):
        return None
    judge = _Judge(history, objectives, history.region.fixing(fixed))
    proven = judge.within_limits(_proven(history, objectives, judge.region, judge.random))
    if len(proven) and len(objectives) == 1 and _is_taken_as_measured(history, objectives[0]) and not fixed:
        return _prediction(history, judge.region, proven[:1], None)
    pool = np.vstack([proven, judge.safe(judge.tried)])
    if not len(pool) and len(judge.tried):  # no trial is safe, but a point further inside may be
        pool = judge.searched(judge.keeps_limits, judge.tried)
    if not len(pool):
        return None
    aims = [aimed(judge.forecasts[metric], definition.target.get(metric)) for metric in objectives]
    trust = _trust(aims, pool) if aims else judge.safety
    pool = np.vstack([pool, judge.searched(trust, pool)])
    ranked = pool[np.argsort(-trust(pool), kind="stable")]
    return _prediction(
        history, judge.region, ranked, lambda units: _ROUNDING_SCALE * (trust(units) + judge.keeps_limits(units))
    )


class _Judge:
    """Which points of a region are safe to recommend."""

    def __init__(self, history: History, objectives: tuple[str, ...], region: Region) -> None:
        definition = history.definition
        self.region, self.random = region, np.random.default_rng(0)
        self._surrogates = steering_surrogates(
            history, Forecast.of(history, (objectives or definition.targets)[0]).rows
        )
        self.tried = region.project_feasible(self._surrogates.units, self.random)
        incumbents = Incumbents(self._surrogates, region)
        anchor = incumbents.leaders(self.random)[0]
        metrics = (*objectives, *definition.outcome_limits)
        self.forecasts = {metric: Forecast.of(history, metric).around(anchor) for metric in metrics}
        self._limits = incumbents.limits
        self.keeps_limits = Acquisition(
            None, self._limits.odds({name: _Tail(each) for name, each in self.forecasts.items()})
        )
        self._works = Acquisition(None, incumbents.working_odds(power=1))

    def within_limits(self, units: Array) -> Array:
        return units[self.keeps_limits(units) > np.log(_SAFE)] if len(units) else units

    def safe(self, units: Array) -> Array:
        return self.within_limits(units[self._works(units) > np.log(_WORKS)]) if len(units) else units

    def safety(self, units: Array) -> Array:
        """The margin inside the limits, with each metric off by its standard deviation to either side."""
        moments = {name: each.moments(units) for name, each in self.forecasts.items()}
        margins = []
        for side in (-_CAUTION, _CAUTION):
            targets = {name: means + side * np.sqrt(variances) for name, (means, variances) in moments.items()}
            margins.append(self._limits.margins(targets))
        return np.asarray(np.minimum(*margins))

    def searched(self, worth: Callable[[Array], Array], pool: Array) -> Array:
        """Safe points near the pool's best. With fixed values no trial need be near, so then anywhere."""
        leaders = pool[np.argsort(-worth(pool))[:_LEADERS]]
        box = Box.around(leaders[0], None if self.region.required else _RADIUS, self.region)
        return Search(worth, self.region, box, self._surrogates.units, self.safe, self.random).around(leaders).units


def _proven(history: History, objectives: tuple[str, ...], region: Region, random: np.random.Generator) -> Array:
    """The best results' points, in order."""
    numbers = ranking.pareto(history) if len(objectives) > 1 else ranking.best(history, "".join(objectives), _PROVEN)
    units = region.clipped(history.units[np.array(numbers[-_PROVEN:], dtype=int) - 1])
    return units[region.contains(units)] if region.catalogue else region.project_feasible(units, random)


def _prediction(
    history: History, region: Region, ranked: Array, worth: Callable[[Array], Array] | None
) -> Prediction | None:
    """For the first that is valid on the user's own numbers."""
    params = next((params for unit in ranked for params in roundings(region, unit, worth)), None)
    return None if params is None else predict(history, [params])[0]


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


def _trust(objectives: list[Objective], pool: Array) -> Callable[[Array], Array]:
    """Higher for the better. With several objectives, each runs from 0 to 1 along the front, and the worst counts."""
    if len(objectives) == 1:
        return lambda units: -_cautious_target(objectives[0], units)

    def losses(units: Array) -> Array:
        return np.column_stack([each.warp.inverse(_cautious_target(each, units)).mean(axis=0) for each in objectives])

    in_pool = losses(pool)
    front = in_pool[is_nondominated(in_pool)]
    ideal = front.min(axis=0)
    extents = np.where(np.ptp(front, axis=0) > 0, np.ptp(front, axis=0), [each.warp.range for each in objectives])

    def balance(units: Array) -> Array:
        shares = (losses(units) - ideal) / extents
        return np.asarray(-shares.max(axis=1) - _TIE_BREAK * shares.sum(axis=1))

    return balance


def _cautious_target(objective: Objective, units: Array) -> Array:
    """The mean, plus so many standard deviations over all the samples."""
    means, variances = objective.moments(units)
    return np.asarray(means.mean(axis=0) + _CAUTION * np.sqrt(variances.mean(axis=0) + means.var(axis=0)))
