"""Files appear whole or not at all, and erase no results."""

import errno
import json
import os
import subprocess
import sys

import openpyxl
import pytest
from click.testing import CliRunner

import bayesopt as bo
from bayesopt.cli.main import cli


@pytest.fixture
def client(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    with bo.connect(tmp_path / "lab.db") as client:
        yield client


@pytest.fixture
def study(client):
    return client.create_study("s", {"x": bo.Float(0, 1)}, minimize="y", budget=4, seed=0)


@pytest.fixture
def command(tmp_path):
    return lambda *words: CliRunner().invoke(cli, ["--url", str(tmp_path / "lab.db"), *words])


def failing(number):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    return fail


def change(path, edit):
    book = openpyxl.load_workbook(path)
    edit(book)
    book.save(path)
    return path.read_bytes()


def test_a_filled_in_sheet_is_replaced_only_once_it_is_imported(study, command, tmp_path):
    study.export_table(path := tmp_path / "plate.xlsx", study.ask_many(2))
    filled = change(path, lambda book: book.active.cell(2, 3, 1.5))
    with pytest.raises(bo.Conflict, match="Import it first"):
        study.export_table(path)
    assert "Import it first" in str(command("export", "s", "-o", str(path), "--force").exception)
    assert path.read_bytes() == filled
    study.import_table(path)
    study.correct(1, 15, "typo")
    study.tell(2, 7)
    study.export_table(path)
    assert [cell.value for cell in openpyxl.load_workbook(path).active["C"]] == ["y", 15, 7]


def hide_a_result(book):
    book.active.append([None, 0.5, 1.5])
    book.active.row_dimensions[3].hidden = True


@pytest.mark.parametrize(
    "edit",
    [hide_a_result, lambda book: book.create_sheet("raw").append([1.5]), lambda book: book.active.cell(2, 3, "1.5 g")],
    ids=["hidden row", "other worksheet", "typo"],
)
def test_what_no_import_would_take_is_spared_or_by_force_kept_in_a_copy(study, command, tmp_path, edit):
    study.export_table(path := tmp_path / "plate.xlsx", [study.ask()])
    edited = change(path, edit)
    with pytest.raises(bo.Conflict, match="may hold results"):
        study.export_table(path)
    assert "plate.old1.xlsx" in command("export", "s", "-o", str(path), "--force").stderr
    assert (tmp_path / "plate.old1.xlsx").read_bytes() == edited != path.read_bytes()


def test_an_archive_replaces_only_an_earlier_one_of_its_study(client, study, tmp_path):
    study.add({"x": 0.5}, 1)
    study.export(path := tmp_path / "s.json")
    study.correct(1, 2, "typo")
    study.export(path)
    client.delete_study("s")
    with pytest.raises(bo.Conflict, match="its trial 1 is not this study's"):
        client.create_study("s", {"x": bo.Float(0, 1)}, minimize="y").export(path)
    assert client.import_study("again", path).best().metrics == {"y": 2}


def test_a_viewer_can_export_again(shared_server, name, tmp_path):
    owner = shared_server.connect()
    study = owner.create_study(name, {"x": bo.Float(0, 1)}, minimize="y")
    with bo.connect(shared_server.address, owner.create_token(name, "viewer")) as viewer:
        for x in (0.1, 0.2):
            study.add({"x": x}, x)
            viewer.study(name).export_table(tmp_path / "all.csv")
    assert len((tmp_path / "all.csv").read_text().splitlines()) == 3


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_write_that_runs_out_of_room_leaves_the_old_file(tmp_path):
    (path := tmp_path / "old.csv").write_text("good")
    script = (
        "import resource, sys; from bayesopt.client import files; "
        "resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); files.write(sys.argv[1], bytes(1000))"
    )
    assert "cannot write" in subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True).stderr
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("old.csv", "good")]


def test_a_file_that_another_program_holds_is_left_alone(study, monkeypatch):
    study.export_table("all.csv")
    study.ask()
    monkeypatch.setattr(os, "replace", failing(errno.EACCES))  # as Windows answers
    with pytest.raises(bo.InvalidArgument, match="open in Excel"):
        study.export_table("all.csv")
    assert os.listdir() == ["all.csv"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and permissions")
def test_a_replaced_file_keeps_its_links_and_permissions(study, tmp_path):
    (path := tmp_path / "private.csv").touch(0o600)
    os.symlink(path, "link.csv")
    study.export_table("link.csv")
    assert (path.read_text()[:5], path.stat().st_mode & 0o777) == ("trial", 0o600)


def test_a_plate_that_cannot_be_written_strands_no_trial(study, command, monkeypatch):
    study.enqueue({"x": 0.25})
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", failing(errno.ENOSPC))
        assert "No space left" in str(command("ask", "s", "-n", "4", "-o", "plate.csv").exception)
    assert (os.listdir(), study.trials(state="running")) == ([], [])
    assert command("ask", "s", "-n", "4", "-o", "plate.csv").exit_code == 0
    assert study.trials(state="running")[0].params == {"x": 0.25}


def test_an_archive_survives_a_shell_that_recodes_it(client, study, tmp_path):
    study.add({"x": 0.5}, 1, attrs={"ΔT": "温😀"})
    (path := tmp_path / "s.json").write_text(study.to_bytes("json").decode("cp437"), encoding="utf-16")
    assert client.import_study("twin", path).trials() == study.trials()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ({"metrics": {"y": True}}, "is not an exported study: .*true"),
        ({"state": True}, "is not an exported study: .*true"),
        ({"residuals": [True]}, "is not an exported study: .*true"),
        ({"state": 0}, "trial 1: lacks a state"),
        ({"number": 2}, "trial 1: is numbered 2"),
        ({"tags": ["a\nb"]}, "trial 1: .* control character"),
        ({"key": "a\nb"}, "trial 1: .* control character"),
        ({"planned": {"x": {"real": "NaN"}}}, "trial 1: expected a finite number"),
        ({"expected": {"y": {"high": "Infinity"}}}, "trial 1: expected a finite number"),
        ({"attrs": {" ": {"real": 1}}}, "trial 1: .* blank"),
        ({"params": {}}, "trial 1: parameter 'x' is missing"),
    ],
)
def test_a_damaged_trial_in_an_archive_is_refused(client, study, tmp_path, damage, message):
    study.add({"x": 0.5}, 2)
    archive = json.loads(study.to_bytes("json"))
    archive["trials"][0] |= damage
    (path := tmp_path / "s.json").write_text(json.dumps(archive))
    with pytest.raises(bo.InvalidArgument, match=message):
        client.import_study("twin", path)
