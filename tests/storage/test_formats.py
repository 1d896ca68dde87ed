"""Each format's files must open, whole, in every later version. Add to `formats/`; never change what is there."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import MetaData, NullPool, create_engine, insert, select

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


def copy_to_postgres(path, version, postgres):
    """A new database of that format, with the file's rows."""
    address = postgres.new_database()
    old = create_engine(f"sqlite:///{path}", poolclass=NullPool)
    new = create_engine(address.replace("postgresql:", "postgresql+psycopg:"), poolclass=NullPool)
    with old.connect() as source, new.begin() as target:
        schema.migrate(target, version)
        tables = MetaData()
        tables.reflect(source)
        for table in tables.sorted_tables:
            if table.name != schema.VERSION_TABLE:
                target.execute(insert(table), [dict(row) for row in source.execute(select(table)).mappings()])
        assert schema.version(target, "the copy") == version
    return address


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
@pytest.mark.parametrize("version", schema.VERSIONS)
def test_a_database_opens_whole_and_goes_on(version, kind, tmp_path, request):
    database = tmp_path / "old.db"
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript((FORMATS / f"{version}.sql").read_text(encoding="utf-8"))
    if kind == "postgres":
        database = copy_to_postgres(database, version, request.getfixturevalue("postgres"))
    with Server(database) as server:
        study = server.connect(OWNERS_TOKEN).study("full")
        assert holds(json.loads(study.to_bytes("json")), json.loads((FORMATS / f"{version}.json").read_bytes()))
        assert study.shares() == {"owner": "owner", "reader": "viewer"}
        assert [trial.origin for trial in study.ask_many(2)] == ["enqueued", "model"]
        study.optimize(lambda _: dict.fromkeys(study.definition.steering, 1) | {"seed": 7}, 1)
        assert study.trials()[-1].attrs == {"seed": 7}


@pytest.mark.parametrize("version", schema.VERSIONS)
def test_an_archive_opens_whole(version):
    study = bo.connect(":memory:").import_study("full", FORMATS / f"{version}.json")
    found = json.loads(study.to_bytes("json"))
    assert found["events"].pop()["kind"] == "imported"
    assert holds(found, json.loads((FORMATS / f"{version}.json").read_bytes()))
