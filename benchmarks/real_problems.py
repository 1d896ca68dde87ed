"""Problems made from public measurements, read from a folder that docs/benchmarks.md describes."""

import csv
import json
import math
from functools import cache

import numpy as np

import bayesopt as bo
from benchmarks.problems import Problem, floats


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def tuning(learner, data_sets, seed):
    """YAHPO's surrogate of training runs. The seed picks a data set, with its best loss and the unit of its regret."""
    data_set, best, unit = data_sets[seed % len(data_sets)]
    spec, codes = read_json(learner / "spec.json"), read_json(learner / "encoding.json")
    space = {}
    for place, (low, high, is_log, is_int) in enumerate(spec["tuned"].values()):
        # Every optimizer gets a log-scaled setting as its logarithm.
        kind = bo.Int if is_int and not is_log else bo.Float
        space[f"x{place}"] = kind(math.log(low), math.log(high)) if is_log else kind(low, high)

    effort, least, most = spec["fidelity"]

    def loss(params, level=most):
        settings = spec["fixed"] | {spec["task"]: data_set, effort: level}
        for key, (name, (_, _, is_log, is_int)) in zip(space, spec["tuned"].items(), strict=True):
            value = math.exp(params[key]) if is_log else params[key]
            settings[name] = round(value) if is_int else value
        inputs = {
            "x_cat": np.int32([[codes[name][settings[name]] for name in spec["labels"]]]),
            "x_cont": np.float32([[settings[name] for name in spec["numbers"]]]),
        }
        output, sign = spec["loss"]
        return max(sign * float(_network(learner).run(None, inputs)[0][0, output]), best) / unit

    return Problem(space, loss, best / unit, fidelity=(bo.Int if isinstance(least, int) else bo.Float)(least, most))


@cache
def _network(learner):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(learner / "model.onnx", options)


def process(path, seed):
    """Small networks fitted to a process's measurements, with noise. The seed mirrors axes and shuffles choices."""
    fit, random = dict(np.load(path)), np.random.default_rng(seed)
    kinds = [f"k{place}" for place in range(int(fit["choices"]))]
    numbers = floats(fit["w0"].shape[1] - len(kinds))
    directions = np.where(random.random(len(numbers)) < 0.5, -1, 1)
    space = numbers | ({"kind": bo.Categorical(random.permutation(kinds).tolist())} if kinds else {})

    def loss(params):
        centred = directions * np.array([params[name] - 0.5 for name in numbers])
        layer = np.append(centred, [(kind == params["kind"]) - 0.5 for kind in kinds])[None]
        for depth in "01":
            layer = np.tanh(layer @ fit[f"w{depth}"] + fit[f"b{depth}"])
        return max(float(np.mean(layer @ fit["w2"] + fit["b2"])), float(fit["best"]))

    return Problem(space, loss, float(fit["best"]), float(fit["noise"]))


def table(path, seed):
    """A grid of measurements. A point that it lacks counts as its worst. The seed shuffles the choices."""
    parameters, losses = _grid(path)
    random, space = np.random.default_rng(seed), {}
    for place, (kind, column) in enumerate(zip(parameters.values(), zip(*losses, strict=True), strict=True)):
        levels = sorted(set(column))
        space[f"x{place}"] = (
            bo.Ordinal(levels) if kind == "ordinal" else bo.Categorical(random.permutation(levels).tolist())
        )
    worst = max(losses.values())
    described = _descriptors(path)
    return Problem(
        space,
        lambda params: losses.get(tuple(params[name] for name in space), worst),
        min(losses.values()),
        descriptors={f"x{place}": described[name] for place, name in enumerate(parameters) if name in described},
    )


@cache
def _descriptors(table_path):
    path = table_path.with_suffix(".descriptors.json")
    return read_json(path) if path.exists() else {}


@cache
def _grid(path):
    about = read_json(path.with_name("index.json"))[path.stem]
    objective, goal = next(iter(about["objectives"].items()))
    losses = {}
    with open(path, encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            point = (float(row[name]) if kind == "ordinal" else row[name] for name, kind in about["parameters"].items())
            losses[tuple(point)] = float(row[objective]) * (-1 if goal == "maximize" else 1)
    return about["parameters"], losses
