"""What each feature is worth, beside the same study without it."""

import argparse
import csv
import warnings
from functools import cache
from unittest.mock import patch

import numpy as np
from scipy.stats import gmean

import bayesopt as bo
from bayesopt.optimizer import trust_regions
from benchmarks.problems import bbob, floats, gp_draw, tuning_surface, vector
from benchmarks.savings import new_study
from benchmarks.solvers import Random
from benchmarks.speedup import ratio


def log_regrets(study, value, optimum, budget, with_gradient=False, floor=1e-4):
    regrets = []
    for _ in range(budget):
        params = (trial := study.ask()).params
        loss = value(params)
        slopes = (
            {k: (value(params | {k: v + 1e-7}) - loss) / 1e-7 for k, v in params.items()} if with_gradient else None
        )
        study.tell(trial, loss, gradient=slopes)
        regrets.append(max(loss - optimum, floor))
    return np.log(np.minimum.accumulate(regrets))


def times_fewer(ours, plain):
    ours, plain = np.mean(ours, axis=0), np.mean(plain, axis=0)
    return f"{ratio(ours, plain, start=plain[4]):.2f} times fewer evaluations"


def smooth(seed):
    """Six coupled, lopsided valleys, and their least value."""
    surface = tuning_surface(6, seed)
    return lambda params: surface.value(dict(zip(params, 10 ** (5 * (vector(params) - 1)), strict=True))), 0.1


def gradients(seeds):
    for label, make in {
        "valleys": smooth,
        "GP draws": lambda seed: ((p := gp_draw(6, 1.0, seed)).value, p.optimum),
    }.items():
        runs = [[log_regrets(new_study(floats(6), s), *make(s), 50, given) for s in seeds] for given in (True, False)]
        print(f"gradients, {label}: {times_fewer(*runs)}")


def costs(seeds):
    """A model's size costs a hundredfold and helps with diminishing returns; or cost rises in a random direction."""

    def sized(seed):
        surface = tuning_surface(4, seed)
        space = surface.space | {"size": bo.Float(1, 100, log=True)}
        return (
            space,
            lambda p: surface.value({k: p[k] for k in surface.space}) - 0.1 + 0.05 / p["size"] - 0.0005,
            lambda p: p["size"],
        )

    def slanted(seed):
        surface, weights = tuning_surface(4, seed), np.random.default_rng([seed, 5]).dirichlet(np.full(4, 0.3))
        return (
            surface.space,
            lambda p: surface.value(p) - 0.1,
            lambda p: 100 ** (weights @ (np.log10(vector(p)) / 5 + 1)),
        )

    def spent(space, regret, price, seed, **options):
        study, regrets, hours = new_study(space, seed, **options), [], []
        while len(hours) < 120 and min(regrets, default=1) > 1e-3:
            params = (trial := study.ask()).params
            regrets.append(regret(params))
            hours.append(price(params))
            study.tell(trial, {"loss": regrets[-1], "hours": hours[-1]})
        reached = [np.append(np.less(regrets, target), True).argmax() for target in (3e-2, 1e-2, 3e-3, 1e-3)]
        return np.append(np.cumsum(hours), 2 * sum(hours))[reached]

    for make in (sized, slanted):
        ratios = [spent(*make(seed), seed, track="hours") / spent(*make(seed), seed, cost="hours") for seed in seeds]
        print(f"cost, {make.__name__}: {gmean(ratios, axis=None):.2f} times less spent to reach the same regret")


@cache
def learning_curves(dataset):
    """Validation loss after each of 40 epochs, for small neural networks on a grid of settings."""
    from sklearn import datasets, metrics, model_selection, neural_network, preprocessing

    x, y = getattr(datasets, f"load_{dataset}")(return_X_y=True)
    train_x, test_x, train_y, test_y = model_selection.train_test_split(
        preprocessing.scale(x), y, train_size=min(300, len(y) // 2), random_state=0, stratify=y
    )
    grid = {
        "learning_rate_init": np.logspace(-4, -0.5, 9),
        "alpha": np.logspace(-4, 1, 6),
        "momentum": [0, 0.6, 0.9, 0.97],
    }
    curves = {}
    for index in np.ndindex(*map(len, grid.values())):
        settings = {name: float(levels[i]) for (name, levels), i in zip(grid.items(), index, strict=True)}
        network = neural_network.MLPClassifier(16, solver="sgd", batch_size=32, random_state=0, **settings)
        epochs = (network.partial_fit(train_x, train_y, classes=np.unique(y)) for _ in range(40))
        curves[index] = [metrics.log_loss(test_y, each.predict_proba(test_x)) for each in epochs]
    return {name: bo.Int(0, len(levels) - 1) for name, levels in grid.items()}, curves


def early_stopping(seeds):
    for dataset in ("digits", "wine", "breast_cancer"):
        (space, curves), totals = learning_curves(dataset), []
        for heeds in (True, False):
            steps, bests = 0, []
            for seed in seeds:
                study = new_study(space, seed)
                for _ in range(40):
                    curve = curves[tuple((trial := study.ask()).params.values())]
                    stop = next((i for i, v in enumerate(curve, 1) if heeds and study.report(trial, i, v)), None)
                    study.stop(trial) if stop else study.tell(trial, curve[-1])
                    steps += stop or len(curve)
                bests.append(study.best().metrics["loss"])
            totals.append((steps, np.mean(bests)))
        (steps, best), (all_steps, plain) = totals
        print(
            f"early stopping, {dataset}: {steps / all_steps:.0%} of the steps; best loss {best:.4f} against {plain:.4f}"
        )


def regret_after_history(problem, seed, noise):
    """The least true regret of 25 suggestions that follow 1,000 random results. `noise` is a share of their spread."""
    points = [params for _, params in Random(problem.space, seed).ask(1000)]
    values, random = [problem.value(params) for params in points], np.random.default_rng([seed, 2])
    study, scale, regrets = new_study(problem.space, seed), noise * np.std(values), []
    study.add_many(zip(points, values + scale * random.standard_normal(1000), strict=True))
    for _ in range(25):
        value = problem.value((trial := study.ask()).params)
        study.tell(trial, value + scale * random.standard_normal())
        regrets.append(max(value - problem.optimum, 1e-4))
    return min(regrets)


def bounded_model(seeds):
    for noise in (0, 0.1):
        runs = [
            (p, seed, noise) for seed in seeds for p in (bbob(14, 6, seed), bbob(17, 5, seed), gp_draw(6, 0.7, seed))
        ]
        bounded = np.array([regret_after_history(*run) for run in runs])
        with patch.object(trust_regions, "model_size", return_value=2000):
            logs = np.log(bounded / [regret_after_history(*run) for run in runs])
        low, high = np.exp(logs.mean() + np.array([-2, 2]) * logs.std(ddof=1) / np.sqrt(len(logs)))
        print(
            f"noise {noise}: {np.exp(logs.mean()):.2f} ({low:.2f} to {high:.2f}) times the exact model's regret",
            flush=True,
        )


def sparse_blends(seeds):
    """The best blend of at most three among ten parts, each with diminishing returns."""
    space = floats(10)
    rules = [" + ".join(space) + " == 1", f"count({', '.join(f'{part} > 0' for part in space)}) <= 3"]
    found = []
    for seed in seeds:
        worth, study = np.random.default_rng(seed).permutation(10) / 10, new_study(space, seed, constraints=rules)
        study.optimize(lambda params, worth=worth: float(vector(params) @ (vector(params) - worth)), 60)
        found.append(set(np.flatnonzero(vector(study.best().params))) == set(np.argsort(worth)[-3:]))
    print(f"the best three parts were found within 60 trials in {sum(found)} of {len(found)} studies")


def blends(path):
    """Tenfold held-out coverage on the P3HT blends of Bash et al."""
    with open(path, encoding="utf-8-sig", newline="") as file:
        (*names, metric), *rows = csv.reader(file)
    pairs = [(dict(zip(names, map(float, row[:-1]), strict=True)), float(row[-1])) for row in rows]
    folds, covered = np.random.default_rng(0).permutation(len(pairs)) % 10, []
    for fold in range(10):
        space, total = dict.fromkeys(names, bo.Float(0, 100)), " + ".join(f"`{name}`" for name in names)
        study = bo.connect(":memory:").create_study(
            "p3ht", space, maximize=metric, constraints=f"{total} == 100", seed=0
        )
        added = study.add_many(pair for pair, own in zip(pairs, folds, strict=True) if own != fold)
        held = [pair for pair, own in zip(pairs, folds, strict=True) if own == fold]
        intervals = [each.interval(0.95)[metric] for each in study.predict(params for params, _ in held)]
        covered += [low <= value <= high for (low, high), (_, value) in zip(intervals, held, strict=True)]
    miss = max(abs(sum(trial.params.values()) - 100) for trial in study.ask_many(8))
    print(f"{len(pairs)} rows, {sum(t.outside for t in added)} outside; new blends miss 100 by at most {miss:.0e}")
    print(f"95% intervals cover {np.mean(covered):.1%} of held-out rows")


def main():
    parts = {
        "gradients": gradients,
        "cost": costs,
        "stopping": early_stopping,
        "bounded": bounded_model,
        "rules": sparse_blends,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=[*parts, "blends"])
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--blends", help="P3HT_dataset.csv")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for part in options.parts:
        blends(options.blends) if part == "blends" else parts[part](range(options.seeds))


if __name__ == "__main__":
    main()
