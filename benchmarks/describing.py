"""Catalogues, targets and descriptors beside BayBE, in evaluations and in time.

    python -m benchmarks.describing run bayesopt by-hand baybe --data FOLDER
    python -m benchmarks.describing score --data FOLDER

`by-hand` is bayesopt told the distance from the target, as a user without `target=` would tell it.
"""

import argparse
import json
import time
import warnings
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import gmean

import bayesopt as bo
from benchmarks import suites
from benchmarks.solvers import Random
from benchmarks.speedup import STORED, ratio

CATALOGUE_ROWS = 2_000
TARGET_QUANTILE = 0.1  # of random results: reachable, but seldom by luck
SOLVED = 0.01  # of the random results' standard deviation; digits beyond this win nothing


@dataclass(frozen=True)
class Task:
    space: dict
    measure: Callable[[dict], float]
    regret: Callable[[dict], float]
    catalogue: list | None = None
    target: float | None = None


def random_points(problem, seed):
    return [params for _, params in Random(problem.space, seed).ask(CATALOGUE_ROWS)]


def task(problem, seed, values, best, **options):
    """Regret is the distance from the `best` value, in standard deviations of the random `values`."""
    random = np.random.default_rng([seed, 2])
    return Task(
        options.pop("space", problem.space),
        lambda params: problem.value(params) + problem.noise * random.standard_normal(),
        lambda params: abs(problem.value(params) - best) / np.std(values),
        **options,
    )


def with_catalogue(problem, seed):
    points = random_points(problem, seed)
    values = [problem.value(params) for params in points]
    return task(problem, seed, values, min(values), catalogue=points)


def with_target(problem, seed):
    values = [problem.value(params) for params in random_points(problem, seed)]
    target = float(np.quantile(values, TARGET_QUANTILE))
    return task(replace(problem, noise=0), seed, values, target, target=target)


def with_descriptors(problem, seed):
    values = [problem.value(params) for params in random_points(problem, seed)]
    described = {name: replace(problem.space[name], descriptors=table) for name, table in problem.descriptors.items()}
    return task(problem, seed, values, problem.optimum, space=problem.space | described)


PARTS = {  # how a task is made, its budget, and its real problems
    "catalogue": (with_catalogue, 30, ["benzylation", "crossed_barrel", "hplc", "suzuki_i"]),
    "target": (with_target, 20, ["benzylation", "colors_bob", "crossed_barrel", "hplc"]),
    "descriptors": (with_descriptors, 40, ["direct_arylation", "buchwald_a", "buchwald_c"]),
}


def ours(task, seed):
    """Each of these generators yields the points that its solver tries."""
    goal = {"minimize": "y"} if task.target is None else {"target": {"y": task.target}}
    study = bo.connect(":memory:").create_study("study", task.space, candidates=task.catalogue, seed=seed, **goal)
    while True:
        trial = study.ask()
        study.tell(trial, task.measure(trial.params))
        yield trial.params


def by_hand(task, seed):
    return ours(replace(task, target=None, measure=lambda params: abs(task.measure(params) - task.target)), seed)


def baybe(task, seed):
    import torch
    from baybe import Campaign
    from baybe.searchspace import SearchSpace
    from baybe.targets import NumericalTarget

    torch.manual_seed(seed)
    np.random.seed(seed)  # BayBE draws from the global generator
    parameters = [baybe_parameter(name, parameter, task.catalogue) for name, parameter in task.space.items()]
    if task.catalogue:
        space = SearchSpace.from_dataframe(pd.DataFrame(task.catalogue), parameters)
    else:
        space = SearchSpace.from_product(parameters)
    if task.target is None:
        goal = NumericalTarget("y", minimize=True)
    else:
        goal = NumericalTarget.match_absolute("y", task.target)
    campaign = Campaign(space, goal.to_objective())
    while True:
        frame = campaign.recommend(1)
        (params,) = frame.to_dict("records")
        campaign.add_measurements(frame.assign(y=task.measure(params)))
        yield params


def baybe_parameter(name, parameter, catalogue):
    from baybe import parameters as kinds

    if isinstance(parameter, bo.Ordinal):
        return kinds.NumericalDiscreteParameter(name, parameter.values)
    if isinstance(parameter, bo.Float) and catalogue:
        return kinds.NumericalDiscreteParameter(name, sorted({row[name] for row in catalogue}))
    if isinstance(parameter, bo.Float):
        return kinds.NumericalContinuousParameter(name, (parameter.low, parameter.high))
    if parameter.descriptors is None:
        return kinds.CategoricalParameter(name, parameter.values)
    table = pd.DataFrame(parameter.descriptors).T.dropna(axis=1)
    return kinds.CustomDiscreteParameter(name, table.loc[:, table.nunique() > 1])


SOLVERS = {"bayesopt": ours, "by-hand": by_hand, "baybe": baybe}


def run(solver, task, seed, budget):
    points, regrets, seconds = SOLVERS[solver](task, seed), [], []
    for _ in range(budget):
        start = time.perf_counter()
        params = next(points)
        seconds.append(time.perf_counter() - start)
        regrets.append(task.regret(params))
    return {"regrets": np.minimum.accumulate(regrets).round(4).tolist(), "seconds": round(np.median(seconds), 4)}


def run_all(solver, cases, seeds, folder):
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / f"{solver}.jsonl", "w", encoding="utf-8") as file:
        for seed, (part, (make, budget, names)) in product(range(seeds), PARTS.items()):
            for name in names if solver != "by-hand" or part == "target" else ():
                found = run(solver, make(cases[name].problem(seed), seed), seed, budget)
                print(json.dumps({"part": part, "problem": name, "seed": seed} | found), file=file, flush=True)


def score(folder):
    runs = defaultdict(lambda: defaultdict(dict))
    for path in [*(STORED / "describing").glob("*.jsonl"), *folder.glob("*.jsonl")]:
        for each in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            runs[path.stem, each["part"]][each["problem"]][each["seed"]] = each
    for (peer, part), theirs in sorted(item for item in runs.items() if item[0][0] != "bayesopt"):
        own = runs["bayesopt", part]
        figures = {name: times_fewer(own[name], theirs[name]) for name in theirs}
        each = ", ".join(f"{name} {figure:.2f}" for name, figure in figures.items())
        print(f"{part}, against {peer}: {gmean(list(figures.values())):.2f} times fewer evaluations ({each})")
        print(f"  {milliseconds(own):.0f} ms a suggestion, against {milliseconds(theirs):.0f} ms")


def times_fewer(own, theirs):
    seeds = own.keys() & theirs.keys()
    curves = [np.log(np.maximum([side[s]["regrets"] for s in seeds], SOLVED)).mean(axis=0) for side in (own, theirs)]
    return ratio(*curves, start=min(curve[2] for curve in curves))


def milliseconds(runs):
    return 1000 * np.median([each["seconds"] for by_seed in runs.values() for each in by_seed.values()])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=["run", "score"])
    parser.add_argument("solvers", nargs="*", help=", ".join(SOLVERS))
    parser.add_argument("--data", type=Path, required=True, help="the folder of public data")
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--out", type=Path, default=Path("build/benchmarks/describing"))
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for solver in options.solvers:
        run_all(solver, suites.real(options.data), options.seeds, options.out)
    if options.command == "score":
        score(options.out)


if __name__ == "__main__":
    main()
