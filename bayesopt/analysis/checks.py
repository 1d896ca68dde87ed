"""Each measurement beside what the others predict for it, and which ones look like typos."""

import numpy as np
from scipy.special import ndtr, stdtr

from bayesopt.analysis.forecast import Forecast
from bayesopt.gp.arrays import Array, Mask, Rows
from bayesopt.study import Check, Estimate
from bayesopt.study.prediction import MEDIAN_AND_95
from bayesopt.surrogate.history import History
from bayesopt.surrogate.mixture import widened
from bayesopt.surrogate.model import Moments

_MAX_TYPOS = 5  # each takes up to three more fits to find
_MIN_RESULTS = 8  # that must be left to judge another by
_MAX_UNSEEN = 12  # of the results that a long study's model does not hold, the worst so many are judged
_DECIMAL_SLIPS = (0.1, 10)

# Tail probabilities, from z-scores. benchmarks/answers.py counts the typos found and the false alarms.
_ODD = ndtr(-1.5)  # a result that fits better than this, even while it bends the model, is no typo
_ABSURD = ndtr(-4.6)  # a result that fits worse than this is one
_UNLIKELY = ndtr(-3.3)  # enough for a result that would fit with its decimal point moved
_PLAUSIBLE = ndtr(-1.5)  # how well it must fit then
_MIN_ERROR = 0.4  # of the range of the other results; a smaller error does little harm
_LONG_TAIL = 2.5  # how many times farther from the median the worst result lies than the best


def check_every_metric(history: History) -> list[Check]:
    """The first target's checks, and the other metrics' suspects."""
    first, *others = history.definition.metrics
    checks = check(history, first)
    for metric in others:
        if len(history.results(metric).measured) > _MIN_RESULTS:
            checks += [each for each in check(history, metric) if each.suspect]
    return sorted(checks, key=lambda each: each.trial)


def check(history: History, metric: str) -> list[Check]:
    """For the results that the model holds, and for any others that are suspect, in the order of their trials."""
    losses = history.definition.sign(metric) * history.values(metric)
    forecast = _without_typos(Forecast.of(history, metric))
    is_preview = history.encoding.shortfalls(history.units) > 0
    unseen = _worst_unseen(forecast, history.units, np.where(is_preview, np.nan, losses))
    typos = unseen[_is_typo(forecast, history.units[unseen], losses[unseen])]
    low, high = forecast.results.bounds
    is_impossible = (losses < low) | (losses > high)
    unseen_suspects = np.union1d(typos, np.setdiff1d(np.flatnonzero(is_impossible), forecast.rows))

    rows = np.append(forecast.rows, unseen_suspects)
    of_seen = forecast.surrogate.leave_one_out()
    of_unseen = _measurement(forecast, history.units[unseen_suspects])
    moments = Moments(*np.concatenate([of_seen, of_unseen], axis=-1))
    predicted = forecast.quantiles(moments, np.array(MEDIAN_AND_95)).tolist()
    measured = (forecast.sign * losses[rows]).tolist()
    is_suspect = np.isin(rows, unseen_suspects) | is_impossible[rows]
    return [
        Check(int(rows[i]) + 1, measured[i], Estimate(*predicted[i]), bool(is_suspect[i]), metric)
        for i in np.argsort(rows)
    ]


def _without_typos(forecast: Forecast) -> Forecast:
    for _ in range(min(_MAX_TYPOS, len(forecast.rows) - _MIN_RESULTS)):
        cleaner = _without_one_typo(forecast)
        if cleaner is None:
            break
        forecast = cleaner
    return forecast


def _without_one_typo(forecast: Forecast) -> Forecast | None:
    """A typo bends the model toward itself, so each odd result is judged by a model fitted without it."""
    results = forecast.results
    for row in _odd_rows(forecast):
        without = forecast.without(row)
        if _is_typo(without, results.units[[row]], results.losses[[row]])[0]:
            return without
    return None


def _odd_rows(forecast: Forecast) -> list[int]:
    """Those that fit badly among the worst fit and the two extremes, which a warp can make look ordinary."""
    losses = forecast.surrogate.results.losses
    tails = _tail_probabilities(forecast, forecast.surrogate.leave_one_out(), losses)
    places = dict.fromkeys([tails.argmin(), losses.argmax(), losses.argmin()])
    return [int(forecast.rows[place]) for place in places if tails[place] < _ODD]


def _worst_unseen(forecast: Forecast, units: Array, losses: Array) -> Rows:
    """Of the results that the model was not fitted on: all that it set aside, and those that it predicts worst."""
    set_aside = np.flatnonzero(np.isnan(forecast.results.losses) & ~np.isnan(losses))
    others = np.setdiff1d(forecast.results.measured, forecast.rows)
    if not len(others):
        return set_aside
    errors = np.abs(forecast.rough_losses(units[others]) - losses[others])
    return np.append(set_aside, others[np.argsort(-errors)[:_MAX_UNSEEN]])


def _is_typo(forecast: Forecast, units: Array, losses: Array) -> Mask:
    """Far outside its interval, and by an amount that matters beside the spread of the other results."""
    moments = _measurement(forecast, units)
    others = forecast.surrogate.results.losses
    expected = np.median(forecast.surrogate.warp.inverse(moments.means), axis=0)
    matters = np.abs(losses - expected) > _MIN_ERROR * np.ptp(others)

    tails = _tail_probabilities(forecast, moments, losses)
    tails_if_moved = [_tail_probabilities(forecast, moments, losses * factor) for factor in _DECIMAL_SLIPS]
    fits_if_moved = np.maximum(*tails_if_moved) > _PLAUSIBLE
    # In a skewed metric, such as an error, a true result can be ten times worse than the rest.
    best, median, worst = np.quantile(others, [0, 0.5, 1])
    is_in_long_tail = (losses > worst) & (worst - median > _LONG_TAIL * (median - best))
    is_decimal_slip = fits_if_moved & (tails < _UNLIKELY) & ~is_in_long_tail
    return np.asarray(matters & ((tails < _ABSURD) | is_decimal_slip))


def _measurement(forecast: Forecast, units: Array) -> Moments:
    """Predicted only from the results that the surrogate holds, so a result under judgement has no say."""
    if not len(units):
        return Moments(*np.zeros((2, len(forecast.surrogate.scores), 0)))
    return forecast.measurement(units, widened(forecast.surrogate, forecast.surrogate.moments(units)))


def _tail_probabilities(forecast: Forecast, moments: Moments, losses: Array) -> Array:
    """The chance of a measurement at least as far out on its side."""
    errors = np.abs(forecast.surrogate.warp(losses) - moments.means) / np.sqrt(moments.variances)
    return np.asarray(stdtr(forecast.surrogate.degrees_of_freedom, -errors).mean(axis=0))
