"""What it saves to use what the user already has, and what it costs when that misleads.

    python -m benchmarks.savings curves fidelity older descriptors --data FOLDER

Cost is counted in real runs, and only a real run's result counts as found. Each figure is how many times cheaper this
is than a plain run: Optuna's stored one, and ours from `benchmarks.evaluations real`.
"""

import argparse
import logging
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from scipy.stats import gmean

import bayesopt as bo
from benchmarks import suites
from benchmarks.solvers import Random
from benchmarks.speedup import load, speedup

LEAST_COST = 0.05  # of a real run, to start one
OLDER_STUDIES, OLDER_TRIALS = 8, 50


def new_study(space, seed, client=None, name="study", **options):
    return (client or bo.connect(":memory:")).create_study(name, space, minimize="loss", seed=seed, **options)


def plain(study, problem):
    """Each of these generators yields every trial's cost and, if it was a real run, its value."""
    while True:
        trial = study.ask()
        study.tell(trial, value := problem.value(trial.params))
        yield 1, value


def curves(case, seed, are_slow_starters_best=False):
    problem = case.problem(seed)
    study, epochs = new_study(problem.space, seed), problem.fidelity.high
    while True:
        trial = study.ask()
        final = problem.value(trial.params)
        for epoch in range(1, epochs):
            loss = problem.value(trial.params, epoch)
            if are_slow_starters_best:  # the better a run ends, the longer it stays high
                delay = 0.5 * epochs * np.exp(-(final - problem.optimum) / 2)
                loss += 10 / (1 + np.exp((epoch - delay) / 3))
            if study.report(trial, epoch, loss):
                study.stop(trial)
                yield epoch / epochs, np.inf
                break
        else:
            study.report(trial, epochs, final)
            study.tell(trial, final)
            yield 1, final


def fidelity(case, seed, is_backwards=False):
    problem = case.problem(seed)
    study = new_study(problem.space | {"effort": replace(problem.fidelity, fidelity=True)}, seed)
    while True:
        trial = study.ask()
        params = dict(trial.params)
        effort = params.pop("effort")
        share = effort / problem.fidelity.high
        value = problem.value(params, effort)
        study.tell(trial, 2 * problem.optimum + 20 - value if is_backwards and share < 1 else value)
        yield share, value if share == 1 else np.inf


@cache
def past(case, seed):
    study = new_study(case.problem(seed).space, seed)
    for _ in zip(range(OLDER_TRIALS), plain(study, case.problem(seed)), strict=False):
        pass
    return [(trial.params, trial.metrics["loss"]) for trial in study.trials()]


def older(case, seed, twist=None):
    """The same learner on other data sets: as they were, negated, or with their results at random points."""
    problem, client, random = case.problem(seed), bo.connect(":memory:"), np.random.default_rng(seed)
    data_sets = len(case.problem.args[1])
    others = [other for other in random.permutation(data_sets).tolist() if other != seed % data_sets][:OLDER_STUDIES]
    for other in others:
        points, losses = zip(*past(case, other), strict=True)
        if twist == "opposite":
            losses = np.negative(losses)
        if twist == "unrelated":
            points = [params for _, params in Random(problem.space, other).ask(len(points))]
        new_study(problem.space, 0, client, f"older-{other}").add_many(zip(points, losses, strict=True))
    return plain(new_study(problem.space, seed, client, learn_from="related"), problem)


def descriptors(case, seed, is_shuffled=False):
    problem, random = case.problem(seed), np.random.default_rng([seed, 1])
    space = dict(problem.space)
    for name, table in problem.descriptors.items():
        rows = list(table.values())
        rows = [rows[place] for place in random.permutation(len(rows))] if is_shuffled else rows
        space[name] = replace(space[name], descriptors=dict(zip(table, rows, strict=True)))
    return plain(new_study(space, seed), problem)


def has_epochs(problem):
    return isinstance(problem.fidelity, bo.Int)


MODES = {
    "curves": (curves, has_epochs),
    "slow-starters": (partial(curves, are_slow_starters_best=True), has_epochs),
    "fidelity": (fidelity, lambda problem: problem.fidelity),
    "backwards": (partial(fidelity, is_backwards=True), lambda problem: problem.fidelity),
    "older": (older, lambda problem: problem.fidelity),
    "opposite": (partial(older, twist="opposite"), lambda problem: problem.fidelity),
    "unrelated": (partial(older, twist="unrelated"), lambda problem: problem.fidelity),
    "descriptors": (descriptors, lambda problem: problem.descriptors),
    "shuffled": (partial(descriptors, is_shuffled=True), lambda problem: problem.descriptors),
}


def regrets(spending, case, seed):
    """The best after each whole real run's worth of cost."""
    curve, spent, best, optimum = [], 0.0, 1e3, case.problem(seed).optimum
    while len(curve) < case.budget:
        cost, value = next(spending)
        spent += max(cost, LEAST_COST)
        curve += [best] * (int(spent - 1e-9) - len(curve))
        best = min(best, value - optimum)
        curve += [best] * (int(spent + 1e-9) - len(curve))
    return curve[: case.budget]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("modes", nargs="+", choices=MODES)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--out", type=Path, default=Path("build/benchmarks"), help="where our plain runs are")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    runs = load("serial", options.out)
    for mode in options.modes:
        spend, applies = MODES[mode]
        figures = []
        for name, case in suites.real(options.data).items():
            if applies(case.problem(0)):
                ours = {seed: regrets(spend(case, seed), case, seed) for seed in range(options.seeds)}
                plains = (runs[solver][name] for solver in ("optuna-gp", "bayesopt"))
                figures.append([speedup(case, ours, each, runs["random"][name]) for each in plains])
        print(
            "{:14} {:.2f} against Optuna's GP, {:.2f} against our plain run".format(mode, *gmean(figures)), flush=True
        )


if __name__ == "__main__":
    main()
