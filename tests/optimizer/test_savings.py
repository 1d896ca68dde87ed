"""What the user already has makes a study cheaper, and misleads it little when it is wrong."""

import numpy as np
import pytest

import bayesopt as bo
from tests.functions import bowl, run

CUBE = dict.fromkeys("abcd", bo.Float(0, 1))
EPOCHS = {"epochs": bo.Int(1, 50, fidelity=True)}


def valley(params):
    return sum((1 + i) * (params[name] - 0.2 * i - 0.15) ** 2 for i, name in enumerate("abcd"))


def trained(params, epochs):
    return valley(params) + (1 + params["a"] / 5) / epochs


def spend(study, measure, budget):
    spent = 0
    while spent < budget:
        trial = study.ask()
        study.tell(trial, measure(trial.params))
        spent += trial.params["epochs"] / 50


def test_cheap_runs_find_in_eight_real_runs_what_eight_real_runs_do_not(local):
    cheap = local(CUBE | EPOCHS)
    plain = local(CUBE)
    spend(cheap, lambda params: trained(params, params["epochs"]), 8)
    run(plain, lambda params: trained(params, 50), 8)
    assert valley(cheap.best().params) < valley(plain.best().params) / 10


def test_cheap_runs_that_rank_backwards_are_seen_through(local):
    study = local(CUBE | EPOCHS)
    spend(study, lambda params: valley(params) if params["epochs"] == 50 else 5 - valley(params), 20)
    assert study.best().metrics["loss"] < 0.1


def test_a_fidelity_goes_with_batches_limits_failures_and_categories(local):
    space = {"x": bo.Float(0, 1), "z": bo.Float(0, 1), "kind": bo.Categorical(["p", "q"])}
    space["mesh"] = bo.Ordinal(["coarse", "medium", "fine"], fidelity=True)
    study = local(space, constraints="x + z <= 1.2", outcome_constraints="haze <= 0.5", cost="hours")
    for _ in range(12):
        for trial in study.ask_many(4):
            params = trial.params
            level = space["mesh"].values.index(params["mesh"])
            loss = np.nan if params["x"] > 0.8 else bowl(params) + (params["kind"] == "p") + 0.1 * (2 - level)
            study.tell(trial, {"loss": loss, "haze": params["z"], "hours": 5**level})
    assert {trial.origin for trial in study.trials()} == {"design", "model"}
    assert study.best().params == pytest.approx({"x": 0.3, "z": 0.5, "kind": "q", "mesh": "fine"}, abs=0.08)


def test_partial_curves_teach_the_model_and_most_runs_are_stopped(local):
    def train(params, report):
        for epoch in range(1, 31):
            report(epoch, trained(params, epoch))
        return trained(params, 30)

    study = local(CUBE).optimize(train, 30)
    assert sum(len(trial.curve) for trial in study.trials()) < 30 * 30 * 0.75
    assert valley(study.best().params) < 0.01
    stopped = study.trials("stopped")
    predicted = [each.mean["loss"] for each in study.predict(trial.params for trial in stopped)]
    errors = np.log(predicted) - np.log([trained(trial.params, 30) for trial in stopped])
    assert np.median(np.abs(errors)) < 0.2


def test_descriptors_predict_choices_that_were_never_tried(local):
    random = np.random.default_rng(0)
    table = {f"s{i}": {"polarity": i, "useless": random.random(), "blank": None} for i in range(20)}
    study = local({"solvent": bo.Categorical(list(table), descriptors=table)})
    study.add_many(({"solvent": f"s{i}"}, (i - 12) ** 2) for i in range(1, 20, 2))
    predicted = [each.mean["loss"] for each in study.predict({"solvent": f"s{i}"} for i in (4, 12, 16))]
    assert predicted == pytest.approx([64, 0, 16], abs=6)
    assert study.ask().params == {"solvent": "s12"}


def test_an_older_study_helps_though_its_parameters_bounds_and_units_differ():
    client = bo.connect(":memory:")
    space = {"a": bo.Float(0, 2), "b": bo.Float(100, 200), "c": bo.Float(0, 1), "gone": bo.Int(1, 3)}
    older = client.create_study("older", space, maximize="score", seed=0)
    run(older, lambda params: -9 * valley(params | {"b": params["b"] / 100 - 1, "d": 0.75}), 40)
    study = client.create_study("new", CUBE, minimize="loss", learn_from="related", seed=0)
    assert study.ask().params == pytest.approx({"a": 0.15, "b": 0.35, "c": 0.55, "d": 0.5}, abs=0.05)


def decay(params):
    times = np.linspace(0.2, 6, 25)
    fast, slow = (np.exp(-times * 10 ** (2 * params[name] - 1)) for name in "ab")
    return 3 * params["c"] * fast - 3 * params["d"] * slow - (2 * np.exp(-2 * times) - np.exp(-0.3 * times))


def test_residuals_fit_a_model_far_sooner_than_their_sum(local):
    by_residuals = local(CUBE).optimize(lambda params: {"residuals": decay(params)}, 25)
    by_sum = local(CUBE).optimize(lambda params: np.mean(decay(params) ** 2), 25)
    assert by_residuals.best().metrics["loss"] < by_sum.best().metrics["loss"] / 10
    assert len({tuple(trial.params.values()) for trial in by_residuals.ask_many(12)}) == 12
