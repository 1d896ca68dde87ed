"""A table's columns as numbers, with every reading that is not obvious either settled by evidence or refused."""

from collections.abc import Collection
from dataclasses import dataclass

from bayesopt.errors import InvalidArgument, shown
from bayesopt.tables import footers, numbers, optuna
from bayesopt.tables.cells import Stored, is_blank, plain
from bayesopt.tables.headers import OPTUNA_PREFIX
from bayesopt.tables.numbers import Number
from bayesopt.tables.table import Table

_FAILED = {"failed", "fail"}
FRAME_COLUMNS = ("feasible", "created", "ended")  # what `to_dataframe` works out
_DECIMAL_ROWS = 5_000  # enough to show the decimal mark
_UNIT_ROWS = 200  # enough to show that a cell is no unit, by repeating it
_LARGEST_FRACTION = 2  # a yield may pass 1 a little, so only more is surely in percent


@dataclass(frozen=True)
class Options:
    minimize: tuple[str, ...] = ()
    maximize: tuple[str, ...] = ()
    track: tuple[str, ...] = ()
    vary: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    sheet: str = ""
    decimal: str = ""
    percent: str = ""
    correct: str = ""

    def __post_init__(self) -> None:
        if self.decimal not in ("", ".", ",") or self.percent not in ("", "number", "fraction"):
            raise InvalidArgument("decimal must be . or , and percent must be number or fraction")


class Sheet:
    """`is_new` says that the sheet is to make its study."""

    def __init__(self, table: Table, options: Options, is_new: bool = False) -> None:
        self.table = table
        self.options = options
        self.is_new = is_new
        self.is_settled = False
        self.notices = table.notices
        self.known_settings = optuna.translate(table) if optuna.is_export(table) else []
        self.ignored = {self.require(name) for name in options.ignore}
        if {*FRAME_COLUMNS, "state"} <= set(table.header):
            self.ignored |= set(map(table.header.index, FRAME_COLUMNS))
        for column in self.ignored:
            table.header[column] = ""
        self.bounds: dict[int, list[int]] = {}  # by column, the rows with such as >90
        self._values: dict[int, list[float | None]] = {}
        self._fractions: set[int] = set()  # the columns in which 45% is 0.45
        self._decimal: str | None = None

    @property
    def has_decimal_comma(self) -> bool:
        return self._decimal == ","

    def require(self, name: str, others: Collection[str] = ()) -> int:
        column = self.table.find(name, others)
        if column is None and self.known_settings:  # the name may be spelt as in Optuna's file
            column = self.table.find(name.removeprefix(OPTUNA_PREFIX), others)
        if column is None:
            titles = list(filter(None, self.table.header))
            raise InvalidArgument(f"there is no column {shown(name)}; there are {shown(titles)}")
        return column

    def require_true_values(self, columns: Collection[int]) -> None:
        """Refuse a workbook's cell that does not hold what it seems to, such as one that is struck out."""
        for column, (line, why) in self.table.doubts.items():
            if column in columns:
                raise InvalidArgument(f"row {line}, column {shown(self.table.header[column].strip())}: {why}")

    def settle(self, numeric: Collection[int]) -> None:
        """Given the columns that hold numbers: find the decimal mark, and drop rows of units and of totals."""
        self.is_settled = True
        table = self.table
        if len(table.rows) > 1 and self._is_units(numeric):
            self.notices.append(f"Row {table.lines[0]} was taken for units and skipped.")
            del table.rows[0], table.lines[0]
        cells = (row[column] for row in table.rows[:_DECIMAL_ROWS] for column in numeric)
        texts = {cell for cell in cells if not isinstance(cell, Stored)}
        may_be_comma = table.separator == ";" or any("," in text for text in texts)
        self._decimal = self.options.decimal or numbers.decimal_mark(texts, default=None if may_be_comma else ".")
        summing = footers.count(table.rows, numeric, self.number)
        if summing:
            self.notices.append(f"Rows {shown(table.lines[-summing:])} sum up the others, and were skipped.")
            del table.rows[-summing:], table.lines[-summing:]

    def place(self, row: int, column: int) -> str:
        return f"row {self.table.lines[row]}, column {shown(self.table.header[column].strip())}"

    def placed(self, error: InvalidArgument, row: int, column: int) -> InvalidArgument:
        return InvalidArgument(f"{self.place(row, column)}: {error}", field=error.field, reason=error.reason)

    def number(self, text: str) -> Number:
        return numbers.read(text, "." if isinstance(text, Stored) else self._decimal)

    def written(self, column: int, row: int) -> Number:
        """One of the `values`, with its digits."""
        number = self.number(self.table.rows[row][column])
        return number.as_fraction() if column in self._fractions else number

    def values(self, column: int) -> list[float | None]:
        """None for a blank cell, or one that says that the run failed."""
        if column not in self._values:
            self.require_true_values([column])
            simple = numbers.read_simple(self.table.column(column)) if self._decimal == "." else None
            self._values[column] = self._read(column) if simple is None else simple
        return self._values[column]

    def _read(self, column: int) -> list[float | None]:
        found: list[Number | None] = []
        for row, text in enumerate(self.table.column(column)):
            try:
                found.append(self.number(text))
            except InvalidArgument as error:
                if not is_blank(text) and not says_failed(text):
                    raise self.placed(error, row, column) from None
                found.append(None)
        if self._is_in_fractions(column, found):
            self._fractions.add(column)
            found = [each.as_fraction() if each else None for each in found]
        bounds = [row for row, each in enumerate(found) if each and each.is_bound]
        if bounds:
            self.bounds[column] = bounds
            example = f"{self.table.rows[bounds[0]][column]!r} in {self.place(bounds[0], column)}"
            self.notices.append(
                f"Bounds such as {example} count as their number, and meet no limit that they may break."
            )
        return [each.value if each else None for each in found]

    def _is_in_fractions(self, column: int, found: list[Number | None]) -> bool:
        """Whether 45% means 0.45 here. The column's plain numbers decide, and then how the cell is stored."""
        first = next((row for row, each in enumerate(found) if each and each.is_percent), None)
        if first is None:
            return False
        if self.options.percent:
            return self.options.percent == "fraction"
        largest = max((abs(each.value) for each in found if each and not each.is_percent), default=0)
        has_unit = "%" in self.table.header[column]
        if not (has_unit or largest > _LARGEST_FRACTION or self.is_new):  # a new study has no scale to disagree with
            remedy = 'give percent="number" or percent="fraction"'
            raise InvalidArgument.needing(
                "percent", f"{self.place(first, column)}: 45% could mean 45 or 0.45; {remedy}"
            )
        is_stored = isinstance(self.table.rows[first][column], Stored)
        is_fraction = largest <= _LARGEST_FRACTION if largest else is_stored and not has_unit
        self.notices.append(f"From {self.place(first, column)} on, 45% is read as {0.45 if is_fraction else 45}.")
        return is_fraction

    def _is_units(self, numeric: Collection[int]) -> bool:
        """Whether the first row holds units: words over the numbers, and no cell that a row below repeats."""
        first, *below = self.table.rows[:_UNIT_ROWS]
        over_numbers = [first[column] for column in numeric if not is_blank(first[column])]
        if not over_numbers or any(numbers.looks_numeric(cell) or says_failed(cell) for cell in over_numbers):
            return False
        for column, cell in enumerate(first):
            if not is_blank(cell) and any(row[column] == cell for row in below):
                return False
        may_be_typo = len(numeric) == 1 and over_numbers[0][0].isdigit()  # such as 1O for 10
        return not may_be_typo


def says_failed(text: str) -> bool:
    return plain(text) in _FAILED
