"""What the optimizer makes of failures, costs, guesses, gradients and older studies."""

import math

import numpy as np
import pytest

import bayesopt as bo
from tests.functions import bowl, run


def best(trials):
    return min(trial.metrics.get("loss", math.inf) for trial in trials)


@pytest.mark.parametrize("seed", range(3))
def test_crashes_are_avoided_and_an_optimum_beside_them_is_found(local, seed):
    def loss(params):
        if params["x"] > 0.7:
            return math.nan
        return (params["x"] - 0.65) ** 2 + (params["z"] - 0.5) ** 2

    trials = run(local(seed=seed), loss, 35)
    assert np.mean([trial.state == "failed" for trial in trials if trial.origin == "model"]) < 0.25
    assert best(trials) < 1e-4


def test_a_cancelled_trial_teaches_nothing_but_a_failed_one_does(local):
    def points_after(end, x):
        study = local()
        run(study, bowl, 8)
        end(study, study.enqueue({"x": x, "z": 0.6}))
        return [trial.params for trial in study.ask_many(2)]

    optimum = 0.3
    far_away = 0.9
    assert points_after(bo.Study.cancel, optimum) == points_after(bo.Study.cancel, far_away)
    assert points_after(bo.Study.fail, optimum) != points_after(bo.Study.fail, far_away)


def test_a_cost_steers_toward_cheap_trials(local):
    def measure(params):
        return {"loss": math.sin(9 * params["x"]) + params["x"], "hours": 100 ** params["z"]}

    def hours_after_the_start(runs):
        return sum(trial.metrics["hours"] for trials in runs for trial in trials[3:])

    thrifty = [run(local(cost="hours", seed=seed), measure, 15) for seed in range(4)]
    plain = [run(local(track="hours", seed=seed), measure, 15) for seed in range(4)]
    assert hours_after_the_start(thrifty) < hours_after_the_start(plain) / 2
    assert np.median([best(trials) for trials in thrifty]) < -0.48


@pytest.mark.parametrize(("guess", "trials"), [(0.33, 11), (0.97, 18)])
def test_a_guess_starts_the_search_and_a_wrong_one_fades(local, guess, trials):
    found = run(local({"x": bo.Float(0, 1, guess=guess), "z": bo.Float(0, 1, guess=0.57)}), bowl, trials)
    assert found[0].params == pytest.approx({"x": guess, "z": 0.57})
    assert best(found) < 3e-4


def test_a_periodic_parameter_has_no_edge(local):
    study = local({"angle": bo.Float(0, 360, periodic=True)})
    study.add_many(({"angle": angle}, -math.cos(math.radians(angle - 355))) for angle in (5, 30, 90, 150, 210, 270))
    near_end, at_start, at_end = (p.mean["loss"] for p in study.predict({"angle": angle} for angle in (350, 0, 360)))
    assert near_end == pytest.approx(-0.996, abs=0.05)
    assert at_start == pytest.approx(at_end)
    run(study, lambda params: -math.cos(math.radians(params["angle"] - 355)), 6)
    assert study.best().params["angle"] == pytest.approx(355, abs=1)
    hours = local({"hour": bo.Float(0, 24, step=6, periodic=True)}).ask_many(9)
    assert sorted(trial.params["hour"] for trial in hours) == [0, 6, 12, 18]


def test_gradients_are_used_in_the_users_units(create):
    space = {"a": bo.Float(1e-3, 10, log=True), **{name: bo.Float(-50, 150) for name in "bcde"}}
    study = create(space, maximize="gain")
    for _ in range(9):
        trial = study.ask()
        gaps = {name: math.log(value) if name == "a" else (value - 90) / 30 for name, value in trial.params.items()}
        slopes = {name: -2 * gap / (trial.params["a"] if name == "a" else 30) for name, gap in gaps.items()}
        assert study.tell(trial, -sum(gap**2 for gap in gaps.values()), gradient=slopes).gradient == slopes
    assert study.best().metrics["gain"] > -0.02
    with pytest.raises(bo.InvalidArgument, match="unknown parameter in the gradient 'f'"):
        study.tell(study.ask(), 1, gradient={"f": 1})


def test_an_older_study_teaches_a_new_one_and_may_then_be_deleted(client, create):
    def valley(params, shift):
        return sum((1 + i) * (params[name] - 0.2 * i - 0.1 - shift) ** 2 for i, name in enumerate("abcd"))

    space = dict.fromkeys("abcd", bo.Float(0, 1))
    older = create(space, maximize="score")
    run(older, lambda params: 7 - valley(params, 0), 40)
    study = create(space, learn_from=[older.name])
    client.delete_study(older.name)
    assert best(run(study, lambda params: 3 * valley(params, 0.04), 12)) < 0.03
    with pytest.raises(bo.InvalidArgument, match="has none of this study's parameters"):
        create(learn_from=study.name)
    with pytest.raises(bo.NotFound):
        create(space, learn_from=older.name)


def test_exploring_maps_the_whole_response(create):
    def response(params):
        return math.sin(5 * params["x"]) * params["z"]

    study = create(explore="signal")
    run(study, response, 30)
    grid = [{"x": x, "z": z} for x in np.linspace(0, 1, 9) for z in np.linspace(0, 1, 9)]
    assert np.mean([abs(each.mean["signal"] - response(each.params)) for each in study.predict(grid)]) < 0.015
    assert study.advice().stop
    with pytest.raises(bo.InvalidArgument, match="explores"):
        study.best()


def test_failures_are_avoided_even_if_all_results_are_the_same(local):
    trials = run(local(), lambda params: math.nan if params["x"] > 0.5 else 0, 40)
    assert sum(trial.state == "failed" for trial in trials[20:]) < 5


def test_older_results_that_no_longer_fit_the_space_are_dropped(local):
    older = local({"n": bo.Int(1, 5), "x": bo.Float(0, 1)})
    run(older, lambda params: params["n"] * params["x"], 10)
    study = local(older.definition.space, learn_from=older.name)
    study.update_space({"n": bo.Categorical([1, 2]), "x": bo.Float(0.01, 1, log=True)})
    assert run(study, lambda params: params["x"], 7)[-1].origin == "model"


def older_bowl(local, optimum):
    """A study of one parameter, measured on a grid."""
    study = local({"x": bo.Float(0, 1)})
    study.add_many(({"x": x}, (x - optimum) ** 2) for x in np.linspace(0, 1, 11))
    return study


@pytest.mark.parametrize(
    ("optima", "start"), [((0.1, 0.1, 0.2), 0.1), ((0.1, 0.1, 0.9, 0.9), 0.5)], ids=["alike", "unlike"]
)
def test_older_studies_set_the_start_only_if_they_are_alike(local, optima, start):
    study = local({"x": bo.Float(0, 1)}, learn_from=[older_bowl(local, optimum).name for optimum in optima])
    assert study.ask().params["x"] == pytest.approx(start, abs=0.11)


def test_an_older_studys_excluded_result_is_not_learned_from(local):
    older = older_bowl(local, optimum=0.2)
    older.exclude(older.add({"x": 0.85}, -1), "a typo")
    assert local({"x": bo.Float(0, 1)}, learn_from=older.name).ask().params["x"] == pytest.approx(0.2)
