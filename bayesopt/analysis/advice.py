"""Whether more trials are likely to pay."""

import numpy as np

from bayesopt import gp
from bayesopt.analysis import ranking
from bayesopt.analysis.forecast import Forecast
from bayesopt.optimizer.acquisition import Standing
from bayesopt.optimizer.beliefs import Beliefs, Facts
from bayesopt.optimizer.focus import settled_beliefs
from bayesopt.optimizer.search import Box, Search
from bayesopt.study import Advice, State
from bayesopt.surrogate.history import History
from bayesopt.surrogate.region import Region

_NEGLIGIBLE = 0.002  # of the way from a typical early result to the best
_UNDERSTOOD = 0.97
_MAPPED = 0.05  # of the metric's spread


def advice(history: History) -> Advice:
    """To stop takes three things: results enough, little gain of late, and little gain expected."""
    definition, facts, size = history.definition, Facts(history), history.encoding.dimensions
    results, needed, window = len(facts.measured), 10 + 4 * size, 5 + 2 * size
    is_used_up = len(history.taken) == definition.space.size and not history.is_noisy
    if is_used_up and not len(history.rows(State.QUEUED, State.RUNNING)):
        return Advice(True, "Every point has been tried.")
    if results < needed or any(len(facts.results[metric].measured) < 2 for metric in definition.targets):
        return Advice(False, f"Too early to say: a study of this size needs about {needed} results, and has {results}.")
    if definition.explore is not None:
        return _about_the_map(history, definition.explore)
    if not history.feasible.any() or not facts.can_model():
        return Advice(False, "No result is feasible yet." if facts.can_model() else "Every result so far is the same.")
    if len(definition.objectives) > 1:
        recent = facts.measured[-window]
        joined = sum(number > recent for number in ranking.pareto(history))
        is_settled = bool(joined <= window / 5) and _expected_gain(facts)[0] < 5 * _NEGLIGIBLE
        return Advice(is_settled, f"{joined} of the last {window} results are on the Pareto front.")
    return _about_the_best(facts, window)


def _about_the_best(facts: Facts, window: int) -> Advice:
    history, (metric,) = facts.history, facts.history.definition.objectives
    losses = facts.results[metric].losses
    feasible = np.where(history.feasible & ~np.isnan(losses), losses, np.inf)
    gain, beliefs = _expected_gain(facts)
    model, best = beliefs.models[metric], feasible.min()
    if _rank_agreement(model.posterior) < _UNDERSTOOD:  # it has been surprised before, so its word counts for less
        window = max(window, 8 * history.encoding.dimensions, len(facts.measured) // 2)
    if window >= len(facts.measured):
        return Advice(False, f"Too early to say: {metric} is hard to predict, so it takes over {window} results.")
    if np.isinf(earlier := feasible[: facts.measured[-window]].min()):
        return Advice(False, "The first feasible result is recent.")
    slope = float(model.warp.slope(model.warp.inverse(beliefs.values[metric].min())))
    expected, gained, noise = gain / slope, earlier - best, model.posterior.prior.noise**0.5 / slope
    small = _NEGLIGIBLE * abs(np.median(losses[facts.results[metric].measured[:10]]) - best)
    is_settled = bool(expected <= max(small, 0.15 * noise) and gained <= max(small, 0.5 * noise))
    verdict = "Little is left to gain" if is_settled else "More trials may pay"
    past = f"the last {window} results improved {metric} by {_rough(gained)}"
    return Advice(is_settled, f"{verdict}: {past}, and the next should add {_rough(expected)}.")


def _rank_agreement(posterior: gp.Posterior) -> float:
    """Spearman's correlation between the results and what the others predict for each."""
    measured, predicted = (each.argsort().argsort() for each in (posterior.data.values, posterior.leave_one_out()[0]))
    return float(np.corrcoef(measured, predicted)[0, 1])


def _expected_gain(facts: Facts) -> tuple[float, Beliefs]:
    """The greatest expected improvement anywhere, in the models' own units and whatever it would cost."""
    history, random = facts.history, np.random.default_rng(0)
    beliefs = settled_beliefs(facts)
    region = Region(history.encoding, history.definition.comparisons)
    standing = Standing(beliefs, region)
    acquisition = standing.acquisition(history.units[:0], is_thrifty=False)
    leaders = standing.leaders(random)
    box = Box.around(leaders[0], None, region)
    ranked = Search(acquisition, region, box, beliefs.units, lambda units: units, random).ranked(leaders)
    return float(np.exp(acquisition(ranked[:1]).max()) if len(ranked) else 0), beliefs


def _about_the_map(history: History, metric: str) -> Advice:
    points = Region(history.encoding, history.definition.comparisons).sample(512, np.random.default_rng(0))
    doubt = float(np.sqrt(np.mean(Forecast.of(history, metric).latent(points)[1] ** 2)))
    return Advice(doubt < _MAPPED, f"Over the space, {metric} is known to within about {doubt:.0%} of its spread.")


def _rough(number: float) -> str:
    return f"{float(f'{number:.2g}'):g}"
