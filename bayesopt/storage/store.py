"""Opening a database, and transactions on it."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import exc

from bayesopt.errors import InvalidArgument, Unavailable
from bayesopt.storage import urls
from bayesopt.storage.network import is_on_network_drive
from bayesopt.storage.postgres import Postgres
from bayesopt.storage.rows import StoredStudy
from bayesopt.storage.sqlite import Sqlite
from bayesopt.storage.transaction import Transaction


class Store:
    """A database at a path, at a SQLAlchemy URL or in ":memory:". It is opened on first use.

    A server may `defer_checkpoints`, as `Sqlite` explains. A backup, which no two machines have open at once, may
    `allow_network_drive`.
    """

    def __init__(self, address: str, *, defer_checkpoints: bool = False, allow_network_drive: bool = False) -> None:
        self.database = _database(address, defer_checkpoints)
        self.address = self.database.address
        self.label = self.database.label  # has no password
        self.path = self.database.path if isinstance(self.database, Sqlite) else None
        if self.path and not allow_network_drive and is_on_network_drive(self.path):
            remedy = "keep it on a local disk, and let other machines connect to a bayesopt-server"
            raise InvalidArgument(f"{self.path} is on a network drive, where SQLite can lose results; {remedy}")
        self._opened = False
        self._opening = threading.Lock()

    def open(self, create: bool = False) -> None:
        with self._opening:
            if not self._opened:
                with self._opening_errors():
                    self.database.prepare(create)
                self._opened = True

    def open_to_copy(self) -> None:
        """Open it without migrating it. Its tables may be older than ours, so only `database` may then be used."""
        with self._opening_errors():
            self.database.prepare_to_copy()

    @contextmanager
    def _opening_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, exc.DatabaseError, sqlite3.DatabaseError) as error:
            kind = InvalidArgument if isinstance(self.database, Sqlite) else Unavailable
            raise kind(f"cannot open {self.label}: {cause(error)}") from None

    def exists(self) -> bool:
        return self.path is None or self.path.exists()

    def close(self) -> None:
        self.database.close()

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        """A consistent snapshot."""
        with self._in_use(), self.database.reading() as connection:
            yield Transaction(connection, self.database.now)

    @contextmanager
    def write(self, who: str, alone: bool = False) -> Iterator[Transaction]:
        """All or nothing, and durable once the block ends. Writes that no study's row protects run `alone`."""
        with self._in_use(), self.database.writing(alone) as connection:
            yield Transaction(connection, self.database.now, who)

    @contextmanager
    def turn(self, study: StoredStudy) -> Iterator[None]:
        """Held while suggesting, so that processes sharing the database see each other's running trials."""
        with self._in_use(), self.database.turn(study.key):
            yield

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        """Opens the database if need be, and turns a failure that may be temporary into `Unavailable`."""
        if not self._opened:
            self.open()
        try:
            yield
        except (exc.DBAPIError, exc.TimeoutError, OSError) as error:
            if not _is_temporary(error):
                raise
            raise Unavailable(f"the database is unavailable: {cause(error)}", reason="database") from error


def _is_temporary(error: Exception) -> bool:
    if not isinstance(error, exc.DBAPIError):
        return True
    return isinstance(error, exc.OperationalError) or error.connection_invalidated


def cause(error: Exception) -> str:
    """The first line of the driver's own message, without the SQL that SQLAlchemy adds."""
    return str(getattr(error, "orig", error)).partition("\n")[0]


def _database(address: str, defer_checkpoints: bool) -> Sqlite | Postgres:
    url = urls.parse(address)
    if url is not None:
        backend = url.get_backend_name()
        if backend in ("postgresql", "postgres"):
            return Postgres(url)
        if backend != "sqlite":
            raise InvalidArgument(f"{backend}:// is not supported; use a path, sqlite:/// or postgresql://")
        address = url.database or ":memory:"
    path = None if address == ":memory:" else Path(address).expanduser().resolve()
    return Sqlite(path, defer_checkpoints)
