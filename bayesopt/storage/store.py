"""Opening a database, and transactions on it."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import make_url
from sqlalchemy.exc import ArgumentError, DatabaseError, OperationalError

from bayesopt.errors import InvalidArgument, Unavailable
from bayesopt.storage.rows import StoredStudy
from bayesopt.storage.sqlite import Sqlite
from bayesopt.storage.transaction import Transaction


class Store:
    """A database at a path, at a SQLAlchemy URL or in ":memory:". It is opened on first use."""

    def __init__(self, address: str) -> None:
        self._database = Sqlite(_sqlite_path(address))
        self.address = self._database.label
        self._opened = False
        self._opening = threading.Lock()

    def open(self, create: bool = False) -> None:
        with self._opening:
            if not self._opened:
                try:
                    self._database.prepare(create)
                except (OSError, DatabaseError, sqlite3.DatabaseError) as error:
                    raise InvalidArgument(f"cannot open {self.address}: {getattr(error, 'orig', error)}") from None
                self._opened = True

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        """A consistent snapshot."""
        with self._available(), self._database.reading() as connection:
            yield Transaction(connection)

    @contextmanager
    def write(self, who: str) -> Iterator[Transaction]:
        """All or nothing, and durable once the block ends."""
        with self._available(), self._database.writing() as connection:
            yield Transaction(connection, who)

    @contextmanager
    def turn(self, study: StoredStudy) -> Iterator[None]:
        """Held while suggesting, so that processes sharing the database see each other's running trials."""
        with self._available(), self._database.lock(f"study-{study.key}"):
            yield

    @contextmanager
    def _available(self) -> Iterator[None]:
        self.open()
        try:
            yield
        except (OperationalError, OSError) as error:
            raise Unavailable(f"the database is unavailable: {getattr(error, 'orig', error)}") from error


def _sqlite_path(address: str) -> Path | None:
    if "://" in address:
        try:
            url = make_url(address)
        except (ArgumentError, ValueError):
            raise InvalidArgument(
                "the database URL is malformed; expected something like sqlite:///studies.db"
            ) from None
        if url.get_backend_name() != "sqlite":
            raise InvalidArgument(f"{url.get_backend_name()}:// is not supported; use a path or a sqlite:/// URL")
        address = url.database or ":memory:"
    return None if address == ":memory:" else Path(address).expanduser().resolve()
