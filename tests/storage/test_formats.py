"""Each format's files must open, whole, in every later version. Add to `formats/`; never change what is there."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import bayesopt as bo
from bayesopt.storage import schema
from tests.servers import Server

FORMATS = Path(__file__).with_name("formats")
OWNERS_TOKEN = "bo_AJBhg8haI9l-JaoJ-2ES_cfwtNCuWMEzi7BFVCu49Yc"  # opens nothing but these files


def holds(found, kept):
    """Later versions may add fields."""
    if isinstance(kept, dict):
        return all(key in found and holds(found[key], value) for key, value in kept.items())
    if isinstance(kept, list):
        return len(found) == len(kept) and all(map(holds, found, kept))
    return found == kept


@pytest.mark.parametrize("version", schema.VERSIONS)
def test_a_database_opens_whole_and_goes_on(version, tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "old.db")) as connection:
        connection.executescript((FORMATS / f"{version}.sql").read_text(encoding="utf-8"))
    with Server(path) as server:
        study = server.connect(OWNERS_TOKEN).study("full")
        assert holds(json.loads(study.to_bytes("json")), json.loads((FORMATS / f"{version}.json").read_bytes()))
        assert study.shares() == {"owner": "owner", "reader": "viewer"}
        assert [trial.origin for trial in study.ask_many(2)] == ["enqueued", "model"]


@pytest.mark.parametrize("version", schema.VERSIONS)
def test_an_archive_opens_whole(version):
    study = bo.connect(":memory:").import_study("full", FORMATS / f"{version}.json")
    found = json.loads(study.to_bytes("json"))
    assert found["events"].pop()["kind"] == "imported"
    assert holds(found, json.loads((FORMATS / f"{version}.json").read_bytes()))
