"""Names and choices as text in a cell, and back."""

import json
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress

from bayesopt.errors import InvalidArgument, shown
from bayesopt.space import Choice, Value
from bayesopt.space.values import is_number
from bayesopt.tables.numbers import THREE_DIGITS, Number

_BLANKS = {"", "-", "--", "\u2013", "\u2014", "na", "n/a", "#n/a", "nan", "null", "none"}
_NOT_YET = {"?", "??", "???", "pending", "tbd", "tba", "todo", "to do", "waiting", "running", "in progress", "not yet"}
_LIKE_A_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
_WORDS = {True: ("true", "yes"), False: ("false", "no"), None: ("none", "null", "")}


class Stored(str):
    """A number from a workbook. Its decimal mark is a point, whatever the text cells around it use."""

    __slots__ = ()


def plain(text: str) -> str:
    """Without what people and spreadsheets change freely: letter case, padding, and look-alike characters."""
    return " ".join(unicodedata.normalize("NFKC", text).replace("\u200b", "").replace("\ufeff", "").casefold().split())


def is_blank(text: str) -> bool:
    """Whether it says that there is no value, or none yet."""
    word = text.strip().casefold()
    return word in _BLANKS or word in _NOT_YET


def guarded(text: str) -> str:
    """With an apostrophe before whatever a spreadsheet would take for a formula."""
    return f"'{text}" if _LIKE_A_FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _LIKE_A_FORMULA.match(text) else text


class Choices:
    """A parameter's choices by their spellings. Text that would pass for another choice is written in quotes."""

    def __init__(self, parameter: Choice) -> None:
        self._parameter = parameter
        self._needing_quotes = {str(value) for value in parameter.known if not isinstance(value, str)} | {""}
        self._exact = {self.text(value): value for value in parameter.known}

    def text(self, value: Value) -> str:
        return json.dumps(value) if isinstance(value, str) and value in self._needing_quotes else str(value)

    def value(self, text: str, number: Number | None = None) -> Value:
        """`number` is the text as a number, which a spreadsheet may have rounded to three digits or more."""
        if text in self._exact:
            return self._exact[text]
        found = [value for value in self._parameter.known if plain(text) in _spellings(value)]
        if not found and number is not None:
            found = self._matching(number)
        if len(found) > 1:
            raise InvalidArgument(f"{shown(text)} could be any of {shown(found)}; spell it exactly")
        if found:
            return found[0]
        return self._parameter.accept(text.strip() if number is None else number.value)

    def _matching(self, number: Number) -> list[Value]:
        """The choices that equal the number, or else those that round to it."""
        close = number._replace(tolerance=min(number.tolerance, abs(number.value) / THREE_DIGITS))
        equal = []
        rounded = []
        for value in self._parameter.known:
            other = _as_number(value)
            if other == number.value:
                equal.append(value)
            elif other is not None and close.could_be(other):
                rounded.append(value)
        return equal or rounded


def _spellings(value: Value) -> Iterable[str]:
    return _WORDS[value] if value is None or isinstance(value, bool) else (plain(str(value)),)


def _as_number(value: Value) -> float | None:
    """Text too: a spreadsheet turns the label 007 into 7."""
    if is_number(value) or isinstance(value, str):
        with suppress(ValueError):
            return float(value)
    return None
