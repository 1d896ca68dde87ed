"""What each part of the optimizer is worth: how many times fewer evaluations it takes with the part than without.

Each problem is run four times, and each part is left out of one of the four, chosen at random. So every run counts
toward every part.
"""

import argparse
from contextlib import ExitStack
from dataclasses import replace
from unittest.mock import patch

import numpy as np
from scipy.stats import gmean

from bayesopt.optimizer import design, terms, trust_regions
from bayesopt.surrogate import fitting, hyperprior, warp
from benchmarks import suites
from benchmarks.evaluations import regrets
from benchmarks.speedup import ratio, solved_below

RUNS = 4


def vanishing(hyperparameter):
    return patch.dict(hyperprior._LOG_NORMALS, {hyperparameter: (-30, 0)})


PARTS = {  # each gives a context in which the part is missing
    "several samples, not one": lambda: patch.object(fitting, "_EFFORT", ((np.inf, 1, 12),)),
    "bent axes": lambda: vanishing("bend_spread"),
    "main effects": lambda: vanishing("effects"),
    "the bowl": lambda: vanishing("bowl"),
    "output warps": lambda: patch.object(warp, "_NEAREST_POLE", 1e15),
    "a start of three points, not eight": lambda: patch.object(design, "_START", 8),
    "boxes around the best point": lambda: patch.object(trust_regions, "_BOXES_FROM", np.inf),
    "pooling by a power mean": lambda: patch.object(terms, "_POOLING", 1.0),
}


def run_without(parts, case, seed):
    with ExitStack() as stack:
        for part in parts:
            stack.enter_context(part())
        return regrets("bayesopt", case, seed)


def measure(parts, case, seeds, lots):
    """Log regrets as (part, seed, with it or without, evaluation); and that of ten random points."""
    random = {seed: regrets("random", case, seed) for seed in seeds}
    floor, curves = solved_below(case, random), []
    for seed in seeds:
        absent = lots.integers(RUNS, size=len(parts))
        runs = [run_without([parts[i] for i in np.flatnonzero(absent == run)], case, seed) for run in range(RUNS)]
        logs = np.log(np.maximum(runs, floor))
        curves.append([[np.delete(logs, run, axis=0).mean(axis=0), logs[run]] for run in absent])
    return np.swapaxes(curves, 0, 1), np.log(np.maximum([curve[9] for curve in random.values()], floor)).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    suites.add_arguments(parser)
    parser.add_argument("--seeds", type=int, default=24)
    options, lots = parser.parse_args(), np.random.default_rng(0)
    seeds = range(options.seeds)
    cases = [replace(case, budget=min(case.budget, 500)) for case in suites.chosen(parser, options).values()]
    measured = [measure(list(PARTS.values()), case, seeds, lots) for case in cases]

    def figure(part, chosen):
        return gmean([ratio(*curves[part, chosen].mean(axis=0), start) for curves, start in measured])

    for part, name in enumerate(PARTS):
        low, high = np.quantile([figure(part, lots.choice(seeds, len(seeds))) for _ in range(100)], [0.05, 0.95])
        print(f"{name:36} {figure(part, list(seeds)):.2f} (90% interval {low:.2f} to {high:.2f})")


if __name__ == "__main__":
    main()
