"""Each format's files must open, whole, in every later version. Add to `formats/`; never change what is there."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import MetaData, NullPool, create_engine, insert, select

import bayesopt as bo
from bayesopt.storage import Store, schema
from tests.servers import Server
from tests.storage.test_files import copy

FORMATS = Path(__file__).with_name("formats")
OWNERS_TOKEN = "bo_AJBhg8haI9l-JaoJ-2ES_cfwtNCuWMEzi7BFVCu49Yc"  # opens nothing but these files


def holds(found, kept):
    """Later versions may add fields."""
    if isinstance(kept, dict):
        return all(key in found and holds(found[key], value) for key, value in kept.items())
    if isinstance(kept, list):
        return len(found) == len(kept) and all(map(holds, found, kept))
    return found == kept


def file_of_format(version, folder):
    path = folder / "old.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript((FORMATS / f"{version}.sql").read_text(encoding="utf-8"))
        connection.execute("PRAGMA journal_mode = WAL")
    return path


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
            rows = [dict(row) for row in source.execute(select(table)).mappings()]
            if rows and table.name != schema.VERSION_TABLE:
                target.execute(insert(table), rows)
        assert schema.version(target, "the copy") == version
    return address


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
@pytest.mark.parametrize("version", schema.VERSIONS)
def test_a_database_opens_whole_and_goes_on(version, kind, tmp_path, request):
    database = file_of_format(version, tmp_path)
    if kind == "postgres":
        database = copy_to_postgres(database, version, request.getfixturevalue("postgres"))
    with Server(database) as server:
        study = server.connect(OWNERS_TOKEN).study("full")
        assert holds(json.loads(study.to_bytes("json")), json.loads((FORMATS / f"{version}.json").read_bytes()))
        assert study.shares() == {"owner": "owner", "reader": "viewer"}
        assert [trial.origin for trial in study.ask_many(2)] == ["enqueued", "model"]
        study.optimize(lambda _: dict.fromkeys(study.definition.required_metrics, 1) | {"seed": 7}, 1)
        assert study.trials()[-1].attrs == {"seed": 7}


@pytest.mark.parametrize("version", schema.VERSIONS)
def test_an_archive_opens_whole(version):
    study = bo.connect(":memory:").import_study("full", FORMATS / f"{version}.json")
    found = json.loads(study.to_bytes("json"))
    assert found["events"].pop()["kind"] == "imported"
    assert holds(found, json.loads((FORMATS / f"{version}.json").read_bytes()))


def format_of(address):
    with closing(Store(str(address))) as store, store.database.reading() as connection:
        return schema.version(connection, store.label)


@pytest.mark.parametrize("route", ["file to file", "file to postgres", "postgres to file"])
def test_a_copy_leaves_an_older_source_as_it_is(route, tmp_path, request):
    oldest = schema.VERSIONS[0]
    source = path = file_of_format(oldest, tmp_path)
    destination = tmp_path / "copy.db"
    if route == "postgres to file":
        source = copy_to_postgres(path, oldest, request.getfixturevalue("postgres"))
    if route == "file to postgres":
        destination = request.getfixturevalue("postgres").new_database()
    before = path.read_bytes()
    copy(source, destination)
    assert format_of(source) == oldest
    assert path.read_bytes() == before
    if route.endswith("file"):
        assert format_of(destination) == oldest  # so the version that wrote it can go back to it
    with bo.connect(destination) as client:
        found = json.loads(client.study("owner/full").to_bytes("json"))
        assert holds(found, json.loads((FORMATS / f"{oldest}.json").read_bytes()))
        assert client.create_study("new", {"x": bo.Float(0, 1)}, minimize="y").ask().number == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
@pytest.mark.parametrize("has_log", [False, True])
def test_an_older_backup_is_restored_from_a_read_only_folder(tmp_path, has_log):
    shelf = tmp_path / "shelf"
    shelf.mkdir()
    source = file_of_format(schema.VERSIONS[0], shelf)
    if has_log:  # as a copy of a database in use has, but without the log's index
        with closing(sqlite3.connect(source)) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("UPDATE studies SET note = '\"only in the log\"'")
            connection.commit()
            files = {path: path.read_bytes() for path in (source, shelf / f"{source.name}-wal")}
        for path, content in files.items():
            path.write_bytes(content)
    before = set(shelf.iterdir())
    source.chmod(0o400)
    shelf.chmod(0o500)
    script = "from bayesopt_server.main import main; main()"
    command = [sys.executable, "-B", "-c", script, "restore", source, tmp_path / "restored.db"]
    if os.geteuid() == 0:  # root ignores permissions, unless it gives up that power
        if not shutil.which("setpriv"):
            pytest.skip("needs setpriv")
        command = ["setpriv", "--bounding-set=-dac_override", *command]
    subprocess.run(command, check=True)
    assert set(shelf.iterdir()) == before
    with bo.connect(tmp_path / "restored.db") as client:
        assert client.study("owner/full").trials()
        assert (client.study("owner/full").opened.note == "only in the log") == has_log
