import math

import pytest

import bayesopt as bo

SPACE = {"x": bo.Float(0, 1), "kind": bo.Categorical([1, "b"])}


def test_a_study_is_made_found_listed_and_deleted(client, name):
    client.create_study(name, SPACE, minimize="loss", budget=7).add({"x": 0.5, "kind": 1}, 2.0)
    assert client.study(name).definition.budget == 7
    assert client.study(name).summary().trial_count == 1
    assert name in [study.name for study in client.studies()]
    client.delete_study(name)
    assert name not in [study.name for study in client.studies()]
    with pytest.raises(bo.NotFound, match=name):
        client.study(name)


def test_creating_again_opens_the_same_study_whatever_the_budget_or_order(client, name):
    client.create_study(name, SPACE, minimize="loss", budget=5, seed=3).ask()
    again = client.create_study(name, dict(reversed(SPACE.items())), minimize=["loss"], budget=9)
    assert (len(again.trials()), again.definition.budget, again.definition.seed) == (1, 5, 3)


@pytest.mark.parametrize(
    ("space", "options", "named"),
    [
        (SPACE | {"x": bo.Float(0, 2)}, {"minimize": "loss"}, "'x'"),
        (SPACE | {"kind": bo.Categorical([True, "b"])}, {"minimize": "loss"}, "'kind'"),
        (SPACE | {"kind": bo.Ordinal([1, "b"])}, {"minimize": "loss"}, "'kind'"),
        (SPACE | {"extra": bo.Int(0, 2)}, {"minimize": "loss"}, "'extra' is 'absent'"),
        (SPACE, {"maximize": "loss"}, "maximize"),
        (SPACE, {"minimize": "loss", "seed": 4}, "seed"),
    ],
)
def test_another_definition_is_refused_by_naming_the_difference(client, name, space, options, named):
    client.create_study(name, SPACE, minimize="loss", seed=3)
    with pytest.raises(bo.AlreadyExists, match=named):
        client.create_study(name, space, **options)


def test_a_handle_on_a_deleted_study_cannot_write_into_its_namesake(client, name):
    old = client.create_study(name, SPACE, minimize="loss")
    trial = old.ask()
    client.delete_study(name)
    new = client.create_study(name, SPACE, minimize="loss")
    new.ask()
    with pytest.raises(bo.NotFound, match="deleted"):
        old.tell(trial, 1.0)
    assert new.trial(1).state == "running"
    assert new.best() is None


@pytest.mark.parametrize(
    ("parameter", "cause"),
    [
        (bo.Float(0, 1, log=True), "log scale"),
        (bo.Float(2, 1), "above high"),
        (bo.Float(math.nan, 1), "finite"),
        (bo.Float(0, math.inf), "finite"),
        (bo.Float("0", 1), "number"),
        (bo.Float(0, 1, step=0), "step"),
        (bo.Float(0, 1, step=2), "wider"),
        (bo.Int(0, 2.5), "whole"),
        (bo.Int(0, 2**63), "between"),
        (bo.Categorical([]), "at least one"),
        (bo.Categorical("abc"), "list"),
        (bo.Categorical({"a", "b"}), "list"),
        (bo.Categorical([1, 1.0]), "twice"),
        (bo.Categorical([[1], [2]]), "expected a number, text"),
        (bo.Ordinal(range(10**12)), "more than"),
        ((0, 1), "expected a Float"),
    ],
)
def test_a_bad_parameter_is_refused_by_name(client, create, name, parameter, cause):
    create()
    with pytest.raises(bo.InvalidArgument, match=f"'rate'.*{cause}"):
        client.create_study(name, {"rate": parameter}, minimize="loss")
    assert name not in [study.name for study in client.studies()]


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({}, "minimize"),
        ({"minimize": "x"}, "same name"),
        ({"minimize": " "}, "blank"),
        ({"minimize": 3}, "minimize"),
        ({"minimize": "loss", "budget": 0}, "budget"),
        ({"minimize": "loss", "budget": "9"}, "budget"),
        ({"minimize": "loss", "seed": -1}, "seed"),
    ],
)
def test_a_bad_option_is_refused_by_name(client, name, options, named):
    with pytest.raises(bo.InvalidArgument, match=named):
        client.create_study(name, SPACE, **options)


@pytest.mark.parametrize("bad", ["", "a/b", "a\nb", "a\0b", "\ud800", "n" * 201, 7])
def test_a_bad_study_name_is_refused(client, bad):
    with pytest.raises(bo.InvalidArgument, match="study name"):
        client.create_study(bad, SPACE, minimize="loss")


def test_any_text_names_a_parameter_or_metric(client, name):
    names = ["yield", "P3HT content (%)", "温度", "'; DROP TABLE trials; --", "a\0b"]
    study = client.create_study(f"{name} 涂层 '--", dict.fromkeys(names, bo.Float(0, 1)), maximize="σ <b>")  # noqa: RUF001
    study.tell(study.ask(), 1.0)
    best = client.study(study.name).best()
    assert (list(best.params), best.metrics) == (names, {"σ <b>": 1.0})  # noqa: RUF001


def test_creating_again_says_which_stored_rules_differ_and_how_to_change_them(client, name, caplog):
    study = client.create_study(name, SPACE, minimize="loss", budget=5)
    caplog.clear()
    for same in ({}, {"budget": 5}):
        client.create_study(name, SPACE, minimize="loss", **same)
    assert caplog.messages == []
    study.update_space({"x": bo.Float(0, 2)})
    client.create_study(name, SPACE, minimize="loss", budget=50, lease=60)
    budget, lease, space = caplog.messages
    assert "keeps its budget of 5. To change it: study.update(budget=50)" in budget
    assert "keeps its lease of none. To change it: study.update(lease=60)" in lease
    assert "parameter 'x'" in space


def test_choices_given_with_numbers_are_refused_rather_than_stripped(create):
    with pytest.raises(bo.InvalidArgument, match="descriptors="):
        create({"solvent": bo.Categorical({"DMAc": [37.8, 3.7], "BuCN": [20.7, 4.1]})})


@pytest.mark.parametrize("formula", ["abs(pH - 7)", "|pH-7.4|", "(pH - 7)**2", "-abs(cell voltage + 1.2)"])
def test_a_distance_from_a_target_is_not_taken_for_a_name(create, formula):
    with pytest.raises(bo.InvalidArgument, match="target="):
        create(minimize=formula)


def test_names_that_only_resemble_formulas_are_names(create):
    names = ["abs(450 nm)", "yield (%)", "top-1", "cost/kg", "log(loss)"]
    assert create(minimize=names).definition.minimize == tuple(names)
