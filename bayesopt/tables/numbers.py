"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from bayesopt.errors import InvalidArgument, shown

_SIMPLE = re.compile(r"-?[0-9]+(?:\.([0-9]{1,30})(?:[eE]([-+]?[0-9]{1,2}))?)?")
_SIMPLE_OR_EMPTY = re.compile(r"(?:-?[0-9]{1,30}(?:\.[0-9]{1,30})?(?:[eE][-+]?[0-9]{1,2})?)?")
_NUMBER = re.compile(
    r"(?P<bound>[<>≤≥~]=?)?\s*(?P<sign>[-+]?)(?P<digits>[0-9.,]*[0-9][.,]?|[0-9]{1,3}(?:[ '][0-9]{3})+(?:[.,][0-9]+)?)"
    r"(?:[eE](?P<exponent>[-+]?[0-9]{1,3}))?\s*(?P<percent>%)?"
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
        """Whether rounding could have made this of it. Excel keeps 15 digits, however many it writes."""
        return abs(self.value - stored) <= self.tolerance + 1e-14 * abs(stored) * isinstance(stored, float)


def looks_numeric(text: str) -> bool:
    return bool(_SIMPLE.fullmatch(text) or _match(text))


def decimal_mark(texts: Iterable[str], default: str | None) -> str | None:
    """The one that the numbers show. `default` serves if none does; None means that they disagree."""
    marks = {_decimal_of(match["digits"]) for text in texts if ("," in text or "." in text) and (match := _match(text))}
    marks.discard(None)
    return default if not marks else marks.pop() if len(marks) == 1 else None


def read_simple(texts: list[str]) -> list[float | None] | None:
    """A whole column at once, if each cell is empty or a number as programs write them. Most large files are so."""
    if not all(map(_SIMPLE_OR_EMPTY.fullmatch, texts)):
        return None
    return [(int(text) if text.lstrip("-").isdigit() else float(text)) if text else None for text in texts]


def read(text: str, decimal: str | None) -> Number:
    if decimal == "." and len(text) < 300 and (simple := _SIMPLE.fullmatch(text)):
        if not simple[1]:
            return Number(int(text), 0.5)
        return Number(float(text), 0.5 * 10.0 ** (int(simple[2] or 0) - len(simple[1])))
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
    if not (whole.isdigit() or not whole or _GROUPED[_OTHER[mark]].fullmatch(whole)) or not (fraction or "0").isdigit():
        raise InvalidArgument(f"expected a number, got {shown(text)}")
    whole, exponent = match["sign"] + whole.replace(_OTHER[mark], ""), int(match["exponent"] or 0)
    value = float(f"{whole}.{fraction}e{exponent}") if fraction or exponent else int(whole)
    return Number(value, float(f"0.5e{exponent - len(fraction)}"), bool(match["percent"]), bool(match["bound"]))


def _match(text: str) -> re.Match[str] | None:
    return _NUMBER.fullmatch(text.translate(_TYPOGRAPHY).strip().removeprefix("'")) if len(text) < 300 else None


def _decimal_of(digits: str) -> str | None:
    """The mark that must be the decimal one. None if there is none, or for 1,234, which could be either."""
    marks = [character for character in digits if character in ".,"]
    if len(marks) > 1:
        return marks[-1] if marks[0] != marks[-1] else _OTHER[marks[0]]
    return marks[0] if marks and not _GROUPED[marks[0]].fullmatch(digits) else None
