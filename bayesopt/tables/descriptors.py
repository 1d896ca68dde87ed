"""A sheet of numbers that describe a category's choices."""

from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space import Choice, Value
from bayesopt.tables import table
from bayesopt.tables.cells import Choices, is_blank
from bayesopt.tables.numbers import looks_numeric
from bayesopt.tables.sheet import Options, Sheet


def read(content: bytes, name: str, parameter: Choice) -> dict[Value, dict[str, float | None]]:
    """The column named as the parameter holds the choices. Other choices' rows are left out, and columns of text."""
    sheet = Sheet(table.read(content, [name]), Options(), is_new=True)
    key = sheet.require(name)
    numeric = [column for column in range(len(sheet.table.header)) if column != key and _has_numbers(sheet, column)]
    if not numeric:
        raise InvalidArgument(f"there is no column of numbers beside {shown(name)}")
    sheet.settle(numeric)
    columns = {sheet.table.header[column].strip() or f"column {column + 1}": sheet.values(column) for column in numeric}
    choices = Choices(parameter)
    found: dict[Value, dict[str, float | None]] = {}
    for row, text in enumerate(sheet.table.column(key)):
        try:
            choice = choices.value(text, sheet.number(text) if looks_numeric(text) else None)
        except InvalidArgument:
            continue
        with about(sheet.place(row, key)):
            if choice in found:
                raise InvalidArgument(f"{shown(choice)} has a second row")
        found[choice] = {title: values[row] for title, values in columns.items()}
    return found


def _has_numbers(sheet: Sheet, column: int) -> bool:
    filled = [text for text in sheet.table.column(column) if not is_blank(text)]
    return 2 * sum(map(looks_numeric, filled)) > len(filled)
