"""Each measurement beside what the others predict for it."""

import numpy as np
from scipy.special import ndtr, stdtr

from bayesopt.analysis.forecast import Forecast
from bayesopt.gp.arrays import Array, Mask, Rows
from bayesopt.study import Check, Estimate
from bayesopt.study.prediction import MEDIAN_AND_95
from bayesopt.surrogate.history import History
from bayesopt.surrogate.mixture import widened
from bayesopt.surrogate.model import Moments

_MOST_TYPOS = 5
_FEWEST_RESULTS = 8
_UNSEEN = 12  # of a long study's other results, so many that fit worst are judged
# Tail probabilities, written as normal scores. benchmarks/answers.py counts the typos found and the false alarms.
_ODD = ndtr(-1.5)  # a result that fits better than this, even while it bends the model, is no typo
_ABSURD = ndtr(-4.6)
_UNLIKELY = ndtr(-3.3)  # enough for a result that would fit with its decimal point moved
_FITTING = ndtr(-1.5)
_MATTERS = 0.4  # of the range of the other results
_LONG_TAIL = 2.5  # how many times farther from the median one end of the results lies than the other


def check_every_metric(history: History) -> list[Check]:
    """The first target's checks, and the other metrics' suspects."""
    first, *others = history.definition.metrics
    checks = check(history, first)
    for metric in others:
        if len(history.results(metric).measured) > _FEWEST_RESULTS:
            checks += [each for each in check(history, metric) if each.suspect]
    return sorted(checks, key=lambda each: each.trial)


def check(history: History, metric: str) -> list[Check]:
    losses = history.definition.sign(metric) * history.values(metric)
    forecast = _without_typos(Forecast.of(history, metric))
    unseen = _worst_unseen(
        forecast, history.units, np.where(history.encoding.shortfalls(history.units) > 0, np.nan, losses)
    )
    low, high = forecast.results.bounds
    is_impossible = (losses < low) | (losses > high)
    suspects = unseen[_is_typo(forecast, history.units[unseen], losses[unseen])]
    suspects = np.union1d(suspects, np.setdiff1d(np.flatnonzero(is_impossible), forecast.rows))
    rows = np.append(forecast.rows, suspects)
    moments = [forecast.surrogate.leave_one_out(), _measurement(forecast, history.units[suspects])]
    predicted = forecast.quantiles(Moments(*np.concatenate(moments, axis=-1)), np.array(MEDIAN_AND_95)).tolist()
    measured = (forecast.sign * losses[rows]).tolist()
    is_suspect = np.isin(rows, suspects) | is_impossible[rows]
    return [
        Check(int(rows[i]) + 1, measured[i], Estimate(*predicted[i]), bool(is_suspect[i]), metric)
        for i in np.argsort(rows)
    ]


def _without_typos(forecast: Forecast) -> Forecast:
    """A typo bends the model toward itself, so each odd result is judged by a model fitted without it."""
    for _ in range(min(_MOST_TYPOS, len(forecast.rows) - _FEWEST_RESULTS)):
        results = forecast.results
        for row in _odd_rows(forecast):
            without = forecast.without(row)
            if _is_typo(without, results.units[[row]], results.losses[[row]])[0]:
                forecast = without
                break
        else:
            break
    return forecast


def _odd_rows(forecast: Forecast) -> list[int]:
    """The worst fit; and the two extremes, which a warp can make look ordinary."""
    losses = forecast.surrogate.results.losses
    tails = _tails(forecast, forecast.surrogate.leave_one_out(), losses)
    places = dict.fromkeys([tails.argmin(), losses.argmax(), losses.argmin()])
    return [int(forecast.rows[place]) for place in places if tails[place] < _ODD]


def _worst_unseen(forecast: Forecast, units: Array, losses: Array) -> Rows:
    """Of the results that the model was not fitted on: all that it set aside, and those that it predicts worst."""
    set_aside = np.flatnonzero(np.isnan(forecast.results.losses) & ~np.isnan(losses))
    others = np.setdiff1d(forecast.results.measured, forecast.rows)
    if not len(others):
        return set_aside
    errors = np.abs(forecast.rough_losses(units[others]) - losses[others])
    return np.append(set_aside, others[np.argsort(-errors)[:_UNSEEN]])


def _is_typo(forecast: Forecast, units: Array, losses: Array) -> Mask:
    """Far outside its interval, and by an amount that matters beside the spread of the other results."""
    moments, others = _measurement(forecast, units), forecast.surrogate.results.losses
    tails = _tails(forecast, moments, losses)
    moved = [_tails(forecast, moments, losses * factor) for factor in (0.1, 10)]
    fits_if_moved = np.maximum(*moved) > _FITTING
    expected = np.median(forecast.surrogate.warp.inverse(moments.means), axis=0)
    matters = np.abs(losses - expected) > _MATTERS * np.ptp(others)
    low, median, high = np.quantile(others, [0, 0.5, 1])
    is_in_long_tail = (losses > high) & (high - median > _LONG_TAIL * (median - low))  # as errors often have
    return np.asarray(matters & ((tails < _ABSURD) | (fits_if_moved & (tails < _UNLIKELY) & ~is_in_long_tail)))


def _measurement(forecast: Forecast, units: Array) -> Moments:
    """From the results that the hyperparameters were sampled on, which a judged result is never among."""
    if not len(units):
        return Moments(*np.zeros((2, len(forecast.surrogate.scores), 0)))
    return forecast.measurement(units, widened(forecast.surrogate, forecast.surrogate.moments(units)))


def _tails(forecast: Forecast, moments: Moments, losses: Array) -> Array:
    """The chance of a measurement at least as far out on its side."""
    errors = np.abs(forecast.surrogate.warp(losses) - moments.means) / np.sqrt(moments.variances)
    return np.asarray(stdtr(forecast.surrogate.degrees_of_freedom, -errors).mean(axis=0))
