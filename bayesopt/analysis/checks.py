"""Each measurement beside what the others predict for it."""

import numpy as np

from bayesopt.analysis.forecast import Forecast
from bayesopt.gp.arrays import Array, Mask, Rows
from bayesopt.study import Check, Estimate
from bayesopt.surrogate.history import History
from bayesopt.surrogate.model import Moments

_SCORES = np.array([0, -1.96, 1.96])
_MOST_TYPOS = 5
_FEWEST_RESULTS = 8
_ABSURD = 3.5  # in normal scores
_MATTERS = 0.25  # of the range of the other results


def check(history: History, metric: str) -> list[Check]:
    """A typo bends the model toward itself, so the worst fit is judged by a model fitted without it."""
    losses, forecast = history.losses(metric), Forecast.of(history, metric)
    typos: tuple[int, ...] = ()
    while len(typos) < _MOST_TYPOS and len(forecast.rows) > _FEWEST_RESULTS:
        worst = _worst_fit(forecast)
        without = Forecast.without(history, metric, (*typos, worst))
        if not _is_absurd(without, losses, history.units, np.array([worst]))[0]:
            break
        forecast, typos = without, (*typos, worst)

    # In a long study, also judge those that the model was not fitted on.
    unseen = np.setdiff1d(history.results(metric).measured, forecast.rows)
    suspects = unseen[_is_absurd(forecast, losses, history.units, unseen) | np.isnan(forecast.results.losses[unseen])]
    rows = np.append(forecast.rows, suspects)
    moments = np.concatenate(
        [forecast.surrogate.leave_one_out(), _measurement(forecast, history.units[suspects])], axis=-1
    )
    predicted = forecast.quantiles(Moments(*moments), _SCORES).tolist()
    measured = (forecast.sign * losses[rows]).tolist()
    return [
        Check(int(rows[i]) + 1, measured[i], Estimate(*predicted[i]), suspect=bool(i >= len(forecast.rows)))
        for i in np.argsort(rows)
    ]


def _worst_fit(forecast: Forecast) -> int:
    means, variances = forecast.surrogate.leave_one_out()
    errors = np.abs(forecast.surrogate.targets - means) / np.sqrt(variances)
    return int(forecast.rows[errors.mean(axis=0).argmax()])


def _measurement(forecast: Forecast, units: Array) -> Moments:
    if not len(units):
        return Moments(*np.zeros((2, len(forecast.surrogate.scores), 0)))
    return forecast.measurement(units, forecast.surrogate.moments(units))


def _is_absurd(forecast: Forecast, losses: Array, units: Array, rows: Rows) -> Mask:
    """Far outside the samples' usual interval, and by an amount that matters beside the spread of the other results."""
    means, variances = _measurement(forecast, units[rows])
    reach = forecast.surrogate.student_score(_ABSURD) * np.sqrt(variances)
    low, high = (np.median(forecast.surrogate.warp.inverse(means + side * reach), axis=0) for side in (-1, 1))
    margin = _MATTERS * np.ptp(losses[forecast.rows])
    return np.asarray((losses[rows] < low - margin) | (losses[rows] > high + margin))
