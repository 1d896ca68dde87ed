"""PostgreSQL, which any number of replicas may share."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import URL, Connection, Engine, create_engine, exc, func, select

from bayesopt.errors import InvalidArgument
from bayesopt.storage import schema
from bayesopt.storage.rows import JSON_CODEC

_LOCKS = 0x6261_7965  # the first half of our advisory locks' keys; the second is a study's key, or 0
# A replica that freezes or is cut off inside a transaction loses it, and with it any claim on a study.
_SETTINGS = "-c idle_in_transaction_session_timeout=60s -c synchronous_commit=on"
# Left to the system, a database that vanishes is noticed after two hours.
_DEFAULTS = {"connect_timeout": "10", "keepalives_idle": "10", "keepalives_interval": "5", "tcp_user_timeout": "30000"}


class Postgres:
    def __init__(self, url: URL) -> None:
        self.address = url.render_as_string(hide_password=False)
        self.label = url.difference_update_query(["password", "sslpassword"]).render_as_string(hide_password=True)
        try:
            # Turns have a pool of their own, or their holders could take every connection that they need to commit.
            self._engine, self._turns = _engine(url, size=8), _engine(url, size=4)
        except ImportError:
            raise InvalidArgument("PostgreSQL needs its driver: install the `postgres` extra") from None

    def prepare(self, create: bool) -> None:
        with self.writing(alone=True) as connection:
            if (encoding := connection.exec_driver_sql("SHOW server_encoding").scalar()) not in ("UTF8", "SQL_ASCII"):
                raise InvalidArgument(f"{self.label} is in {encoding}, which cannot hold every name; use one in UTF8")
            if schema.version(connection, self.label) != schema.VERSIONS[-1]:
                schema.migrate(connection)

    def prepare_to_copy(self) -> None:
        """Leave the schema as it is."""
        with self.reading() as connection:
            schema.version(connection, self.label)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._engine.connect().execution_options(isolation_level="REPEATABLE READ") as connection:
            yield connection

    @contextmanager
    def writing(self, alone: bool) -> Iterator[Connection]:
        with self._engine.begin() as connection:
            if alone:
                connection.execute(select(func.pg_advisory_xact_lock(_LOCKS, 0)))
            yield connection

    @contextmanager
    def turn(self, key: int) -> Iterator[None]:
        connection = self._turns.connect()
        try:
            connection.execute(select(func.pg_advisory_xact_lock(_LOCKS, key)))
            yield
        finally:
            with suppress(exc.DBAPIError):  # the turn ran out, which does not undo what its holder has committed
                connection.close()

    def now(self, connection: Connection) -> float:
        return float(connection.exec_driver_sql("SELECT extract(epoch FROM clock_timestamp())").scalar_one())

    def close(self) -> None:
        self._engine.dispose()
        self._turns.dispose()


def _engine(url: URL, size: int) -> Engine:
    options = {name: value for name, value in _DEFAULTS.items() if name not in url.query}
    options |= {"client_encoding": "utf8", "options": f"{_SETTINGS} {url.query.get('options', '')}"}
    return create_engine(
        url.set(drivername="postgresql+psycopg"),
        pool_size=size,
        max_overflow=0,
        pool_pre_ping=True,
        connect_args=options,
        **JSON_CODEC,
    )
