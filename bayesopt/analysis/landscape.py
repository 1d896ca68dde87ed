"""The model along one parameter, or over two, through the best observed settings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from bayesopt.analysis import ranking
from bayesopt.analysis.forecast import Forecast
from bayesopt.gp.arrays import Array, Mask, Rows
from bayesopt.gp.local import thinned
from bayesopt.optimizer.acquisition import Acquisition
from bayesopt.optimizer.objectives import as_objective
from bayesopt.optimizer.terms import ExpectedImprovement, ImprovementTerm
from bayesopt.space import Choice, Params, Value
from bayesopt.space.rules import Comparison
from bayesopt.study.prediction import MEDIAN_AND_95
from bayesopt.surrogate.history import History
from bayesopt.surrogate.model import Moments
from bayesopt.surrogate.region import Region

# Enough for a smooth chart, and few enough to draw at once.
_SLICE_POINTS = 41
_MAP_SIDE_POINTS = 25
_MAX_LEVELS = 60  # a discrete parameter with no more is shown at every one
_MAX_OBSERVED = 150  # results beside a slice

_LEADERS = 3  # the best results; the first that is no outlier is the centre


@dataclass(frozen=True)
class Slice:
    parameter: str
    values: list[Value]
    quantiles: Array  # (3, values): the median, and the 95% interval's ends
    chances: Array  # of keeping every outcome constraint
    improvement: Array  # expected, times that chance
    trials: Rows  # the numbers of the results beside it
    observed_values: list[Value]
    observed: Array
    is_feasible: Mask
    is_sample: bool  # only some of the results are shown


@dataclass(frozen=True)
class Map:
    """The arrays run row after row, and have NaN where the rules exclude a point."""

    x: list[Value]
    y: list[Value]
    median: Array
    std: Array
    low: Array  # the 95% interval's ends
    high: Array
    chances: Array


def slices(history: History, metric: str, names: Sequence[str]) -> tuple[Params, list[Slice]]:
    """The centre, and a slice through it along each of these parameters that can vary."""
    definition = history.definition
    forecast = Forecast.of(history, metric)
    centre = _centre(history, metric)
    objective = as_objective(forecast, definition.target.get(metric))
    noise = np.zeros_like(forecast.surrogate.noise) if metric in definition.target else forecast.surrogate.noise
    over_centre = ExpectedImprovement(objective.moments(centre[None]).means, noise)
    improvement = Acquisition(ImprovementTerm([objective], over_centre))
    varying = [name for name in names if definition.space[name].size != 1]
    found = [_slice(history, metric, centre, improvement, name) for name in varying]
    return history.encoding.decode(centre), found


def _slice(history: History, metric: str, centre: Array, improvement: Acquisition, name: str) -> Slice:
    encoding = history.encoding
    forecast = Forecast.of(history, metric)
    axis = encoding.axes[name]
    column = encoding.columns[name]
    parameter = history.definition.space[name]
    max_levels = parameter.size if isinstance(parameter, Choice) else _MAX_LEVELS
    places = _coordinates(history, name, _SLICE_POINTS, max_levels)
    centre = _active_centre(history, metric, centre, [name])
    points, is_allowed = _moved(history, centre, [column], places[:, None])
    chances = _feasibility(history, points)

    measured = forecast.results.measured
    rows = np.union1d(thinned(measured, _MAX_OBSERVED), np.intersect1d(_leaders(history, metric), measured))
    units = history.units[rows]
    is_within_bounds = np.abs(units - 0.5).max(axis=1) <= 0.5
    is_on_grid = np.abs(axis.snap(units[:, column]) - units[:, column]) < 0.5 / len(places)
    seen = rows[is_within_bounds & is_on_grid & encoding.active(units)[:, column]]
    return Slice(
        parameter=name,
        values=[axis.decode(place) for place in places[is_allowed]],
        quantiles=forecast.quantiles(forecast.moments(points), np.array(MEDIAN_AND_95))[is_allowed].T,
        chances=chances[is_allowed],
        improvement=(np.exp(improvement(points)) * chances)[is_allowed],
        trials=seen + 1,
        observed_values=[axis.decode(place) for place in history.units[seen, column]],
        observed=forecast.sign * forecast.results.losses[seen],
        is_feasible=history.feasible[seen],
        is_sample=len(rows) < len(measured),
    )


def surface(history: History, metric: str, x: str, y: str) -> Map:
    """The model over a grid of two parameters, with the others at the centre."""
    encoding = history.encoding
    forecast = Forecast.of(history, metric)
    places = {name: _coordinates(history, name, _MAP_SIDE_POINTS, _MAX_LEVELS) for name in (x, y)}
    grid = np.stack(np.meshgrid(*places.values()), axis=-1).reshape(-1, 2)
    centre = _active_centre(history, metric, _centre(history, metric), [x, y])
    points, is_allowed = _moved(history, centre, [encoding.columns[x], encoding.columns[y]], grid)
    quantiles = forecast.quantiles(forecast.moments(points), np.array([*MEDIAN_AND_95, -1, 1]))
    median, low, high, one_std_below, one_std_above = np.where(is_allowed, quantiles.T, np.nan)
    return Map(
        x=[encoding.axes[x].decode(place) for place in places[x]],
        y=[encoding.axes[y].decode(place) for place in places[y]],
        median=median,
        std=(one_std_above - one_std_below) / 2,
        low=low,
        high=high,
        chances=_feasibility(history, points),
    )


def _leaders(history: History, metric: str) -> Rows:
    definition = history.definition
    target = metric if metric in definition.targets else definition.targets[0]
    numbers = ranking.best(history, "" if definition.has_only_limits else target, _LEADERS)
    return np.array([number - 1 for number in numbers], dtype=int)


def _centre_losses(history: History, metric: str) -> Array:
    """The losses by which to choose a centre. An outlier's is NaN, since it may be a typo."""
    targets = history.definition.targets
    return Forecast.of(history, metric).results.losses if metric in targets else history.losses(targets[0])


def _centre(history: History, metric: str) -> Array:
    losses = _centre_losses(history, metric)
    kept = (row for row in _leaders(history, metric) if not np.isnan(losses[row]))
    row = next(kept, np.nan_to_num(losses, nan=np.inf).argmin())
    return np.asarray(history.encoding.snap(history.units[[row]])[0])


def _active_centre(history: History, metric: str, centre: Array, names: Sequence[str]) -> Array:
    """A centre at which these are active: this one, else the best such result, else this one with other parents."""
    encoding = history.encoding
    columns = [encoding.columns[name] for name in names]
    if encoding.active(centre[None])[0, columns].all():
        return centre
    is_active = encoding.active(history.units)[:, columns].all(axis=1)
    losses = np.where(is_active, _centre_losses(history, metric), np.nan)
    if not np.isnan(losses).all():
        return np.asarray(encoding.snap(history.units[[np.nanargmin(losses)]])[0])
    moved = centre.copy()
    waiting = list(names)
    while waiting:
        child = history.definition.space[waiting.pop()]
        for parent, values in child.when.items():
            moved[encoding.columns[parent]] = encoding.axes[parent].encode(values[:1])[0]
            waiting.append(parent)
    return moved


def _feasibility(history: History, points: Array) -> Array:
    """The probability that the true values keep every outcome constraint that has enough results to judge by."""
    chances = np.ones(len(points))
    for metric, limits in history.definition.outcome_limits.items():
        if history.results(metric).are_enough:
            forecast = Forecast.of(history, metric)
            moments = forecast.moments(points)
            low, high = sorted(forecast.sign * limit for limit in limits)
            chances *= _chance_below(forecast, moments, high) - _chance_below(forecast, moments, low)
    return chances


def _chance_below(forecast: Forecast, moments: Moments, loss: float) -> Array:
    count = moments.means.shape[1]
    if np.isinf(loss):
        return np.ones(count) if loss > 0 else np.zeros(count)
    z = (forecast.warp(np.full(count, loss)) - moments.means) / np.sqrt(moments.variances)
    return np.asarray(ndtr(z).mean(axis=0))


def _coordinates(history: History, name: str, count: int, max_levels: int) -> Array:
    """Evenly spaced along one axis, and at every level if there are few."""
    axis = history.encoding.axes[name]
    places = np.linspace(0, 1, count)
    if axis.cells and axis.cells <= max_levels:
        levels = (np.arange(axis.cells) + 0.5) / axis.cells
        places = np.append(levels, places)
    return np.unique(axis.snap(places))


def _moved(history: History, centre: Array, columns: list[int], places: Array) -> tuple[Array, Mask]:
    """Copies of the centre with these columns set, and which of them the rules allow.

    The other columns move to keep any equality, such as a mixture's total.
    """
    encoding = history.encoding
    rules = history.definition.rules
    points = np.tile(centre, (len(places), 1))
    points[:, columns] = places
    equalities = Region(encoding, [rule for rule in rules if isinstance(rule, Comparison) and rule.is_equality])
    points = equalities.project(points, np.random.default_rng(0), held=columns)
    return points, Region(encoding, rules).contains(points)
