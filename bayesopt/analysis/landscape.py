"""The model along one parameter, or over two, through the best observed settings."""

from dataclasses import dataclass

import numpy as np

from bayesopt.analysis import ranking
from bayesopt.analysis.forecast import Forecast
from bayesopt.gp.arrays import Array, Mask
from bayesopt.gp.local import thinned
from bayesopt.optimizer.acquisition import Acquisition
from bayesopt.optimizer.objectives import aimed
from bayesopt.optimizer.terms import Gain, Improvement
from bayesopt.space import Params, Value
from bayesopt.space.rules import Comparison
from bayesopt.surrogate.history import History
from bayesopt.surrogate.region import Region

_ALONG, _ACROSS, _OBSERVED = 41, 25, 150


@dataclass(frozen=True)
class Slice:
    parameter: str
    values: list[Value]
    quantiles: Array  # (3, values): the median, and the 95% interval's ends
    improvement: Array
    observed_values: list[Value]
    observed: Array


@dataclass(frozen=True)
class Map:
    x: list[Value]
    y: list[Value]
    median: Array
    std: Array


def slices(history: History, metric: str) -> tuple[Params, list[Slice]]:
    forecast, centre = Forecast.of(history, metric), _centre(history, metric)
    params, objective = history.encoding.decode(centre), aimed(forecast, history.definition.target.get(metric))
    noise = forecast.surrogate.noise * (metric not in history.definition.target)
    gain = Gain([objective], Improvement(objective.moments(centre[None]).means, noise))
    varying = [name for name in params if history.definition.space[name].size != 1]
    return params, [_slice(history, forecast, centre, Acquisition(gain, []), name) for name in varying]


def _slice(history: History, forecast: Forecast, centre: Array, improvement: Acquisition, name: str) -> Slice:
    encoding, places = history.encoding, _places(history, name, _ALONG)
    axis, column = encoding.axes[name], encoding.columns[name]
    points, is_allowed = _moved(history, centre, [column], places[:, None])
    moments = forecast.moments(points)
    units = history.units[rows := thinned(forecast.results.measured, _OBSERVED)]
    is_within_bounds = np.abs(units - 0.5).max(axis=1) <= 0.5
    is_on_grid = np.abs(axis.snap(units[:, column]) - units[:, column]) < 0.5 / len(places)
    seen = rows[is_within_bounds & is_on_grid & encoding.active(units)[:, column]]
    return Slice(
        name,
        [axis.decode(place) for place in places[is_allowed]],
        forecast.quantiles(moments, np.array([0, -1.96, 1.96]))[is_allowed].T,
        np.exp(improvement(points))[is_allowed],
        [axis.decode(place) for place in history.units[seen, column]],
        forecast.sign * forecast.results.losses[seen],
    )


def surface(history: History, metric: str, x: str, y: str) -> Map:
    forecast, encoding = Forecast.of(history, metric), history.encoding
    places = {name: _places(history, name, _ACROSS) for name in (x, y)}
    grid = np.stack(np.meshgrid(*places.values()), axis=-1).reshape(-1, 2)
    points, is_allowed = _moved(history, _centre(history, metric), [encoding.columns[x], encoding.columns[y]], grid)
    quantiles = forecast.quantiles(forecast.moments(points), np.array([0, -1, 1]))
    median, low, high = np.where(is_allowed, quantiles.T, np.nan)
    across, up = ([encoding.axes[name].decode(each) for each in places[name]] for name in (x, y))
    return Map(across, up, median, (high - low) / 2)


def _centre(history: History, metric: str) -> Array:
    """A typo is no place to look from, so this is the best result that the model kept."""
    target = metric if metric in history.definition.targets else history.definition.targets[0]
    losses = Forecast.of(history, metric).results.losses if target == metric else history.losses(target)
    ranked = ranking.best(history, "" if history.definition.has_only_limits else target, 3)
    rows = (number - 1 for number in ranked if not np.isnan(losses[number - 1]))
    row = next(rows, int(np.nan_to_num(losses, nan=np.inf).argmin()))
    return np.asarray(history.encoding.snap(history.units[[row]])[0])


def _places(history: History, name: str, count: int) -> Array:
    axis = history.encoding.axes[name]
    places = (np.arange(axis.cells) + 0.5) / axis.cells if axis.cells and axis.cells <= 60 else np.zeros(0)
    return np.unique(axis.snap(np.append(places, np.linspace(0, 1, count))))


def _moved(history: History, centre: Array, columns: list[int], places: Array) -> tuple[Array, Mask]:
    """The centre with these columns set. The others make up any equality, such as a mixture's total."""
    encoding, rules = history.encoding, history.definition.rules
    points = np.tile(centre, (len(places), 1))
    points[:, columns] = places
    equalities = Region(encoding, [rule for rule in rules if isinstance(rule, Comparison) and rule.is_equality])
    points = equalities.project(points, np.random.default_rng(0), held=columns)
    return points, Region(encoding, rules).contains(points)
