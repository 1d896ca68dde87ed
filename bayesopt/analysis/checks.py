"""Each measurement beside what the others predict for it."""

import numpy as np

from bayesopt.analysis.forecast import Forecast
from bayesopt.gp.arrays import Array, Rows
from bayesopt.study import Check, Estimate
from bayesopt.surrogate.history import History

_SCORES = np.array([0, -1.96, 1.96])
_MOST_ROUNDS = 5
_LEAST_RESULTS = 8


def check(history: History, metric: str) -> list[Check]:
    """A typo bends the model toward itself, so the worst fit is judged by a model fitted without it."""
    losses, forecast, typos = history.losses(metric), Forecast.of(history, metric), list[int]()
    while len(typos) < _MOST_ROUNDS and len(forecast.rows) > _LEAST_RESULTS:
        mean, std = forecast.left_out()
        worst = int(forecast.rows[np.argmax(np.abs(forecast.model.warp(losses[forecast.rows]) - mean) / std)])
        without = Forecast.without(history, metric, [*typos, worst])
        if not _is_absurd(without, losses, history.units, np.array([worst]))[0]:
            break
        forecast, typos = without, [*typos, worst]
    unseen = np.setdiff1d(history.results(metric).measured, forecast.rows)
    if len(unseen):  # in a long study, also judge those that the model was not fitted on
        unseen = unseen[_is_absurd(forecast, losses, history.units, unseen) | np.isnan(forecast.results.losses[unseen])]
    rows = np.append(forecast.rows, unseen)
    mean, std = np.hstack([forecast.left_out(), _measurement(forecast, history.units[unseen])])
    predicted, measured = forecast.quantiles(mean, std, _SCORES).tolist(), (forecast.sign * losses[rows]).tolist()
    return [
        Check(int(rows[i]) + 1, measured[i], Estimate(*predicted[i]), suspect=bool(i >= len(forecast.rows)))
        for i in np.argsort(rows)
    ]


def _measurement(forecast: Forecast, units: Array) -> tuple[Array, Array]:
    if not len(units):
        return np.zeros(0), np.zeros(0)
    mean, std = forecast.model.posterior.predict(forecast.model.inputs(forecast.model.encoding.features(units)))
    return mean, np.sqrt(std**2 + forecast.noise(units))


def _is_absurd(forecast: Forecast, losses: Array, units: Array, rows: Rows) -> np.ndarray:
    """Far outside its interval, and by an amount that matters beside the spread of the other results."""
    low, high = forecast.quantiles(*_measurement(forecast, units[rows]), np.array([-3.5, 3.5])).T
    measured, margin = forecast.sign * losses[rows], 0.25 * np.ptp(losses[forecast.rows])
    return np.asarray((measured < low - margin) | (measured > high + margin))
