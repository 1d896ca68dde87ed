"""Opening a database, and transactions on it."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import exc, func, insert, make_url, select

from bayesopt.errors import InvalidArgument, Unavailable
from bayesopt.storage.postgres import Postgres
from bayesopt.storage.rows import StoredStudy
from bayesopt.storage.sqlite import Sqlite
from bayesopt.storage.tables import metadata, studies, users
from bayesopt.storage.transaction import Transaction


class Store:
    """A database at a path, at a SQLAlchemy URL or in ":memory:". It is opened on first use."""

    def __init__(self, address: str) -> None:
        self._database = _database(address)
        self.address, self.label = self._database.address, self._database.label  # the label has no password
        self.is_file = isinstance(self._database, Sqlite) and self.address != ":memory:"
        self._opened = False
        self._opening = threading.Lock()

    def open(self, create: bool = False) -> None:
        with self._opening:
            if not self._opened:
                try:
                    self._database.prepare(create)
                except (OSError, exc.DatabaseError, sqlite3.DatabaseError) as error:
                    kind = InvalidArgument if isinstance(self._database, Sqlite) else Unavailable
                    raise kind(f"cannot open {self.label}: {_cause(error)}") from None
                self._opened = True

    def exists(self) -> bool:
        return not self.is_file or Path(self.address).exists()

    def settle(self) -> None:
        if isinstance(self._database, Sqlite):
            with self._available():
                self._database.settle()

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        """A consistent snapshot."""
        with self._available(), self._database.reading() as connection:
            yield Transaction(connection, self._database.now)

    @contextmanager
    def write(self, who: str, alone: bool = False) -> Iterator[Transaction]:
        """All or nothing, and durable once the block ends. Writes that no study's row protects run `alone`."""
        with self._available(), self._database.writing(alone) as connection:
            yield Transaction(connection, self._database.now, who)

    @contextmanager
    def turn(self, study: StoredStudy) -> Iterator[None]:
        """Held while suggesting, so that processes sharing the database see each other's running trials."""
        with self._available(), self._database.turn(study.key):
            yield

    def copy_to(self, destination: "Store") -> int:
        """One moment of everything, even while a server writes, into an empty database. Returns the studies' count."""
        self.open()
        destination.open(create=True)
        if destination.address == self.address:
            raise InvalidArgument("the source and the destination are the same")
        with self._available(), self._database.reading() as source, destination._database.writing(True) as target:
            if any(target.execute(select(table).limit(1)).first() for table in (studies, users)):
                raise InvalidArgument(f"{destination.label} is not empty; copy into a new database")
            for table in metadata.sorted_tables:
                for batch in source.execute(select(table).execution_options(yield_per=2_000)).mappings().partitions():
                    target.execute(insert(table), [dict(row) for row in batch])
                    source.execute(select(1))  # so that it never looks idle
            if isinstance(destination._database, Postgres):
                keys = func.pg_get_serial_sequence("studies", "key")
                target.execute(select(func.setval(keys, func.max(studies.c.key))))
            return target.execute(select(func.count()).select_from(studies)).scalar_one()

    @contextmanager
    def _available(self) -> Iterator[None]:
        if not self._opened:
            self.open()
        try:
            yield
        except (exc.DBAPIError, exc.TimeoutError, OSError) as error:
            if not _may_pass(error):
                raise
            raise Unavailable(f"the database is unavailable: {_cause(error)}") from error


def _may_pass(error: Exception) -> bool:
    return (
        not isinstance(error, exc.DBAPIError) or isinstance(error, exc.OperationalError) or error.connection_invalidated
    )


def _cause(error: Exception) -> str:
    return str(getattr(error, "orig", error)).partition("\n")[0]


def _database(address: str) -> Sqlite | Postgres:
    if "://" in address:
        try:
            url = make_url(address)
        except (exc.ArgumentError, ValueError):
            raise InvalidArgument("the database URL is malformed; expected postgresql://user@host/name") from None
        if (backend := url.get_backend_name()) in ("postgresql", "postgres"):
            return Postgres(url)
        if backend != "sqlite":
            raise InvalidArgument(f"{backend}:// is not supported; use a path, sqlite:/// or postgresql://")
        address = url.database or ":memory:"
    return Sqlite(None if address == ":memory:" else Path(address).expanduser().resolve())
