"""SQLite, set up so that no commit is lost and no caller sees a lock error."""

import os
import sqlite3
import sys
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock
from sqlalchemy import Connection, StaticPool, create_engine, exc

from bayesopt.errors import InvalidArgument, NotFound
from bayesopt.storage import private, schema
from bayesopt.storage.rows import JSON_CODEC

_TURN_LOCKS = 256  # studies share them, which bounds the number of files
_CHECKPOINT_SECONDS = 1  # after which a checkpoint that was put off, or could not finish, is tried


class Sqlite:
    """A database file, or one in memory, on a single connection that threads take in turn.

    A commit goes to a log beside the file, and a checkpoint moves it into the file. People copy that file alone and
    take it for the whole database, so each write ends with a checkpoint. With `defer_checkpoints`, one follows
    within a second instead, for all the writes of that second.
    """

    def __init__(self, path: Path | None, defer_checkpoints: bool) -> None:
        self.label = str(path or ":memory:")
        self.address = self.label
        self.path = path
        self._defers_checkpoints = defer_checkpoints
        self._access = "mode=rw"  # which never makes a file
        self._next_checkpoint: threading.Timer | None = None  # guarded by the write lock
        self._engine = create_engine("sqlite://", creator=self._connect, poolclass=StaticPool, **JSON_CODEC)
        self._connection: Connection | None = None
        self._in_use = threading.Lock()
        self._write_lock = self._lock("write")
        if path is not None:
            _files.add(self)

    def prepare(self, create: bool) -> None:
        """Make the schema current. A file that is not ours is left as it was."""
        if create and self.path is not None and not self.path.exists():
            if not self.path.parent.is_dir():
                raise InvalidArgument(f"cannot make {self.path}: there is no folder {self.path.parent}")
            private.create_private(self.path)
        if self._version() != schema.VERSIONS[-1]:
            self._migrate()
        if self._defers_checkpoints:  # a process that was killed may have owed one
            with self._write_lock:
                self._checkpoint_later()

    def prepare_to_copy(self) -> None:
        """Leave the schema as it is. The file may be read-only."""
        if self.path is not None and _is_sealed(self.path):
            self._access = "mode=ro&immutable=1"  # or SQLite would need to make a log beside it
        self._version()

    def _version(self) -> str | None:
        if self.path is not None and not self.path.exists():
            raise NotFound(f"no database at {self.path}; check the path, or create a study to make one")
        with self.reading() as connection:
            version = schema.version(connection, self.label)
            self._require_whole(connection)
        return version

    def _require_whole(self, connection: Connection) -> None:
        """SQLite notices a missing page, but takes the missing end of the last one for zeros."""
        if self.path is None or has_log(self.path):
            return
        page_size = connection.exec_driver_sql("PRAGMA page_size").scalar_one()
        if self.path.stat().st_size % page_size:
            raise InvalidArgument(f"{self.label} is cut short; use another copy of it")

    def _migrate(self) -> None:
        with self._write_lock, self._in_use, self._engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            # With foreign keys on, a migration that rebuilds a table would empty its children.
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            self._protect_log()
            schema.migrate(connection)
            connection.commit()
            connection.exec_driver_sql("PRAGMA foreign_keys = ON")

    def reading(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN")

    @contextmanager
    def writing(self, alone: bool) -> Iterator[Connection]:
        # Before 3.51.3, SQLite can corrupt a database when one connection writes while another checkpoints.
        # One lock around every write and every checkpoint rules that out.
        with self._write_lock:
            with self._transaction("BEGIN IMMEDIATE") as connection:
                yield connection
            if self._defers_checkpoints or not self._checkpoint():
                self._checkpoint_later()

    def turn(self, key: int) -> AbstractContextManager[object]:
        return self._lock(f"study-{key % _TURN_LOCKS}")

    def now(self, connection: Connection) -> float:
        return time.time()

    def _checkpoint(self) -> bool:
        """Whether the file now holds everything. A reader of an older state, or a full disk, can prevent it."""
        if self.path is None:
            return True
        try:
            with self._connected() as connection:
                is_busy, logged, moved = connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").one()
        except exc.OperationalError:  # the write has succeeded all the same, and is safe in the log
            return False
        return not is_busy and moved == logged

    def _checkpoint_later(self) -> None:
        if self._next_checkpoint is None and self.path is not None:
            self._next_checkpoint = threading.Timer(_CHECKPOINT_SECONDS, self._catch_up)
            self._next_checkpoint.daemon = True
            self._next_checkpoint.start()

    def _catch_up(self) -> None:
        try:
            with self._write_lock:
                is_owed = self._next_checkpoint is not None  # unless `close` came first
                self._next_checkpoint = None
                if is_owed and not self._checkpoint():
                    self._checkpoint_later()
        except OSError:  # the lock's file cannot be made; the next write that succeeds will try again
            self._next_checkpoint = None

    def _protect_log(self) -> None:
        """SQLite gives the log the database's permissions, except on Windows."""
        if sys.platform == "win32" and self.path is not None:
            for ending in ("-wal", "-shm"):
                private.copy_access(self.path, Path(f"{self.path}{ending}"))

    def _lock(self, name: str) -> AbstractContextManager[object]:
        """A lock shared by every process that uses this database. It dies with its holder."""
        return nullcontext() if self.path is None else _FileLock(Path(f"{self.path}-locks") / name)

    def close(self) -> None:
        if self._next_checkpoint is not None:  # SQLite itself makes one only when the last process closes
            with suppress(OSError), self._write_lock:
                self._next_checkpoint = None
                self._checkpoint()
        with self._in_use:
            self._disconnect()

    def _disconnect(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None
        self._engine.dispose()

    def _connect(self) -> sqlite3.Connection:
        # Not as_uri, which makes a host of a Windows share's name; SQLite accepts none.
        target = ":memory:" if self.path is None else f"file:{quote(os.fsencode(self.path))}?{self._access}"
        connection = sqlite3.connect(target, uri=True, timeout=60, isolation_level=None, check_same_thread=False)
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA fullfsync = ON")  # macOS's plain fsync leaves data in the drive's cache
        connection.execute("PRAGMA foreign_keys = ON")
        connection.create_function("lower", 1, str.lower, deterministic=True)  # SQLite's knows only ASCII
        self._protect_log()  # setting `synchronous` has read the file, and so opened its log
        return connection

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with self._connected() as connection:
            connection.exec_driver_sql(begin)
            yield connection

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        with self._in_use:
            if self._connection is None:
                self._connection = self._engine.connect()
            with self._connection.begin():
                yield self._connection


def has_log(path: Path) -> bool:
    """Whether there is a log beside this file, which may hold commits that the file lacks."""
    try:
        return Path(f"{path}-wal").stat().st_size > 0
    except FileNotFoundError:
        return False


def _is_sealed(path: Path) -> bool:
    """Whether it cannot be written, and no program has it open."""
    is_writable = os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)
    return not is_writable and not Path(f"{path}-wal").exists()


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
