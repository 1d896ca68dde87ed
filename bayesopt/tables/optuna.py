"""The table that Optuna's `trials_dataframe` gives, in our terms."""

from bayesopt.errors import shown
from bayesopt.tables.table import Table


def is_export(table: Table) -> bool:
    has_params = any(title.startswith("params_") for title in table.header)
    return has_params and {"number", "state"} <= set(table.header) and "trial" not in table.header


def translate(table: Table) -> list[int]:
    """Give its columns their plain names, and return those of the parameters."""
    settings = [column for column, title in enumerate(table.header) if title.startswith("params_")]
    values = [column for column, title in enumerate(table.header) if title.startswith("value")]
    state = table.header.index("state")
    names = {table.header[column].removeprefix("params_") for column in settings}
    for column, title in enumerate(table.header):
        if column in settings:
            table.header[column] = title.removeprefix("params_")
        elif title in names and column != state and column not in values:
            table.header[column] = f"optuna {title}"  # a parameter may be called duration too
    for row in table.rows:
        if any(row[column].lstrip("-") == "inf" for column in values):
            row[:] = ["" if column in values else cell for column, cell in enumerate(row)]
            row[state] = "FAIL"
    _drop_undrawn(table, settings, state)
    return settings


def _drop_undrawn(table: Table, settings: list[int], state: int) -> None:
    drawn = [tuple(bool(row[column]) for column in settings) for row in table.rows]
    whole = {each for each, row in zip(drawn, table.rows, strict=True) if row[state] == "COMPLETE"}
    dropped = [line for line, each in zip(table.lines, drawn, strict=True) if each not in whole]
    if dropped:
        table.notices.append(f"Rows {shown(dropped)} ended before all parameters were drawn, and were left out.")
        table.keep([each in whole for each in drawn])
