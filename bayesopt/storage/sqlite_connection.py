"""One connection to SQLite, which threads take in turn."""

import os
import sqlite3
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, StaticPool, create_engine

from bayesopt.storage.rows import JSON_CODEC


class SharedConnection:
    """It is opened when needed. If it is to a file, it is closed before a fork."""

    def __init__(self, connect: Callable[[], sqlite3.Connection], is_to_file: bool) -> None:
        self._engine = create_engine("sqlite://", creator=connect, poolclass=StaticPool, **JSON_CODEC)
        self._connection: Connection | None = None
        self._in_use = threading.Lock()
        if is_to_file:
            _to_files.add(self)

    @contextmanager
    def taken(self) -> Iterator[Connection]:
        """Commits at the end, or rolls back on an error."""
        with self._in_use:
            if self._connection is None:
                self._connection = self._engine.connect()
            with self._connection.begin():
                yield self._connection

    def close(self) -> None:
        with self._in_use:
            self._disconnect()

    def _disconnect(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None
        self._engine.dispose()


# A child that inherits an open connection believes that it holds its parent's locks, and can lose commits.
_to_files: weakref.WeakSet[SharedConnection] = weakref.WeakSet()
_paused: list[SharedConnection] = []


def _close_before_fork() -> None:
    for shared in list(_to_files):
        shared._in_use.acquire()
        _paused.append(shared)
        shared._disconnect()


def _resume_after_fork() -> None:
    while _paused:
        _paused.pop()._in_use.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_close_before_fork, after_in_parent=_resume_after_fork, after_in_child=_resume_after_fork
    )
