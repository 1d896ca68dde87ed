"""PostgreSQL, which any number of replicas may share.

Nothing here outlasts a transaction: no setting, lock or prepared statement. So a pooler such as PgBouncer may give
each transaction another connection.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import URL, Connection, Engine, create_engine, exc, func, select

from bayesopt.errors import InvalidArgument
from bayesopt.limits import TURN_SECONDS
from bayesopt.storage import schema, urls
from bayesopt.storage.rows import JSON_CODEC

LOCK_SECONDS = 15  # after which a statement that waits for a lock gives up
_IDLE_SECONDS = 60  # after which a replica that froze or was cut off loses its transaction, and so its locks
_POLL_SECONDS = 0.02  # between tries for a turn; short beside a fit
_IDLE_LIMIT = "idle_in_transaction_session_timeout"

_CONNECTIONS = 8  # for transactions, at most
_KEPT_CONNECTIONS = 3  # while idle; few, so that two replicas fit into the 20 that PgBouncer has by default

_LOCK_SPACE = 0x6261_7965  # the first half of our advisory locks' keys; the second is a study's key, or 0
# With the system's own settings, a database that vanishes is noticed after two hours.
_TIMEOUTS = {"connect_timeout": "10", "keepalives_idle": "10", "keepalives_interval": "5", "tcp_user_timeout": "30000"}


class Postgres:
    def __init__(self, url: URL) -> None:
        self.address = url.render_as_string(hide_password=False)
        self.label = urls.label(url)
        try:
            _require_known_options(url)
            self._engine = _engine(url, kept=_KEPT_CONNECTIONS, most=_CONNECTIONS)
            self._turns = _Turns(url)
        except ImportError:
            raise InvalidArgument("PostgreSQL needs its driver: install the `postgres` extra") from None
        self._settings = _set_local(
            url, {_IDLE_LIMIT: f"{_IDLE_SECONDS}s", "lock_timeout": f"{LOCK_SECONDS}s", "synchronous_commit": "on"}
        )

    def prepare(self, create: bool) -> None:
        with self.reading() as connection:
            encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
            if encoding not in ("UTF8", "SQL_ASCII"):
                raise InvalidArgument(f"{self.label} is in {encoding}, which cannot hold every name; use one in UTF8")
        with self.writing(alone=False) as connection:
            if self._is_current(connection):
                return
            connection.exec_driver_sql("SET LOCAL lock_timeout = 0")  # another replica's migration may take long
            _lock_everything(connection)
            if not self._is_current(connection):
                schema.migrate(connection)

    def prepare_to_copy(self) -> None:
        """Leave the schema as it is."""
        with self.reading() as connection:
            schema.version(connection, self.label)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._engine.connect().execution_options(isolation_level="REPEATABLE READ") as connection:
            connection.exec_driver_sql(self._settings)
            yield connection

    @contextmanager
    def writing(self, alone: bool) -> Iterator[Connection]:
        with self._engine.begin() as connection:
            connection.exec_driver_sql(self._settings)
            if alone:
                _lock_everything(connection)
            yield connection

    @contextmanager
    def turn(self, key: int) -> Iterator[None]:
        """The lock of one study's asks. If it does not come in time, the ask goes on without it."""
        deadline = time.monotonic() + TURN_SECONDS
        while not self._turns.take(key):
            if time.monotonic() >= deadline:
                yield
                return
            time.sleep(_POLL_SECONDS)
        try:
            yield
        finally:
            self._turns.release(key)

    def now(self, connection: Connection) -> float:
        return float(connection.exec_driver_sql("SELECT extract(epoch FROM clock_timestamp())").scalar_one())

    def close(self) -> None:
        self._engine.dispose()
        self._turns.close()

    def _is_current(self, connection: Connection) -> bool:
        return schema.version(connection, self.label) == schema.VERSIONS[-1]


class _Turns:
    """The turns that this process holds, as the advisory locks of one transaction.

    So any number of slow asks take one connection, and none that they need to commit.
    """

    def __init__(self, url: URL) -> None:
        self._engine = _engine(url, kept=1, most=1)
        # The database ends a frozen replica's turns, so that not every later ask has to wait them out.
        self._settings = _set_local(url, {_IDLE_LIMIT: f"{TURN_SECONDS}s"})
        self._connection: Connection | None = None  # while any turn is held
        self._held: set[int] = set()
        self._lock = threading.Lock()

    def take(self, key: int) -> bool:
        """Whether the turn was free, and is now ours. It never waits for another holder."""
        with self._lock:
            if key in self._held:
                return False
            is_new = self._connection is None
            try:
                if self._transaction().exec_driver_sql(_try_lock(key)).scalar_one():
                    self._held.add(key)
            except exc.DBAPIError:
                self._end()
                if is_new:  # otherwise the older turns ran out, and the next try starts afresh
                    raise
            if not self._held:
                self._end()
            return key in self._held

    def release(self, key: int) -> None:
        with self._lock:
            self._held.remove(key)
            if not self._held or self._connection is None:
                self._end()
                return
            # A transaction cannot drop one lock. It drops them all and takes the others again, in one message.
            statements = ["ROLLBACK TO SAVEPOINT no_turns", *map(_try_lock, self._held)]
            try:
                self._connection.exec_driver_sql("; ".join(statements))
            except exc.DBAPIError:
                self._end()

    def close(self) -> None:
        self._engine.dispose()

    def _transaction(self) -> Connection:
        if self._connection is None:
            self._connection = self._engine.connect()
            self._connection.exec_driver_sql(f"{self._settings}; SAVEPOINT no_turns")
        return self._connection

    def _end(self) -> None:
        """End the transaction, which releases every turn."""
        if self._connection is not None:
            with suppress(exc.DBAPIError):  # the turns ran out, which does not undo what their holders have committed
                self._connection.close()
            self._connection = None


def _try_lock(key: int) -> str:
    return f"SELECT pg_try_advisory_xact_lock({_LOCK_SPACE}, {key:d})"


def _lock_everything(connection: Connection) -> None:
    connection.execute(select(func.pg_advisory_xact_lock(_LOCK_SPACE, 0)))


def _set_local(url: URL, settings: dict[str, str]) -> str:
    """The SQL that applies settings to one transaction, except those that the URL's `options` choose."""
    chosen = str(url.query.get("options", ""))
    return "; ".join(f"SET LOCAL {name} = '{value}'" for name, value in settings.items() if name not in chosen)


def _require_known_options(url: URL) -> None:
    """After `?password=`, an unknown option may be the rest of the password, and the driver would name it."""
    from psycopg.pq import Conninfo

    known = {option.keyword.decode() for option in Conninfo.get_defaults()}
    if urls.has_secret_option(url) and not known.issuperset(url.query):
        raise urls.malformed()


def _engine(url: URL, kept: int, most: int) -> Engine:
    defaults = {name: value for name, value in _TIMEOUTS.items() if name not in url.query}
    return create_engine(
        url.set(drivername="postgresql+psycopg"),
        pool_size=kept,
        max_overflow=most - kept,
        pool_pre_ping=True,
        connect_args={**defaults, "client_encoding": "utf8", "prepare_threshold": None},
        **JSON_CODEC,
    )
