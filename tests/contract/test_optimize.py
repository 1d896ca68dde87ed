import math
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import bayesopt as bo
from tests.functions import bowl


def states(study):
    return [trial.state for trial in study.trials()]


def test_optimize_finds_the_bottom_of_a_bowl(create):
    study = create().optimize(bowl, 25)
    assert states(study) == ["completed"] * 25
    assert study.best().metrics["loss"] < 1e-4


def test_optimize_keeps_an_executor_full(create):
    all_four = threading.Barrier(4, timeout=30)

    def waits_for_the_others(params):
        all_four.wait()
        return bowl(params)

    with ThreadPoolExecutor(4) as pool:
        assert states(create().optimize(waits_for_the_others, 12, executor=pool)) == ["completed"] * 12


def test_optimize_stops_at_the_budget(create):
    assert len(create(budget=4).optimize(bowl, 50).trials()) == 4


def test_an_exception_fails_its_trial_and_the_loop_goes_on(create):
    outcomes = iter([0, 1, 0, 1])
    study = create().optimize(lambda _: 1 / next(outcomes), 4)
    assert states(study) == ["failed", "completed", "failed", "completed"]
    assert "ZeroDivisionError" in study.trial(1).reason


def test_a_function_that_always_raises_stops_the_loop_and_teaches_nothing(create):
    study = create()
    with pytest.raises(KeyError, match="typo"):
        study.optimize(lambda params: params["typo"], 50)
    assert states(study) == ["cancelled"] * 3


def test_a_function_that_returns_nothing_is_reported(create):
    study = create()
    with pytest.raises(bo.InvalidArgument, match="function's result for trial 1"):
        study.optimize(lambda _: None, 5)
    assert states(study) == ["cancelled"]


def test_an_interrupt_cancels_the_running_trial(create):
    results = [1.0, 2.0]

    def interrupted(_):
        if not results:
            raise KeyboardInterrupt
        return results.pop()

    study = create()
    with pytest.raises(KeyboardInterrupt):
        study.optimize(interrupted, 9)
    assert states(study) == ["completed", "completed", "cancelled"]


def test_an_interrupt_never_cancels_a_trial_whose_result_has_arrived(local):
    def second_is_interrupted(_, trial):
        if trial.number == 2:
            raise KeyboardInterrupt
        return 1.0

    study = local()
    with pytest.raises(KeyboardInterrupt):
        study.optimize(second_is_interrupted, 2, workers=2)
    assert states(study) == ["completed", "cancelled"]
    assert [event.trial for event in study.history() if event.kind == "cancelled"] == [2]


def test_a_lone_failure_is_recorded_as_one(create):
    assert states(create().optimize(lambda _: 1 / 0, 2)) == ["failed"] * 2


def test_a_trial_that_someone_else_ends_does_not_stop_the_loop(create):
    study = create()
    assert states(study.optimize(lambda _: study.cancel(1).number, 3)) == ["cancelled", "completed", "completed"]


def test_a_function_that_fails_only_in_the_middle_starts_elsewhere_the_second_time(local):
    def hollow(params):
        return 1 / 0 if 0.15 < params["x"] < 0.85 else params["x"]

    study = local({"x": bo.Float(0, 1)})
    with pytest.raises(ZeroDivisionError):
        study.optimize(hollow, 10)
    assert study.optimize(hollow, 10).best().params["x"] < 0.05


def test_a_loop_that_can_run_nothing_says_why_and_how_to_go_on(local, caplog):
    study = local(budget=2).optimize(bowl, 2)
    assert not caplog.text
    study.optimize(bowl, 5)
    assert "has used its budget of 2 trials. To raise it: study.update(budget=7)" in caplog.text
    local({"x": bo.Int(0, 1)}).optimize(lambda _: 1, 2).optimize(lambda _: 1, 1)
    assert "every point of study" in caplog.text


def test_undeclared_values_are_kept_as_attrs(create):
    extras = {"acc": np.float32(0.5), "path": "a.pt", "gap": math.nan, "curve": np.arange(3), "val": {"f1": 1}, 7: True}
    study = create(track=["time"]).optimize(lambda _: {"loss": 1, "time": math.inf, **extras}, 1)
    kept = {"acc": 0.5, "path": "a.pt", "gap": "nan", "curve": "[0, 1, 2]", "val/f1": 1, "7": True, "time": "inf"}
    assert (study.trial(1).metrics, study.trial(1).attrs) == ({"loss": 1}, kept)
    with pytest.raises(bo.InvalidArgument, match="unknown metric 'acc'"):
        study.tell(study.ask(), {"loss": 1, "acc": 0.9})


@pytest.mark.parametrize(
    ("returned", "message", "state", "metrics", "attrs"),
    [
        ({"los": 1, "time": 2}, "no 'loss'", "cancelled", {}, {"los": 1, "time": 2}),
        ({"loss": 1, "tmie": 2}, "no 'time'", "completed", {"loss": 1}, {"tmie": 2}),
        ({"loss": [1, 2], "time": 2}, "expected a number", "cancelled", {}, {"loss": "[1, 2]", "time": 2}),
        ((0.25, 3), "no 'loss'", "cancelled", {}, {"result": "[0.25, 3]"}),
        ({"loss": 1, "time": 0}, "is a cost", "cancelled", {}, {"loss": 1, "time": 0}),
    ],
)
def test_a_result_of_the_wrong_shape_is_kept_and_stops_the_loop(local, returned, message, state, metrics, attrs):
    study = local(cost="time")
    with pytest.raises(bo.InvalidArgument, match=message):
        study.optimize(lambda _: returned, 5)
    assert [(trial.state, trial.metrics, trial.attrs) for trial in study.trials()] == [(state, metrics, attrs)]


def test_residuals_are_only_an_attr_if_the_objective_is_not_their_mean_square(local):
    losses = iter([5.0001, 7])
    agrees, differs = local().optimize(lambda _: {"loss": next(losses), "residuals": [1, -3]}, 2).trials()
    assert (agrees.metrics, agrees.residuals) == ({"loss": 5}, (1, -3))
    assert (differs.metrics, differs.attrs) == ({"loss": 7}, {"residuals": "[1.0, -3.0]"})


def test_a_diverged_run_keeps_its_other_values(local):
    trial = local(track=["acc"]).optimize(lambda _: {"loss": math.nan, "acc": 0.1}, 1).trial(1)
    assert (trial.state, trial.reason, trial.attrs) == ("failed", "loss was nan", {"loss": "nan", "acc": 0.1})


def test_values_past_the_limit_of_attrs_are_logged_and_the_rest_stored(local, caplog):
    trial = local().optimize(lambda _: {f"class {i}": i for i in range(201)} | {"loss": 1}, 1).trial(1)
    assert (trial.metrics, len(trial.attrs)) == ({"loss": 1}, 200)
    assert "Left out: {'class 200': 200}" in caplog.text


def test_a_result_for_a_trial_that_someone_else_has_settled_is_kept_beside_theirs(create):
    study = create()
    study.optimize(lambda _: study.tell(1, 5.0).number / 4, 1)
    assert (study.trial(1).metrics, study.trial(1).attrs) == ({"loss": 5}, {"loss": 0.25})


def test_runs_under_way_keep_their_results_when_another_stops_the_loop(local):
    study = local()
    both = threading.Barrier(2, timeout=30)

    def one_returns_nothing(_):
        if both.wait():
            return None
        while not study.trials("cancelled"):
            time.sleep(0.01)
        return 1.0

    with ThreadPoolExecutor(2) as pool, pytest.raises(bo.InvalidArgument):
        study.optimize(one_returns_nothing, 2, executor=pool)
    assert sorted(states(study)) == ["cancelled", "completed"]
