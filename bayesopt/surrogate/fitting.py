"""Fitting a surrogate: how many samples it gets, and how far their chains run."""

from functools import lru_cache

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.gp.local import thinned
from bayesopt.surrogate import sampling
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.evidence import Evidence, InputsAt
from bayesopt.surrogate.hyperprior import HyperPrior
from bayesopt.surrogate.kernel import Frame, Inputs
from bayesopt.surrogate.model import Surrogate
from bayesopt.surrogate.residuals import ResidualEvidence
from bayesopt.surrogate.results import Results

# (results up to, chains, steps for one new result). With many results the samples differ little and cost much.
_EFFORT = ((64, 8, 12), (112, 4, 8), (np.inf, 2, 2))
_COLD_STEPS = 60  # for chains that start far from the posterior. From the prior they take one more for each score.
_MOST_COLD_STEPS = 150  # bounds the time of a fit with hundreds of parameters
_FIRST_SIZE = 16  # the fewest results that a fit from the prior starts on
_SURVEY_ROUNDS = 4  # each gives one more sample from every chain
_SURVEY_STEPS = 40  # between them, so that they differ
_OLDER_CHAINS = 2  # only an older study's mean is used, which takes few samples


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
    _, fewest_chains, _ = _EFFORT[-1]
    is_gradual = most_chains > fewest_chains  # the fewest are quick enough on all the results at once
    sizes = _doubling_sizes(count) if is_gradual else [count]
    for size in sizes:
        evidence = _evidence(prior, results.at(thinned(np.arange(count), size)), inputs_at)
        chains, _ = _effort(evidence)
        scores = sampling.advance(evidence.log_likelihoods, scores[:chains], steps, random)
    return Surrogate.of(evidence, scores)


def refit(encoding: Encoding, results: Results, earlier: Array, new: int, random: np.random.Generator) -> Surrogate:
    """Carries on from an earlier fit's scores. `new` counts the results since then; past half, it starts afresh."""
    prior = _prior(encoding, results)
    if earlier.shape[1:] != (prior.size,) or 2 * new > len(results.losses) + results.preview_count:
        return fit(encoding, results, random)
    evidence = _evidence(prior, results, _inputs_at(encoding, results))
    chains, steps = _effort(evidence)
    scores = earlier[np.arange(chains) % len(earlier)]
    steps = round(steps * max(new, 1) ** 0.5)  # the posterior moves about as the root of the number of new results
    return Surrogate.of(evidence, sampling.advance(evidence.log_likelihoods, scores, steps, random))


def adapted(surrogate: Surrogate, results: Results, random: np.random.Generator) -> Surrogate:
    """Refitted to results that differ a little from its own, with the same prior and frame."""
    evidence = Evidence(surrogate.evidence.prior, results, surrogate.evidence.inputs_at)
    chains, _ = _effort(evidence)
    scores = sampling.advance(evidence.log_likelihoods, surrogate.scores[:chains], _COLD_STEPS, random)
    return Surrogate.of(evidence, scores)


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


def _doubling_sizes(count: int) -> list[int]:
    """For 100: 25, 50, 100."""
    sizes = [count]
    while sizes[0] // 2 >= _FIRST_SIZE:
        sizes.insert(0, sizes[0] // 2)
    return sizes


def _prior(encoding: Encoding, results: Results, is_for_answers: bool = False) -> HyperPrior:
    shape_count = len(results.older)
    if shape_count > 1:
        shape_count += 1  # for their mean
    return HyperPrior(encoding, shape_count, has_previews=results.previews is not None, is_for_answers=is_for_answers)


def _evidence(prior: HyperPrior, results: Results, inputs_at: InputsAt) -> Evidence:
    if results.residuals:
        return ResidualEvidence(prior, results, inputs_at)
    return Evidence(prior, results, inputs_at)


def _effort(evidence: Evidence) -> tuple[int, int]:
    """The number of chains, and their steps for one new result."""
    observations = len(evidence.results.losses) + evidence.first_real
    return next((chains, steps) for most, chains, steps in _EFFORT if observations <= most)


def _inputs_at(encoding: Encoding, results: Results) -> InputsAt:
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
    """It is fitted alone, so that it has no say in this study's hyperparameters."""
    return fit(encoding, results, np.random.default_rng(0), most_chains=_OLDER_CHAINS)
