"""SQLite, set up so that no commit is lost and no caller sees a lock error."""

import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from filelock import FileLock
from sqlalchemy import Connection, StaticPool, create_engine

from bayesopt.errors import InvalidArgument, NotFound
from bayesopt.storage import schema
from bayesopt.storage.rows import JSON_CODEC

_TURN_LOCKS = 256  # studies share them, which bounds the number of files


class Sqlite:
    """A database file, or one in memory, on a single connection that threads take in turn."""

    def __init__(self, path: Path | None) -> None:
        self.label = str(path or ":memory:")
        self.address = self.label
        self._path = path
        self._engine = create_engine("sqlite://", creator=self._connect, poolclass=StaticPool, **JSON_CODEC)
        self._connection: Connection | None = None
        self._in_use = threading.Lock()
        self._write_lock = self._lock("write")
        if path is not None:
            _files.add(self)

    def prepare(self, create: bool) -> None:
        """Make the schema current. A file that is not ours is left as it was."""
        if self._path is not None and not self._path.exists():
            if not create:
                raise NotFound(f"no database at {self._path}; check the path, or create a study to make one")
            if not self._path.parent.is_dir():
                raise InvalidArgument(f"cannot make {self._path}: there is no folder {self._path.parent}")
            os.close(os.open(self._path, os.O_CREAT, 0o600))
        with self.reading() as connection:
            if schema.version(connection, self.label) == schema.VERSIONS[-1]:
                return
        with self._write_lock, self._in_use, self._engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            # With foreign keys on, a migration that rebuilds a table would empty its children.
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            schema.migrate(connection)
            connection.commit()
            connection.exec_driver_sql("PRAGMA foreign_keys = ON")

    def reading(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN")

    @contextmanager
    def writing(self, alone: bool) -> Iterator[Connection]:
        # Before 3.51.3, SQLite can corrupt a database when one connection writes while another checkpoints.
        # Checkpoints happen inside commits, so a lock around every write rules that out.
        with self._write_lock, self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    def turn(self, key: int) -> AbstractContextManager[object]:
        return self._lock(f"study-{key % _TURN_LOCKS}")

    def now(self, connection: Connection) -> float:
        return time.time()

    def settle(self) -> None:
        """Move the log into the main file, which people copy on its own and take for the whole database."""
        with self._write_lock, self._transaction("PRAGMA wal_checkpoint(PASSIVE)"):
            pass

    def _lock(self, name: str) -> AbstractContextManager[object]:
        """A lock shared by every process that uses this database. It dies with its holder."""
        return nullcontext() if self._path is None else _FileLock(Path(f"{self._path}-locks") / name)

    def close(self) -> None:
        with self._in_use:
            self._disconnect()

    def _disconnect(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None
        self._engine.dispose()

    def _connect(self) -> sqlite3.Connection:
        target = ":memory:" if self._path is None else f"{self._path.as_uri()}?mode=rw"
        connection = sqlite3.connect(target, uri=True, timeout=60, isolation_level=None, check_same_thread=False)
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA fullfsync = ON")  # macOS's plain fsync leaves data in the drive's cache
        connection.execute("PRAGMA foreign_keys = ON")
        connection.create_function("lower", 1, str.lower, deterministic=True)  # SQLite's knows only ASCII
        return connection

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with self._in_use:
            if self._connection is None:
                self._connection = self._engine.connect()
            with self._connection.begin():
                self._connection.exec_driver_sql(begin)
                yield self._connection


class _FileLock:
    """Threads queue on a plain lock, so that only processes have to poll the file."""

    def __init__(self, path: Path) -> None:
        self._threads = threading.Lock()
        self._file = FileLock(path, thread_local=False)

    def __enter__(self) -> None:
        self._threads.acquire()
        try:
            self._file.acquire(poll_interval=0.002)
        except BaseException:
            self._threads.release()
            raise

    def __exit__(self, *_: object) -> None:
        self._file.release()
        self._threads.release()


# A child that inherits an open connection believes that it holds its parent's locks, and can lose commits.
_files: weakref.WeakSet[Sqlite] = weakref.WeakSet()
_paused: list[Sqlite] = []


def _close_before_fork() -> None:
    for database in list(_files):
        database._in_use.acquire()
        _paused.append(database)
        database._disconnect()


def _resume_after_fork() -> None:
    while _paused:
        _paused.pop()._in_use.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_close_before_fork, after_in_parent=_resume_after_fork, after_in_child=_resume_after_fork
    )
