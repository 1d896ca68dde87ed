"""Copying one moment of a database, even a running one, into an empty one. The copy appears whole or not at all.

The source is never migrated, and a new file has its format. So a backup is a way back from an upgrade.
"""

import os
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, MetaData, Table, exc, func, insert, select

from bayesopt.errors import InvalidArgument, Unavailable
from bayesopt.storage import schema
from bayesopt.storage.rows import ROWS_PER_READ
from bayesopt.storage.sqlite import has_log
from bayesopt.storage.store import Store, cause
from bayesopt.storage.tables import NOBODY, metadata, studies, users


def copy(source: Store, destination: Store) -> int:
    """Returns the number of studies."""
    if destination.address == source.address:
        raise InvalidArgument("the source and the destination are the same")
    try:
        _require_sound(source)
        if destination.path and _is_blank(destination.path):
            return _copy_to_new_file(source, destination.path)
        destination.open(create=True)
        count = _copy_rows(source, destination)
        destination.database.prepare(create=False)  # migrates it again, if the source was older
        return count
    except (OSError, exc.DBAPIError, exc.TimeoutError, sqlite3.DatabaseError) as error:
        raise Unavailable(f"cannot copy {source.label} to {destination.label}: {cause(error)}") from None


def _require_sound(source: Store) -> None:
    if source.path and source.path.exists() and _is_blank(source.path):
        raise InvalidArgument(f"{source.label} is an empty file, so there is nothing to copy")
    source.open_to_copy()
    with source.database.reading() as connection:
        if source.path and connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
            raise InvalidArgument(f"{source.label} is damaged; use another copy of it")
        if schema.version(connection, source.label) is None or _is_empty(connection):
            raise InvalidArgument(f"{source.label} has no studies and no users, so there is nothing to copy")


def _copy_to_new_file(source: Store, path: Path) -> int:
    """Builds the file under another name, and gives it its own once it is whole."""
    if not path.parent.is_dir():
        raise InvalidArgument(f"cannot make {path}: there is no folder {path.parent}")
    if has_log(path):  # SQLite would apply it to the new file
        raise InvalidArgument(f"{path}-wal is left from an earlier database; move it away, or choose another name")
    with tempfile.TemporaryDirectory(prefix=f"{path.name}-unfinished-", dir=path.parent) as folder:
        draft = Path(folder, "draft")
        with closing(Store(str(draft), allow_network_drive=True)) as store:
            store.database.prepare(create=True)  # not `open`, whose errors would name the draft
            count = _copy_rows(source, store)
        if has_log(draft):  # closing could not move it into the file
            raise OSError("the disk is full, or cannot be written")
        if not _is_blank(path):
            raise InvalidArgument(f"{path} was made by another program meanwhile; copy into a new database")
        draft.replace(path)
    _sync_folder(path.parent)
    return count


def _copy_rows(source: Store, destination: Store) -> int:
    """In one transaction on each side."""
    with source.database.reading() as old, destination.database.writing(alone=True) as new:
        if not _is_empty(new):
            raise InvalidArgument(f"{destination.label} is not empty; copy into a new database")
        version = schema.version(old, source.label)
        if version and version != schema.VERSIONS[-1]:
            _rebuild(new, version)
        originals = _tables(old)
        for name, table in _tables(new).items():
            rows = old.execute(select(originals[name]).execution_options(yield_per=ROWS_PER_READ))
            for batch in rows.mappings().partitions():
                new.execute(insert(table), [dict(row) for row in batch])
                old.execute(select(1))  # or PostgreSQL would end the source's transaction as idle
        if new.dialect.name == "postgresql":  # where inserting explicit keys does not advance their sequence
            keys = func.pg_get_serial_sequence("studies", "key")
            new.execute(select(func.setval(keys, func.max(studies.c.key))))
        return new.execute(select(func.count()).where(studies.c.owner != NOBODY)).scalar_one()


def _rebuild(empty: Connection, version: str) -> None:
    """Replace the tables of an empty database with those of an older format."""
    found = MetaData()
    found.reflect(empty, only=[*_tables(empty), schema.VERSION_TABLE])
    found.drop_all(empty)
    schema.migrate(empty, version)


def _tables(connection: Connection) -> dict[str, Table]:
    """Our tables as this database has them, each after those that it refers to."""
    found = MetaData()
    found.reflect(connection, only=lambda name, _: name in metadata.tables)
    return {table.name: table for table in found.sorted_tables}


def _is_blank(path: Path) -> bool:
    return not path.exists() or path.stat().st_size == 0


def _is_empty(connection: Connection) -> bool:
    return not any(connection.execute(select(1).select_from(table).limit(1)).first() for table in (studies, users))


def _sync_folder(folder: Path) -> None:
    """So that a new name in it survives a power cut."""
    if sys.platform != "win32":  # which cannot open a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
