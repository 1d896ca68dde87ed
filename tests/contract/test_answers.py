import numpy as np
import pytest

import bayesopt as bo
from tests.functions import bowl, run


def two_bowls(params):
    return {"loss": bowl(params), "gain": -((params["x"] - 0.8) ** 2) - (params["z"] - 0.6) ** 2}


def test_the_front_holds_what_nothing_beats(create):
    study = create(minimize="loss", maximize="gain")
    pairs = [(1, 1), (2, 3), (2, 2), (3, 3), (1, 1), (0, None), (0, 9)]
    study.add_many(({"x": 0.25 * i / 1.3, "z": 0}, {"loss": a, "gain": b}) for i, (a, b) in enumerate(pairs))
    assert [trial.number for trial in study.pareto()] == [1, 2, 5]
    assert (study.best(metric="loss").number, study.best("gain").number) == (6, 2)
    for ambiguous in (study.best, study.importances, lambda: study.add({"x": 0, "z": 0}, 1.0)):
        with pytest.raises(bo.InvalidArgument, match="'loss', 'gain'"):
            ambiguous()


def test_batches_spread_along_the_front_though_results_are_partial(local):
    study = local(minimize="loss", maximize="gain")
    for _ in range(6):
        for trial in study.ask_many(5):
            study.tell(trial, two_bowls(trial.params) | ({"gain": None} if trial.number % 7 == 0 else {}))
    front = np.array([list(trial.params.values()) for trial in study.pareto()])
    on_the_true_front = np.sort(front[np.abs(front[:, 1] - 0.6) < 0.03, 0])
    assert np.diff([0.3, *on_the_true_front, 0.8]).max() < 0.12


def test_several_objectives_get_a_balanced_recommendation(create):
    study = create(minimize="loss", maximize="gain")
    points = [{"x": x, "z": z} for x, z in np.random.default_rng(0).random((25, 2))]
    study.add_many((params, two_bowls(params)) for params in points)
    balanced = study.recommend()
    assert balanced.params == pytest.approx({"x": 0.55, "z": 0.6}, abs=0.05)
    assert balanced.mean == pytest.approx(two_bowls(balanced.params), abs=0.01)
    assert study.recommend("gain").params["x"] > 0.7


def test_a_typo_is_found_in_any_metric(create):
    study = create(track="haze")
    points = [{"x": x, "z": z} for x, z in np.random.default_rng(0).random((15, 2))]
    study.add_many((params, {"loss": bowl(params), "haze": 2 + params["x"]}) for params in points)
    study.correct(4, {"haze": (2 + points[3]["x"]) / 10}, "mistyped")
    assert [(check.trial, check.metric) for check in study.check() if check.suspect] == [(4, "haze")]
    assert {check.metric for check in study.check("loss")} == {"loss"}


def test_answers_say_when_they_cannot_be_trusted(create):
    study = create(constraints="x + z <= 1")
    study.add_many(({"x": x, "z": z}, x + z) for x, z in [(0, 0), (1, 0), (0, 1), (0.5, 0.5), (0.45, 0.5)])
    with pytest.raises(bo.Conflict, match="too few results"):
        study.importances()
    allowed, forbidden = study.predict([{"x": 0.49, "z": 0.5}, {"x": 0.51, "z": 0.5}])
    assert [(each.outside, each.extrapolating) for each in (allowed, forbidden)] == [(False, False), (True, True)]


def test_importances_are_shares_of_the_variance(create):
    study = create({name: bo.Float(0, 1) for name in "abc"})
    study.add_many(({"a": a, "b": b, "c": c}, a + 3 * c) for a, b, c in np.random.default_rng(0).random((30, 3)))
    assert list(study.importances()) == ["c", "a", "b"]
    assert study.importances() == pytest.approx({"a": 0.1, "b": 0, "c": 0.9}, abs=0.02)


def test_advice_is_to_stop_on_a_solved_bowl_and_never_after_five_results(create):
    study = create()
    run(study, bowl, 5)
    assert not study.advice().stop
    assert study.advice().reason.startswith("Too early")
    run(study, bowl, 25)
    assert study.advice().stop


def test_a_standard_error_sets_how_far_a_result_is_trusted(create):
    study = create({"x": bo.Float(0, 1)})
    for x in np.linspace(0, 1, 9):
        study.add({"x": x}, x, stderr=0.01)
    trial = study.tell(study.enqueue({"x": 0.4}), 1.4, stderr={"loss": 5})
    assert trial.stderr == {"loss": 5}
    assert study.predict([{"x": 0.4}])[0].mean["loss"] == pytest.approx(0.4, abs=0.02)
    with pytest.raises(bo.InvalidArgument, match="stderr of 'loss'"):
        study.tell(study.ask(), 1, stderr=-1)


def test_a_prediction_says_when_the_data_do_not_reach(create):
    study = create({"x": bo.Float(0, 1), "c": bo.Categorical(["a", "b"])})
    study.add_many(({"x": x, "c": "a"}, np.sin(4 * x)) for x in np.linspace(0, 0.5, 8))
    predictions = study.predict([{"x": 0.3, "c": "a"}, {"x": 0.9, "c": "a"}, {"x": 0.3, "c": "b"}])
    assert [prediction.extrapolating for prediction in predictions] == [False, True, True]


def test_a_suggestion_carries_what_the_model_expected(create):
    trials = run(create(maximize="yield"), lambda params: 50 - bowl(params), 20)
    assert trials[0].expected == {}
    holds = [
        trial.expected["yield"].low <= trial.metrics["yield"] <= trial.expected["yield"].high for trial in trials[5:]
    ]
    assert np.mean(holds) > 0.7
