"""Fidelities, curves, descriptors, residuals and related studies: what is stored, said and refused."""

import numpy as np
import pandas as pd
import pytest

import bayesopt as bo
from tests.functions import bowl, run

PLANE = {"x": bo.Float(0, 1), "z": bo.Float(0, 1)}


def copy_of(study, client, tmp_path):
    study.export(tmp_path / "study.json")
    return client.import_study(f"copy of {study.name}", tmp_path / "study.json")


def test_only_the_highest_fidelity_is_best_or_recommended(create):
    study = create(PLANE | {"share": bo.Float(0.03, 1, fidelity=True)})
    trials = run(study, lambda params: bowl(params) - (params["share"] < 1), 8)
    assert [trial.params["share"] for trial in trials] == [1] + [0.12] * 7
    assert (study.best().number, [trial.number for trial in study.pareto()]) == (1, [1])
    assert study.recommend().params["share"] == 1
    assert study.ask(fixed={"share": 0.5}).params["share"] == 0.5


@pytest.mark.parametrize(
    ("space", "options", "message"),
    [
        ({"a": bo.Int(1, 9, fidelity=True), "b": bo.Int(1, 9, fidelity=True)}, {}, "only one parameter"),
        ({"a": bo.Categorical(["p", "q"], fidelity=True)}, {}, "needs an order"),
        ({"a": bo.Ordinal([0.1, 0.01], fidelity=True)}, {}, "must rise with the cost"),
        ({"a": bo.Int(1, 9, fidelity=True)}, {"constraints": "a * x <= 4"}, "cannot take part in a constraint"),
        ({"a": bo.Int(1, 9, fidelity=True)}, {"explore": "y"}, "explores cannot have a fidelity"),
        ({"a": bo.Categorical(["p", "q"], descriptors={"p": {"size": 1}})}, {}, r"no row for \['q'\]"),
        ({"a": bo.Categorical(["p"], descriptors={"p": {"size": "big"}})}, {}, "'size' of 'p': expected a number"),
    ],
)
def test_what_is_not_supported_is_refused_at_creation(local, space, options, message):
    with pytest.raises(bo.InvalidArgument, match=message):
        local(PLANE | space, **options)


def test_descriptors_come_from_a_frame_keep_their_blanks_and_survive_export(create, client, tmp_path):
    frame = pd.DataFrame({"polarity": [37.8, 20.7, 1.0], "size": [None, 3, 4]}, index=["DMAc", "BuCN", "unused"])
    study = create({"solvent": bo.Categorical(["BuCN", "DMAc"], descriptors=frame)})
    solvent = copy_of(study, client, tmp_path).definition.space["solvent"]
    wanted = {"BuCN": {"polarity": 20.7, "size": 3}, "DMAc": {"polarity": 37.8, "size": None}}
    assert solvent.descriptors.as_dict(solvent.values) == wanted


def test_residuals_give_the_objective_and_never_change_their_length(create, client, tmp_path):
    study = create(track="seconds")
    first = study.tell(study.ask(), {"seconds": 2}, residuals=np.array([[1, -2], [0, 1]]))
    assert (first.metrics, first.residuals) == ({"loss": 1.5, "seconds": 2}, (1, -2, 0, 1))
    for each in (study, copy_of(study, client, tmp_path)):
        trial = each.ask()
        with pytest.raises(bo.InvalidArgument, match="got 3, where this study's earlier results have 4"):
            each.tell(trial, residuals=[1, 2, 3])
        with pytest.raises(bo.InvalidArgument, match="their mean square is 1, but 'loss' is 4"):
            each.tell(trial, 4, residuals=[1, 1, 1, 1])
        assert each.trial(trial).state == "running"
        assert each.tell(trial, residuals=[1, np.nan, 1, 1]).state == "failed"
    assert study.correct(1, {"seconds": 3}, "timed again").residuals == first.residuals
    assert study.correct(1, 0.7, "a new figure").residuals == ()
    with pytest.raises(bo.InvalidArgument, match="minimizes one metric"):
        create(maximize="score").add({"x": 0, "z": 0}, {"residuals": [1]})


def test_a_trial_has_its_curve_whatever_its_state(create):
    study = create()
    trials = study.ask_many(3)
    for trial in trials:
        study.report(trial, 2, 0.5)
        study.report(trial, 1, 0.7)
    ended = [study.tell(1, 0.4), study.stop(2), study.trial(3)]
    assert [trial.curve for trial in [*ended, *study.trials(), study.best()]] == [[(1, 0.7), (2, 0.5)]] * 7


def test_related_studies_are_found_mentioned_and_learned_from(client, name, caplog):
    space = {f"{name} {letter}": bo.Float(0, 1) for letter in "abc"}
    for label, shared in (("alike", 2), ("same", 3), ("far", 1)):
        older = client.create_study(f"{name} {label}", dict(list(space.items())[:shared]), minimize="y")
        run(older, lambda params: sum(params.values()), 3)
    wanted = [f"{name} same", f"{name} alike"]
    assert client.create_study(f"{name} plain", space, minimize="y").related() == wanted
    assert "related studies exist" in caplog.text
    for _ in range(2):  # as each worker would
        study = client.create_study(name, space, minimize="y", learn_from="related")
    assert list(study.definition.learn_from) == wanted
    assert "can see their results through its model" in caplog.text
