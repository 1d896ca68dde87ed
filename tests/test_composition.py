"""Random studies that mix every feature, under random sequences of calls."""

import math
from contextlib import suppress

import numpy as np
import pytest

import bayesopt as bo

SPACE = {
    "a": bo.Float(0, 1, guess=0.2),
    "b": bo.Float(0, 1, step=0.05),
    "n": bo.Int(1, 6),
    "kind": bo.Categorical(["p", "q", None]),
}
EXTRAS = {
    "rate": bo.Float(1e-4, 1, log=True, when={"kind": ["p", None]}),
    "mode": bo.Categorical([True, False], when={"kind": "p"}),
    "angle": bo.Float(0, 360, periodic=True),
    "size": bo.Ordinal([16, 32, 128]),
    "salt": bo.Categorical(["u", "v", "w"], descriptors={"u": {"mass": 1, "pH": 2}, "v": {"mass": 3}, "w": {"pH": 0}}),
    "epochs": bo.Int(1, 20, fidelity=True),
}
RULES = {
    "a + b == 1": lambda p: abs(p["a"] + p["b"] - 1) < 1e-9,
    "a * n <= 2": lambda p: p["a"] * p["n"] <= 2 + 1e-12,
    "b**2 + n >= 1.5": lambda p: p["b"] ** 2 + p["n"] >= 1.5,
    'kind != "p" or count(n > 3, a > 0.6) <= 1': lambda p: p["kind"] != "p" or (p["n"] > 3) + (p["a"] > 0.6) <= 1,
}
GOALS = [{"minimize": "f"}, {"maximize": "f"}, {"minimize": ["f", "g"]}, {"maximize": list("fgijkl")}, {"explore": "f"}]
GOALS += [
    {"target": {"f": 1.5}},
    {"target": {"f": 1}, "minimize": "g"},
    {"outcome_constraints": ["1 <= f <= 2", "h <= 1.2"]},
]


class Walk:
    def __init__(self, client, seed):
        self.random = np.random.default_rng(seed)
        self.space = SPACE | {name: EXTRAS[name] for name in self.some(EXTRAS)}
        if "mode" in self.space:
            self.space["depth"] = bo.Int(1, 3, when={"mode": True})
        self.rules = self.some(RULES)
        options = {
            "cost": "t",
            "outcome_constraints": ["h <= 1.2"],
            "budget": 40,
            "lease": 3600,
            "bounds": {"f": (0, 9)},
        }
        options = {name: options[name] for name in self.some(options)} | self.one(GOALS)
        if "explore" in options:
            self.space.pop("epochs", None)
        if self.random.random() < 0.2 and options.get("minimize") != "g":
            older = client.create_study("older", self.space, minimize="f", seed=seed)
            older.add_many(
                (t.params | {"epochs": 20} if "epochs" in t.params else t.params, t.params["a"])
                for t in older.ask_many(6)
            )
            options["learn_from"] = "older"
        self.study = client.create_study("walk", self.space, constraints=self.rules, seed=seed, **options)
        self.results, self.has_replicates = {}, False

    def some(self, items):
        return [item for item in items if self.random.random() < 0.45]

    def one(self, items):
        return items[self.random.integers(len(items))]

    def measure(self, params):
        base = math.sin(5 * params["a"]) + params["n"] / 3 + (params["kind"] == "p")
        result = {m: 0.1 + abs(base * self.random.normal(1, 0.3)) for m in self.study.definition.required_metrics}
        return result | {metric: None for metric in list(result)[1:] if self.random.random() < 0.1}

    def in_state(self, *states):
        return [trial for trial in self.study.trials() if trial.state in states]

    def ask(self):
        fixed, same = self.one([{}, {}, {"n": 2}, {"b": 0.5, "kind": "p"}]), self.one([[], [], ["n"], ["a", "kind"]])
        before = [trial.params for trial in self.in_state("queued", "running", "completed", "failed", "stopped")]
        with suppress(bo.Exhausted):
            batch = self.study.ask_many(self.one([1, 1, 3, 10]), fixed, same)
            assert all(trial.params | fixed == trial.params for trial in batch)
            assert all(len({repr(trial.params[name]) for trial in batch}) == 1 for name in same)
            for trial in batch:
                if trial.origin not in ("enqueued", "retry"):
                    self.check_valid(trial)
                    assert self.has_replicates or trial.params not in before
                    before.append(trial.params)

    def check_valid(self, trial):
        params = trial.params
        assert trial.origin != "fallback", trial.reason
        assert all(RULES[rule](params) for rule in self.rules)
        for name, parameter in self.space.items():
            wanted = {
                parent: values if isinstance(values, list) else [values] for parent, values in parameter.when.items()
            }
            assert (name in params) == all(params.get(parent, "absent") in values for parent, values in wanted.items())
            if name in params and isinstance(parameter, bo.Float | bo.Int):
                assert parameter.low <= params[name] <= parameter.high
            elif name in params:
                assert params[name] in parameter.values
        assert params["b"] == round(params["b"] * 20) / 20

    def finish(self):
        for trial in self.in_state("running"):
            action, result = (
                self.one(["tell"] * 6 + ["weigh", "fail", "cancel", "retry", "stop", "skip", "wait"]),
                self.measure(trial.params),
            )
            for step in range(1, self.one([0, 6])):
                self.study.report(trial, step, (result["f"] or 1) + 1 / step)
            if action in ("tell", "weigh"):
                extras = {
                    "stderr": {"f": 0.1} if result["f"] else None,
                    "gradient": {"a": 1.0} if len(self.study.definition.targets) == 1 else None,
                }
                extras = {name: extras[name] for name in self.some(extras)}
                self.study.tell(
                    trial, result, params={"a": trial.params["a"] + 0.003} if action == "weigh" else None, **extras
                )
                self.results[trial.number] = result
            elif action != "wait":
                self.study.report(trial, 1, 1.0)
                self.study.cancel(trial, retry=True) if action == "retry" else getattr(self.study, action)(trial)

    def repeat(self):
        for trial in self.in_state("completed")[-1:]:
            self.has_replicates, result = True, self.measure(trial.params)
            self.results[self.study.add(trial.params, result).number] = result
            self.study.enqueue(trial.params | {"n": 9})

    def mend(self):
        if finished := self.in_state("completed", "failed"):
            trial = self.one(finished)
            self.results[trial.number] = self.measure(trial.params)
            self.study.correct(trial, self.results[trial.number], "measured again")
            self.study.include(trial) if trial.excluded else self.study.exclude(self.one(finished), "doubtful")

    def redefine(self):
        changes = {"kind": bo.Categorical(["p", "r"]), "n": bo.Int(2, 8), "extra": bo.Float(5, 6)}
        changes, self.rules = {name: changes[name] for name in self.some(changes)}, self.some(RULES)
        self.study.update_space(changes, backfill={"extra": 5.5} if "extra" in changes else None)
        self.study.update(constraints=self.rules)
        self.space |= changes

    def question(self):
        study, definition = self.study, self.study.definition
        if not definition.explore:
            assert all(trial.feasible and trial.metrics.get("h", 0) <= 1.2 for trial in study.pareto())
            if recommended := study.recommend("f"):
                self.check_valid(bo.Trial(0, "queued", recommended.params))
        assert study.advice().reason
        with suppress(bo.Conflict):
            assert sum(study.importances("f").values()) == pytest.approx(1)
            assert all(check.predicted.low <= check.predicted.high for check in study.check("f"))


@pytest.mark.parametrize("seed", range(12))
def test_every_suggestion_is_valid_and_new_and_nothing_stored_is_lost(tmp_path, seed):
    with bo.connect(tmp_path / "walk.db") as client:
        walk = Walk(client, seed)
        for _ in range(9):
            walk.ask()
            walk.one([walk.finish, walk.finish, walk.finish, walk.ask])()
            walk.one([walk.repeat, walk.mend, walk.redefine, walk.question, walk.finish, walk.finish])()
    reopened = bo.connect(tmp_path / "walk.db").study("walk")
    told = {number: {m: v for m, v in result.items() if v is not None} for number, result in walk.results.items()}
    assert {trial.number: trial.metrics for trial in reopened.trials("completed")} == told
    assert [event.revision for event in reopened.history()] == list(range(1, len(reopened.history()) + 1))
