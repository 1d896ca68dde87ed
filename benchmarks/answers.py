"""Whether `recommend` keeps limits, `advice` stops in time, `importances` ranks truly and `check` finds typos.

python -m benchmarks.answers real --data FOLDER --parts limits advice importances typos
"""

import argparse
import time
from collections import defaultdict
from contextlib import suppress
from itertools import cycle, islice, product

import numpy as np
from scipy.stats import spearmanr

import bayesopt as bo
from benchmarks import suites
from benchmarks.campaigns import NOISES, Campaign
from benchmarks.problems import bbob
from benchmarks.solvers import Random

SIZES = (5, 10, 20, 50)
FIRST_SEED = 200


def campaigns(cases, seeds, noises=tuple(NOISES)):
    """Each case with each noise in turn."""
    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        for case, noise in zip(cases, islice(cycle(noises), seed, None), strict=False):
            yield case, Campaign(case.problem(seed), noise, seed)


def advance(study, measure, size):
    with suppress(bo.Exhausted):
        for _ in range(size - study.summary().trial_count):
            trial = study.ask()
            study.tell(trial, measure(trial.params))


def limits(cases, seeds):
    """The limited metric is the same problem on another seed, and half of the space breaks its limit."""
    outcomes = defaultdict(list)
    for case, campaign in campaigns([case for case in cases if case.family != "measured"], seeds):
        other = Campaign(case.problem(campaign.seed + 1), campaign.noise, campaign.seed + 1)
        limit = other.problem.optimum + other.spread
        study = campaign.study(outcome_constraints=[f"haze <= {limit}"])
        for size in SIZES:
            advance(study, lambda p, a=campaign, b=other: {"loss": a.measure(p), "haze": b.measure(p)}, size)
            found = study.recommend()
            outcomes[size].append(found and other.problem.value(found.params) <= limit)
    for size, kept in outcomes.items():
        given = [each for each in kept if each is not None]
        print(f"limits, {size} results: {len(given)} of {len(kept)} studies recommend, and {sum(given)} keep the limit")


def advice(cases, seeds):
    """A stop is too early if the rest of twice the usual budget gains over 2% of the way from a typical start."""
    stops, early, solved, solved_stops, runs = 0, 0, 0, 0, 0
    for case, campaign in campaigns(cases, seeds, noises=("none", "low")):
        study, stop = campaign.study(), None
        for size in range(10, 2 * case.budget + 1, 10):
            advance(study, campaign.measure, size)
            if stop is None and size <= 1.5 * case.budget and study.advice().stop:
                stop = size
        regrets = np.array([campaign.regret(trial.params) for trial in study.trials()])
        progress = np.median(regrets[:10]) - regrets.min()
        is_solved = regrets[: case.budget].min() < 0.002 * progress
        runs, solved = runs + 1, solved + is_solved
        if stop:
            stops, solved_stops = stops + 1, solved_stops + is_solved
            early += regrets[:stop].min() - regrets.min() > 0.02 * progress
    print(f"advice: stop in {stops} of {runs} runs, too early in {early}; in {solved_stops} of {solved} solved ones")


def sobol_shares(problem, seed):
    """Total indices of the true function, scaled to sum to 1."""
    first, second = ([params for _, params in Random(problem.space, seed + i).ask(500)] for i in (0, 1))
    values = np.array([problem.value(params) for params in first])
    effects = {
        name: np.sum((values - [problem.value(a | {name: b[name]}) for a, b in zip(first, second, strict=True)]) ** 2)
        for name in problem.space
    }
    return {name: effect / sum(effects.values()) for name, effect in effects.items()}


def importances(cases, seeds):
    found = defaultdict(list)
    for _, campaign in campaigns(cases, seeds):
        study, truth = campaign.study(), sobol_shares(campaign.problem, campaign.seed)
        for size in (20, 50, 200):
            advance(study, campaign.measure, size)
            shares = study.importances()
            agreement = spearmanr([shares[name] for name in truth], list(truth.values())).statistic
            holds = np.mean(
                [low - 0.01 <= truth[name] <= high + 0.01 for name, (low, high) in shares.intervals.items()]
            )
            found[size].append((agreement, next(iter(shares)) == max(truth, key=truth.get), holds))
    for size, rows in found.items():
        agreement, top, holds = np.nanmean(rows, axis=0)
        print(f"importances, {size} results: rank correlation {agreement:.2f}, right first {top:.0%}, held {holds:.0%}")


def typos(cases, seeds):
    """A typo counts if it moves a result by more than the range of all the results."""
    alarms, caught = defaultdict(list), defaultdict(list)
    for _, campaign in campaigns(cases, seeds):
        study, random = campaign.study(), np.random.default_rng(campaign.seed)
        for size in SIZES[1:]:
            advance(study, campaign.measure, size)
            alarms[size].append(any(check.suspect for check in study.check()))
            values = [trial.metrics["loss"] for trial in study.trials()]
            row = int(random.integers(len(values)))
            if 9 * abs(values[row]) > np.ptp(values):
                study.correct(row + 1, 10 * values[row], "a typo")
                caught[size].append(any(check.suspect and check.trial == row + 1 for check in study.check()))
                study.correct(row + 1, values[row], "mended")
    for size, flagged in alarms.items():
        found = f"{sum(caught[size])} of {len(caught[size])} found"
        print(f"typos, {size} results: {found}; false alarms in {sum(flagged)} of {len(flagged)} clean studies")


def seconds(*_):
    """Each answer after a new result, which makes it fit its model afresh."""
    for dimensions, size in product((6, 20), (200, 100_000)):
        campaign = Campaign(bbob(14, dimensions, 0), "low", 0)
        study, points = campaign.study(), campaign.random_points
        study.add_many((p, campaign.measure(p)) for _, p in Random(campaign.problem.space, 1).ask(size))
        study.best()
        calls = {name: getattr(study, name) for name in ("recommend", "advice", "importances", "check")}
        cells = []
        for name, call in (calls | {"predict": lambda study=study, points=points: study.predict(points)}).items():
            advance(study, campaign.measure, study.summary().trial_count + 1)
            start = time.perf_counter()
            call()
            cells.append(f"{name} {time.perf_counter() - start:.2f}")
        print(f"seconds, {dimensions} parameters and {size} results:", ", ".join(cells))


def main():
    parts = {part.__name__: part for part in (limits, advice, importances, typos, seconds)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    suites.add_arguments(parser)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--seeds", type=int, default=4)
    options = parser.parse_args()
    for part in options.parts:
        parts[part](list(suites.chosen(parser, options).values()), options.seeds)


if __name__ == "__main__":
    main()
