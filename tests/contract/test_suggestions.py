import itertools
import math

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import bayesopt as bo
from tests.functions import bowl, distinct, run


def test_categories_are_never_repeated(local):
    study = local({name: bo.Categorical(["a", "b", "c"]) for name in "pqr"})
    assert distinct(run(study, lambda params: sum(map(ord, params.values())), 20)) == 20


def test_a_batch_is_distinct_after_rounding(local):
    study = local({name: bo.Int(1, 10) for name in "pqr"})
    past = run(study, lambda params: sum((value - 4) ** 2 for value in params.values()), 15)
    assert distinct(past + study.ask_many(10)) == 25


def test_a_small_space_runs_out(create):
    study = create({"p": bo.Int(0, 1), "q": bo.Int(0, 1)})
    run(study, lambda params: params["p"], 3)
    (last,) = study.ask_many(3)
    with pytest.raises(bo.Exhausted, match="every point"):
        study.ask()
    study.cancel(last)
    assert study.ask().params == last.params


def test_the_last_untried_point_of_a_large_grid_is_found(local):
    study = local({"p": bo.Int(1, 40), "q": bo.Float(1000, 1000.49, step=0.01)})
    grid = [{"p": p, "q": round(1000 + q / 100, 2)} for p, q in itertools.product(range(1, 41), range(50))]
    missing = grid.pop(1777)
    study.add_many((params, 1.0) for params in grid)
    assert [trial.params for trial in study.ask_many(2)] == [missing]


def test_points_keep_spreading_when_the_result_never_changes(local):
    points = [list(trial.params.values()) for trial in run(local(), lambda _: 2, 30)]
    assert pdist(points).min() > 0.04
    assert np.histogram2d(*np.transpose(points), bins=2, range=[[0, 1], [0, 1]])[0].min() >= 4


def test_the_model_copes_with_points_that_nearly_coincide(create):
    study = create()
    random = np.random.default_rng(0)
    study.add_many(({"x": 0.5 + 1e-9 * x, "z": 0.5 + 1e-9 * z}, y) for x, z, y in random.random((200, 3)))
    assert study.ask().origin == "model"


def test_the_model_copes_with_thirty_integers(local):
    names = [f"n{i}" for i in range(30)]
    study = local(dict.fromkeys(names, bo.Int(0, 9)))
    rows = np.random.default_rng(0).integers(0, 10, (480, 30))
    study.add_many((dict(zip(names, row, strict=True)), ((row - 3) ** 2).sum()) for row in rows)
    assert study.ask().origin == "model"


def test_steps_reach_the_top_and_give_clean_numbers(create):
    tenths = create({"x": bo.Float(0.8, 1.0, step=0.1)}).ask_many(9)
    assert sorted(trial.params["x"] for trial in tenths) == [0.8, 0.9, 1]
    values = sorted(trial.params["x"] for trial in create({"x": bo.Float(1, 3, step=0.01)}).ask_many(300))
    assert values == [float(f"{hundredths}e-2") for hundredths in range(100, 301)]


@pytest.mark.parametrize("choices", [[1, "1"], [True, False], [None, "a"], [1, True, 1.5, "", -(2**63)]])
def test_choices_keep_their_value_and_type(client, create, choices):
    study = create({"c": bo.Categorical(choices)})
    study.ask_many(9)
    stored = [trial.params["c"] for trial in client.study(study.name).trials()]
    assert sorted(map(repr, stored)) == sorted(map(repr, choices))


def test_integers_are_exact_at_64_bits(create):
    top = 2**63 - 1
    assert {trial.params["n"] for trial in create({"n": bo.Int(top - 2, top)}).ask_many(5)} == {top - 2, top - 1, top}
    study = create({"n": bo.Int(-top - 1, top)})
    run(study, lambda params: -params["n"] / top, 12)
    assert study.best().params == {"n": top}


def test_a_batch_spreads_instead_of_crowding_the_best_point(local):
    study = local()
    run(study, lambda params: math.sin(7 * params["x"]) * math.cos(6 * params["z"]), 8)
    assert pdist([list(trial.params.values()) for trial in study.ask_many(6)]).min() > 0.01


def test_predictions_are_in_the_users_units_and_make_no_trial(create):
    study = create(maximize="yield")
    run(study, lambda params: 900 - 1000 * bowl(params), 20)
    near, far = study.predict([{"x": 0.35, "z": 0.6}, {"x": 3, "z": 3}])
    assert near.params == {"x": 0.35, "z": 0.6}
    assert near.mean["yield"] == pytest.approx(897.5, abs=2)
    assert near.std["yield"] < far.std["yield"] / 10
    low, high = near.mean_interval(0.95)["yield"]
    wide_low, wide_high = near.interval(0.99)["yield"]
    assert wide_low < low < near.mean["yield"] < high < wide_high
    assert len(study.trials()) == 20


def test_the_same_seed_gives_the_same_suggestions_on_every_address(create, local):
    assert [t.params for t in run(create(), bowl, 12)] == [t.params for t in run(local(), bowl, 12)]
    assert run(create(seed=1), bowl, 2)[1].params != run(create(seed=2), bowl, 2)[1].params
