import sqlite3
from contextlib import closing

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

import bayesopt as bo
from bayesopt.storage import Store, schema, tables


def test_the_migrations_build_the_declared_tables(tmp_path):
    Store(str(tmp_path / "a.db")).open(create=True)
    with create_engine(f"sqlite:///{tmp_path}/a.db").connect() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": schema.VERSION_TABLE})
        assert compare_metadata(context, tables.metadata) == []


def test_commits_are_set_to_survive_a_power_cut(tmp_path):
    store = Store(str(tmp_path / "a.db"))
    store.open(create=True)
    with store.database.writing(alone=False) as connection:
        pragmas = ("journal_mode", "synchronous", "foreign_keys")
        assert [connection.exec_driver_sql(f"PRAGMA {name}").scalar() for name in pragmas] == ["wal", 2, 1]


def test_each_change_is_logged_and_goes_with_its_study(tmp_path):
    client = bo.connect(tmp_path / "a.db")
    study = client.create_study("a", {"x": bo.Float(0, 1)}, minimize="loss")
    study.tell(study.ask(), 1.0)
    with closing(sqlite3.connect(tmp_path / "a.db")) as connection:
        assert connection.execute("SELECT kind FROM events").fetchall() == [("created",), ("running",), ("completed",)]
        client.delete_study("a")
        assert connection.execute("SELECT 1 FROM events UNION SELECT 1 FROM trials").fetchall() == []
