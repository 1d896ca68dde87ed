"""The model along one parameter, or over two, through the best observed settings."""

from dataclasses import dataclass

import numpy as np

from bayesopt.analysis import ranking
from bayesopt.analysis.forecast import Forecast
from bayesopt.gp.arrays import Array, Mask
from bayesopt.gp.improvement import log_expected_improvement
from bayesopt.gp.local import thinned
from bayesopt.space import Params, Value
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
    doubt: Array


def slices(history: History, metric: str) -> tuple[Params, list[Slice]]:
    forecast, encoding, centre = Forecast.of(history, metric), history.encoding, _centre(history, metric)
    best, shown = forecast.latent(centre[None])[0][0], thinned(forecast.results.measured, _OBSERVED)
    shown = shown[np.abs(history.units[shown] - 0.5).max(axis=1) <= 0.5]  # within the bounds
    found = []
    for name in encoding.decode(centre):
        axis, column = encoding.axes[name], encoding.columns[name]
        if len(places := _places(history, name, _ALONG)) > 1:
            points, is_allowed = _moved(history, centre, [column], places[:, None])
            mean, std = forecast.latent(points)
            seen = shown[encoding.active(history.units[shown])[:, column]]
            seen = seen[
                np.abs(axis.snap(history.units[seen, column]) - history.units[seen, column]) < 0.5 / len(places)
            ]
            found.append(
                Slice(
                    name,
                    [axis.decode(place) for place in places[is_allowed]],
                    forecast.quantiles(mean, std, np.array([0, -1.96, 1.96]))[is_allowed].T,
                    np.exp(log_expected_improvement(mean, std**2, best)[0])[is_allowed],
                    [axis.decode(place) for place in history.units[seen, column]],
                    forecast.sign * forecast.results.losses[seen],
                )
            )
    return encoding.decode(centre), found


def surface(history: History, metric: str, x: str, y: str) -> Map:
    forecast, encoding = Forecast.of(history, metric), history.encoding
    across, up = _places(history, x, _ACROSS), _places(history, y, _ACROSS)
    grid = np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)
    points, is_allowed = _moved(history, _centre(history, metric), [encoding.columns[x], encoding.columns[y]], grid)
    median, low, high = np.where(
        is_allowed, forecast.quantiles(*forecast.latent(points), np.array([0, -1, 1])).T, np.nan
    )
    return Map(
        [encoding.axes[x].decode(each) for each in across],
        [encoding.axes[y].decode(each) for each in up],
        median,
        (high - low) / 2,
    )


def _centre(history: History, metric: str) -> Array:
    """A typo is no place to look from, so this is the best result that the model kept."""
    target = metric if metric in history.definition.targets else history.definition.targets[0]
    losses = Forecast.of(history, metric).results.losses if target == metric else history.losses(target)
    rows = [number - 1 for number in ranking.best(history, target, 3) if not np.isnan(losses[number - 1])]
    return np.asarray(
        history.encoding.snap(history.units[rows or [int(np.nan_to_num(losses, nan=np.inf).argmin())]])[0]
    )


def _places(history: History, name: str, count: int) -> Array:
    axis = history.encoding.axes[name]
    places = (np.arange(axis.cells) + 0.5) / axis.cells if axis.cells and axis.cells <= 60 else np.zeros(0)
    return np.unique(axis.snap(np.append(places, np.linspace(0, 1, count))))


def _moved(history: History, centre: Array, columns: list[int], places: Array) -> tuple[Array, Mask]:
    """The centre with these columns set. The others make up any equality, such as a mixture's total."""
    encoding, comparisons = history.encoding, history.definition.comparisons
    points = np.tile(centre, (len(places), 1))
    points[:, columns] = places
    equalities = Region(encoding, [comparison for comparison in comparisons if comparison.is_equality])
    points = equalities.mended(points, np.random.default_rng(0), held=columns)
    return points, Region(encoding, comparisons).contains(points)
