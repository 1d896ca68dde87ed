"""Whether more trials are likely to pay. Each reason is the one that decides its verdict."""

import numpy as np

from bayesopt.analysis import ranking
from bayesopt.analysis.forecast import Forecast, steering_surrogates
from bayesopt.analysis.recommendation import recommend
from bayesopt.gp.arrays import Array
from bayesopt.optimizer.acquisition import Acquisition
from bayesopt.optimizer.incumbents import Incumbents
from bayesopt.optimizer.search import Box, Search
from bayesopt.study import Advice, State
from bayesopt.surrogate.history import History
from bayesopt.surrogate.listing import GaveUp
from bayesopt.surrogate.mixture import Mixture
from bayesopt.surrogate.model import Surrogate
from bayesopt.surrogate.training import TrainingData

# benchmarks/answers.py counts the stops that come too early under these figures.
_WORTH_HAVING = 0.02  # of the progress so far
_NOTICEABLE = 0.005  # likewise; a smaller gain does not end a stall
_STALL = 0.4  # the share of all results that must have gained nothing
_PROMISING_SHARE = 0.002  # the chance that a random point gains what is worth having
_PROMISING_POINT = 0.25  # and that the most promising one does
_UNDERSTOOD = 0.99  # the rank correlation between the results and their leave-one-out predictions
_SETTLED_FRONT = 0.001  # the share of the hypervolume that the next trial may be expected to add
_MAPPED = 0.05  # of the metric's spread
_HOPELESS_FAILURES = 10
_POINTS = 128  # anywhere, and as many near the best


def advice(history: History) -> Advice:
    definition, data = history.definition, TrainingData(history)
    dimensions, results = history.encoding.dimensions, len(data.measured)
    failures = len(history.rows(State.FAILED))
    if _is_used_up(history):
        return Advice(True, "Every point has been tried.")
    if failures >= _HOPELESS_FAILURES and not results:
        return Advice(True, f"All {failures} finished trials failed. Mend the experiment or narrow the ranges first.")
    if definition.objectives and data.has_targets() and _is_at_its_bound(data):
        return Advice(True, f"Little is left to gain: {definition.objectives[0]} has reached its bound.")
    if definition.has_only_limits and results > 2 + dimensions:
        return _about_the_limits(history)
    needed = 10 + 4 * dimensions
    if results < needed or not data.has_targets():
        return _too_early(needed, min(len(data.results[metric].measured) for metric in definition.targets))
    if definition.explore is not None:
        return _about_the_map(history, definition.explore)
    if not history.feasible.any():
        return Advice(False, "No result is feasible yet.")
    if not data.can_model():
        return Advice(False, "Every result so far is the same.")
    window = 5 + 2 * dimensions
    return _about_the_front(data, window) if len(definition.objectives) > 1 else _about_the_best(data, window)


def _is_used_up(history: History) -> bool:
    if history.is_noisy or len(history.rows(State.QUEUED, State.RUNNING)):
        return False
    if not (history.catalogue or history.definition.space.size):
        return False
    try:
        return all(
            key in history.taken for points in history.region.every_point() for key in history.encoding.keys(points)
        )
    except GaveUp:
        return False


def _is_at_its_bound(data: TrainingData) -> bool:
    history, (metric, *others) = data.history, data.history.definition.objectives
    floor = -np.inf if others or metric in history.definition.target else data.results[metric].bounds[0]
    feasible = data.losses(metric)[history.feasible]
    return bool(np.isfinite(floor) and (feasible - floor <= _NOTICEABLE * data.progress(metric)).any())


def _about_the_limits(history: History) -> Advice:
    if recommend(history, (), {}) is None:
        return Advice(False, "More trials may pay: no settings are 95% sure to keep the limits yet.")
    return Advice(True, "Settings that keep the limits are known; see the recommendation.")


def _too_early(needed: int, results: int) -> Advice:
    return Advice(False, f"Too early to say: this study needs about {needed} results, and has {results}.")


def _about_the_best(data: TrainingData, window: int) -> Advice:
    """To stop takes three things: a long stall, a model that expects little, and enough results to believe it."""
    history, (metric,) = data.history, data.history.definition.objectives
    forecast, rows = Forecast.of(history, metric), data.results[metric].measured
    losses = data.losses(metric)[rows]
    records = np.minimum.accumulate(np.where(history.feasible[rows], losses, np.inf))
    if np.isinf(records[-1]):
        return Advice(False, f"No feasible result has a credible {metric} yet.")
    progress = data.progress(metric)
    at_best = np.array([history.definition.target.get(metric, records[-1])])
    noise = np.median(np.sqrt(forecast.surrogate.noise) / forecast.warp.slope(at_best))
    stall = np.count_nonzero(records <= records[-1] + max(_NOTICEABLE * progress, noise / 2)) - 1
    if stall < max(window, _STALL * len(rows)):
        which = f"one of the last {stall + 1} results" if stall else "the last result"
        return Advice(False, f"More trials may pay: {which} improved {metric}.")

    anywhere, near_best = np.split(_chances_of_gain(history, forecast, _WORTH_HAVING * progress), 2)
    gain = f"a gain of {_WORTH_HAVING:.0%} of the progress so far"
    if anywhere.mean() > _PROMISING_SHARE or max(anywhere.max(), near_best.max()) > _PROMISING_POINT:
        return Advice(False, f"More trials may pay: the model cannot yet rule out {gain}.")
    needed = 5 + 12 * history.encoding.dimensions
    if len(rows) < needed and _rank_agreement(forecast.surrogate) < _UNDERSTOOD:  # it has been surprised before
        return _too_early(needed, len(rows))
    return Advice(
        True, f"Little is left to gain: {stall} results have hardly improved {metric}, and {gain} is unlikely."
    )


def _chances_of_gain(history: History, forecast: Forecast, gain: float) -> Array:
    """That a point is feasible and beats the best by so much: for random points, and then as many near the best."""
    random, region = np.random.default_rng(0), history.region
    surrogates = steering_surrogates(history, forecast.rows)
    incumbents = Incumbents(surrogates, region)
    leader = incumbents.leaders(random)[0]
    steps = np.geomspace(0.01, 0.4, _POINTS)[:, None] * random.standard_normal((_POINTS, len(leader)))
    pools = region.sample(_POINTS, random), region.project_feasible(leader + steps, random)
    points = np.vstack([np.resize(np.vstack([pool, leader]), steps.shape) for pool in pools])
    target = history.definition.target.get(history.definition.objectives[0])
    best = Mixture.of(forecast.surrogate, forecast.moments(leader[None])).distance(target).mean
    beats = Mixture.of(forecast.surrogate, forecast.moments(points)).distance(target).below(best - gain)
    return np.asarray(beats * np.exp(Acquisition(None, incumbents.odds(surrogates.metrics))(points)))


def _rank_agreement(surrogate: Surrogate) -> float:
    """Spearman's correlation between the results and what the others predict for each."""
    predicted = surrogate.leave_one_out().means.mean(axis=0)
    ranks = [each.argsort().argsort() for each in (surrogate.results.losses, predicted)]
    return float(np.corrcoef(ranks)[0, 1])


def _about_the_front(data: TrainingData, window: int) -> Advice:
    history = data.history
    joined = sum(number > data.measured[-window] for number in ranking.pareto(history))
    news = f"{joined} of the last {window} results joined the Pareto front"
    if joined > window / 5:
        return Advice(False, f"More trials may pay: {news}.")
    if _expected_volume(history) > _SETTLED_FRONT:
        return Advice(False, "More trials may pay: the model expects to widen the Pareto front.")
    return Advice(True, f"Little is left to gain: {news}, and the model expects little more.")


def _expected_volume(history: History) -> float:
    """The greatest expected gain of hypervolume anywhere, whatever it would cost."""
    random = np.random.default_rng(0)
    surrogates = steering_surrogates(history, Forecast.of(history, history.definition.objectives[0]).rows)
    region = history.region
    incumbents = Incumbents(surrogates, region)
    acquisition = incumbents.acquisition(pending=history.units[:0])
    leaders = incumbents.leaders(random)
    box = Box.around(leaders[0], None, region)
    found = Search(acquisition, region, box, surrogates.units, lambda units: units, random).around(leaders)
    return float(np.exp(found.worth[0]) if found else 0)


def _about_the_map(history: History, metric: str) -> Advice:
    points = history.region.sample(4 * _POINTS, np.random.default_rng(0))
    std = float(np.sqrt(Forecast.of(history, metric).moments(points).variances.mean()))
    verdict = "Little is left to learn" if std < _MAPPED else "More trials may pay"
    return Advice(
        std < _MAPPED, f"{verdict}: over the space, {metric} is known to within about {std:.0%} of its spread."
    )
