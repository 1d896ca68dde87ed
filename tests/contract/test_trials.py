import math

import numpy as np
import pytest

import bayesopt as bo
from bayesopt.client import worker_calls
from tests.functions import bowl, run

POINT = {"x": 0.5, "z": 0.5}


def test_a_trial_goes_from_running_to_completed(create):
    study = create()
    trial = study.ask()
    assert (trial.number, trial.state, trial.metrics, trial.ended) == (1, "running", {}, None)
    told = study.tell(trial, {"loss": 1.5}, note="cloudy")
    assert (told.state, told.metrics, told.note, told.params) == ("completed", {"loss": 1.5}, "cloudy", trial.params)
    assert told.created <= told.ended
    assert study.trial(1) == told == study.best()


def test_the_same_tell_again_does_nothing_and_another_is_refused(create):
    study = create()
    first = study.tell(study.ask(), 1.0)
    assert study.tell(1, 1.0) == first
    for contradiction in (lambda: study.tell(1, 2.0), lambda: study.fail(1, "no"), lambda: study.cancel(1)):
        with pytest.raises(bo.Conflict, match="trial 1 is already completed"):
            contradiction()
    assert study.trial(1) == first


@pytest.mark.parametrize("value", [math.nan, math.inf, -math.inf])
def test_a_result_that_is_not_finite_fails_the_trial_and_asks_go_on(create, value):
    study = create()
    run(study, bowl, 8)
    failed = study.tell(study.ask(), value)
    assert (failed.state, failed.metrics, failed.reason) == ("failed", {}, f"loss was {value}")
    assert study.tell(failed, value) == failed
    assert study.ask().origin == "model"
    assert study.best().number != failed.number


def test_replicates_are_all_kept_and_inform_the_noise(create):
    study = create({"x": bo.Float(0, 1)})
    study.add_many([({"x": 0.5}, value) for value in (1.0, 1.3, 0.8)] + [({"x": 0.0}, 5.0), ({"x": 1.0}, 4.0)])
    assert [trial.metrics["loss"] for trial in study.trials()][:3] == [1.0, 1.3, 0.8]
    (prediction,) = study.predict([{"x": 0.5}])
    low, high = prediction.interval(0.95)["loss"]
    assert low < 0.8 < prediction.mean["loss"] < 1.3 < high < 3


def test_what_was_really_run_is_kept_beside_the_plan_and_teaches_the_model(create):
    study = create()
    trial = study.ask()
    told = study.tell(trial, -3.0, params={"x": 0.07})
    assert (told.params, told.planned) == (trial.params | {"x": 0.07}, trial.params)
    study.add_many([({"x": x, "z": 0.5}, x) for x in (0.3, 0.45, 0.6, 0.9)])
    actual, planned = study.predict([told.params, told.planned])
    assert actual.mean["loss"] < -2 < -0.5 < planned.mean["loss"]


def test_the_budget_counts_asked_trials_except_cancelled_ones(create):
    study = create(budget=3)
    study.add(POINT, 1.0)
    one, two, three = study.ask_many(5)
    study.tell(one, 1.0)
    study.fail(two, "boiled over")
    with pytest.raises(bo.Exhausted, match="budget of 3"):
        study.ask()
    study.cancel(three)
    assert len(study.ask_many(2)) == 1
    assert [trial.state for trial in study.trials()] == ["completed", "completed", "failed", "cancelled", "running"]
    assert [trial.reason for trial in study.trials("failed")] == ["boiled over"]


def test_queued_points_are_handed_out_first_and_in_order(create):
    study = create()
    queued = [study.enqueue({"x": x, "z": 1}) for x in (0.1, 0.2, 0.3)]
    study.cancel(queued[1])
    batch = study.ask_many(3)
    assert [(trial.number, trial.origin) for trial in batch] == [(1, "enqueued"), (3, "enqueued"), (4, "design")]
    assert batch[0].params == {"x": 0.1, "z": 1.0}
    assert study.trials("queued") == []


def test_best_follows_the_direction_and_stays_inside_the_bounds(create):
    study = create(maximize="yield")
    assert study.best() is None
    study.add_many([(POINT, 1), ({"x": 0.1, "z": 0}, 7), ({"x": 1.5, "z": 0}, 9), (POINT, 7)])
    assert study.best().number == 2


def test_long_lists_come_back_whole(create):
    study = create()
    added = study.add_many(({"x": i / 2500, "z": 0}, i) for i in range(2500))
    assert [trial.metrics["loss"] for trial in added] == list(range(2500))
    assert study.trials() == added
    assert study.add_many([]) == []


def test_pages_are_cut_by_bytes_too(create):
    study = create()
    for _ in range(80):
        study.tell(study.enqueue(POINT), 1.0, note="温" * 10_000)
    assert [trial.number for trial in study.trials()] == list(range(1, 81))


def test_numpy_scalars_are_taken_as_plain_values(create):
    study = create({"x": bo.Float(np.float32(0), np.int64(1)), "n": bo.Ordinal(np.array([2, 4]))})
    trial = study.add({"x": np.float32(0.5), "n": np.float64(4)}, np.float32(1.5))
    assert repr((trial.params, trial.metrics)) == "({'x': 0.5, 'n': 4}, {'loss': 1.5})"


@pytest.mark.parametrize(
    ("call", "error", "named"),
    [
        (lambda s: s.tell(1, {"los": 1}), bo.InvalidArgument, "unknown metric 'los'; did you mean 'loss'"),
        (lambda s: s.tell(1, {}), bo.InvalidArgument, "'loss' is missing"),
        (lambda s: s.tell(1, None), bo.InvalidArgument, "'loss'"),
        (lambda s: s.tell(1, "1.5"), bo.InvalidArgument, "'loss': expected a number"),
        (lambda s: s.tell(1, True), bo.InvalidArgument, "'loss': expected a number"),
        (lambda s: s.tell(1, 10**400), bo.InvalidArgument, "'loss'.*too large"),
        (lambda s: s.tell(1, 1, params={"y": 1}), bo.InvalidArgument, "unknown parameter 'y'"),
        (lambda s: s.tell(1, 1, note="n" * 10_001), bo.InvalidArgument, "note"),
        (lambda s: s.tell(9, 1), bo.NotFound, "no trial 9"),
        (lambda s: s.tell("1", 1), bo.InvalidArgument, "trial"),
        (lambda s: s.trial(0), bo.NotFound, "no trial 0"),
        (lambda s: s.fail(9, ""), bo.NotFound, "no trial 9"),
        (lambda s: s.cancel(2**70), bo.InvalidArgument, "trial"),
        (lambda s: s.ask_many(0), bo.InvalidArgument, "n: must lie between"),
        (lambda s: s.add({"x": 0.5}, 1), bo.InvalidArgument, "'z' is missing"),
        (lambda s: s.add(POINT | {"x": "a"}, 1), bo.InvalidArgument, "'x': expected a number"),
        (lambda s: s.add(POINT | {"x": None}, 1), bo.InvalidArgument, "'x': expected a number"),
        (lambda s: s.add(POINT | {"x": math.nan}, 1), bo.InvalidArgument, "'x': expected a number"),
        (lambda s: s.add_many([(POINT, 1), (POINT, math.nan)]), bo.InvalidArgument, "row 2: loss was nan"),
        (lambda s: s.add_many([POINT]), bo.InvalidArgument, "row 1: expected a pair"),
        (lambda s: s.enqueue(POINT | {"w" * 150: 1}), bo.InvalidArgument, "unknown parameter 'www"),
        (lambda s: s.trials("done"), bo.InvalidArgument, "state"),
        (lambda s: s.best("los"), bo.InvalidArgument, "'los'"),
        (lambda s: s.predict(POINT), bo.InvalidArgument, "expected a list"),
        (lambda s: s.predict([POINT, {}]), bo.InvalidArgument, "point 2: parameter 'x' is missing"),
        (lambda s: s.predict([POINT]), bo.Conflict, "at least 2 results"),
    ],
)
def test_bad_input_names_the_field_and_stores_nothing(create, call, error, named):
    study = create()
    before = [study.ask()]
    with pytest.raises(error, match=named):
        call(study)
    assert study.trials() == before


def test_a_control_repeats_a_completed_trial_outside_the_budget_and_steers_nothing(create):
    study = create(budget=1)
    trial = study.ask()
    with pytest.raises(bo.Conflict, match="repeats a completed trial"):
        worker_calls.ask_control(study, trial.number)
    study.tell(trial, 2.0)
    control = study.tell(worker_calls.ask_control(study, trial.number), 1.0)
    assert (control.params, control.metrics) == (trial.params, {"loss": 1})
    assert (study.summary().spent, study.best().number) == (1, 1)


def test_an_ask_is_refused_a_lease_that_is_no_time(local, monkeypatch):
    study = local()
    monkeypatch.setattr(worker_calls, "OWN_LEASE", -1)
    with pytest.raises(bo.InvalidArgument, match="lease: must be"):
        worker_calls.ask(study, 1)
    assert study.trials() == []
