"""Whether more trials are likely to pay. The first test that settles it gives the reason."""

import numpy as np

from bayesopt.analysis import ranking
from bayesopt.analysis.forecast import Forecast, steering_surrogates
from bayesopt.analysis.recommendation import recommend
from bayesopt.gp.arrays import Array
from bayesopt.optimizer.acquisition import Acquisition
from bayesopt.optimizer.box import Box
from bayesopt.optimizer.incumbents import Incumbents
from bayesopt.optimizer.search import Search
from bayesopt.study import Advice, State
from bayesopt.surrogate.history import History
from bayesopt.surrogate.listing import GaveUp
from bayesopt.surrogate.mixture import Mixture
from bayesopt.surrogate.model import Surrogate
from bayesopt.surrogate.training import TrainingData

# benchmarks/answers.py counts the stops that come too early under these figures.
_WORTHWHILE_GAIN = 0.02  # of the progress so far
_NOTICEABLE_GAIN = 0.005  # of the progress so far; a smaller gain does not end a stall
_MIN_STALL = 0.4  # the share of all results that must have gained nothing
_MAX_MEAN_CHANCE = 0.002  # that a random point makes a worthwhile gain
_MAX_BEST_CHANCE = 0.25  # that the most promising point does
_TRUSTED_CORRELATION = 0.99  # a model that ranks left-out results this well is believed on fewer of them
_MAX_VOLUME_GAIN = 0.001  # the share of the hypervolume that the next trial may be expected to add
_MAPPED_STD = 0.05  # of the metric's spread: a study that explores is done below this
_HOPELESS_FAILURES = 10  # with no result at all

_PROBES = 128  # points anywhere, and as many near the best, at which the chance of a gain is judged
_PROBE_STEPS = (0.01, 0.4)  # from the best, as shares of an axis, since a gain may lie at any scale
_MAP_PROBES = 512  # points over which the posterior variance is averaged


def advice(history: History) -> Advice:
    definition = history.definition
    data = TrainingData(history)
    dimensions = history.encoding.dimensions
    results = len(data.measured)
    failures = len(history.rows(State.FAILED))
    if _is_used_up(history):
        return Advice(True, "Every point has been tried.")
    if failures >= _HOPELESS_FAILURES and not results:
        return Advice(True, f"All {failures} finished trials failed. Mend the experiment or narrow the ranges first.")
    if definition.objectives and data.has_targets() and _is_at_its_bound(data):
        return Advice(True, f"Little is left to gain: {definition.objectives[0]} has reached its bound.")
    if definition.has_only_limits and results > 2 + dimensions:  # more than a plane takes to fit
        return _about_the_limits(history)
    needed = 10 + 4 * dimensions  # the fewest on which even a very accurate model is believed
    if results < needed or not data.has_targets():
        return _too_early(needed, min(len(data.results[metric].measured) for metric in definition.targets))
    if definition.explore is not None:
        return _about_the_map(history, definition.explore)
    if not history.feasible.any():
        return Advice(False, "No result is feasible yet.")
    if not data.can_model():
        return Advice(False, "Every result so far is the same.")
    window = 5 + 2 * dimensions  # the latest results, which must have gained little
    if len(definition.objectives) > 1:
        return _about_the_front(data, window)
    return _about_the_best(data, window)


def _is_used_up(history: History) -> bool:
    if history.is_noisy or len(history.rows(State.QUEUED, State.RUNNING)):
        return False
    if not (history.catalogue or history.definition.space.size):
        return False
    try:
        for points in history.region.every_point():
            if any(key not in history.taken for key in history.encoding.keys(points)):
                return False
    except GaveUp:
        return False
    return True


def _is_at_its_bound(data: TrainingData) -> bool:
    """Whether the one objective has all but reached the best value that it can have."""
    definition = data.history.definition
    metric = definition.objectives[0]
    bound, _ = data.results[metric].bounds
    if len(definition.objectives) > 1 or metric in definition.target or not np.isfinite(bound):
        return False
    gaps = data.losses(metric)[data.history.feasible] - bound
    return bool((gaps <= _NOTICEABLE_GAIN * data.progress(metric)).any())


def _about_the_limits(history: History) -> Advice:
    if recommend(history, (), {}) is None:
        return Advice(False, "More trials may pay: no settings are 95% sure to keep the limits yet.")
    return Advice(True, "Settings that keep the limits are known; see the recommendation.")


def _too_early(needed: int, results: int) -> Advice:
    return Advice(False, f"Too early to say: this study needs about {needed} results, and has {results}.")


def _about_the_best(data: TrainingData, window: int) -> Advice:
    """Stopping takes three things: a long stall, a model that expects little, and enough results to believe it."""
    history = data.history
    metric = history.definition.objectives[0]
    forecast = Forecast.of(history, metric)
    rows = data.results[metric].measured
    best_so_far = np.minimum.accumulate(np.where(history.feasible[rows], data.losses(metric)[rows], np.inf))
    best = best_so_far[-1]
    if np.isinf(best):
        return Advice(False, f"No feasible result has a credible {metric} yet.")

    progress = data.progress(metric)
    at_best = np.array([history.definition.target.get(metric, best)])
    noise_std = np.median(np.sqrt(forecast.surrogate.noise) / forecast.warp.slope(at_best))
    noticeable = max(_NOTICEABLE_GAIN * progress, noise_std / 2)  # a smaller gain may be luck
    stall = np.count_nonzero(best_so_far <= best + noticeable) - 1
    if stall < max(window, _MIN_STALL * len(rows)):
        which = f"one of the last {stall + 1} results" if stall else "the last result"
        return Advice(False, f"More trials may pay: {which} improved {metric}.")

    chances = _chances_of_gain(history, forecast, _WORTHWHILE_GAIN * progress)
    gain = f"a gain of {_WORTHWHILE_GAIN:.0%} of the progress so far"
    if chances[:_PROBES].mean() > _MAX_MEAN_CHANCE or chances.max() > _MAX_BEST_CHANCE:
        return Advice(False, f"More trials may pay: the model cannot yet rule out {gain}.")

    needed = 5 + 12 * history.encoding.dimensions  # to believe a model that some results have surprised
    if len(rows) < needed and _rank_correlation(forecast.surrogate) < _TRUSTED_CORRELATION:
        return _too_early(needed, len(rows))
    reason = f"Little is left to gain: {stall} results have hardly improved {metric}, and {gain} is unlikely."
    return Advice(True, reason)


def _chances_of_gain(history: History, forecast: Forecast, gain: float) -> Array:
    """That a point is feasible and beats the best by `gain`: at `_PROBES` random points, then as many nearby."""
    random = np.random.default_rng(0)
    region = history.region
    surrogates = steering_surrogates(history, forecast.rows)
    incumbents = Incumbents(surrogates, region)
    leader = incumbents.leaders(random)[0]
    steps = np.geomspace(*_PROBE_STEPS, _PROBES)[:, None] * random.standard_normal((_PROBES, len(leader)))
    anywhere = region.sample(_PROBES, random)
    nearby = region.project_feasible(leader + steps, random)
    # Rules may leave a pool short or even empty, so it is padded with the leader and with repeats.
    points = np.vstack([np.resize(np.vstack([pool, leader]), steps.shape) for pool in (anywhere, nearby)])

    value_to_hit = history.definition.target.get(history.definition.objectives[0])
    at_leader = Mixture.of(forecast.surrogate, forecast.moments(leader[None])).distance(value_to_hit)
    at_points = Mixture.of(forecast.surrogate, forecast.moments(points)).distance(value_to_hit)
    log_feasibility = Acquisition(terms=incumbents.feasibility_terms(surrogates.metrics))(points)
    return np.asarray(at_points.below(at_leader.mean - gain) * np.exp(log_feasibility))


def _rank_correlation(surrogate: Surrogate) -> float:
    """Spearman's, between the results and their leave-one-out predictions."""
    predicted = surrogate.leave_one_out().means.mean(axis=0)
    ranks = [values.argsort().argsort() for values in (surrogate.results.losses, predicted)]
    return float(np.corrcoef(ranks)[0, 1])


def _about_the_front(data: TrainingData, window: int) -> Advice:
    history = data.history
    joined = sum(number > data.measured[-window] for number in ranking.pareto(history))
    news = f"{joined} of the last {window} results joined the Pareto front"
    if joined > window / 5:  # even a settled front has gaps, which a result fills now and then
        return Advice(False, f"More trials may pay: {news}.")
    if _expected_volume_gain(history) > _MAX_VOLUME_GAIN:
        return Advice(False, "More trials may pay: the model expects to widen the Pareto front.")
    return Advice(True, f"Little is left to gain: {news}, and the model expects little more.")


def _expected_volume_gain(history: History) -> float:
    """The greatest expected hypervolume improvement anywhere, whatever it would cost."""
    random = np.random.default_rng(0)
    surrogates = steering_surrogates(history, Forecast.of(history, history.definition.objectives[0]).rows)
    region = history.region
    incumbents = Incumbents(surrogates, region)
    acquisition = incumbents.acquisition(pending=history.units[:0])
    leaders = incumbents.leaders(random)
    box = Box.around(leaders[0], None, region)
    search = Search(acquisition, region, box, surrogates.units, keep=lambda units: units, random=random)
    found = search.around(leaders)
    return float(np.exp(found.values[0])) if found else 0.0


def _about_the_map(history: History, metric: str) -> Advice:
    points = history.region.sample(_MAP_PROBES, np.random.default_rng(0))
    std = float(np.sqrt(Forecast.of(history, metric).moments(points).variances.mean()))
    known = f"over the space, {metric} is known to within about {std:.0%} of its spread"
    if std < _MAPPED_STD:
        return Advice(True, f"Little is left to learn: {known}.")
    return Advice(False, f"More trials may pay: {known}.")
