"""Candidates, targets, bounds, skips and records: what is stored, changed and refused."""

import pandas as pd
import pytest

import bayesopt as bo
from tests.functions import bowl, run

SPACE = {"base": bo.Categorical(["KOAc", "CsOAc", None]), "n": bo.Int(1, 9), "x": bo.Float(0, 1, when={"base": "KOAc"})}
LISTED = [{"base": "KOAc", "n": 2, "x": 0.123456789}, {"base": "CsOAc", "n": 9}, {"base": None, "n": 4}]


def same_points(trials, points):
    return sorted(repr(trial.params) for trial in trials) == sorted(map(repr, points))


def test_only_candidates_are_suggested_and_the_list_can_change(create, client, tmp_path):
    study = create(SPACE, candidates=[*LISTED, LISTED[0], {"base": None, "n": 1}], constraints="n >= 2")
    study.export(tmp_path / "study.json")
    copy = client.import_study(f"copy of {study.name}", tmp_path / "study.json")
    assert same_points(copy.ask_many(9), LISTED)
    assert same_points(run(study, lambda params: params["n"], 3), LISTED)
    with pytest.raises(bo.Exhausted, match="every candidate"):
        study.ask()
    assert study.recommend().params in LISTED
    study.update(candidates=pd.DataFrame({"base": ["CsOAc", "CsOAc"], "n": [9, 5], "price": [1, 2]}))
    assert same_points(study.ask_many(9), [{"base": "CsOAc", "n": 5}])
    study.update(candidates=None)
    assert len(study.ask_many(9)) == 9


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"base": "csoac", "n": 1}, r"'base': candidate 4: 'csoac' is not one of .* did you mean 'CsOAc'"),
        ({"base": None, "n": 10}, "'n': candidate 4: 10 is not a value of"),
        ({"base": "KOAc", "n": 1, "x": 1.5}, "'x': candidate 4: 1.5 is not a value of"),
        ({"base": None}, "'n': is missing in candidate 4"),
        ({"bases": None, "n": 1}, "did you mean 'base'"),
    ],
)
def test_a_candidate_outside_the_space_is_named_and_changes_nothing(create, row, message):
    study = create(SPACE, candidates=LISTED[:1])
    with pytest.raises(bo.InvalidArgument, match=message):
        study.update(candidates=[*LISTED, row])
    assert same_points(study.ask_many(9), LISTED[:1])


def test_candidates_come_from_a_sheet_as_people_save_it(local, tmp_path):
    (tmp_path / "stock.csv").write_text("Stock\n\nCode;Base;N;X\nA1;koac;2;0,5\nA2;CsOAc;9;\n", encoding="utf-8")
    study = local(SPACE, candidates=tmp_path / "stock.csv")
    assert same_points(study.ask_many(9), [{"base": "KOAc", "n": 2, "x": 0.5}, {"base": "CsOAc", "n": 9}])


def test_a_target_ranks_by_distance_and_can_move(create):
    study = create(minimize="cost", target={"pH": 7})
    study.add_many(({"x": ph / 10, "z": 0}, {"pH": ph, "cost": 1}) for ph in (2, 6, 7.5, 9))
    assert (study.best("pH").number, [trial.number for trial in study.pareto()]) == (3, [3])
    assert study.predict([{"x": 0.2, "z": 0}])[0].mean["pH"] == pytest.approx(2, abs=1)
    study.update(target={"pH": 5})
    assert (study.definition.target, study.best("pH").number) == ({"pH": 5}, 2)


def test_predictions_keep_a_metrics_bounds_and_a_result_outside_them_is_flagged(create):
    study = create(maximize="yield", bounds={"yield": (0, 100)})
    study.add_many(({"x": x, "z": 0}, value) for x, value in [(0, 3), (0.1, 50), (0.2, 97)])
    (far,) = study.predict([{"x": 1, "z": 1}])
    assert 0 <= far.interval(0.99)["yield"][0] < far.interval(0.99)["yield"][1] <= 100
    assert not study.advice().stop
    assert study.add({"x": 0.5, "z": 0}, 140).outside
    assert ([check.trial for check in study.check() if check.suspect], study.best().number) == ([4], 3)
    study.add({"x": 0.3, "z": 0}, 100)
    assert study.advice().stop
    assert "reached its bound" in study.advice().reason
    study.update(bounds={"yield": (0, None)})
    assert study.best().number == 4


def test_a_skipped_point_frees_its_budget_and_is_not_offered_again(create):
    study = create({"n": bo.Int(1, 3)}, budget=3)
    skipped = study.skip(study.ask(), "out of stock")
    assert (skipped.state, skipped.skipped, study.summary().spent) == ("cancelled", True, 0)
    assert {trial.params["n"] for trial in study.ask_many(3)} == {1, 2, 3} - {skipped.params["n"]}


def test_the_suggestion_after_a_skip_is_another_experiment(local):
    study = local()
    run(study, bowl, 6)
    skipped = study.skip(study.ask())
    assert study.ask().params != pytest.approx(skipped.params, abs=0.005)


def test_tags_curves_and_attrs_are_columns_and_filters(create, tmp_path):
    def train(params, report, trial):
        report(1, 0.5)
        return {"loss": bowl(params), "checkpoint": f"run-{trial.number}.pt"}

    study = create().optimize(train, 2)
    study.annotate(2, tags=["plate 2", "night"])
    assert [trial.number for trial in study.trials(attrs={"checkpoint": "run-2.pt"})] == [2]
    frame = study.to_dataframe()
    assert (frame["tags"].tolist(), frame["curve"][0]) == ([(), ("plate 2", "night")], [(1, 0.5)])
    sheet = tmp_path / "trials.csv"
    study.export_table(sheet)
    assert 'plate 2; night,"[[1.0, 0.5]]",run-2.pt' in sheet.read_text(encoding="utf-8")
    assert study.import_table(sheet).unchanged == 2
    sheet.write_text(sheet.read_text(encoding="utf-8").replace("night", "day"), encoding="utf-8")
    study.import_table(sheet)
    assert (study.trial(2).tags, study.trial(2).attrs) == (("plate 2", "day"), {"checkpoint": "run-2.pt"})
