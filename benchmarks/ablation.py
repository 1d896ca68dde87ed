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

from bayesopt.optimizer import design, focus, search
from bayesopt.surrogate import hyperprior, model, warp
from bayesopt.surrogate.bowl import Bowl
from benchmarks.evaluations import regrets
from benchmarks.speedup import ratio, solved_below
from benchmarks.suites import SUITES

RUNS = 4
PARTS = {  # by suite: where each part is, and what stands in for it
    "development": {
        "a start near the middle": (design, "_START_WIDTH", 1.0),
        "a start that repeats no value": (design, "_crowding", lambda candidates, *_: np.zeros(len(candidates))),
        "output warps": (model.Evidence, "likeliest_warp", lambda *_: 0),
        "warps of the worst end": (warp, "_BEYOND_WORST", np.zeros(0)),
        "the bowl": (hyperprior, "Bowl", lambda _: Bowl(0)),
        "lengthscales that move together": (hyperprior, "_COMMON_SPREAD", 0),
        "boxes around the best point": (focus, "_RADII", (None,)),
        "climbing by gradient": (search.Search, "_polished", lambda _, starts: starts),
    },
    "long": {
        "leaving a stalled basin": (focus, "_STALLED", -1),
        "turns in the widest gap": (focus, "_GAP_SHARE", 0),
    },
}


def run_without(parts, case, seed):
    with ExitStack() as stack:
        for part in parts:
            stack.enter_context(patch.object(*part))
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
    parser.add_argument("suite", choices=PARTS)
    parser.add_argument("--seeds", type=int, default=24)
    options, lots = parser.parse_args(), np.random.default_rng(0)
    parts, seeds = PARTS[options.suite], range(options.seeds)
    cases = [replace(case, budget=min(case.budget, 500)) for case in SUITES[options.suite].values()]
    measured = [measure(list(parts.values()), case, seeds, lots) for case in cases]

    def figure(part, chosen):
        return gmean([ratio(*curves[part, chosen].mean(axis=0), start) for curves, start in measured])

    for part, name in enumerate(parts):
        low, high = np.quantile([figure(part, lots.choice(seeds, len(seeds))) for _ in range(100)], [0.05, 0.95])
        print(f"{name:32} {figure(part, list(seeds)):.2f} (90% interval {low:.2f} to {high:.2f})")


if __name__ == "__main__":
    main()
