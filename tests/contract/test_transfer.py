import csv
import json
from dataclasses import replace

import openpyxl
import pytest

import bayesopt as bo
from tests.functions import bowl, run


def edit(path, change):
    with open(path, newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    change(rows)
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def counts(done):
    return done.added, done.told, done.corrected, done.unchanged


def test_a_plate_goes_out_and_comes_back_filled_in(create, tmp_path):
    study, path = create(), tmp_path / "plate.csv"
    plate = study.ask_many(5)
    study.export_table(path, plate)
    assert path.read_text().splitlines()[:2] == ["trial,x,z,loss,state,note", "1,0.5,0.5,,,"]

    def fill(rows):
        for row in rows:
            row["z"] = f"{float(row['z']):.2f}"
        rows[0] |= {"loss": "1.5", "x": "0.47", "note": "cloudy"}
        rows[1]["loss"], rows[2]["state"], rows[3]["loss"] = "2", "Cancelled", "failed"
        rows += [{"x": "0.1", "z": "0.1", "loss": "3"}] * 2

    edit(path, fill)
    assert counts(study.import_table(path, dry_run=True)) == counts(study.import_table(path)) == (2, 4, 0, 1)
    trials = study.trials()
    assert [trial.state for trial in trials] == [
        "completed",
        "completed",
        "cancelled",
        "failed",
        "running",
        *["completed"] * 2,
    ]
    assert (trials[0].params["x"], trials[0].planned["x"], trials[0].note) == (0.47, 0.5, "cloudy")
    assert (trials[1].params, trials[1].planned) == (plate[1].params, None)
    study.correct(6, 0.3, "typo")
    assert counts(study.import_table(path)) == (0, 0, 0, 7)

    edit(path, lambda rows: (rows[1].update(loss="7"), rows.append(rows[-1])))
    with pytest.raises(bo.Conflict, match=r"row 3, column 'loss': was 2\.0 in trial 2; .*correct="):
        study.import_table(path)
    assert counts(study.import_table(path, correct="misread")) == (1, 0, 1, 6)
    assert (study.trial(2).metrics, study.trial(2).reason) == ({"loss": 7}, "misread")


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_exported_text_is_no_formula_and_comes_back_as_it_was(create, tmp_path, ending):
    choices = ["=1+1", "'=x", "@a", " +b", "-", "", "None", None, 1, "1", True, "温", 2**62 + 1]
    choices += ["a\r\nb", "a\nb", "_x000D_", "\x01", "<r>&</r>"]
    space = {"=cmd": bo.Categorical(choices), "state": bo.Float(-1, 1)}
    study, twin, path = create(space), create(space), tmp_path / f"sheet.{ending}"
    for choice in choices:
        study.tell(study.enqueue({"=cmd": choice, "state": -0.5}), 1.0, note=f"={choice}\n ")
        twin.enqueue({"=cmd": 1, "state": 0})
    study.export_table(path)
    if ending == "csv":
        cells = [cell for row in csv.reader(path.read_text("utf-8-sig").splitlines(keepends=True)) for cell in row]
        assert not [cell for cell in cells if cell.strip()[:1] in ("=", "+", "-", "@") and cell != "-0.5"]
    else:
        assert "f" not in {cell.data_type for row in openpyxl.load_workbook(path).active for cell in row}
    twin.import_table(path, correct="other settings were run")
    assert [repr((t.params, t.note)) for t in twin.trials()] == [repr((t.params, t.note)) for t in study.trials()]
    assert counts(study.import_table(path)) == (0, 0, 0, len(choices))


def test_a_whole_study_moves_without_loss(client, create, tmp_path, name):
    run(older := create(), bowl, 3)
    study = create(learn_from=older.name, budget=20)
    run(study, bowl, 7)
    study.correct(2, 0.5, "typo", stderr=0.1, params={"x": 0.25})
    study.exclude(3, "dirty")
    study.update_space({"n": bo.Int(0, 2**63 - 1)}, backfill={"n": 2**63 - 1})
    study.report(study.ask(key="job"), 1, 0.5)
    study.annotate(tags=["a"], note="温")
    study.export(path := tmp_path / "study.json")
    twin = client.import_study(name, path)
    assert (twin.trials(), twin.history()[:-1], twin.history()[-1].kind) == (
        study.trials(),
        study.history(),
        "imported",
    )
    same = {"id": "", "name": "", "url": "", "revision": 0, "created": None, "updated": None}
    assert replace(twin.summary(), **same) == replace(study.summary(), **same)
    exported, again = json.loads(path.read_bytes()), json.loads(twin.to_bytes("json"))
    assert (again["reports"], again["lessons"]) == (exported["reports"], exported["lessons"])
    with pytest.raises(bo.AlreadyExists):
        client.import_study(name, path)
    path.write_text(path.read_text().replace('"loss": 0.5', '"loss": "NaN"'))
    with pytest.raises(bo.InvalidArgument, match="trial 2: loss was nan"):
        client.import_study(f"{name}-damaged", path)


def test_the_settings_of_a_new_study_can_be_named(client, tmp_path, name):
    (path := tmp_path / "runs.csv").write_text("yield,temp,pH,solvent\n50,20,6.9,water\n60,30,7.2,THF\n")
    done = client.import_table(name, path, maximize="yield", vary=["temp", "solvent"])
    assert list(done.study.definition.space) == ["temp", "solvent"]
    assert client.study(name).best().attrs == {"pH": 7.2}
    assert client.import_table(name, path, maximize="yield", vary=["temp", "solvent"]).unchanged == 2
    with pytest.raises(bo.InvalidArgument, match="does not vary 'ph'"):
        client.import_table(name, path, vary="pH")
