"""Every suggestion is worth running, and has digits that a person can use."""

from decimal import Decimal

import numpy as np
import pytest

import bayesopt as bo
from bayesopt_server import demo
from tests.functions import bowl, run

UNIT = bo.Float(0, 1)


def points(trials):
    return np.array([list(trial.params.values()) for trial in trials])


def decimals(value):
    return -Decimal(repr(value)).normalize().as_tuple().exponent


def test_a_solved_study_does_not_go_on_repeating_its_best_point(local):
    trials = run(local(demo.SPACE, maximize="yield"), demo.reaction, 40)
    yields = np.array([trial.metrics["yield"] for trial in trials])
    assert yields.max() > 94.9
    assert np.count_nonzero(yields > yields.max() - 0.02) <= 4


def test_a_plate_spends_one_or_two_wells_on_a_known_optimum(local):
    study = local({"x": UNIT})
    for trial in study.ask_many(8):
        study.tell(trial, (trial.params["x"] - 0.3) ** 2)
    distances = np.abs(points(study.ask_many(8))[:, 0] - 0.3)
    assert distances.min() < 0.005
    assert np.count_nonzero(distances < 0.005) <= 2
    assert np.count_nonzero(distances > 0.02) >= 4


def test_an_optimum_in_a_corner_is_not_crowded(local):
    runs = [points(run(local(seed=seed), lambda params: params["x"] + params["z"], 30)) for seed in range(3)]
    assert np.mean([np.count_nonzero(tried.max(axis=1) < 0.02) for tried in runs]) <= 4


def test_the_first_plate_repeats_no_value(local):
    assert np.diff(np.sort(points(local({"x": UNIT}).ask_many(8))[:, 0])).min() > 0.03


@pytest.mark.parametrize("seed", range(3))
def test_a_plateau_does_not_hold_the_search(local, seed):
    space = {"kind": bo.Categorical(["A", "B"]), "idle": bo.Float(0, 1, when={"kind": "A"})}
    study = local(space | {"v": bo.Float(0, 10, when={"kind": "B"})}, seed=seed)
    run(study, lambda params: abs(params["v"] - 1.7) if params["kind"] == "B" else 1, 30)
    assert study.best().metrics["loss"] < 0.05


def test_a_limit_on_a_pass_or_fail_metric_is_searched_up_to_its_edge(local):
    study = local({"x": UNIT}, maximize="gain", outcome_constraints="ok >= 1")
    run(study, lambda params: {"gain": params["x"], "ok": int(params["x"] <= 0.25)}, 20)
    assert study.best().params["x"] > 0.24


def test_results_that_lie_exactly_on_a_limit_count_as_safely_inside(local):
    study = local({"x": UNIT}, maximize="gain", outcome_constraints="ok >= 1")
    study.add_many(({"x": x}, {"gain": x, "ok": int(x < 0.55)}) for x in np.linspace(0, 1, 11))
    assert 0.4 <= study.recommend().params["x"] < 0.55


@pytest.mark.parametrize("seed", range(3))
def test_the_front_reaches_both_its_ends(local, seed):
    study = local(minimize=["near", "far"], seed=seed)
    run(study, lambda p: {"near": bowl(p), "far": np.expm1(8 * ((p["x"] - 0.9) ** 2 + (p["z"] - 0.6) ** 2))}, 40)
    front = np.array([list(trial.metrics.values()) for trial in study.pareto()])
    assert (front.min(axis=0) < 0.01 * np.array([0.36, np.expm1(8 * 0.36)])).all()  # of the true front's extent


def test_whether_a_study_is_noisy_does_not_depend_on_earlier_asks(local):
    def is_exhausted(asks_midway):
        study = local({"n": bo.Int(1, 3)})
        study.add_many([({"n": 1}, 1.0), ({"n": 1}, 1.3), ({"n": 2}, 2.0)])
        if asks_midway:
            study.cancel(study.ask())
        study.add({"n": 3}, 1e10)
        try:
            study.ask()
        except bo.Exhausted:
            return True
        return False

    assert is_exhausted(asks_midway=True) == is_exhausted(asks_midway=False)


def test_settings_have_few_digits_and_so_has_the_recommendation(local):
    study = local({"heat": bo.Float(20, 80), "rate": bo.Float(1e-5, 1e-1, log=True)})
    trials = run(study, lambda params: np.sin(params["heat"] / 9) + np.cos(np.log(params["rate"])), 12)
    for params in [trial.params for trial in trials] + [study.recommend().params]:
        assert decimals(params["heat"]) <= 2
        assert float(f"{params['rate']:.4g}") == params["rate"]


def test_a_blend_with_few_digits_still_makes_its_total_and_keeps_its_limit(local):
    space = {"a": bo.Float(0, 100), "b": bo.Float(0, 100), "c": bo.Float(0, 20), "d": bo.Float(0, 100)}
    study = local(space, maximize="strength", constraints=["a + b + c + d == 100", "a + 2 * c <= 55"])
    for trial in run(study, lambda params: params["a"] + 3 * params["c"] - (params["b"] - 20) ** 2 / 50, 15):
        assert max(map(decimals, trial.params.values())) <= 4
        assert sum(Decimal(repr(value)) for value in trial.params.values()) == 100
        assert trial.params["a"] + 2 * trial.params["c"] <= 55


def test_a_guess_and_a_pin_keep_every_digit(local):
    study = local({"x": bo.Float(0, 1, guess=0.1234567), "z": UNIT})
    assert study.ask({"z": 0.7654321}).params == {"x": 0.1234567, "z": 0.7654321}


def test_a_search_that_gives_up_does_not_claim_that_every_point_was_tried(local):
    study = local(dict.fromkeys("ab", bo.Int(0, 10**6)), constraints="a + b <= 0 or sin(a) + sin(b) >= 3")
    study.add({"a": 0, "b": 0}, 1)  # the only one, but sines hide that from a search by halving
    with pytest.raises(bo.Exhausted, match="too many points to check them all"):
        study.ask()
