"""Constrained, conditional and crashing problems, and several objectives, beside Optuna's GP and Ax.

    python -m benchmarks.real_work run bayesopt optuna-gp ax random --seeds 10 --reactions arylation_yield_cost.csv
    python -m benchmarks.real_work score

A curve is the best feasible regret so far or, with several objectives, the hypervolume still missing.
"""

import argparse
import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

import bayesopt as bo
from bayesopt.optimizer.hypervolume import is_nondominated
from benchmarks.problems import floats, read_reactions, tuning_surface, vector
from benchmarks.solvers import Ax, Optuna, Random
from benchmarks.speedup import STORED, ratio


@dataclass(frozen=True)
class Task:
    space: dict
    measure: Callable[[dict], dict | None]  # None is a crash
    shortfall: Callable[[np.ndarray], float]  # of the feasible rows of objectives
    budget: int
    objectives: tuple = ("f",)
    limited: tuple = ()  # metrics that must stay at or below 0
    constraints: dict = field(default_factory=dict)  # text -> its excess
    batch: int = 1

    def excess(self, params, result):
        return [*(result[name] for name in self.limited), *(rule(params) for rule in self.constraints.values())]


def regret(optimum, worst):
    return lambda rows: min(rows.min(initial=np.inf) - optimum, worst)


def volume(rows, reference):
    """The hypervolume, by slicing along the last objective."""
    rows = rows[(rows < reference).all(axis=1)]
    if len(reference) == 1:
        return reference[0] - rows.min(initial=reference[0])
    rows = rows[is_nondominated(rows)]
    rows = rows[np.argsort(rows[:, -1])]
    heights = np.diff(np.append(rows[:, -1], reference[-1]))
    return sum(height * volume(rows[: i + 1, :-1], reference[:-1]) for i, height in enumerate(heights))


def missing_volume(whole, reference):
    return lambda rows: 1 - volume(rows, np.array(reference)) / whole


def outcome_limit(seed):
    """A bowl whose bottom lies outside a small feasible ball."""
    random = np.random.default_rng(seed)
    bottom, centre = random.uniform(0.1, 0.9, 4), random.uniform(0.3, 0.7, 4)
    radius = min(0.3, 0.7 * np.linalg.norm(bottom - centre))

    def measure(params):
        x = vector(params)
        return {"f": np.log1p(10 * np.sum((x - bottom) ** 2)), "g": np.linalg.norm(x - centre) - radius}

    optimum = np.log1p(10 * (np.linalg.norm(bottom - centre) - radius) ** 2)
    return Task(floats(4), measure, regret(optimum, 3), 50, limited=("g",))


def shared_total(seed):
    """Five amounts that may total at most 1, with the optimum on that face."""
    target = np.random.default_rng(seed).dirichlet(np.full(5, 3)) + 0.1
    rule = {"x0 + x1 + x2 + x3 + x4 <= 1": lambda params: vector(params).sum() - 1}
    shortfall = regret(0.1 * 5**0.5, 1)
    return Task(floats(5), lambda p: {"f": np.linalg.norm(vector(p) - target)}, shortfall, 50, constraints=rule)


def conditional(seed):
    """Three model families, each with two settings of its own and one that all share."""
    floors = np.random.default_rng(seed).permutation([0, 0.03, 0.08])
    surfaces = {f"m{i}": tuning_surface(3, 3 * seed + i) for i in range(3)}
    space = {"model": bo.Categorical(list(surfaces)), "rate": bo.Float(1e-5, 1, log=True)}
    space |= {f"{m}_{j}": bo.Float(1e-5, 1, log=True, when={"model": m}) for m in surfaces for j in (1, 2)}

    def measure(params):
        model = params["model"]
        settings = {"x0": params["rate"], "x1": params[f"{model}_1"], "x2": params[f"{model}_2"]}
        return {"f": surfaces[model].value(settings) + floors[int(model[1])]}

    return Task(space, measure, regret(0.1, 1), 60)


def crashing(seed):
    """Runs crash beyond a slanted plane that passes 0.05 from the optimum."""
    random = np.random.default_rng(seed)
    bottom, normal, weights = random.uniform(0.25, 0.75, 3), random.standard_normal(3), random.lognormal(0, 0.7, 3)

    def measure(params):
        offset = vector(params) - bottom
        return None if offset @ normal > 0.05 * np.linalg.norm(normal) else {"f": weights @ offset**2}

    return Task(floats(3), measure, regret(0, 1), 40)


def spheres(count, seed):
    """DTLZ2 with its best distances moved off the centre: the front is an eighth or a quarter of the unit sphere."""
    centre, names = np.random.default_rng(seed).uniform(0.25, 0.75, 3), tuple(f"f{i}" for i in range(count))

    def measure(params):
        angles, rest = np.split(vector(params), [count - 1])
        direction = np.append(np.sin(angles * np.pi / 2), 1) * np.append(1, np.cumprod(np.cos(angles * np.pi / 2)))
        return dict(zip(names, (1 + 3 * np.sum((rest - centre) ** 2)) * direction, strict=True))

    whole = 1.2**count - {2: np.pi / 4, 3: np.pi / 6}[count]
    return Task(floats(count + 2), measure, missing_volume(whole, [1.2] * count), 50, names)


def yield_and_cost(path, seed):
    space, rows = read_reactions(path, seed)
    table = {point: (-float(row["yield"]), float(row["cost"])) for point, row in rows.items()}
    everything = np.array(list(table.values()))
    shortfall = missing_volume(volume(everything, everything.max(axis=0)), everything.max(axis=0))

    def measure(params):
        return dict(zip("fg", table[tuple(params[name] for name in space)], strict=True))

    return Task(space, measure, shortfall, 64, ("f", "g"), batch=8)


class Ours:
    def __init__(self, task, seed):
        rules = {
            "constraints": list(task.constraints),
            "outcome_constraints": [f"{name} <= 0" for name in task.limited],
        }
        self.study = bo.connect(":memory:").create_study(
            "task", task.space, minimize=task.objectives, seed=seed, **rules
        )

    def ask(self, n):
        return [(trial, trial.params) for trial in self.study.ask_many(n)]

    def tell(self, trial, params, result):
        self.study.tell(trial, result) if result else self.study.fail(trial)


class Uninformed(Random):
    def __init__(self, task, seed):
        super().__init__(task.space, seed)

    def tell(self, *_):
        pass


class OptunaGP:
    """Both kinds of constraint go through its constraints_func, and conditions through define-by-run."""

    def __init__(self, task, seed):
        options = (
            {"constraints_func": lambda trial: trial.user_attrs["excess"]} if task.limited or task.constraints else {}
        )
        self.task = task
        self.peer = Optuna("GPSampler", task.space, seed, options, directions=["minimize"] * len(task.objectives))

    def ask(self, n):
        if not any(parameter.when for parameter in self.task.space.values()):
            return self.peer.ask(n)
        trial = self.peer.study.ask({k: d for k, d in self.peer.distributions.items() if not self.task.space[k].when})
        for name, parameter in self.task.space.items():
            if parameter.when and trial.params | parameter.when == trial.params:
                trial.suggest_float(name, parameter.low, parameter.high, log=parameter.log)
        return [(trial, trial.params)]

    def tell(self, trial, params, result):
        if not result:
            self.peer.study.tell(trial, state=self.peer.optuna.trial.TrialState.FAIL)
            return
        trial.set_user_attr("excess", self.task.excess(params, result))
        self.peer.study.tell(trial, [result[name] for name in self.task.objectives])


class AxClient(Ax):
    def __init__(self, task, seed):
        objective, limits = ", ".join(f"-{name}" for name in task.objectives), [f"{name} <= 0" for name in task.limited]
        super().__init__(task.space, seed, objective, list(task.constraints), limits)

    def tell(self, handle, params, result):
        if result:
            self.client.complete_trial(handle, {name: float(value) for name, value in result.items()})
        else:
            self.client.mark_trial_failed(handle)


SOLVERS = {"bayesopt": Ours, "optuna-gp": OptunaGP, "ax": AxClient, "random": Uninformed}


def run(solver, task):
    feasible, curve, seconds = np.zeros((0, len(task.objectives))), [], 0.0
    while len(curve) < task.budget:
        start = time.process_time()
        trials = solver.ask(task.batch)
        seconds += time.process_time() - start
        for handle, params in trials:
            solver.tell(handle, params, result := task.measure(params))
            if result and max(task.excess(params, result), default=0) <= 1e-9:
                feasible = np.vstack([feasible, [result[name] for name in task.objectives]])
            curve.append(float(f"{task.shortfall(feasible):.4g}"))
    return {"regret": curve[: task.budget], "ms": round(1000 * seconds / len(curve), 1)}


def read_runs(*paths):
    lines = (line for path in paths if path.exists() for line in path.read_text(encoding="utf-8").splitlines())
    return {(each["case"], each["seed"]): each for each in map(json.loads, lines)}


def score(folder):
    runs = {
        solver: read_runs(STORED / "real-work" / f"{solver}.jsonl", folder / f"{solver}.jsonl") for solver in SOLVERS
    }
    for case in dict.fromkeys(case for case, _ in runs["bayesopt"]):
        cells = []
        floor = max(
            1e-3 * np.median([each["regret"][-1] for (c, _), each in runs["random"].items() if c == case]), 1e-9
        )
        for peer in ("optuna-gp", "ax"):
            if keys := [key for key in runs[peer] if key[0] == case and key in runs["bayesopt"]]:
                sides = [[runs[solver][key] for key in keys] for solver in ("bayesopt", peer, "random")]
                ours, theirs, random = (
                    np.log(np.maximum([r["regret"] for r in side], floor)).mean(axis=0) for side in sides
                )
                our_ms, their_ms = (np.mean([each["ms"] for each in side]) for side in sides[:2])
                fewer, faster = ratio(ours, theirs, random[9]), their_ms / our_ms
                cells.append(f"{peer} ({len(keys)} seeds): {fewer:.2f} times fewer, {faster:.1f} times faster")
        print(f"{case:15}", "   ".join(cells))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["run", "score"])
    parser.add_argument("solvers", nargs="*")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--only", nargs="+")
    parser.add_argument("--reactions", help="the arylation table with yields and costs")
    parser.add_argument("--out", type=Path, default=Path("build/benchmarks/real-work"))
    options = parser.parse_args()
    if options.action == "score":
        return score(options.out)
    tasks = {make.__name__: make for make in (outcome_limit, shared_total, conditional, crashing)}
    tasks |= {f"spheres_{count}": partial(spheres, count) for count in (2, 3)}
    tasks |= {"yield_and_cost": partial(yield_and_cost, options.reactions)} if options.reactions else {}
    options.out.mkdir(parents=True, exist_ok=True)
    for solver in options.solvers:
        path = options.out / f"{solver}.jsonl"
        done = {} if solver == "bayesopt" else read_runs(path)
        for seed in range(options.seeds):
            for name in options.only or tasks:
                if (name, seed) not in done:
                    task = tasks[name](seed)
                    line = json.dumps({"case": name, "seed": seed, **run(SOLVERS[solver](task, seed), task)})
                    with open(path, "a", encoding="utf-8") as file:
                        print(line, file=file)
    return None


if __name__ == "__main__":
    main()
