import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

import bayesopt as bo
from tests.functions import bowl, run
from tests.servers import Server
from tests.waiting import eventually

SPACE = {"x": bo.Float(0, 1), "z": bo.Float(0, 1), "c": bo.Categorical([1, "1", True, None])}


def create(client):
    return client.create_study("a", SPACE, minimize="loss", seed=0)


def refusal(database, port=0, *arguments):
    command = [sys.executable, "-m", "bayesopt_server", "--db", str(database), "--port", str(port), *arguments]
    finished = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (finished.returncode, finished.stdout, finished.stderr.count("\n")) == (1, "", 1)
    return finished.stderr


def test_a_restart_changes_no_suggestion_and_no_type_and_a_watcher_carries_on(server):
    study = create(server.connect())
    run(study, bowl, 5)
    for rounds in (4, 11):
        events = study.watch()
        with ThreadPoolExecutor(1) as pool:
            waiting = pool.submit(next, events)
            assert server.stop() == 0
            server.start()
            run(study, bowl, rounds)
            assert waiting.result().kind == "running"
    straight = run(create(bo.connect(":memory:")), bowl, 20)
    assert [repr(trial.params) for trial in study.trials()] == [repr(trial.params) for trial in straight]


@pytest.mark.parametrize("end", [Server.stop, Server.kill])
def test_no_worker_outlives_the_server(server, end):
    run(create(server.connect()), bowl, 2)
    children = psutil.Process(server.process.pid).children(recursive=True)
    end(server)
    assert children
    eventually(lambda: not any(map(is_alive, children)))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_killed_fit_worker_is_replaced(server):
    study = create(server.connect())
    run(study, bowl, 6)
    for child in psutil.Process(server.process.pid).children(recursive=True):
        child.kill()
    assert [trial.origin for trial in run(study, bowl, 2)] == ["model", "model"]


def test_a_busy_port_is_refused_and_leaves_no_database(shared_server, tmp_path):
    assert "port is busy" in refusal(tmp_path / "new.db", shared_server.port)
    assert list(tmp_path.iterdir()) == []


def test_a_file_that_is_no_database_is_refused_untouched(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("my notes " * 100)
    assert "not a database" in refusal(path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("my notes " * 100, [path])
    assert "cannot open" in refusal(tmp_path)


def test_a_foreign_database_is_refused_untouched(tmp_path):
    path = tmp_path / "other.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE studies (study_id)")
    before = path.read_bytes()
    assert "another program's" in refusal(path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_a_newer_database_is_refused_untouched(tmp_path):
    path = tmp_path / "newer.db"
    with bo.connect(path) as client:
        create(client)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE bayesopt_version SET version_num = '9999'")
    before = path.read_bytes()
    assert "newer bayesopt" in refusal(path)
    assert path.read_bytes() == before


def test_the_demo_reaches_its_optimum_and_the_server_stays(tmp_path):
    with Server(tmp_path / "demo.db", "--demo") as server:
        assert any("Still serving" in line for line in server.process.stdout)
        assert server.connect().study("demo-1").best().metrics["yield"] > 94.5


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="this system cannot pause a process")
def test_a_server_that_was_paused_still_ends_on_a_signal(server):
    create(server.connect())
    for number in (signal.SIGSTOP, signal.SIGTERM, signal.SIGCONT):
        server.process.send_signal(number)
        time.sleep(0.1)
    assert server.process.wait(timeout=30) == 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_signals_that_interrupt_each_other_still_stop_it(server):
    for _ in range(20_000):
        server.ask_to_stop()
    server.process.wait(timeout=10)
