"""A sheet of the only points that may be suggested."""

import numpy as np

from bayesopt import limits
from bayesopt.space import Choice, Space
from bayesopt.space.candidates import Candidates, Column
from bayesopt.tables import table
from bayesopt.tables.entries import BLANK, choices_in
from bayesopt.tables.sheet import Options, Sheet


def read(content: bytes, space: Space) -> Candidates:
    """Its other columns, such as a price or a catalogue's number, are left out."""
    sheet = Sheet(table.read(content, list(space), most_rows=limits.CANDIDATES), Options())
    found = sheet.table.find_each(space, space)
    sheet.settle([column for name, column in found.items() if not isinstance(space[name], Choice)])
    columns = {}
    for name, column in found.items():
        parameter = space[name]
        cells = choices_in(sheet, column, parameter) if isinstance(parameter, Choice) else sheet.values(column)
        columns[name] = Column.of([np.nan if cell is BLANK else cell for cell in cells], parameter)
    return Candidates(columns)
