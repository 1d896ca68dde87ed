"""SQLite, set up so that no commit is lost and no caller sees a lock error."""

import os
import sqlite3
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from urllib.parse import quote

from sqlalchemy import Connection, exc

from bayesopt import limits
from bayesopt.errors import InvalidArgument, NotFound
from bayesopt.storage import private, schema
from bayesopt.storage.process_lock import ProcessLock
from bayesopt.storage.sqlite_connection import SharedConnection

# How to open a file that cannot be written.
_READ_ONLY = "mode=ro&immutable=1"  # or SQLite would need to make a log beside it
_READ_ONLY_WITH_LOG = "mode=ro&vfs=" + ("win32-none" if sys.platform == "win32" else "unix-none")  # takes no locks
_WRITE_SECONDS = 20  # no write holds the lock for nearly so long, unless its process is frozen
_BUSY_SECONDS = 60  # for which SQLite waits for a program that does not use our lock
_CHECKPOINT_SECONDS = 1  # after which a checkpoint that was put off, or could not finish, is tried


class Sqlite:
    """A database file, with one connection for reading and one for writing; or one in memory, with one for both.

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
        self._writer = SharedConnection(self._connect, is_to_file=path is not None)
        self._reader = self._writer if path is None else SharedConnection(self._connect, is_to_file=True)
        self._write_lock = self._lock("write", _WRITE_SECONDS)

    def prepare(self, create: bool) -> None:
        """Make the schema current. A file that is not ours is left as it was."""
        if create and self.path is not None and not self.path.exists():
            if not self.path.parent.is_dir():
                raise InvalidArgument(f"cannot make {self.path}: there is no folder {self.path.parent}")
            private.create_private(self.path)
        if self._version() != schema.VERSIONS[-1]:
            self._migrate()
        if self._defers_checkpoints:  # a process may have been killed before its deferred checkpoint
            with self._write_lock:
                self._checkpoint_later()

    def prepare_to_copy(self) -> None:
        """Leave the schema as it is. The file may be read-only."""
        if self.path is not None and _is_read_only(self.path):
            self._access = _READ_ONLY_WITH_LOG if has_log(self.path) else _READ_ONLY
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
        with self._write_lock:
            with self._writer.taken() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                # With foreign keys on, a migration that rebuilds a table would empty its children.
                connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                self._protect_log()
                schema.migrate(connection)
            with self._writer.taken() as connection:
                connection.exec_driver_sql("PRAGMA foreign_keys = ON")

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._reader.taken() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def writing(self, alone: bool) -> Iterator[Connection]:
        # Before 3.51.3, SQLite can corrupt a database when one connection writes while another checkpoints.
        # One lock around every write and every checkpoint rules that out.
        with self._write_lock:
            with self._writer.taken() as connection:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
            if self._defers_checkpoints or not self._checkpoint():
                self._checkpoint_later()

    @contextmanager
    def turn(self, key: int) -> Iterator[None]:
        """The lock of one study's asks. If it does not come in time, the ask goes on without it."""
        with ExitStack() as stack:
            with suppress(TimeoutError):
                stack.enter_context(self._lock(f"study-{key}", limits.TURN_SECONDS))
            yield

    def now(self, connection: Connection) -> float:
        return time.time()

    def _checkpoint(self) -> bool:
        """Whether the file now holds everything. A reader of an older state, or a full disk, can prevent it."""
        if self.path is None:
            return True
        try:
            with self._writer.taken() as connection:
                is_busy, logged, moved = connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").one()
        except exc.OperationalError:  # the write has succeeded all the same, and is safe in the log
            return False
        return not is_busy and moved == logged

    def _checkpoint_later(self) -> None:
        if self._next_checkpoint is None and self.path is not None:
            self._next_checkpoint = threading.Timer(_CHECKPOINT_SECONDS, self._deferred_checkpoint)
            self._next_checkpoint.daemon = True
            self._next_checkpoint.start()

    def _deferred_checkpoint(self) -> None:
        try:
            with self._write_lock:
                is_due = self._next_checkpoint is not None  # unless `close` came first
                self._next_checkpoint = None
                if is_due and not self._checkpoint():
                    self._checkpoint_later()
        except OSError:  # the lock's file cannot be made; the next write that succeeds will try again
            self._next_checkpoint = None

    def _protect_log(self) -> None:
        """SQLite gives the log the database's permissions, except on Windows."""
        if sys.platform == "win32" and self.path is not None:
            for ending in ("-wal", "-shm"):
                private.copy_access(self.path, Path(f"{self.path}{ending}"))

    def _lock(self, name: str, timeout: float) -> AbstractContextManager[object]:
        """A lock shared by every process that uses this database."""
        return nullcontext() if self.path is None else ProcessLock(Path(f"{self.path}-locks") / name, timeout)

    def close(self) -> None:
        if self._next_checkpoint is not None:  # SQLite itself makes one only when the last process closes
            with suppress(OSError), self._write_lock:
                self._next_checkpoint = None
                self._checkpoint()
        self._reader.close()
        self._writer.close()

    def _connect(self) -> sqlite3.Connection:
        # Not as_uri, which makes a host of a Windows share's name; SQLite accepts none.
        target = ":memory:" if self.path is None else f"file:{quote(os.fsencode(self.path))}?{self._access}"
        connection = sqlite3.connect(
            target, uri=True, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        if self._access == _READ_ONLY_WITH_LOG:
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")  # keeps the log's index in memory
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA fullfsync = ON")  # macOS's plain fsync leaves data in the drive's cache
        connection.execute("PRAGMA foreign_keys = ON")
        connection.create_function("lower", 1, str.lower, deterministic=True)  # SQLite's knows only ASCII
        self._protect_log()  # setting `synchronous` has read the file, and so opened its log
        return connection


def has_log(path: Path) -> bool:
    """Whether there is a log beside this file, which may hold commits that the file lacks."""
    try:
        return Path(f"{path}-wal").stat().st_size > 0
    except FileNotFoundError:
        return False


def _is_read_only(path: Path) -> bool:
    """Whether it cannot be written, and no program has it open."""
    is_writable = os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)
    return not is_writable and not Path(f"{path}-shm").exists()
