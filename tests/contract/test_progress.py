import math
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import bayesopt as bo
from tests.functions import bowl
from tests.waiting import eventually


def wait_for_expiry(study, number):
    eventually(lambda: study.trial(number).state != "running")
    assert study.trial(number).state == "expired"


def test_an_expired_trial_frees_its_budget_and_its_late_result_is_accepted(create):
    study = create(lease=0.05, budget=1)
    late = study.ask()
    wait_for_expiry(study, 1)
    study.update(lease=60)
    again = study.ask()
    assert (again.params, again.origin) == (late.params, "retry")
    assert study.tell(late, 1.0).state == study.tell(again, 1.1).state == "completed"
    assert study.summary().spent == 2


def test_a_lost_point_is_offered_only_once_more_and_not_if_its_result_comes(create):
    study = create(lease=0.05)
    first = study.ask()
    wait_for_expiry(study, 1)
    wait_for_expiry(study, study.ask().number)
    assert study.trials("queued") == []
    third = study.ask()
    wait_for_expiry(study, third.number)
    study.tell(third, 1.0)
    assert study.trials("queued") == []
    assert study.trial(2).params == first.params


def test_optimize_keeps_its_leases_alive(create):
    def outlast_the_lease(_):
        time.sleep(2)
        return len(study.trials("expired"))

    study = create(lease=1.5)
    study.optimize(outlast_the_lease, 1)
    assert [trial.metrics for trial in study.trials()] == [{"loss": 0}]


def test_workers_finish_the_budget_that_dead_ones_held(create):
    study = create(lease=1.5, budget=20)
    study.ask_many(2)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: study.optimize(bowl, 20), range(6)))
    assert len(study.trials("completed")) == 20
    with pytest.raises(bo.Exhausted):
        study.ask()


def test_a_key_gets_its_running_trial_back(create):
    study = create(budget=2)
    first = study.ask(key="job-1")
    other = study.ask(key="job-2")
    assert study.ask(key="job-1") == first != other
    study.cancel(first)
    assert study.ask(key="job-1").number == 3


def curve(level, delay=0):
    return [level + math.exp(-max(step - delay, 0) / 5) for step in range(60)]


def stopped_at(study, values):
    trial = study.ask()
    for step, value in enumerate(values):
        if study.report(trial, step, value):
            study.stop(trial)
            return step
    study.tell(trial, values[-1])
    return None


def test_a_hopeless_trial_is_stopped_but_a_slow_starter_survives(create):
    study = create()
    assert [stopped_at(study, curve(level)) for level in (0.3, 0.9, 0.1)] == [None] * 3
    assert stopped_at(study, curve(2.0)) < 20
    assert stopped_at(study, [2.0 * (1 - step / 59) for step in range(60)]) is None
    assert (study.trial(4).state, study.trial(4).metrics, study.best().number) == ("stopped", {}, 5)
    assert study.report(study.ask(), 0, math.nan)
    assert [event.kind for event in study.history() if event.trial == 4] == ["running", "stopped"]


@pytest.mark.parametrize("seed", range(3))
def test_optimize_lets_the_function_report_and_moves_on_from_what_it_stops(local, seed):
    def train(params, report):
        for step, value in enumerate(curve(10 * bowl(params))):
            report(step, value)
        return value

    study = local(seed=seed).optimize(train, 20)
    assert study.trials("stopped")
    assert all(trial.metrics["loss"] == curve(10 * bowl(trial.params))[-1] for trial in study.trials("completed"))
    assert study.best().metrics["loss"] < 0.02


def run_alone(study, values, obeys):
    """One trial, whose function reports by itself and returns its last value, as a script would."""
    seen = []

    def train(_):
        (trial,) = study.trials("running")
        for step, value in enumerate(values):
            seen.append(value)
            if study.report(trial, step, value) and obeys:
                break
        return seen[-1]

    study.optimize(train, 1)
    return seen[-1]


@pytest.mark.parametrize(("obeys", "state", "kept"), [(True, "stopped", "attrs"), (False, "completed", "metrics")])
def test_a_run_is_stopped_only_if_it_took_the_advice(create, obeys, state, kept):
    study = create()
    for level in (0.1, 0.2):
        run_alone(study, curve(level)[::6], obeys)
    last = run_alone(study, curve(2.0)[::6], obeys)
    assert (study.trial(3).state, getattr(study.trial(3), kept)) == (state, {"loss": last})


@pytest.mark.parametrize(("lengths", "state"), [((60, 60), "stopped"), ((50, 60), "completed")])
def test_a_short_run_that_ignored_the_advice_is_whole_only_where_lengths_differ(local, lengths, state):
    study = local()
    for length in lengths:
        run_alone(study, curve(0.1)[:length], obeys=False)
    run_alone(study, curve(2.0)[:40], obeys=False)
    assert study.trial(3).state == state
