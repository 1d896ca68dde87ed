"""The work of a small call, for which other calls wait, does not grow with the database."""

import itertools
import sqlite3
from contextlib import closing, contextmanager

from sqlalchemy import Engine, event

import bayesopt as bo
from bayesopt.v1 import service_pb2 as pb

LINE = {"x": bo.Float(0, 1)}


@contextmanager
def sqlite_steps():
    """A list that gains an item for each step of SQLite's virtual machine."""
    steps = []

    def count_steps(connection, *_):
        connection.connection.driver_connection.set_progress_handler(lambda: steps.append(1), 1)

    event.listen(Engine, "before_cursor_execute", count_steps)
    try:
        yield steps
    finally:
        event.remove(Engine, "before_cursor_execute", count_steps)


def insert(path, statement, rows):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executemany(statement, rows)


def test_old_receipts_are_cleared_a_few_at_a_time(tmp_path, monkeypatch):
    path = tmp_path / "a.db"
    with bo.connect(path) as client:
        client.create_study("a", LINE, minimize="y")
        insert(path, "INSERT INTO receipts VALUES (?, '', 'null', 0)", [(f"old-{i}",) for i in range(5000)])
        monkeypatch.setattr("bayesopt.storage.transaction._receipts_written", itertools.count())
        client._connection.call(pb.AskRequest(study="a", request_id="recent"))
    with closing(sqlite3.connect(path)) as connection:
        old, recent = connection.execute("SELECT sum(time = 0), sum(time > 0) FROM receipts").fetchone()
    assert 0 < old < 4000
    assert recent == 1


def test_a_heartbeat_does_not_read_every_report_of_the_study(tmp_path):
    path = tmp_path / "a.db"
    with bo.connect(path) as client:
        study = client.create_study("a", LINE, minimize="y")
        study.add({"x": 0}, 1)
        insert(path, "INSERT INTO reports VALUES (1, 1, ?, 1)", [(step,) for step in range(5000)])
        trial = study.ask()
        for step in range(5):  # long enough after the advice that the lengths of other runs matter
            study.report(trial, step, float("nan"))
        with sqlite_steps() as steps:
            assert client._connection.call(pb.HeartbeatRequest(study="a", trial=trial.number)).cut_short
    assert 0 < len(steps) < 5000


def test_finding_the_running_trials_does_not_read_every_trial():
    study = bo.connect(":memory:").create_study("long", LINE, minimize="y")
    study.add_many(({"x": 0.5}, 1) for _ in range(3000))
    with sqlite_steps() as steps:
        assert study.trials("running") == []
    assert 0 < len(steps) < 3000
