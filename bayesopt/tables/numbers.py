"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from bayesopt.errors import InvalidArgument, shown

SPREADSHEET_TOLERANCE = 1e-8  # relative; so many digits survive being opened and saved
THREE_DIGITS = 200  # a number with so many is at least this many times its tolerance
_LONGEST = 300  # characters; with more digits a number could overflow a float
_EXCEL_PRECISION = 1e-14  # relative; Excel keeps 15 digits, however many it writes

# The simple forms are those that programs write, and take a fast path.
_SIMPLE = re.compile(r"-?[0-9]+(?:\.(?P<fraction>[0-9]{1,30})(?:[eE](?P<exponent>[-+]?[0-9]{1,2}))?)?")
_SIMPLE_OR_EMPTY = re.compile(r"(?:-?[0-9]{1,30}(?:\.[0-9]{1,30})?(?:[eE][-+]?[0-9]{1,2})?)?")
_NUMBER = re.compile(
    r"""
    (?P<bound>[<>≤≥~]=?)? \s*
    (?P<sign>[-+]?)
    (?P<digits>
        [0-9.,]*[0-9][.,]?  # 1,234.5 or 1.234,5
      | [0-9]{1,3}(?:[ '][0-9]{3})+(?:[.,][0-9]+)?  # 1 234,5 or 1'234.5
    )
    (?:[eE](?P<exponent>[-+]?[0-9]{1,3}))? \s*
    (?P<percent>%)?
    """,
    re.VERBOSE,
)
_FULL_WIDTH = {chr(ord(character) + 0xFEE0): character for character in "0123456789.,+-%"}
_TYPOGRAPHY = str.maketrans(_FULL_WIDTH | {"\u2212": "-", "\u00a0": " ", "\u202f": " ", "\u2009": " ", "\u2019": "'"})
_GROUPED = {mark: re.compile(rf"[1-9][0-9]{{0,2}}(\{mark}[0-9]{{3}})+") for mark in ".,"}
_OTHER = {".": ",", ",": "."}


class Number(NamedTuple):
    value: float  # an int, if it is written as one
    tolerance: float  # half a unit of its last digit
    is_percent: bool = False
    is_bound: bool = False  # written as >90 or the like

    def as_fraction(self) -> "Number":
        if not self.is_percent:
            return self
        return self._replace(value=float(f"{self.value / 100:.15g}"), tolerance=self.tolerance / 100)

    def could_be(self, stored: float) -> bool:
        """Whether this could be the stored number, rounded."""
        lost = _EXCEL_PRECISION * abs(stored) if isinstance(stored, float) else 0.0
        return abs(self.value - stored) <= self.tolerance + lost


def looks_numeric(text: str) -> bool:
    return bool(_SIMPLE.fullmatch(text) or _match(text))


def decimal_mark(texts: Iterable[str], default: str | None) -> str | None:
    """The one that the numbers show. `default` serves if none does; None means that they disagree."""
    matches = (_match(text) for text in texts if "," in text or "." in text)
    marks = {_decimal_of(match["digits"]) for match in matches if match}
    marks.discard(None)
    if not marks:
        return default
    return marks.pop() if len(marks) == 1 else None


def read_simple(texts: list[str]) -> list[float | None] | None:
    """A whole column at once, if each cell is empty or a number as programs write them. Most large files are so."""
    if not all(map(_SIMPLE_OR_EMPTY.fullmatch, texts)):
        return None
    values: list[float | None] = []
    for text in texts:
        if not text:
            values.append(None)
        elif text.lstrip("-").isdigit():
            values.append(int(text))
        else:
            values.append(float(text))
    return values


def read(text: str, decimal: str | None) -> Number:
    """`decimal` is the sheet's decimal mark, if it is known. It decides only what the text itself leaves open."""
    simple = _SIMPLE.fullmatch(text) if decimal == "." and len(text) < _LONGEST else None
    if simple:
        if not simple["fraction"]:
            return Number(int(text), 0.5)
        last_place = int(simple["exponent"] or 0) - len(simple["fraction"])
        return Number(float(text), 0.5 * 10.0**last_place)
    match = _match(text)
    if match is None:
        raise InvalidArgument(f"expected a number, got {shown(text)}")
    digits = re.sub("[ ']", "", match["digits"])
    mark = _decimal_of(digits) or (decimal if "," in digits or "." in digits else ".")
    if mark is None:
        remedy = 'give decimal="." or decimal=","'
        raise InvalidArgument.needing(
            "decimal", f"{shown(text)} could have a decimal mark or a thousands one; {remedy}"
        )
    whole, _, fraction = digits.partition(mark)
    thousands = _OTHER[mark]
    is_whole_valid = not whole or whole.isdigit() or _GROUPED[thousands].fullmatch(whole)
    is_fraction_valid = not fraction or fraction.isdigit()
    if not (is_whole_valid and is_fraction_valid):
        raise InvalidArgument(f"expected a number, got {shown(text)}")
    whole = match["sign"] + whole.replace(thousands, "")
    exponent = int(match["exponent"] or 0)
    value = float(f"{whole}.{fraction}e{exponent}") if fraction or exponent else int(whole)
    return Number(value, float(f"0.5e{exponent - len(fraction)}"), bool(match["percent"]), bool(match["bound"]))


def _match(text: str) -> re.Match[str] | None:
    if len(text) >= _LONGEST:
        return None
    return _NUMBER.fullmatch(text.translate(_TYPOGRAPHY).strip().removeprefix("'"))


def _decimal_of(digits: str) -> str | None:
    """The mark that must be the decimal one. None if there is none, or for 1,234, which could be either."""
    marks = [character for character in digits if character in ".,"]
    if len(marks) > 1:
        return marks[-1] if marks[0] != marks[-1] else _OTHER[marks[0]]
    return marks[0] if marks and not _GROUPED[marks[0]].fullmatch(digits) else None
