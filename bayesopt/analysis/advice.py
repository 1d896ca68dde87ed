"""Whether more trials are likely to pay."""

import numpy as np

from bayesopt.analysis import ranking
from bayesopt.analysis.forecast import Forecast, steering_surrogates
from bayesopt.optimizer.incumbents import Incumbents
from bayesopt.optimizer.search import Box, Search
from bayesopt.study import Advice, State
from bayesopt.surrogate.history import History
from bayesopt.surrogate.model import Surrogate
from bayesopt.surrogate.region import Region
from bayesopt.surrogate.training import TrainingData

_NEGLIGIBLE = 0.002  # of the way from a typical early result to the best
_UNDERSTOOD = 0.97
_MAPPED = 0.05  # of the metric's spread


def advice(history: History) -> Advice:
    """To stop takes three things: results enough, little gain of late, and little gain expected."""
    definition, data, size = history.definition, TrainingData(history), history.encoding.dimensions
    results, needed, window = len(data.measured), 10 + 4 * size, 5 + 2 * size
    is_used_up = len(history.taken) == definition.space.size and not history.is_noisy
    if is_used_up and not len(history.rows(State.QUEUED, State.RUNNING)):
        return Advice(True, "Every point has been tried.")
    if results < needed or any(len(data.results[metric].measured) < 2 for metric in definition.targets):
        return Advice(False, f"Too early to say: a study of this size needs about {needed} results, and has {results}.")
    if definition.explore is not None:
        return _about_the_map(history, definition.explore)
    if not history.feasible.any() or not data.can_model():
        return Advice(False, "No result is feasible yet." if data.can_model() else "Every result so far is the same.")
    if len(definition.objectives) > 1:
        recent = data.measured[-window]
        joined = sum(number > recent for number in ranking.pareto(history))
        is_settled = bool(joined <= window / 5) and _expected_gain(history) < _NEGLIGIBLE / 2
        return Advice(is_settled, f"{joined} of the last {window} results are on the Pareto front.")
    return _about_the_best(data, window)


def _about_the_best(data: TrainingData, window: int) -> Advice:
    history, (metric,) = data.history, data.history.definition.objectives
    losses = data.results[metric].losses
    feasible = np.where(history.feasible & ~np.isnan(losses), losses, np.inf)
    surrogate, best = Forecast.of(history, metric).surrogate, feasible.min()
    if _rank_agreement(surrogate) < _UNDERSTOOD:  # it has been surprised before, so its word counts for less
        window = max(window, 8 * history.encoding.dimensions, len(data.measured) // 2)
    if window >= len(data.measured):
        return Advice(False, f"Too early to say: {metric} is hard to predict, so it takes over {window} results.")
    if np.isinf(earlier := feasible[: data.measured[-window]].min()):
        return Advice(False, "The first feasible result is recent.")
    slopes = surrogate.warp.slope(np.array([best]))
    expected = _expected_gain(history) / slopes.mean()
    gained = earlier - best
    noise = np.median(np.sqrt(surrogate.noise) / slopes)
    small = _NEGLIGIBLE * abs(np.median(losses[data.results[metric].measured[:10]]) - best)
    is_settled = bool(expected <= max(small, 0.15 * noise) and gained <= max(small, 0.5 * noise))
    verdict = "Little is left to gain" if is_settled else "More trials may pay"
    past = f"the last {window} results improved {metric} by {_rough(gained)}"
    return Advice(is_settled, f"{verdict}: {past}, and the next should add {_rough(expected)}.")


def _rank_agreement(surrogate: Surrogate) -> float:
    """Spearman's correlation between the results and what the others predict for each."""
    predicted = surrogate.leave_one_out().means.mean(axis=0)
    ranks = [each.argsort().argsort() for each in (surrogate.results.losses, predicted)]
    return float(np.corrcoef(ranks)[0, 1])


def _expected_gain(history: History) -> float:
    """The greatest expected improvement anywhere, whatever it would cost: in targets, or as a share of the volume."""
    random = np.random.default_rng(0)
    surrogates = steering_surrogates(history, Forecast.of(history, history.definition.objectives[0]).rows)
    region = Region(history.encoding, history.definition.comparisons)
    incumbents = Incumbents(surrogates, region)
    acquisition = incumbents.acquisition(pending=history.units[:0])
    leaders = incumbents.leaders(random)
    box = Box.around(leaders[0], None, region)
    found = Search(acquisition, region, box, surrogates.units, lambda units: units, random).around(leaders)
    return float(np.exp(found.worth[0]) if found else 0)


def _about_the_map(history: History, metric: str) -> Advice:
    points = Region(history.encoding, history.definition.comparisons).sample(512, np.random.default_rng(0))
    std = float(np.sqrt(Forecast.of(history, metric).moments(points).variances.mean()))
    return Advice(std < _MAPPED, f"Over the space, {metric} is known to within about {std:.0%} of its spread.")


def _rough(number: float) -> str:
    return f"{float(f'{number:.2g}'):g}"
