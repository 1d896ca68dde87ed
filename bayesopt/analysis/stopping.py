"""Whether a running trial's progress says that it will not end among the best."""

import numpy as np
from scipy.special import ndtr

from bayesopt.gp.arrays import Array
from bayesopt.optimizer import OptimizerState
from bayesopt.optimizer.refitting import Fits
from bayesopt.optimizer.trust_regions import TrustRegions
from bayesopt.space import Params
from bayesopt.study import State
from bayesopt.surrogate import previews
from bayesopt.surrogate.history import History
from bayesopt.surrogate.model import Surrogate
from bayesopt.surrogate.previews import Curve, Readings
from bayesopt.surrogate.shortfall import shortfalls
from bayesopt.surrogate.training import TrainingData

_FEWEST_FINISHED = 2  # curves that have run to their end
_FEWEST_REPORTS = 3
_WARM_UP = 0.1  # of a full run; before that, curves rank settings poorly
_WORTH_FINISHING = 0.2  # the chance of beating the best that a whole run must have; less for what is left of one
_MOST_STOPPED = 2  # in full runs; then one runs to its end, to check that the curves still tell the truth
_STEADY = 0.9  # a curve that keeps this share of its earlier pace is not levelling off


def is_hopeless(history: History, state: OptimizerState, params: Params, curve: Curve) -> bool:
    """The model predicts where the curve will end, from its settings and its progress so far."""
    length = history.derived(_length_to_judge_by)
    if length is None or len(curve) < _FEWEST_REPORTS:
        return False
    (metric,) = history.definition.objectives
    sign = history.definition.sign(metric)
    steps, values = np.array(curve).T
    work, losses = previews.progress(steps), sign * values
    best = np.fmin.reduce(np.where(history.feasible, history.losses(metric), np.inf))
    if not _WARM_UP * length <= work[-1] < length or losses[-1] <= best or _is_slow_starter(work, losses, length, best):
        return False
    readings, unit = Readings.of(curve, sign, is_finished=False), history.encoding.encode([params])
    surrogate = history.derived(_surrogate, state)
    chance = _chance_of_beating(surrogate, unit, shortfalls(readings.work / length), readings.losses, best)
    return bool(chance < _WORTH_FINISHING * (1 - work[-1] / length))


def _length_to_judge_by(history: History) -> float | None:
    """That of a full run; or None while no run should be stopped."""
    finished = history.readings(State.COMPLETED)
    if len(finished) < _FEWEST_FINISHED or history.curve_previews is None:
        return None
    length = float(np.median([readings.length for readings in finished.values()]))
    since = [readings.length for row, readings in history.readings(State.STOPPED).items() if row > max(finished)]
    return length if sum(since) < _MOST_STOPPED * length else None


def _is_slow_starter(work: Array, losses: Array, length: float, best: float) -> bool:
    """It is not levelling off, and at this pace it would catch the best. No earlier curve need have looked like it."""
    first, middle, last = np.interp(np.linspace(work[0], work[-1], 3), work, losses)
    pace = (middle - last) / ((work[-1] - work[0]) / 2)
    return bool(middle - last >= _STEADY * (first - middle) and last - pace * (length - work[-1]) <= best)


def _surrogate(history: History, state: OptimizerState) -> Surrogate:
    data, random = TrainingData(history), np.random.default_rng(0)
    return Fits(data, TrustRegions(data, random).rows, state, random).main.metrics[history.definition.objectives[0]]


def _chance_of_beating(surrogate: Surrogate, unit: Array, shortfalls: Array, losses: Array, best: float) -> float:
    """Conditions the end of the run on these previews of it."""
    units, all_shortfalls = unit.repeat(len(losses) + 1, axis=0), np.append(shortfalls, 0)
    means = surrogate.moments(units, all_shortfalls).means
    covariances = surrogate.covariances(units, all_shortfalls)
    factors = np.linalg.cholesky(covariances + (surrogate.noise[:, :, None] + 1e-6) * np.eye(len(units)))
    surprises = np.linalg.solve(factors[:, :-1, :-1], (surrogate.warp(losses) - means[:, :-1])[:, :, None])[:, :, 0]
    ends = means[:, -1] + np.vecdot(factors[:, -1, :-1], surprises)
    return float(ndtr((surrogate.warp(np.array([best]))[:, 0] - ends) / factors[:, -1, -1]).mean())
