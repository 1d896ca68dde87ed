"""Inserting many rows at once."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Insert

_MANY = 100  # fewer rows do not repay compiling the statement afresh


def insert_rows(connection: Connection, statement: Insert, rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert rows that all have the same keys.

    SQLAlchemy takes longer to prepare each row than SQLite takes to store it, so many are prepared by column.
    """
    if not rows:
        return
    dialect = connection.dialect
    if len(rows) < _MANY or dialect.name != "sqlite":
        connection.execute(statement, rows)
        return
    compiled = statement.compile(dialect=dialect, column_keys=list(rows[0]))
    columns = []
    for name in compiled.positiontup or ():
        values = [row[name] for row in rows]
        convert = statement.table.c[name].type.dialect_impl(dialect).bind_processor(dialect)
        columns.append(map(convert, values) if convert else values)
    connection.exec_driver_sql(compiled.string, list(zip(*columns, strict=True)))
