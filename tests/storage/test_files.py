"""A database file is whole by itself, and so is a copy of it."""

import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import pytest
from filelock import FileLock

import bayesopt as bo
from bayesopt.storage import Store, backup
from tests.waiting import eventually

LINE = {"x": bo.Float(0, 1)}


def results_in_file_alone(path):
    # By another process, since closing the file in this one would drop SQLite's locks on it.
    script = "import shutil, sys; shutil.copy(*sys.argv[1:])"
    subprocess.run([sys.executable, "-S", "-c", script, path, f"{path}-alone"], check=True)
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{path}-alone")) as alone:
        return alone.execute("SELECT count(*) FROM trials WHERE state = 'completed'").fetchone()[0]


def wait_for_results_in_file_alone(path, count):
    eventually(lambda: results_in_file_alone(path) == count)


def copy(source, destination):
    with closing(Store(str(source))) as old, closing(Store(str(destination))) as new:
        return backup.copy(old, new)


@pytest.fixture(scope="module")
def good(tmp_path_factory):
    path = tmp_path_factory.mktemp("good") / "good.db"
    with bo.connect(path) as client:
        client.create_study("a", LINE, minimize="y").add_many([({"x": i / 3000}, i) for i in range(3000)])
    return path


def test_in_process_the_file_alone_holds_a_result_once_it_is_told(tmp_path):
    with bo.connect(tmp_path / "a.db") as client:
        study = client.create_study("a", LINE, minimize="y")
        for trial in study.ask_many(20):
            study.tell(trial, 1.0)
        assert results_in_file_alone(tmp_path / "a.db") == 20


def test_the_file_catches_up_once_a_reader_has_let_go(tmp_path):
    with bo.connect(tmp_path / "a.db") as client, closing(sqlite3.connect(tmp_path / "a.db")) as reader:
        study = client.create_study("a", LINE, minimize="y")
        trial = study.ask()
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM trials").fetchall()
        study.tell(trial, 1.0)
        assert results_in_file_alone(tmp_path / "a.db") == 0
        reader.rollback()
        wait_for_results_in_file_alone(tmp_path / "a.db", 1)


def test_a_servers_file_soon_holds_everything_and_at_once_when_it_stops(server):
    study = server.connect().create_study("a", LINE, minimize="y")
    study.tell(study.ask(), 1.0)
    wait_for_results_in_file_alone(server.database, 1)
    study.tell(study.ask(), 2.0)
    assert server.stop() == 0
    assert results_in_file_alone(server.database) == 2


def test_an_idle_server_does_not_want_the_write_lock(server):
    study = server.connect().create_study("a", LINE, minimize="y")
    study.add({"x": 0.5}, 1.0)
    wait_for_results_in_file_alone(server.database, 1)
    with FileLock(f"{server.database}-locks/write"):
        time.sleep(1.2)
        assert server.stop() == 0


@pytest.mark.parametrize("room", [20_000, 200_000], ids=["for no table", "for some rows"])
def test_a_backup_onto_a_full_disk_leaves_nothing(good, tmp_path, room):
    pytest.importorskip("resource")
    script = f"""
import resource
from bayesopt_server.main import main
resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))
main()
"""
    with bo.connect(good) as client:
        client.studies()  # as a server would have it open
        command = [sys.executable, "-B", "-c", script, "backup", good, tmp_path / "backup.db"]
        finished = subprocess.run(command, capture_output=True, text=True)
    assert (finished.returncode, finished.stdout, finished.stderr.count("\n")) == (1, "", 1)
    assert f"cannot copy {good} to {tmp_path / 'backup.db'}" in finished.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_backup_is_one_whole_file(good, tmp_path):
    assert copy(good, tmp_path / "backup.db") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["backup.db"]
    assert results_in_file_alone(tmp_path / "backup.db") == 3000


@pytest.mark.parametrize("end", [0, 1, 100, 4096, 100_000, -4096, -1])
def test_a_backup_that_is_cut_short_is_refused_untouched(good, tmp_path, end):
    remains = good.read_bytes()[:end]
    (tmp_path / "cut.db").write_bytes(remains)
    with pytest.raises(bo.InvalidArgument, match=r"empty file|cut short|malformed|not a database"):
        copy(tmp_path / "cut.db", tmp_path / "restored.db")
    assert (tmp_path / "cut.db").read_bytes() == remains
    assert not (tmp_path / "restored.db").exists()


def test_a_backup_whose_end_is_zeros_is_refused(good, tmp_path):
    (tmp_path / "holed.db").write_bytes(good.read_bytes()[:-4096] + bytes(4096))
    with pytest.raises(bo.InvalidArgument, match="damaged"):
        copy(tmp_path / "holed.db", tmp_path / "restored.db")


def test_a_database_with_nothing_in_it_is_a_destination_and_no_source(good, tmp_path):
    with closing(Store(str(tmp_path / "empty.db"))) as empty:
        empty.open(create=True)
    with pytest.raises(bo.InvalidArgument, match="no studies and no users"):
        copy(tmp_path / "empty.db", tmp_path / "restored.db")
    assert copy(good, tmp_path / "empty.db") == 1
    with pytest.raises(bo.InvalidArgument, match="not empty"):
        copy(good, tmp_path / "empty.db")


def test_the_log_of_a_deleted_database_is_not_mixed_into_a_restored_one(good, tmp_path):
    with bo.connect(tmp_path / "lost.db") as client:
        client.create_study("b", LINE, minimize="y")
        shutil.copy(tmp_path / "lost.db-wal", tmp_path / "a.db-wal")
    with pytest.raises(bo.InvalidArgument, match="left from an earlier database"):
        copy(good, tmp_path / "a.db")
