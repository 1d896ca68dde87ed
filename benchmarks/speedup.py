"""How many times fewer evaluations we need than each peer. docs/benchmarks.md defines the figure."""

import argparse
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.stats import gmean

from benchmarks import suites
from benchmarks.evaluations import MODES, read_curves

STORED = Path(__file__).parent / "curves"


def load(mode, folder):
    """solver -> case -> seed -> regrets"""
    runs = defaultdict(lambda: defaultdict(dict))
    for path in [*sorted((STORED / mode).glob("*.jsonl")), *sorted((folder / mode).glob("*.jsonl"))]:
        for (case, seed), curve in read_curves(path).items():
            runs[path.stem][case][seed] = curve
    return runs


def evaluations_to_reach(curve, targets):
    """And to stay there. A target never reached costs twice the budget; fewer than five is luck."""
    last_above = [np.flatnonzero(curve > target).max(initial=-1) for target in targets]
    return np.array([2 * len(curve) if last == len(curve) - 1 else max(last + 2, 5) for last in last_above])


def ratio(ours, theirs, start):
    """For two mean curves where lower is better, over ten targets between `start` and the better end."""
    end = min(ours[-1], theirs[-1])
    if end >= start:
        return 1.0
    targets = np.linspace(start, end, 21)[1::2]
    return gmean(evaluations_to_reach(theirs, targets) / evaluations_to_reach(ours, targets))


def solved_below(case, random):
    """Digits beyond this win nothing."""
    ends = [curve[-1] for curve in random.values() if curve[-1] > 0]
    return np.median(ends) * (0.1 if case.family in ("measured", "tuning", "process") else 0.001)


def mean_log(runs, seeds, floor):
    return np.log(np.maximum([runs[seed] for seed in seeds], floor)).mean(axis=0)


def speedup(case, ours, theirs, random):
    seeds, floor = sorted(ours.keys() & theirs.keys() & random.keys()), solved_below(case, random)
    if not seeds:
        return np.nan
    return ratio(mean_log(ours, seeds, floor), mean_log(theirs, seeds, floor), mean_log(random, seeds, floor)[9])


def plot(cases, runs, path):
    import matplotlib.pyplot as plt

    rows = -(-len(cases) // 4)
    figure, axes = plt.subplots(rows, 4, figsize=(12, 2.5 * rows), layout="constrained")
    colours = {"bayesopt": "#D55E00", "ax": "#0072B2", "optuna-gp": "#009E73", "random": "#999999"}
    for (name, case), panel in zip(cases.items(), axes.flat, strict=False):
        solvers = [solver for solver in colours if runs[solver][name]]
        seeds = set.intersection(*(set(runs[solver][name]) for solver in solvers))
        for solver in solvers:
            curve = np.exp(mean_log(runs[solver][name], seeds, solved_below(case, runs["random"][name])))
            panel.semilogy(range(1, len(curve) + 1), curve, color=colours[solver], label=solver)
        panel.set_title(name)
    figure.supxlabel("evaluations")
    figure.supylabel("regret (geometric mean over seeds)")
    figure.legend(*axes.flat[0].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(path, dpi=80)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    suites.add_arguments(parser)
    parser.add_argument("--mode", choices=MODES, default="serial")
    parser.add_argument("--out", type=Path, default=Path("build/benchmarks"))
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    cases, runs = suites.chosen(parser, options), load(options.mode, options.out)
    ours, random = runs["bayesopt"], load("serial", options.out)["random"]
    peers = [solver for solver in runs if solver != "bayesopt" and runs[solver].keys() & cases.keys()]
    table = {n: [speedup(c, ours[n], runs[peer][n], random[n]) for peer in peers] for n, c in cases.items()}
    groups = {name: [name] for name in cases}
    for name, case in cases.items():
        groups.setdefault(case.family.upper(), []).append(name)
    print(" " * 20, *(f"{peer:>11}" for peer in peers))
    warnings.filterwarnings("ignore", "After omitting NaNs")  # a peer that cannot run a family
    for label, names in (groups | {"ALL": list(cases)}).items():
        print(f"{label:20}", *(f"{v:11.2f}" for v in gmean([table[name] for name in names], nan_policy="omit")))
    if options.plot:
        plot(cases, runs, options.plot)


if __name__ == "__main__":
    main()
