"""Telling our databases from others, and bringing them up to date."""

import threading
from pathlib import Path

from sqlalchemy import Connection, column, inspect, select, table

from bayesopt.errors import InvalidArgument

VERSION_TABLE = "bayesopt_version"
_MIGRATIONS = Path(__file__).parent / "migrations"
VERSIONS = sorted(path.name.split("_")[0] for path in _MIGRATIONS.glob("versions/[0-9]*.py"))
_alembic_lock = threading.Lock()  # Alembic keeps the running migration in module globals


def version(connection: Connection, label: str) -> str | None:
    """The format version, or None for an empty database. Refuses one that is foreign or newer. Only reads."""
    tables = inspect(connection).get_table_names()
    if not tables:
        return None
    if VERSION_TABLE not in tables:
        raise InvalidArgument(f"{label} is another program's database; choose a new path")
    found: str = connection.execute(select(column("version_num")).select_from(table(VERSION_TABLE))).scalar_one()
    if found not in VERSIONS:
        raise InvalidArgument(f"{label} was written by a newer bayesopt (format {found}); upgrade to open it")
    return found


def migrate(connection: Connection, target: str = "head") -> None:
    """Apply the missing migrations within the caller's transaction."""
    from alembic import command, config  # slow to import, and seldom needed

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    with _alembic_lock:
        command.upgrade(settings, target)
