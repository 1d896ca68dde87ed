import threading
from concurrent.futures import ThreadPoolExecutor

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


def test_a_lone_failure_is_recorded_as_one(create):
    assert states(create().optimize(lambda _: 1 / 0, 2)) == ["failed"] * 2


def test_a_trial_that_someone_else_ends_does_not_stop_the_loop(create):
    study = create()
    assert states(study.optimize(lambda _: study.cancel(1).number, 3)) == ["cancelled", "completed", "completed"]


def test_a_function_that_fails_only_in_the_middle_starts_elsewhere_the_second_time(local):
    def hollow(params):
        return 1 / 0 if 0.25 < params["x"] < 0.75 else params["x"]

    study = local({"x": bo.Float(0, 1)})
    with pytest.raises(ZeroDivisionError):
        study.optimize(hollow, 10)
    assert study.optimize(hollow, 10).best().params["x"] < 0.05
