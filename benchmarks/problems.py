"""Problems to minimize, each with a known optimum. A seed picks the instance."""

import csv
import itertools
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
from scipy.optimize import minimize

import bayesopt as bo


@dataclass(frozen=True)
class Problem:
    space: dict
    value: Callable[[dict], float]  # free of noise
    optimum: float
    noise: float = 0.0
    fidelity: bo.Int | bo.Float | None = None  # if it has one, `value` also takes its level
    descriptors: dict = field(default_factory=dict)  # by parameter


def floats(count, low=0.0, high=1.0):
    return {f"x{i}": bo.Float(low, high) for i in range(count)}


def vector(params):
    return np.array([params[f"x{i}"] for i in range(len(params))], dtype=float)


def bbob(function, size, seed, *, noise=0.0, integers=0, first_instance=1):
    """A function of the COCO suite. Integer parameters count half-units on a grid through the optimum."""
    import cocoex

    coco = cocoex.BareProblem("bbob", function, size, first_instance + seed)
    is_integer = np.arange(size) < integers
    grid_offset = (np.array(coco.best_parameter()) + 0.25) % 0.5 - 0.25
    space = floats(size, -5.0, 5.0) | {f"x{i}": bo.Int(-10, 10) for i in range(integers)}

    def value(params):
        x = vector(params)
        return float(coco(np.where(is_integer, x / 2 + grid_offset, x)))

    return Problem(space, value, coco.best_value(), noise)


def cornered(function, size, seed):
    """A function of the COCO suite, with every other parameter's range ending at the optimum."""
    import cocoex

    problem = bbob(function, size, seed)
    optimum = cocoex.BareProblem("bbob", function, size, 1 + seed).best_parameter()
    cut = {f"x{i}": bo.Float(-5.0, x) if x > 0 else bo.Float(x, 5.0) for i, x in enumerate(optimum) if i % 2 == 0}
    return replace(problem, space=problem.space | cut)


def gp_draw(size, lengthscale, seed, *, noise=0.0):
    """A draw from a Matérn 5/2 process with uneven lengthscales, by random Fourier features."""
    random = np.random.default_rng([seed, size])
    lengthscales = lengthscale * random.lognormal(0, 0.5, size)
    frequencies = random.standard_normal((300, size)) / np.sqrt(random.chisquare(5, (300, 1)) / 5) / lengthscales
    phases, weights = random.uniform(0, 2 * np.pi, 300), random.standard_normal(300) / np.sqrt(150)

    def draw(x):
        return np.cos(x @ frequencies.T + phases) @ weights

    probes = random.random((4000, size))
    optimum = min(minimize(draw, x, bounds=[(0, 1)] * size).fun for x in probes[np.argsort(draw(probes))[:25]])
    return Problem(floats(size), lambda params: float(draw(vector(params))), optimum, noise)


def tuning_surface(size, seed, *, noise=0.0):
    """An error rate over log-scaled settings: lopsided valleys, some coupled, and a plateau where training fails."""
    random = np.random.default_rng([seed, size, 3])
    centre, importance = random.uniform(0.1, 0.9, size), 2 * random.lognormal(0, 1, size)
    coupling = np.eye(size) + 0.3 * random.standard_normal((size, size)) * (random.random((size, size)) < 0.4)
    skew = random.uniform(-4, 4, size)

    def value(params):
        z = skew * (coupling @ (np.log10(vector(params)) / 5 + 1 - centre))
        return float(0.9 - 0.8 * np.exp(-importance @ (2 * (np.expm1(z) - z) / skew**2)))

    return Problem({f"x{i}": bo.Float(1e-5, 1.0, log=True) for i in range(size)}, value, 0.1, noise)


def hidden(problem, size, seed):
    """A problem among parameters that have no effect. The seed picks which of them matter."""
    inner = problem(seed)
    names = [f"x{i}" for i in np.random.default_rng([seed, size]).permutation(size)]
    roles = dict(zip(names, inner.space, strict=False))
    return replace(
        inner,
        space=floats(size) | {name: inner.space[role] for name, role in roles.items()},
        value=lambda params: inner.value({role: params[name] for name, role in roles.items()}),
    )


def generated_table(categories, ordinals, seed, *, rarity=1.0):
    """Yields from 0 to 100 on a grid: main effects, pair interactions and scatter. `rarity` makes good ones scarce."""
    random = np.random.default_rng([seed, *categories, *ordinals])
    sizes = (*categories, *ordinals)

    def effect(column):
        if column < len(categories):
            levels = random.standard_normal(sizes[column])
        else:
            levels = -((np.linspace(0, 1, sizes[column]) - random.uniform(-0.2, 1.2)) ** 2)
            levels = 0.7 * (levels - levels.mean()) / levels.std()
        return levels.reshape([-1 if other == column else 1 for other in range(len(sizes))])

    strength = random.lognormal(0, 0.6, len(sizes))
    total = sum(strength[i] * effect(i) for i in range(len(sizes)))
    for i, j in 2 * list(itertools.combinations(range(len(sizes)), 2)):
        total = total + 0.3 * np.sqrt(strength[i] * strength[j]) * effect(i) * effect(j)
    score = (total - total.mean()) / total.std() + 0.2 * random.standard_normal(sizes)
    losses = -100 / (1 + np.exp(-1.5 * (score - rarity)))
    space = {
        f"x{i}": bo.Categorical([f"c{level}" for level in range(size)]) if i < len(categories) else bo.Int(0, size - 1)
        for i, size in enumerate(sizes)
    }

    def value(params):
        return float(losses[tuple(int(str(params[name]).lstrip("c")) for name in space)])

    return Problem(space, value, losses.min())


def real_tuning(model, seed):
    """Held-out error of a scikit-learn model on a grid of settings. Each is trained once, so the optimum is exact."""
    space, errors = _tuning_grid(model, seed % 2)
    return Problem(space, lambda params: errors[tuple(params[name] for name in space)], min(errors.values()))


@cache
def _tuning_grid(model, split):
    from sklearn import datasets, kernel_ridge, model_selection, preprocessing, svm, tree

    estimator, grid = {
        "svr": (svm.SVR(), {"C": (-2, 2.5, 12), "gamma": (-4, 1, 12), "epsilon": (-2, 0.2, 6)}),
        "ridge": (
            kernel_ridge.KernelRidge(kernel="poly"),
            {"alpha": (-4, 3, 14), "gamma": (-4, 1, 12), "coef0": (-2, 1, 5)},
        ),
        "tree": (
            tree.DecisionTreeRegressor(random_state=0),
            {"ccp_alpha": (-4, -0.5, 12), "min_samples_leaf": (-2.4, -0.5, 12), "max_features": (-1, 0, 6)},
        ),
    }[model]
    levels = {name: np.logspace(*span).tolist() for name, span in grid.items()}
    x, y = map(preprocessing.scale, datasets.load_diabetes(return_X_y=True))
    train_x, test_x, train_y, test_y = model_selection.train_test_split(x, y, test_size=0.5, random_state=split)
    errors = {}
    for point in itertools.product(*levels.values()):
        fitted = estimator.set_params(**dict(zip(levels, point, strict=True))).fit(train_x, train_y)
        errors[point] = float(np.mean((fitted.predict(test_x) - test_y) ** 2))
    return {name: bo.Ordinal(values) for name, values in levels.items()}, errors


def read_reactions(path, seed):
    """The direct arylation table of Shields et al.: its space, and its rows by point. The seed shuffles the choices."""
    kinds = {"base": str, "ligand": str, "solvent": str, "concentration": float, "temperature": float}
    with open(path, encoding="utf-8", newline="") as file:
        rows = {tuple(kind(row[name]) for name, kind in kinds.items()): row for row in csv.DictReader(file)}
    random, space = np.random.default_rng(seed), {}
    for (name, kind), column in zip(kinds.items(), zip(*rows, strict=True), strict=True):
        levels = sorted(set(column))
        space[name] = bo.Ordinal(levels) if kind is float else bo.Categorical(random.permutation(levels).tolist())
    return space, rows
