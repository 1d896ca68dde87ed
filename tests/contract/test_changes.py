import pytest

import bayesopt as bo
from tests.functions import bowl, run

LINE = {"x": bo.Float(0, 100)}


def test_a_typo_is_flagged_and_once_corrected_everything_follows(create):
    study = create(LINE, maximize="yield")
    study.add_many(({"x": x}, 789.5 if x == 20 else 90 - (x - 60) ** 2 / 145) for x in range(0, 101, 5))
    assert [(check.trial, check.measured) for check in study.check() if check.suspect] == [(5, 789.5)]
    assert study.best().number == 5
    study.correct(5, 78.95, "slipped decimal point")
    assert study.best().params == {"x": 60} == study.pareto()[0].params
    assert study.predict([{"x": 20}])[0].mean["yield"] == pytest.approx(78.95, abs=0.2)
    assert not any(check.suspect for check in study.check())
    event = study.history()[-1]
    assert (event.kind, event.trial, event.reason) == ("corrected", 5, "slipped decimal point")
    assert (event.old, event.new) == ({"metrics": {"yield": 789.5}}, {"metrics": {"yield": 78.95}})
    assert event.who


def test_a_failed_trial_can_be_mended_but_not_a_running_one(create):
    study = create()
    failed = study.fail(study.ask(), "no signal")
    running = study.ask()
    with pytest.raises(bo.Conflict, match="use correct"):
        study.tell(failed, 1.0)
    with pytest.raises(bo.InvalidArgument, match="reason"):
        study.correct(failed, 1.0, " ")
    assert study.correct(failed, 1.0, "the cable was out").feasible
    for call in (lambda: study.correct(running, 1.0, "early"), lambda: study.exclude(running, "early")):
        with pytest.raises(bo.Conflict, match="no result yet"):
            call()


def test_an_excluded_trial_is_kept_but_counts_for_nothing(create):
    study = create(LINE)
    study.add_many(({"x": x}, -50 if x == 50 else x) for x in range(0, 101, 10))
    assert study.exclude(6, "contaminated").metrics == {"loss": -50}
    assert study.best().number == 1
    assert study.predict([{"x": 50}])[0].mean["loss"] == pytest.approx(50, abs=1)
    study.include(6)
    assert study.best().number == 6
    assert [event.kind for event in study.history()][-2:] == ["excluded", "included"]


def test_a_choice_is_added_and_another_retired(client, create):
    space = {"ligand": bo.Categorical(["a", "b"]), "x": bo.Float(0, 1)}
    study = create(space)

    def loss(params):
        return {"a": 0, "b": 1, "c": 0.5}[params["ligand"]] + (params["x"] - 0.3) ** 2

    before = run(study, loss, 15)
    study.update_space({"ligand": bo.Categorical(["b", "c"])})
    assert [(t.params, t.metrics) for t in study.trials()] == [(t.params, t.metrics) for t in before]
    later = {trial.params["ligand"] for trial in run(study, loss, 10)}
    assert "c" in later
    assert "a" not in later
    assert study.best().params["ligand"] == "c" == study.recommend().params["ligand"]
    assert study.predict([{"ligand": "a", "x": 0.3}])[0].mean["loss"] == pytest.approx(0, abs=0.05)
    for known in (space, space | {"ligand": bo.Categorical(["b", "c"])}):
        assert len(client.create_study(study.name, known, minimize="loss").trials()) == 25


def test_a_new_parameter_needs_the_value_that_past_trials_had(create):
    study = create()
    (done,) = run(study, bowl, 1)
    running = study.ask()
    with pytest.raises(bo.InvalidArgument, match="'heat' is missing; backfill it"):
        study.update_space({"heat": bo.Int(20, 80)})
    with pytest.raises(bo.InvalidArgument, match=r"trial 1 does not fit.*whole number"):
        study.update_space({"x": bo.Int(0, 1)})
    assert (list(study.definition.space), study.trial(1)) == (["x", "z"], done)
    study.update_space({"heat": bo.Int(20, 80)}, backfill={"heat": 25})
    assert study.tell(running, 1.0).params == running.params | {"heat": 25}
    assert list(study.ask().params) == ["x", "z", "heat"]


def test_results_outside_the_bounds_teach_but_are_never_best(create):
    study = create({"x": bo.Float(50, 65), "size": bo.Ordinal([16, 32])})
    study.add_many(({"x": x, "size": 32}, (x - 45) ** 2) for x in (0, 15, 30, 45, 60, 80, 100))
    assert study.add({"x": 55, "size": 24}, 100).outside
    assert [trial.outside for trial in study.trials()] == [True] * 4 + [False] + [True] * 3
    assert study.best().number == 5
    assert study.predict([{"x": 52, "size": 32}])[0].mean["loss"] == pytest.approx(49, abs=25)
    assert all(50 <= trial.params["x"] <= 65 for trial in run(study, lambda params: (params["x"] - 45) ** 2, 4))
    assert study.best().params["x"] == 50


def test_rules_change_and_the_data_stay(create):
    study = create(budget=1, outcome_constraints="haze <= 2")
    study.tell(study.ask(), {"loss": 1, "haze": 3})
    assert study.best() is None
    study.update(budget=None, outcome_constraints=None)
    assert study.best().number == 1
    study.update(constraints=["x + z <= 0.4"])
    assert study.best() is None
    assert sum(study.tell(study.ask(), {"loss": 2, "haze": 1}).params.values()) <= 0.4
    for bad in ({"constraints": ["x >= 2"]}, {"budget": 0}, {"seed": 1}):
        with pytest.raises(bo.InvalidArgument):
            study.update(**bad)
    updates = [event for event in study.history() if event.kind == "updated"]
    assert [event.new["definition"].get("constraints") for event in updates] == [None, ["x + z <= 0.4"]]


def test_mending_keeps_what_it_does_not_mention(create):
    study = create()
    study.tell(study.ask(), 20, stderr=0.5)
    assert study.correct(1, 2, "typo").stderr == {"loss": 0.5}
    study.exclude(study.fail(study.ask(), "boiled"), "wrong flask")
    assert study.include(2).reason == "boiled"
    assert [event.reason for event in study.history()][-3:] == ["boiled", "wrong flask", ""]


def test_a_correction_names_only_what_is_wrong(create):
    study = create(minimize=["loss", "time"], track="memory")
    study.tell(study.ask(), {"loss": 1, "time": 2, "memory": 3})
    assert study.correct(1, {"time": 20}, "minutes").metrics == {"loss": 1, "time": 20, "memory": 3}
    assert study.correct(1, {"memory": None}, "never read").metrics == {"loss": 1, "time": 20}


def test_a_misspelt_limit_is_refused_and_an_unused_metric_can_be_dropped(create):
    study = create(track="stiffness")
    study.tell(study.ask(), {"loss": 1, "stiffness": 60})
    with pytest.raises(bo.InvalidArgument, match="did you mean 'stiffness'"):
        study.update(outcome_constraints="stifness >= 50")
    study.update(outcome_constraints="stiffness2 >= 50")
    study.update(outcome_constraints=["stiffness >= 50", "stiffness2 >= 50", "stiffness3 >= 50"])
    study.update(outcome_constraints=None, track="stiffness")
    with pytest.raises(bo.Conflict, match="trial 1 has a value for 'stiffness'"):
        study.update(track=None)
    assert study.definition.metrics == ("loss", "stiffness")


def test_a_condition_that_can_never_hold_is_refused(create):
    with pytest.raises(bo.InvalidArgument, match="'width': when: 9 is not a value of Int"):
        create({"layers": bo.Int(1, 3), "width": bo.Int(1, 9, when={"layers": 9})})


def test_a_choice_that_comes_and_goes_between_two_asks_still_teaches(local):
    study = local({"kind": bo.Categorical(["a", "b"]), "x": bo.Float(0, 1)})
    run(study, lambda params: params["x"], 8)
    study.update_space({"kind": bo.Categorical(["a", "b", "c"])})
    study.add({"kind": "c", "x": 0.5}, 3)
    study.update_space({"kind": bo.Categorical(["a", "b"])})
    assert study.ask().origin == "model"


def test_an_excluded_trial_that_is_corrected_has_both_reasons(create):
    study = create()
    for trial in study.ask_many(2):
        study.tell(trial, 20)
    study.exclude(1, "contaminated")
    assert study.correct(1, 2, "typo").reason == "contaminated; typo"
    study.correct(2, 2, "typo")
    assert study.exclude(2, "contaminated").reason == "typo; contaminated"
