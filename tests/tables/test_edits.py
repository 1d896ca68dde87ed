import numpy as np
import pandas
import pytest

import bayesopt as bo

SPACE = {
    "rate": bo.Float(1e-5, 1, log=True),
    "share": bo.Float(0, 1),
    "size": bo.Ordinal(np.logspace(-1, 1, 12)),
    "kind": bo.Categorical(["a", "b"]),
    "depth": bo.Int(1, 9, when={"kind": "a"}),
}


def plate(study, path, **columns):
    study.export_table(path, study.ask_many(4))
    pandas.read_csv(path).assign(loss=[1.5, 2.5, 3.5, 4.5], **columns).to_csv(path, index=False)
    return path


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_an_untouched_export_changes_nothing(local, tmp_path, ending):
    study, random = local(SPACE), np.random.default_rng(0)
    for trial in study.ask_many(200):
        study.cancel(trial) if trial.number % 9 == 0 else study.tell(trial, random.normal() * 10 ** random.normal(0, 5))
    study.export_table(path := tmp_path / f"all.{ending}")
    revision = study.summary().revision
    assert study.import_table(path).unchanged == 200
    assert study.summary().revision == revision


def test_another_studys_sheet_is_refused_unless_it_was_really_run(local, tmp_path):
    ours, theirs = local(SPACE, seed=1), local(SPACE, seed=2)
    theirs.add_many(({"rate": 1, "share": x / 9, "size": 10, "kind": "b"}, x) for x in range(9))
    ours.ask_many(13)
    with pytest.raises(bo.Conflict, match="another study's sheet"):
        ours.import_table(path := plate(theirs, tmp_path / "theirs.csv"))
    assert ours.import_table(path, correct="swapped plates").told == 4


def test_edited_and_impossible_settings_are_reported(local, tmp_path):
    study = local(SPACE)
    path = plate(study, tmp_path / "plate.csv", share=lambda rows: rows.share.mask(rows.trial == 3, 45))
    edited, outside = study.import_table(path).notices
    assert edited.startswith("Trials [3] were run with other settings")
    assert outside.startswith("Trials [3] lie outside the bounds")


def test_rows_that_lost_their_numbers_are_reported(local, tmp_path):
    study = local(SPACE)
    done = study.import_table(plate(study, tmp_path / "plate.csv", trial=None), dry_run=True)
    assert done.notices[0].startswith("Trials [5, 6, 7, 8] are new, but have the settings of running trials")


def test_an_older_sheet_reverts_no_correction(local, tmp_path):
    study = local(SPACE)
    study.import_table(path := plate(study, tmp_path / "plate.csv"))
    study.correct(1, 15, "slipped decimal point")
    path.write_text(path.read_text().replace(",4.5,", ",45,"))
    done = study.import_table(path, correct="another one")
    assert [trial.metrics["loss"] for trial in study.trials()] == [15, 2.5, 3.5, 45]
    assert [notice[:10] for notice in done.notices] == ["Trials [1]", "Trials [4]"]


def test_data_frames_and_their_rows_are_taken_as_they_are(local):
    study, copy = local(SPACE), local(SPACE)
    for trial in study.ask_many(6):
        study.tell(trial, pandas.Series({"loss": trial.params["share"]}))
    frame = study.to_dataframe()
    assert frame.depth.isna().any()
    assert [each.params for each in study.predict(frame[list(SPACE)])] == [trial.params for trial in study.trials()]
    assert copy.import_table(frame.drop(columns="trial")).added == 6
    assert copy.add(frame[list(SPACE)].iloc[2], np.array(0.5)).params == copy.trial(3).params == study.trial(3).params


def test_an_export_comes_back_after_any_correction(local, tmp_path):
    study = local({"decay": bo.Categorical(["auto", 0.5])}, track="time")
    study.add({"decay": 0.5}, {"loss": 1, "time": 2})
    study.export_table(old := tmp_path / "old.csv")
    study.correct(1, {"time": None}, "never timed", params={"decay": "auto"})
    study.export_table(new := tmp_path / "new.csv")
    assert [study.import_table(path).unchanged for path in (old, new)] == [1, 1]


def test_a_whole_plate_may_be_run_in_another_solvent(local, tmp_path):
    study = local({"x": bo.Float(0, 1), "solvent": bo.Categorical(["a", "b"])})
    path = plate(study, tmp_path / "plate.csv", solvent=lambda rows: rows.solvent.map({"a": "b", "b": "a"}))
    assert study.import_table(path).told == 4


def test_one_short_number_is_an_edit_and_a_column_of_them_is_rounding(local, tmp_path):
    study = local({"x": bo.Float(0, 9)})
    for x in (2.4, 3.4, 4.4, 5.4):
        study.enqueue({"x": x})
    path = tmp_path / "plate.csv"
    path.write_text("trial,x,loss\n1,2,1\n2,3.4,1\n")
    study.import_table(path)
    path.write_text("trial,x,loss\n3,4,1\n4,5,1\n")
    study.import_table(path)
    assert [trial.params["x"] for trial in study.trials()] == [2, 3.4, 4.4, 5.4]


def test_an_older_sheet_ends_no_reopened_trial_again(local, tmp_path):
    study = local(SPACE)
    path = plate(study, tmp_path / "plate.csv", state=["failed", "", "", ""])
    study.import_table(path)
    for number in (1, 2, 3):
        study.reopen(number)
    path.write_text(path.read_text().replace(",3.5,", ",35,"))
    assert "Trials [1, 2] were changed after" in " ".join(study.import_table(path).notices)
    assert [trial.state for trial in study.trials()] == ["running", "running", "completed", "completed"]
    study.tell(1, 28.6)
    study.import_table(path, correct="another one")
    assert [trial.metrics.get("loss") for trial in study.trials()] == [28.6, None, 35, 4.5]
