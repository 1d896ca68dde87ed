"""Fitting differential equations to noisy data: by their residuals, by their sum alone, and by SciPy's least_squares.

SciPy's evaluations include those for its finite differences, and it restarts from a random point once it has converged.
"""

import argparse
import warnings
from contextlib import suppress

import numpy as np
from scipy.integrate import odeint
from scipy.optimize import least_squares
from scipy.stats import gmean

import bayesopt as bo
from benchmarks.speedup import ratio

BUDGET = 100
DECADES = 1.5  # each parameter's range, with the true value somewhere in its middle 80%
NOISE = 0.02


def predators(y, _, k):
    return [k[0] * y[0] - k[1] * y[0] * y[1], k[2] * y[0] * y[1] - k[3] * y[1]]


def epidemic(y, _, k):
    infections = k[0] * y[0] * y[2]
    return [
        k[4] * y[3] - infections,
        infections - k[1] * y[1],
        k[1] * y[1] - (k[2] + k[3]) * y[2],
        k[2] * y[2] - k[4] * y[3],
    ]


def drug(y, _, k):
    cleared = k[3] * y[1] / (k[4] + y[1])
    return [-k[0] * y[0], k[0] * y[0] - k[1] * y[1] + k[2] * y[2] - cleared, k[1] * y[1] - (k[2] + k[5]) * y[2]]


def reactions(y, _, k):
    rates = [k[0] * y[0] - k[1] * y[1], k[2] * y[1] ** 2 - k[3] * y[2], k[4] * y[1] - k[5] * y[3], k[6] * y[2] * y[3]]
    return [-rates[0], rates[0] - 2 * rates[1] - rates[2], rates[1] - rates[3], rates[2] - rates[3] - k[7] * y[3]]


SYSTEMS = {  # the true rates, the first state, and the last time
    predators: ([1.0, 0.5, 0.3, 0.8], [3, 1], 8),
    epidemic: ([1.5, 0.5, 0.3, 0.05, 0.05], [0.98, 0, 0.02, 0], 30),
    drug: ([1.2, 0.6, 0.3, 0.8, 1.0, 0.1], [5, 0, 0], 12),
    reactions: ([1.0, 0.3, 0.8, 0.2, 0.5, 0.1, 0.6, 0.2], [2, 0, 0, 0], 10),
}


def fit_problem(system, seed):
    """Residuals as a function on the unit cube, and their least mean square."""
    rates, start, end = SYSTEMS[system]
    random, times = np.random.default_rng(seed), np.linspace(0, end, 21)
    true_point = random.uniform(0.1, 0.9, len(rates))

    def simulate(point):
        return odeint(system, start, times, args=(rates * 10 ** (DECADES * (point - true_point)),))[1:].ravel()

    exact = simulate(true_point)
    data = exact + NOISE * exact.std() * random.standard_normal(len(exact))
    best = least_squares(lambda point: simulate(point) - data, true_point, bounds=(0, 1), diff_step=1e-5)
    return lambda point: simulate(point) - data, len(rates), np.mean(best.fun**2)


def ours(residuals, size, seed, tells_residuals):
    space = {f"k{i}": bo.Float(0, 1) for i in range(size)}
    study, errors = bo.connect(":memory:").create_study("fit", space, minimize="error", seed=seed), []
    for _ in range(BUDGET):
        trial = study.ask()
        found = residuals(np.array(list(trial.params.values())))
        told = study.tell(trial, residuals=found) if tells_residuals else study.tell(trial, np.mean(found**2))
        errors.append(told.metrics["error"])
    return errors


def scipy(residuals, size, seed):
    errors, start, random = [], np.full(size, 0.5), np.random.default_rng([seed, 1])

    def counted(point):
        if len(errors) == BUDGET:
            raise TimeoutError
        found = residuals(point)
        errors.append(np.mean(found**2))
        return found

    with suppress(TimeoutError):
        while True:
            least_squares(counted, start, bounds=(0, 1), diff_step=1e-5)
            start = random.random(size)
    return errors


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=8)
    warnings.simplefilter("ignore")  # some rates make the equations stiff
    figures = []
    for system in SYSTEMS:
        curves = []
        for seed in range(parser.parse_args().seeds):
            residuals, size, least = fit_problem(system, seed)
            runs = [ours(residuals, size, seed, True), ours(residuals, size, seed, False), scipy(residuals, size, seed)]
            # A fit within a tenth of the least error is as good as the data allow.
            curves.append(np.log(np.maximum(np.minimum.accumulate(runs, axis=1) / least - 1, 0.1)))
        modelled, summed, peer = np.mean(curves, axis=0)
        figures.append([ratio(modelled, other, start=summed[4]) for other in (summed, peer)])
        ends = "error over the least at 20 and 100: " + ", ".join(
            f"{np.exp(c[19]):.3g} {np.exp(c[-1]):.3g}" for c in (modelled, summed, peer)
        )
        print(
            "{:10} {:.2f} times fewer than by the sum, {:.2f} than SciPy;".format(system.__name__, *figures[-1]), ends
        )
    print("{:10} {:.2f} times fewer than by the sum, {:.2f} than SciPy".format("all", *gmean(figures)))


if __name__ == "__main__":
    main()
