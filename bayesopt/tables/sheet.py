"""A table's columns as numbers, with every reading that is not obvious either settled by evidence or refused."""

from collections.abc import Collection
from dataclasses import dataclass, field

from bayesopt.errors import InvalidArgument, shown
from bayesopt.tables import numbers
from bayesopt.tables.cells import is_blank, plain
from bayesopt.tables.numbers import Number
from bayesopt.tables.table import Stored, Table

_FAILED = {"failed", "fail"}


@dataclass(frozen=True)
class Options:
    minimize: tuple[str, ...] = ()
    maximize: tuple[str, ...] = ()
    track: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    sheet: str = ""
    decimal: str = ""
    percent: str = ""
    correct: str = ""

    def __post_init__(self) -> None:
        if self.decimal not in ("", ".", ",") or self.percent not in ("", "number", "fraction"):
            raise InvalidArgument("decimal must be . or , and percent must be number or fraction")


@dataclass
class Sheet:
    table: Table
    options: Options
    is_new: bool = False
    notices: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        table = self.table
        self.is_optuna = {"number", "state"} <= set(table.header) and any(t.startswith("params_") for t in table.header)
        if self.is_optuna:
            kept = ("params_", "value", "state")
            table.header = [title.removeprefix("params_") if title.startswith(kept) else "" for title in table.header]
            self._keep_optunas_usable_rows()
        elif unnamed := [i + 1 for i, title in enumerate(table.header) if not title.strip() and any(table.column(i))]:
            self.notices.append(f"Columns {shown(unnamed)} have no header, and were left out.")
        for name in self.options.ignore:
            table.header[self.require(name)] = ""
        self._numbers: dict[int, list[Number | None]] = {}
        self._decimal: str | None = None

    def _keep_optunas_usable_rows(self) -> None:
        """A trial may have ended before all its parameters were drawn, or with an infinite value."""
        table, state = self.table, self.table.header.index("state")
        values = [column for column, title in enumerate(table.header) if title.startswith("value")]
        for row in table.rows:
            if any(row[column].lstrip("-") == "inf" for column in values):
                row[:] = ["" if column in values else cell for column, cell in enumerate(row)]
                row[state] = "FAIL"
        settings = [column for column, title in enumerate(table.header) if title and column not in values]
        drawn = [tuple(bool(row[column]) for column in settings) for row in table.rows]
        whole = {each for each, row in zip(drawn, table.rows, strict=True) if row[state] == "COMPLETE"}
        if dropped := [line for line, each in zip(table.lines, drawn, strict=True) if each not in whole]:
            self.notices.append(f"Rows {shown(dropped)} ended before all parameters were drawn, and were left out.")
            table.rows[:] = [row for row, each in zip(table.rows, drawn, strict=True) if each in whole]
            table.lines[:] = [line for line, each in zip(table.lines, drawn, strict=True) if each in whole]

    def require(self, name: str, others: Collection[str] = ()) -> int:
        column = self.table.find(name, others)
        if column is None:
            titles = list(filter(None, self.table.header))
            raise InvalidArgument(f"there is no column {shown(name)}; there are {shown(titles)}")
        return column

    def notice_others(self, used: Collection[int]) -> None:
        if others := [title for column, title in enumerate(self.table.header) if title.strip() and column not in used]:
            self.notices.append(f"The study has no use for the columns {shown(others)}.")

    def settle(self, numeric: Collection[int]) -> None:
        """Given the columns that hold numbers: drop a row of units, and find the decimal mark."""
        table = self.table
        if len(table.rows) > 1 and self._is_units(numeric):
            self.notices.append(f"Row {table.lines[0]} was taken for units and skipped.")
            del table.rows[0], table.lines[0]
        texts = {row[column] for row in table.rows[:5000] for column in numeric if not isinstance(row[column], Stored)}
        is_open = table.separator == ";" or any("," in text for text in texts)
        self._decimal = self.options.decimal or numbers.decimal_mark(texts, default=None if is_open else ".")

    def place(self, row: int, column: int) -> str:
        return f"row {self.table.lines[row]}, column {shown(self.table.header[column].strip())}"

    def number(self, text: str) -> Number:
        return numbers.read(text, "." if isinstance(text, Stored) else self._decimal)

    def numbers(self, column: int) -> list[Number | None]:
        """None for a blank cell, or one that says that the run failed."""
        if column not in self._numbers:
            found: list[Number | None] = []
            for row, text in enumerate(self.table.column(column)):
                try:
                    found.append(self.number(text))
                except InvalidArgument as error:
                    if not is_blank(text) and not says_failed(text):
                        raise InvalidArgument(f"{self.place(row, column)}: {error}") from None
                    found.append(None)
            self._numbers[column] = self._with_percent_settled(column, found)
            if bounds := [row for row, each in enumerate(found) if each and each.is_bound]:
                example = f"{self.table.rows[bounds[0]][column]!r} in {self.place(bounds[0], column)}"
                self.notices.append(f"{len(bounds)} limits such as {example} were taken as the limit itself.")
        return self._numbers[column]

    def _with_percent_settled(self, column: int, found: list[Number | None]) -> list[Number | None]:
        first = next((row for row, each in enumerate(found) if each and each.is_percent), None)
        if first is None:
            return found
        others = [abs(each.value) for each in found if each and not each.is_percent and each.value]
        reading = self.options.percent
        has_unit, is_stored = "%" in self.table.header[column], isinstance(self.table.rows[first][column], Stored)
        # A new study has no scale to disagree with.
        if not reading and (has_unit or max(others, default=0) > 2 or self.is_new):
            is_fraction = max(others) <= 2 if others else is_stored and not has_unit
            reading, example = ("fraction", 0.45) if is_fraction else ("number", 45)
            self.notices.append(f"From {self.place(first, column)} on, 45% is read as {example}.")
        if not reading:
            remedy = "give --percent number or --percent fraction"
            raise InvalidArgument(f"{self.place(first, column)}: 45% could mean 45 or 0.45; {remedy}")
        return found if reading == "number" else [each and each.as_fraction() for each in found]

    def _is_units(self, numeric: Collection[int]) -> bool:
        """Words over the numbers, and elsewhere nothing that the rows below also have."""
        first, *below = self.table.rows[:200]
        over_numbers = [first[column] for column in numeric if not is_blank(first[column])]
        recurs = any(not is_blank(cell) and any(row[i] == cell for row in below) for i, cell in enumerate(first))
        is_wordy = not any(numbers.looks_numeric(cell) or says_failed(cell) for cell in over_numbers)
        return bool(over_numbers) and is_wordy and not recurs and (len(numeric) > 1 or not over_numbers[0][0].isdigit())


def says_failed(text: str) -> bool:
    return plain(text) in _FAILED
