"""Milliseconds for a tell followed at once by an ask, storage included, after a history of random results."""

import argparse
import resource
import time

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.problems import bbob, tuning_surface
from benchmarks.solvers import SOLVERS, Random


def milliseconds(solver_name, results, size, batch, cycles):
    problem = bbob(14, size, 0) if size <= 40 else tuning_surface(size, 0)  # BBOB ends at 40
    solver = SOLVERS[solver_name](problem.space, 0)
    solver.preload([(params, problem.value(params)) for _, params in Random(problem.space, 0).ask(results)])
    trials, times = solver.ask(1), []
    with threadpool_limits(1):
        for _ in range(cycles):
            *earlier, last = [(handle, problem.value(params)) for handle, params in trials]
            for result in earlier:
                solver.tell(*result)
            start = time.perf_counter()
            solver.tell(*last)
            trials = solver.ask(batch)
            times.append(time.perf_counter() - start)
    return 1000 * np.mean(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("solvers", nargs="+", choices=["bayesopt", "optuna-gp", "optuna-tpe"])
    parser.add_argument("--results", type=int, nargs="+", default=[50, 200, 1000])
    parser.add_argument("--parameters", type=int, nargs="+", default=[6, 20])
    parser.add_argument("--batch", type=int, default=1)
    parser.add_argument("--cycles", type=int, default=20)
    options = parser.parse_args()
    for size in options.parameters:
        for results in options.results:
            times = {s: milliseconds(s, results, size, options.batch, options.cycles) for s in options.solvers}
            cells = "  ".join(f"{solver} {ms:8.1f} ms" for solver, ms in times.items())
            print(f"{size:3} parameters {results:6} results  {cells}", flush=True)
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
