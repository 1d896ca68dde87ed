"""Run optimizers on a suite, and keep the true regret of the best observed point after each evaluation.

    python -m benchmarks.evaluations bbob bayesopt optuna-gp random --seeds 12
    python -m benchmarks.speedup bbob

Peers' runs that are already in the folder are kept; ours are always made again.
"""

import argparse
import json
from contextlib import suppress
from pathlib import Path

import numpy as np

from benchmarks import suites
from benchmarks.solvers import SOLVERS, Unsupported

MODES = ("serial", "batch", "async")
WORKERS = 8


def regrets(solver_name, case, seed, mode="serial"):
    """In "batch" mode, 8 trials go out and come back together. In "async", 8 run for random, uneven times."""
    problem = case.problem(seed)
    solver = SOLVERS[solver_name](problem.space, seed)
    noise, clock = np.random.default_rng([seed, 2]), np.random.default_rng([seed, 3])
    running, now, luckiest, curve = [], 0.0, (np.inf, np.inf), []
    while len(curve) < case.budget:
        free = min((1 if mode == "serial" else WORKERS) - len(running), case.budget - len(curve) - len(running))
        if free and (mode == "async" or not running):
            running += [(now + (clock.lognormal(0, 0.5) if mode == "async" else 1), *t) for t in solver.ask(free)]
            running.sort(key=lambda entry: entry[0])
        now, handle, params = running.pop(0)
        value = problem.value(params)
        seen = value + problem.noise * noise.standard_normal()
        solver.tell(handle, seen)
        luckiest = min(luckiest, (seen, max(value - problem.optimum, 0)))
        curve.append(float(f"{luckiest[1]:.4g}"))
    return curve


def read_curves(path):
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return {(run["case"], run["seed"]): run["regret"] for run in map(json.loads, lines)}


def write_curves(path, curves):
    runs = ({"case": case, "seed": seed, "regret": regret} for (case, seed), regret in curves.items())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(run, separators=(",", ":")) + "\n" for run in runs), encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    suites.add_arguments(parser)
    parser.add_argument("solvers", nargs="+", choices=SOLVERS)
    parser.add_argument("--seeds", type=int, default=12)
    parser.add_argument("--mode", choices=MODES, default="serial")
    parser.add_argument("--out", type=Path, default=Path("build/benchmarks"))
    parser.add_argument("--families", nargs="+")
    options = parser.parse_args()
    suite = suites.chosen(parser, options)
    cases = {name: case for name, case in suite.items() if case.family in (options.families or [case.family])}
    for solver in options.solvers:
        path = options.out / options.mode / f"{solver}.jsonl"
        curves = {key: run for key, run in read_curves(path).items() if solver != "bayesopt" or key[0] not in cases}
        for seed in range(options.seeds):
            for name, case in cases.items():
                if (name, seed) not in curves:
                    with suppress(Unsupported):
                        curves[name, seed] = regrets(solver, case, seed, options.mode)
            write_curves(path, curves)


if __name__ == "__main__":
    main()
