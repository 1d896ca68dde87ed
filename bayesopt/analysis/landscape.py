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
from bayesopt.optimizer.objectives import aimed
from bayesopt.optimizer.terms import Gain, Improvement
from bayesopt.space import Choice, Params, Value
from bayesopt.space.rules import Comparison
from bayesopt.study.prediction import MEDIAN_AND_95
from bayesopt.surrogate.history import History
from bayesopt.surrogate.region import Region

_ALONG = 41  # places on a slice
_ACROSS = 25  # places on each side of a map
_MOST_LEVELS = 60  # a discrete parameter with no more is shown at every one
_OBSERVED = 150  # results beside a slice
_LEADERS = 3  # the best results, one of which is the centre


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
    is_sample: bool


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


def slices(history: History, metric: str) -> tuple[Params, list[Slice]]:
    definition, forecast = history.definition, Forecast.of(history, metric)
    centre = _centre(history, metric)
    objective = aimed(forecast, definition.target.get(metric))
    noise = forecast.surrogate.noise * (metric not in definition.target)
    gain = Gain([objective], Improvement(objective.moments(centre[None]).means, noise))
    varying = [name for name, parameter in definition.space.items() if parameter.size != 1]
    found = [_slice(history, metric, centre, Acquisition(gain, []), name) for name in varying]
    return history.encoding.decode(centre), found


def _slice(history: History, metric: str, centre: Array, improvement: Acquisition, name: str) -> Slice:
    encoding, forecast = history.encoding, Forecast.of(history, metric)
    axis, column = encoding.axes[name], encoding.columns[name]
    parameter = history.definition.space[name]
    places = _places(history, name, _ALONG, parameter.size if isinstance(parameter, Choice) else _MOST_LEVELS)
    points, is_allowed = _moved(history, _activating(history, metric, centre, [name]), [column], places[:, None])
    chances = _chances(history, points)

    measured = forecast.results.measured
    rows = np.union1d(thinned(measured, _OBSERVED), np.intersect1d(_leaders(history, metric), measured))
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
    forecast, encoding = Forecast.of(history, metric), history.encoding
    places = {name: _places(history, name, _ACROSS, _MOST_LEVELS) for name in (x, y)}
    grid = np.stack(np.meshgrid(*places.values()), axis=-1).reshape(-1, 2)
    centre = _activating(history, metric, _centre(history, metric), [x, y])
    points, is_allowed = _moved(history, centre, [encoding.columns[x], encoding.columns[y]], grid)
    quantiles = forecast.quantiles(forecast.moments(points), np.array([*MEDIAN_AND_95, -1, 1]))
    median, low, high, below, above = np.where(is_allowed, quantiles.T, np.nan)
    across, up = ([encoding.axes[name].decode(each) for each in places[name]] for name in (x, y))
    return Map(across, up, median, (above - below) / 2, low, high, _chances(history, points))


def _leaders(history: History, metric: str) -> Rows:
    definition = history.definition
    target = metric if metric in definition.targets else definition.targets[0]
    numbers = ranking.best(history, "" if definition.has_only_limits else target, _LEADERS)
    return np.array([number - 1 for number in numbers], dtype=int)


def _losses(history: History, metric: str) -> Array:
    """By which to choose a centre. A typo is no place to look from, so it is NaN."""
    targets = history.definition.targets
    return Forecast.of(history, metric).results.losses if metric in targets else history.losses(targets[0])


def _centre(history: History, metric: str) -> Array:
    losses = _losses(history, metric)
    kept = (row for row in _leaders(history, metric) if not np.isnan(losses[row]))
    row = next(kept, np.nan_to_num(losses, nan=np.inf).argmin())
    return np.asarray(history.encoding.snap(history.units[[row]])[0])


def _activating(history: History, metric: str, centre: Array, names: Sequence[str]) -> Array:
    """A centre at which these apply: this one, else the best such result, else this one with other parents."""
    encoding, space = history.encoding, history.definition.space
    columns = [encoding.columns[name] for name in names]
    if encoding.active(centre[None])[0, columns].all():
        return centre
    losses = np.where(encoding.active(history.units)[:, columns].all(axis=1), _losses(history, metric), np.nan)
    if not np.isnan(losses).all():
        return np.asarray(encoding.snap(history.units[[np.nanargmin(losses)]])[0])
    moved, waiting = centre.copy(), list(names)
    while waiting:
        for parent, values in space[waiting.pop()].when.items():
            moved[encoding.columns[parent]] = encoding.axes[parent].encode(values[:1])[0]
            waiting.append(parent)
    return moved


def _chances(history: History, points: Array) -> Array:
    """That the true values keep every outcome constraint, among those with enough results to judge."""
    chances = np.ones(len(points))
    for metric, limits in history.definition.outcome_limits.items():
        if history.results(metric).are_enough:
            forecast = Forecast.of(history, metric)
            means, variances = forecast.moments(points)
            low, high = sorted(forecast.sign * limit for limit in limits)
            below = [
                ndtr((forecast.warp(np.full(len(points), end)) - means) / np.sqrt(variances)).mean(axis=0)
                if np.isfinite(end)
                else float(end > 0)
                for end in (low, high)
            ]
            chances *= below[1] - below[0]
    return chances


def _places(history: History, name: str, count: int, most_levels: int) -> Array:
    axis = history.encoding.axes[name]
    levels = (np.arange(axis.cells) + 0.5) / axis.cells if axis.cells and axis.cells <= most_levels else np.zeros(0)
    return np.unique(axis.snap(np.append(levels, np.linspace(0, 1, count))))


def _moved(history: History, centre: Array, columns: list[int], places: Array) -> tuple[Array, Mask]:
    """The centre with these columns set. The others make up any equality, such as a mixture's total."""
    encoding, rules = history.encoding, history.definition.rules
    points = np.tile(centre, (len(places), 1))
    points[:, columns] = places
    equalities = Region(encoding, [rule for rule in rules if isinstance(rule, Comparison) and rule.is_equality])
    points = equalities.project(points, np.random.default_rng(0), held=columns)
    return points, Region(encoding, rules).contains(points)
