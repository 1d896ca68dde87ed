"""What a sheet says besides plain results: attrs, bounds, notes, and rows that are not done."""

import csv
import json

import pytest

import bayesopt as bo
from bayesopt.space import Space
from bayesopt.study import Definition, State, Trial
from bayesopt.tables import writing

SPACE = {"x": bo.Float(0, 100), "z": bo.Float(0, 100)}


@pytest.fixture
def load(tmp_path):
    def load(study, *lines, **options):
        (tmp_path / "sheet.csv").write_text("\n".join(lines), encoding="utf-8")
        return study.import_table(tmp_path / "sheet.csv", **options)

    return load


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_attrs_come_back_with_their_types(local, tmp_path, ending):
    values = [1, 1.0, True, "1", "1.0", "TRUE", "007", "", " a ", '"1"', '"said"', "=1", "n/a", "a\r\nb", 2**62 + 1]
    values += [0.1 + 0.2, 1e-300, "1e5", "1,5", -3]
    attrs = {f"a{index}": value for index, value in enumerate(values)}
    attrs |= dict.fromkeys(["x", "Loss", "note", "trial", "loss stderr", "created", "A1", " b", "c (attr)", "=d"], "e")
    study, twin = local(SPACE), local(SPACE)
    study.add({"x": 1, "z": 2}, 3, attrs=attrs)
    study.add({"x": 4, "z": 5}, 6)
    study.export_table(path := tmp_path / f"all.{ending}")
    twin.import_table(path)
    assert repr([sorted(each.attrs.items()) for each in twin.trials()]) == repr([sorted(attrs.items()), []])
    assert (
        study.import_table(path).unchanged == study.import_table(study.to_dataframe()[["trial", "loss"]]).unchanged == 2
    )


def test_a_studys_own_data_frame_changes_nothing(local):
    study = local(SPACE)
    study.add({"x": 1, "z": 2}, 3, attrs={"epochs": 12, "lot": "007", "x": "left", "code": "12"})
    study.add({"x": 4, "z": 5}, 6)
    assert study.import_table(study.to_dataframe()).unchanged == 2


def test_other_columns_become_attrs_and_later_edits_reach_them(local, load):
    study = local(SPACE)
    assert "['mass', 'who']" in load(study, "x;z;loss;mass;who", "1,5;2;3;0,25;A").notices[0]
    assert load(study, "x;z;loss;mass;who", "1,5;2;3;;B").corrected == 1
    assert [trial.attrs for trial in study.trials()] == [{"mass": 0.25, "who": "B"}]


def test_floats_come_back_from_a_workbook_to_the_last_digit(local, tmp_path):
    study, twin = local(SPACE), local(SPACE)
    study.add_many(({"x": n / 7, "z": 0.1 * n}, 1 / (n + 3)) for n in range(100))
    study.export_table(path := tmp_path / "all.xlsx")
    twin.import_table(path)
    assert [(t.params, t.metrics) for t in twin.trials()] == [(t.params, t.metrics) for t in study.trials()]


@pytest.mark.parametrize("is_limited_first", [True, False])
def test_a_bound_meets_no_limit_that_it_may_break(local, load, is_limited_first):
    study = local(SPACE, track="impurity", outcome_constraints=["impurity <= 2"] * is_limited_first)
    load(study, "x,z,loss,impurity", "1,1,1,>2", "2,2,2,≥ 1", "3,3,3,~2", "4,4,4,<2", "5,5,5,<3", "6,6,6,2")
    study.update(outcome_constraints="impurity <= 2")
    assert [trial.feasible for trial in study.trials()] == [False, False, False, True, False, True]
    assert (study.best().number, study.trial(1).attrs) == (4, {"impurity as written": ">2"})


def test_a_bound_is_exported_and_ends_with_its_correction(local, load, tmp_path):
    study = local(SPACE, outcome_constraints="impurity <= 2")
    load(study, "x,z,loss,impurity", "1,1,1,>2.0", "2,2,2,>2")
    study.export_table(path := tmp_path / "all.csv")
    assert path.read_text().splitlines()[1] == "1,1.0,1.0,1.0,>2,completed,"
    assert study.import_table(path).unchanged == 2
    assert study.correct(1, {"impurity": 1.5}, "measured again").feasible
    assert study.import_table(path).unchanged == 2
    with pytest.raises(bo.Conflict, match="row 2, column 'impurity': was '>2'"):
        load(study, "trial,loss,impurity", "2,2,2")
    load(study, "trial,loss,impurity", "2,2,2", correct="measured again")
    assert [(trial.feasible, trial.attrs) for trial in study.trials()] == [(True, {}), (True, {})]


def test_words_for_not_yet_leave_a_trial_running(local, load):
    study = local(SPACE)
    study.ask_many(4)
    assert load(study, "trial,loss", "1,PENDING", "2,TBD", "3,?", "4,1.5").told == 1
    assert [trial.state for trial in study.trials()] == ["running"] * 3 + ["completed"]


def test_edits_to_a_row_with_no_result_are_kept(local, load):
    study = local(SPACE)
    study.ask(fixed={"x": 70, "z": 5})
    study.ask(fixed={"x": 20, "z": 5})
    load(study, "trial,x,z,loss,state,note,lot", "1,95,5,,,ran hot,B", "2,25,5,,cancelled,,")
    first, second = study.trials()
    assert (first.state, first.params["x"], first.planned["x"]) == ("running", 95, 70)
    assert (first.note, first.attrs, second.params["x"]) == ("ran hot", {"lot": "B"}, 25)
    assert load(study, "trial,x,z,loss", "1,70,5,").unchanged == 1  # the plate as it was first written
    assert study.tell(1, 3).params["x"] == 95
    assert load(study, "trial,x,z,loss", "1,70,5,").unchanged == 1


def test_a_correction_keeps_the_note_beside_it(local, load):
    study = local(SPACE)
    study.tell(study.ask(), 1)
    load(study, "trial,loss,state,note", "1,2,excluded,misread", correct="typo")
    assert (study.trial(1).metrics, study.trial(1).note, study.trial(1).excluded) == ({"loss": 2}, "misread", True)


def test_an_older_export_undoes_nothing(local, tmp_path):
    study = local(SPACE)
    for trial in study.ask_many(3):
        study.tell(trial, 1, stderr=0.1, note="first", attrs={"lot": "A"})
    study.fail(study.ask(), "boiled over")
    study.exclude(1, "dirty")
    study.export_table(path := tmp_path / "old.csv")
    study.include(1)
    study.annotate(2, note="second", attrs={"lot": None})
    study.correct(3, 1, "more replicates", stderr=0.05)
    study.correct(4, 2, "it worked after all")
    before = study.trials()
    assert "Trials [1, 2, 3, 4] were changed after" in study.import_table(path, correct="any").notices[-1]
    assert study.trials() == before


def test_a_trial_column_counts_the_rows_of_a_study_that_handed_out_none(local, load):
    study = local(SPACE)
    assert load(study, "Trial,x,z,loss", "1,1,1,1", "2,2,2,", "3,3,3,3", "4,,,").added == 3
    load(study, "Trial,x,z,loss", "1,1,1,1", "2,2,2,2", "3,3,3,3", "4,4,4,4")
    assert [trial.metrics["loss"] for trial in study.trials()] == [1, 2, 3, 4]
    study.ask()
    with pytest.raises(bo.InvalidArgument, match="has no trial 6"):
        load(study, "Trial,x,z,loss", "6,6,6,6")


def test_other_labels_in_a_trial_column_are_kept(local, load):
    study = local(SPACE)
    load(study, "Trial,x,z,loss", "A-7,1,1,1")
    assert study.trial(1).attrs == {"Trial": "A-7"}


def test_a_trial_may_stand_in_one_row_only(local, load):
    study = local(SPACE)
    study.ask()
    with pytest.raises(bo.InvalidArgument, match="row 3: trial 1 is also in row 2"):
        load(study, "trial,loss", "1,2", "1,3")


def test_a_rerun_of_a_failed_row_is_a_new_trial(local, load):
    study = local(SPACE)
    load(study, "x,z,loss", "1,2,failed")
    load(study, "x,z,loss", "1,2,5")
    assert [trial.state for trial in study.trials()] == ["failed", "completed"]


def test_a_long_curve_is_thinned_and_keeps_its_end():
    definition = Definition(Space(SPACE), minimize=("loss",))
    curve = [(step, 1 / step) for step in range(1, 601)]
    trial = Trial(1, State.RUNNING, {"x": 1, "z": 2}, curve=curve)
    (row,) = csv.DictReader(writing.write(definition, [trial], "csv").decode().splitlines())
    assert [step for step, _ in json.loads(row["curve"])] == list(range(2, 601, 2))
