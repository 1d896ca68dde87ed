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

_MIN_FINISHED = 2  # curves that have run to their end, to show how a curve foretells its result
_MIN_REPORTS = 3  # fewer cannot show whether a curve is levelling off
_WARM_UP = 0.1  # of a full run; before that, curves rank settings poorly
_WORTH_FINISHING = 0.2  # the chance of beating the best that a whole run must have; less for what is left of one
_MAX_STOPPED = 2  # in full runs; then one runs to its end, to check that the curves still tell the truth
_STEADY = 0.9  # a curve that keeps this share of its earlier pace is not levelling off
_JITTER = 1e-6  # previews of one run are nearly collinear


def is_hopeless(history: History, state: OptimizerState, params: Params, curve: Curve) -> bool:
    """The model predicts where the curve will end, from its settings and its progress so far."""
    length = history.derived(_length_to_judge_by)
    if length is None or len(curve) < _MIN_REPORTS:
        return False
    (metric,) = history.definition.objectives
    sign = history.definition.sign(metric)
    steps, values = np.array(curve).T
    work = previews.progress(steps)
    losses = sign * values
    best = np.fmin.reduce(np.where(history.feasible, history.losses(metric), np.inf))
    if not _WARM_UP * length <= work[-1] < length:
        return False
    if losses[-1] <= best or _is_slow_starter(work, losses, length, best):
        return False
    readings = Readings.of(curve, sign, is_finished=False)
    unit = history.encoding.encode([params])
    surrogate = history.derived(_surrogate, state)
    chance = _chance_of_beating(surrogate, unit, shortfalls(readings.work / length), readings.losses, best)
    share_left = 1 - work[-1] / length
    return bool(chance < _WORTH_FINISHING * share_left)


def _length_to_judge_by(history: History) -> float | None:
    """The length of a full run, or None while no run should be stopped."""
    finished = history.readings(State.COMPLETED)
    if len(finished) < _MIN_FINISHED or history.curve_previews is None:
        return None
    length = float(np.median([readings.length for readings in finished.values()]))
    last_finished = max(finished)
    stopped = history.readings(State.STOPPED)
    stopped_work = sum(readings.length for row, readings in stopped.items() if row > last_finished)
    return length if stopped_work < _MAX_STOPPED * length else None


def _is_slow_starter(work: Array, losses: Array, length: float, best: float) -> bool:
    """Whether it is not levelling off, and would catch the best at this pace. The model may know no curve like it."""
    first, middle, last = np.interp(np.linspace(work[0], work[-1], 3), work, losses)
    is_steady = middle - last >= _STEADY * (first - middle)
    pace = (middle - last) / ((work[-1] - work[0]) / 2)
    projected_end = last - pace * (length - work[-1])
    return bool(is_steady and projected_end <= best)


def _surrogate(history: History, state: OptimizerState) -> Surrogate:
    """The optimizer's own, continued from its state. A forecast would be too slow to fit during a run."""
    data = TrainingData(history)
    random = np.random.default_rng(0)
    rows = TrustRegions(data, random).rows
    return Fits(data, rows, state, random).main.metrics[history.definition.objectives[0]]


def _chance_of_beating(surrogate: Surrogate, unit: Array, shortfalls: Array, losses: Array, best: float) -> float:
    """That the run ends below `best`, given these previews of it."""
    # The joint normal of the previews and, last, the end of the run.
    units = unit.repeat(len(losses) + 1, axis=0)
    all_shortfalls = np.append(shortfalls, 0)
    means = surrogate.moments(units, all_shortfalls).means
    noise = (surrogate.noise[:, :, None] + _JITTER) * np.eye(len(units))
    factors = np.linalg.cholesky(surrogate.covariances(units, all_shortfalls) + noise)
    # The last row of its Cholesky factor conditions the end on the previews.
    errors = surrogate.warp(losses) - means[:, :-1]
    whitened = np.linalg.solve(factors[:, :-1, :-1], errors[:, :, None])[:, :, 0]
    end_means = means[:, -1] + np.vecdot(factors[:, -1, :-1], whitened)
    end_stds = factors[:, -1, -1]
    to_beat = surrogate.warp(np.array([best]))[:, 0]
    return float(ndtr((to_beat - end_means) / end_stds).mean())
