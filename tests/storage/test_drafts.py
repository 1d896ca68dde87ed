"""A large write appears whole or not at all."""

import subprocess
import sys
from contextlib import closing

import pytest

import bayesopt as bo
from bayesopt.client import archives
from bayesopt.storage import Draft, Store, Transaction

LINE = {"x": bo.Float(0, 1)}
ROWS = [({"x": i / 4000}, float(i)) for i in range(4000)]  # several portions
DIES_BEFORE_PUBLISHING = """
import os, sys, bayesopt as bo
from bayesopt.storage import draft
draft.CLAIM_SECONDS = 0.5
draft.Draft.publish = lambda *_: os._exit(1)
bo.connect(sys.argv[1]).study("s").add_many([({"x": 0.5}, -1.0)] * 4000)
"""


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path):
    return str(tmp_path / "a.db") if request.param == "sqlite" else request.getfixturevalue("postgres").new_database()


def test_readers_see_nothing_of_it_and_other_studies_are_written_meanwhile(database, monkeypatch):
    with bo.connect(database) as client, bo.connect(database) as other:
        study = client.create_study("s", LINE, minimize="y")
        beside = other.create_study("beside", LINE, minimize="y")
        seen = []
        stage = Draft.stage

        def stage_and_look(*arguments):
            stage(*arguments)
            beside.add({"x": 0}, 0)
            seen.extend([other.study("s").trials(), other.study("s").best(), len(other.study("s").history())])

        monkeypatch.setattr(Draft, "stage", stage_and_look)
        study.add_many(ROWS)
        assert seen == [[], None, 1]
        assert len(other.study("s").trials()) == len(ROWS)


def test_a_bad_last_row_or_a_death_leaves_nothing(database):
    with bo.connect(database) as client:
        study = client.create_study("s", LINE, minimize="y")
        with pytest.raises(bo.InvalidArgument, match="row 4001"):
            study.add_many([*ROWS, ({"z": 0}, 1)])
        assert subprocess.run([sys.executable, "-c", DIES_BEFORE_PUBLISHING, database], check=False).returncode == 1
        assert study.trials() == []
        assert study.add({"x": 1}, 7).number == 1
        assert [trial.metrics for trial in study.trials()] == [{"y": 7}]
        assert study.best().number == 1


def test_an_archive_in_parts_gives_the_same_study(client, create, name, tmp_path, monkeypatch):
    study = create(LINE)
    study.add_many(ROWS[:50])
    study.report(study.ask(), 1, 0.5)
    study.export(tmp_path / "s.json")
    monkeypatch.setattr(archives, "PART_BYTES", 500)
    copy = client.import_study(name, tmp_path / "s.json")
    assert copy.trials() == study.trials()
    assert copy.history()[:-1] == study.history()


def test_an_errors_field_and_reason_reach_the_caller(create):
    with pytest.raises(bo.InvalidArgument) as refusal:
        create().add({"x": 0.5}, 1)
    assert (refusal.value.field, refusal.value.reason) == ("parameter", "missing")


def test_a_purge_spares_a_study_that_got_its_name_after_it_was_listed(monkeypatch):
    with bo.connect(":memory:") as client:
        imported = client.create_study("imported", LINE, minimize="y")
        client.create_study("deleted", LINE, minimize="y")
        monkeypatch.setattr(Transaction, "abandoned_studies", lambda _: [imported.opened.id])
        client.delete_study("deleted")
        assert imported.add({"x": 0}, 1).number == 1


def test_a_draft_that_stalled_and_lost_its_claim_cannot_publish(tmp_path, monkeypatch):
    monkeypatch.setattr("bayesopt.storage.draft.CLAIM_SECONDS", 0)
    with bo.connect(tmp_path / "a.db") as client, closing(Store(str(tmp_path / "a.db"))) as store:
        study = client.create_study("s", LINE, minimize="y")
        stalled = Draft.claim(store, study.opened.id, who="slow")
        monkeypatch.undo()
        study.add({"x": 0}, 1)
        with pytest.raises(bo.Unavailable, match="stalled"), store.write("slow") as transaction:
            stalled.publish(transaction)
        assert len(study.trials()) == 1
