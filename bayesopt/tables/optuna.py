"""The table that Optuna's `trials_dataframe` gives, in our terms."""

from bayesopt.errors import shown
from bayesopt.tables.headers import OPTUNA_PREFIX
from bayesopt.tables.table import Table


def is_export(table: Table) -> bool:
    has_params = any(title.startswith(OPTUNA_PREFIX) for title in table.header)
    return has_params and {"number", "state"} <= set(table.header) and "trial" not in table.header


def translate(table: Table) -> list[int]:
    """Give its columns their plain names, and return those of the parameters."""
    settings = [column for column, title in enumerate(table.header) if title.startswith(OPTUNA_PREFIX)]
    values = [column for column, title in enumerate(table.header) if title.startswith("value")]
    state = table.header.index("state")
    names = {table.header[column].removeprefix(OPTUNA_PREFIX) for column in settings}
    for column, title in enumerate(table.header):
        if column in settings:
            table.header[column] = title.removeprefix(OPTUNA_PREFIX)
        elif title in names and column != state and column not in values:
            table.header[column] = f"optuna {title}"  # a parameter may be called duration too
    _fail_infinite(table, values, state)
    _drop_undrawn(table, settings, state)
    return settings


def _fail_infinite(table: Table, values: list[int], state: int) -> None:
    """Optuna counts an infinite objective as complete. Here it is a failure."""
    for row in table.rows:
        if any(row[column].lstrip("-") == "inf" for column in values):
            row[state] = "FAIL"
            for column in values:
                row[column] = ""


def _drop_undrawn(table: Table, settings: list[int], state: int) -> None:
    """Optuna draws parameters as a trial runs. Keep the rows that have the same ones as some completed trial."""
    drawn = [tuple(bool(row[column]) for column in settings) for row in table.rows]
    whole = {each for each, row in zip(drawn, table.rows, strict=True) if row[state] == "COMPLETE"}
    dropped = [line for line, each in zip(table.lines, drawn, strict=True) if each not in whole]
    if dropped:
        table.notices.append(f"Rows {shown(dropped)} ended before all parameters were drawn, and were left out.")
        table.keep([each in whole for each in drawn])
