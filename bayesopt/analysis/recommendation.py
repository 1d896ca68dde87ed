"""The settings that the model trusts most."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bayesopt.analysis import ranking
from bayesopt.analysis.forecast import Forecast, steering_surrogates
from bayesopt.analysis.predictions import predict
from bayesopt.gp.arrays import Array
from bayesopt.optimizer.acquisition import Acquisition
from bayesopt.optimizer.box import Box
from bayesopt.optimizer.hypervolume import is_nondominated
from bayesopt.optimizer.incumbents import Incumbents
from bayesopt.optimizer.objectives import Objective, as_objective
from bayesopt.optimizer.rounding import roundings
from bayesopt.optimizer.search import Search
from bayesopt.space import Params
from bayesopt.study import Prediction
from bayesopt.surrogate.history import History
from bayesopt.surrogate.model import Moments
from bayesopt.surrogate.region import Region
from bayesopt.surrogate.training import TrainingData

_CAUTION = 1.0  # standard deviations that count against a recommendation
_SAFE_CHANCE = 0.97  # of keeping every limit; above the 95% promised, since the search ends on this edge
_SAFE_Z = 1.9  # the z-score of that chance
_SUCCESS_CHANCE = 0.95  # that the run works, unless it has been seen to
_MAX_OBSERVED = 200  # the best feasible results that are considered, which bounds the time
_LEADERS = 3  # the best of those, which the search starts from
_RADIUS = 0.15  # of an axis: the search stays this near the best, where results back the model
_ROUNDING_SCALE = 50  # so that rounding may cost a thousandth of the results' standard deviation
_TIE_BREAK = 0.05  # the weight of the objectives' sum beside the worst of them, so that no dominated point wins


def recommend(history: History, objectives: tuple[str, ...], fixed: Params) -> Prediction | None:
    """The best cautious estimate among the points that very likely keep the limits.

    Several objectives are balanced. With none, it is the point most safely inside the limits.
    """
    definition = history.definition
    data = TrainingData(history)
    if not all(data.results[metric].are_enough for metric in (*definition.targets, *definition.outcome_limits)):
        return None
    region = history.region.fixing(fixed)
    safety = _Safety(history, objectives, region)
    observed = safety.within_limits(_best_observed(history, objectives, region, safety.random))
    if len(observed) and len(objectives) == 1 and _is_taken_as_measured(history, objectives[0]) and not fixed:
        return _first_valid(history, region, observed[:1])

    pool = np.vstack([observed, safety.safe(safety.tried)])
    if not len(pool) and len(safety.tried):  # no trial is safe, but a point further inside may be
        pool = safety.search(safety.log_chance_within_limits, safety.tried)
    if not len(pool):
        return None
    models = [as_objective(safety.forecasts[metric], definition.target.get(metric)) for metric in objectives]
    utility = _utility(models, pool) if models else safety.cautious_margins
    pool = np.vstack([pool, safety.search(utility, pool)])
    ranked = pool[np.argsort(-utility(pool), kind="stable")]

    def value_to_keep(units: Array) -> Array:
        return _ROUNDING_SCALE * (utility(units) + safety.log_chance_within_limits(units))

    return _first_valid(history, region, ranked, value_to_keep)


class _Safety:
    """Tells which points of a region are safe to recommend, and searches among them."""

    def __init__(self, history: History, objectives: tuple[str, ...], region: Region) -> None:
        definition = history.definition
        first_metric = (objectives or definition.targets)[0]
        self.random = np.random.default_rng(0)
        self._region = region
        self._surrogates = steering_surrogates(history, Forecast.of(history, first_metric).rows)
        self.tried = region.project_feasible(self._surrogates.units, self.random)
        incumbents = Incumbents(self._surrogates, region)
        leader = incumbents.leaders(self.random)[0]
        metrics = (*objectives, *definition.outcome_limits)
        self.forecasts = {metric: Forecast.of(history, metric).around(leader) for metric in metrics}
        self._limits = incumbents.limits
        heavy_tailed = {metric: _HeavyTailed(forecast) for metric, forecast in self.forecasts.items()}
        self.log_chance_within_limits = Acquisition(terms=self._limits.terms(heavy_tailed))
        self._log_chance_of_success = Acquisition(terms=incumbents.success_terms(power=1))

    def within_limits(self, units: Array) -> Array:
        """Those of the points that very likely keep the limits."""
        if not len(units):
            return units
        return units.compress(self.log_chance_within_limits(units) > np.log(_SAFE_CHANCE), axis=0)

    def safe(self, units: Array) -> Array:
        """Those that very likely work, too."""
        if not len(units):
            return units
        return self.within_limits(units[self._log_chance_of_success(units) > np.log(_SUCCESS_CHANCE)])

    def cautious_margins(self, units: Array) -> Array:
        """The margin inside the limits, with each metric off by its standard deviation to either side."""
        moments = {metric: forecast.moments(units) for metric, forecast in self.forecasts.items()}
        margins = []
        for side in (-_CAUTION, _CAUTION):
            targets = {metric: means + side * np.sqrt(variances) for metric, (means, variances) in moments.items()}
            margins.append(self._limits.margins(targets))
        return np.asarray(np.minimum(*margins))

    def search(self, utility: Callable[[Array], Array], pool: Array) -> Array:
        """Safe points near the pool's best. With fixed values there may be no trial nearby, so it looks anywhere."""
        leaders = pool[np.argsort(-utility(pool))[:_LEADERS]]
        radius = None if self._region.required else _RADIUS
        box = Box.around(leaders[0], radius, self._region)
        return Search(utility, self._region, box, self._surrogates.units, self.safe, self.random).around(leaders).units


def _best_observed(history: History, objectives: tuple[str, ...], region: Region, random: np.random.Generator) -> Array:
    """The best results' points in order, moved into the region."""
    if len(objectives) > 1:
        numbers = ranking.pareto(history)[-_MAX_OBSERVED:]
    else:
        numbers = ranking.best(history, objectives[0] if objectives else "", _MAX_OBSERVED)
    units = region.clipped(history.units[np.array(numbers, dtype=int) - 1])
    return units[region.contains(units)] if region.catalogue else region.project_feasible(units, random)


def _first_valid(
    history: History, region: Region, ranked: Array, value_to_keep: Callable[[Array], Array] | None = None
) -> Prediction | None:
    """The prediction at the first point that is valid on the user's own numbers, once rounded."""
    for unit in ranked:
        params = next(roundings(region, unit, value_to_keep), None)
        if params is not None:
            return predict(history, [params])[0]
    return None


def _is_taken_as_measured(history: History, metric: str) -> bool:
    """Among choices, only replicates or standard errors can tell noise from a combination's own merit."""
    return not (history.encoding.is_smooth.any() or history.is_noisy or history.results(metric).stderr)


@dataclass(frozen=True)
class _HeavyTailed:
    """A forecast as a normal variable, widened so that its quantile at `_SAFE_Z` is that of its Student's t."""

    forecast: Forecast

    def moments(self, units: Array) -> Moments:
        means, variances = self.forecast.moments(units)
        widening = self.forecast.surrogate.student_score(_SAFE_Z) / _SAFE_Z
        return Moments(means, variances * widening**2)


def _utility(objectives: list[Objective], pool: Array) -> Callable[[Array], Array]:
    """Higher for the better. With several objectives, each runs from 0 to 1 along the front, and the worst counts."""
    if len(objectives) == 1:
        return lambda units: -_upper_bound(objectives[0], units)

    def losses(units: Array) -> Array:
        return np.column_stack([each.warp.inverse(_upper_bound(each, units)).mean(axis=0) for each in objectives])

    in_pool = losses(pool)
    front = in_pool[is_nondominated(in_pool)]
    ideal = front.min(axis=0)
    extents = np.ptp(front, axis=0)
    extents = np.where(extents > 0, extents, [objective.warp.range for objective in objectives])

    def balance(units: Array) -> Array:
        shares = (losses(units) - ideal) / extents
        return np.asarray(-shares.max(axis=1) - _TIE_BREAK * shares.sum(axis=1))

    return balance


def _upper_bound(objective: Objective, units: Array) -> Array:
    """A cautious estimate of the target: the mixture's mean, plus `_CAUTION` of its standard deviations."""
    means, variances = objective.moments(units)
    return np.asarray(means.mean(axis=0) + _CAUTION * np.sqrt(variances.mean(axis=0) + means.var(axis=0)))
