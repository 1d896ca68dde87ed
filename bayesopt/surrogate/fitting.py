"""Fitting a surrogate: how many samples it gets, and how far their chains run."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.gp.local import thinned
from bayesopt.surrogate import sampling
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.evidence import Evidence
from bayesopt.surrogate.hyperprior import HyperPrior
from bayesopt.surrogate.kernel import Frame, Inputs
from bayesopt.surrogate.model import Surrogate
from bayesopt.surrogate.residuals import ResidualEvidence
from bayesopt.surrogate.results import Results

# (results up to, chains, steps for one new result). With many results the samples differ little and cost much.
_EFFORT = ((64, 8, 12), (112, 4, 8), (np.inf, 2, 2))
_COLD_STEPS = 60  # at each size, from the prior or after many new results; and as many again as there are scores
_MOST_COLD_STEPS = 150
_FIRST_SIZE = 16
_SURVEY_ROUNDS, _SURVEY_STEPS = 4, 40


def fit(
    encoding: Encoding,
    results: Results,
    random: np.random.Generator,
    is_for_answers: bool = False,
    most_chains: int = _EFFORT[0][1],
) -> Surrogate:
    """From the prior. The chains first see a few results and then twice as many, since steps on few are cheap."""
    prior = _prior(encoding, results, is_for_answers)
    inputs_at = _inputs_at(encoding, results)
    count = len(results.losses)
    steps = min(_COLD_STEPS + prior.size, _MOST_COLD_STEPS)
    scores = random.standard_normal((most_chains, prior.size))
    is_gradual = most_chains > _EFFORT[-1][1]  # two chains are quick enough on all the results
    sizes = [count >> halvings for halvings in range(count.bit_length(), 0, -1) if count >> halvings >= _FIRST_SIZE]
    for size in [*sizes, count] if is_gradual else [count]:
        evidence = _evidence(prior, results.at(thinned(np.arange(count), size)), inputs_at)
        chains, _ = _effort(evidence)
        scores = sampling.advance(evidence.log_likelihoods, scores[:chains], steps, random)
    return Surrogate.of(evidence, scores)


def refit(encoding: Encoding, results: Results, earlier: Array, new: int, random: np.random.Generator) -> Surrogate:
    """From the scores of an earlier fit, since which so many results are new. With too many, it starts afresh."""
    prior = _prior(encoding, results)
    if earlier.shape[1:] != (prior.size,) or 2 * new > len(results.losses) + len(results.previews or ()):
        return fit(encoding, results, random)
    evidence = _evidence(prior, results, _inputs_at(encoding, results))
    chains, steps = _effort(evidence)
    scores = earlier[np.arange(chains) % len(earlier)]
    steps = round(steps * max(new, 1) ** 0.5)
    return Surrogate.of(evidence, sampling.advance(evidence.log_likelihoods, scores, steps, random))


def adapted(surrogate: Surrogate, results: Results, random: np.random.Generator) -> Surrogate:
    """To results that differ a little from its own."""
    evidence = Evidence(surrogate.evidence.prior, results, surrogate.evidence.inputs_at)
    chains, _ = _effort(evidence)
    return Surrogate.of(
        evidence, sampling.advance(evidence.log_likelihoods, surrogate.scores[:chains], _COLD_STEPS, random)
    )


def surveyed(surrogate: Surrogate, random: np.random.Generator) -> Surrogate:
    """With more samples, from further along its chains. An interval's ends need more of them than a search does."""
    rounds = [surrogate.scores]
    for _ in range(_SURVEY_ROUNDS):
        rounds.append(sampling.advance(surrogate.evidence.log_likelihoods, rounds[-1], _SURVEY_STEPS, random))
    return Surrogate.of(surrogate.evidence, np.vstack(rounds[1:]))


def shapes(encoding: Encoding, older: tuple[Results, ...], units: Array) -> Array:
    """(m, older studies): the targets that each predicts."""
    means = [_older_study(encoding, each).means(units).mean(axis=0) for each in older]
    return np.reshape(means, (len(older), len(units))).T


def _prior(encoding: Encoding, results: Results, is_for_answers: bool = False) -> HyperPrior:
    has_previews = results.previews is not None
    return HyperPrior(encoding, len(results.older) + (len(results.older) > 1), has_previews, is_for_answers)


def _evidence(prior: HyperPrior, results: Results, inputs_at: Callable[[Array, Array], Inputs]) -> Evidence:
    return (ResidualEvidence if results.residuals else Evidence)(prior, results, inputs_at)


def _effort(evidence: Evidence) -> tuple[int, int]:
    observations = len(evidence.results.losses) + evidence.first_real
    return next((chains, steps) for most, chains, steps in _EFFORT if observations <= most)


def _inputs_at(encoding: Encoding, results: Results) -> Callable[[Array, Array], Inputs]:
    lines = encoding.along_lines(results.units)
    frame = Frame.tight(lines) if results.is_local else Frame.around(lines)

    def inputs_at(units: Array, shortfalls: Array) -> Inputs:
        older = shapes(encoding, results.older, units)
        if len(results.older) > 1:
            older = np.column_stack([older.mean(axis=1), older])
        return Inputs.of(encoding, frame, units, shortfalls, older)

    return inputs_at


@lru_cache(maxsize=256)
def _older_study(encoding: Encoding, results: Results) -> Surrogate:
    """It is fitted alone, so that it has no say in this study's hyperparameters. Two samples give its shape."""
    return fit(encoding, results, np.random.default_rng(0), most_chains=2)
