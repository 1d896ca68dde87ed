import itertools
import math
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import bayesopt as bo
from tests.functions import bowl


def states(study):
    return [trial.state for trial in study.trials()]


def breaking_after(count, how=None):
    calls = itertools.count()

    def f(params):
        if next(calls) < count:
            return bowl(params)
        if how is None:
            raise OSError("the disk is away")
        return how

    return f


def test_an_outage_stops_the_loop_and_uses_no_budget(create):
    study = create(budget=40)
    with pytest.raises(OSError, match="This is an outage"):
        study.optimize(breaking_after(3), 40)
    assert states(study) == ["completed"] * 3 + ["cancelled"] * 4
    assert study.summary().spent == 3
    assert study.trial(4).reason == "an outage: OSError('the disk is away')"


@pytest.mark.parametrize(("budget", "n"), [(9, 40), (40, 9), (40, 10)])
def test_an_outage_is_seen_when_the_loop_ends_in_the_middle_of_it(local, budget, n):
    study = local(budget=budget)
    with pytest.raises(OSError, match="outage"):
        study.optimize(breaking_after(8), n)
    assert (study.summary().spent, study.trials("failed")) == (8, [])


def test_an_outage_is_seen_by_a_loop_that_starts_in_it_and_when_it_gives_nan(local):
    study = local().optimize(bowl, 3)
    with pytest.raises(bo.Error, match="outage"):
        study.optimize(breaking_after(0, math.nan), 1)
    assert states(study) == ["completed"] * 3 + ["cancelled"] * 2


def test_a_run_from_before_an_outage_keeps_its_result_and_does_not_hide_it(local):
    study = local(budget=40).optimize(bowl, 3)
    calls = itertools.count()
    is_down = threading.Event()

    def f(params):
        call = next(calls)
        if call == 0:
            assert is_down.wait(30)
            return bowl(params)
        if call == 3:
            is_down.set()
        raise OSError

    with ThreadPoolExecutor(3) as pool, pytest.raises(OSError, match="outage"):
        study.optimize(f, 40, executor=pool)
    assert (study.summary().spent, set(states(study))) == (4, {"completed", "cancelled"})


def test_settings_that_really_fail_stay_failed_at_the_cost_of_few_controls(local):
    study = local(budget=25).optimize(bowl, 1)
    works = study.trial(1).params
    study.optimize(lambda params: bowl(params) if params == works else 1 / 0, 24)
    controls = [trial for trial in study.trials() if trial.reason.startswith("a control")]
    assert (len(study.trials("failed")), study.summary().spent) == (24, 25)
    assert [(trial.state, trial.params) for trial in controls] == [("completed", works)] * 4


def test_a_failure_that_a_success_follows_needs_no_control(local):
    outcomes = iter([1, 0, 0, 1, 0, 1])
    study = local().optimize(lambda _: 1 / next(outcomes), 6)
    assert states(study) == ["completed", "failed", "failed", "completed", "failed", "completed"]


def test_a_function_that_fails_at_random_gets_a_second_control(local):
    outcomes = iter([0, 1, 0, 0, 1])
    study = local().optimize(lambda _: 1 / next(outcomes), 3)
    assert states(study) == ["failed", "completed", "failed", "cancelled", "completed"]


def test_a_control_does_not_repeat_an_excluded_trial(local):
    study = local().optimize(bowl, 2)
    study.exclude(2, "a fluke")
    with pytest.raises(OSError, match="outage"):
        study.optimize(breaking_after(0), 1)
    assert study.trial(4).params == study.trial(1).params
