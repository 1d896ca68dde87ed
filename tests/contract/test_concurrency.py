from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import bayesopt as bo
from bayesopt.service.scheduler import Scheduler
from tests.functions import bowl, distinct, run


def together(count, task):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(task, range(count)))


@pytest.mark.parametrize("results", [0, 7])
def test_simultaneous_asks_get_different_points(create, results):
    study = create()
    run(study, lambda params: np.sin(7 * params["x"]) * np.cos(6 * params["z"]), results)
    trials = together(8, lambda _: study.ask())
    assert sorted(trial.number for trial in trials) == list(range(results + 1, results + 9))
    assert pdist([list(trial.params.values()) for trial in trials]).min() > 0.005


def test_many_creators_share_one_study_and_each_queued_point_goes_out_once(client, name):
    def join(_):
        return client.create_study(name, {"x": bo.Float(0, 1)}, minimize="loss")

    studies = together(16, join)
    assert [study.name for study in client.studies()].count(name) == 1
    queued = [studies[0].enqueue({"x": x / 7}).params for x in range(5)]
    asked = together(16, lambda i: studies[i].ask())
    assert distinct(asked) == 16
    assert sorted((t.params for t in asked if t.origin == "enqueued"), key=lambda params: params["x"]) == queued


def test_many_workers_loop_while_one_lists(create):
    study = create()

    def work(worker):
        return [study.trials() for _ in range(20)] if worker == 0 else run(study, bowl, 3)

    together(33, work)
    trials = study.trials("completed")
    assert [trial.number for trial in trials] == list(range(1, 97))
    assert distinct(trials) == 96
    assert all(trial.metrics["loss"] == bowl(trial.params) for trial in trials)


def test_a_budget_holds_under_a_rush(create):
    study = create(budget=5)

    def ask(_):
        try:
            return len(study.ask_many(2))
        except bo.Exhausted:
            return 0

    assert sum(together(12, ask)) == len(study.trials()) == 5


def after_the_next_plan(monkeypatch, action):
    """Has `action(params)` run between an ask's plan and its commit, with the point that was planned."""
    make_plan = Scheduler.plan

    def plan_then_act(*arguments):
        monkeypatch.undo()
        plan = make_plan(*arguments)
        action(plan.suggestions[0].params)
        return plan

    monkeypatch.setattr(Scheduler, "plan", plan_then_act)


def test_a_point_that_is_added_meanwhile_is_not_handed_out(local, monkeypatch):
    study = local()
    after_the_next_plan(monkeypatch, lambda params: study.add(params, 1.0))
    assert study.ask().params != study.trial(1).params


def test_an_ask_heeds_a_space_that_is_narrowed_meanwhile(local, monkeypatch):
    study = local()
    after_the_next_plan(monkeypatch, lambda _: study.update_space({"x": bo.Float(0.99, 1)}))
    assert study.ask().params["x"] >= 0.99
