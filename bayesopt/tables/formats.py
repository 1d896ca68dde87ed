"""What a workbook's number means under the format that it is shown in."""

import re
from collections.abc import Callable
from datetime import datetime, time, timedelta
from functools import partial

from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import from_excel

from bayesopt.tables.cells import Stored

# Quoted text, an escaped character, padding, or a colour or condition: none of these acts on the number.
_INERT = re.compile(r'"[^"]*"|\\.|[_*].|\[[^\]]*\]')
_SECTION = re.compile(rf"((?:{_INERT.pattern}|[^;])*)(?:;|$)")
_BOUND = re.compile(r'(?:\[[^\]]*\])*["\\]?([<>≤≥]=?)')  # a section that shows 90 as >90
_THOUSANDS = re.compile(r"[0#?],+(?![0#?,])")  # a comma after the last digit divides by 1,000


class Format:
    """A format's code has up to three sections: for positive numbers, for negative ones and for zero."""

    def __init__(self, code: str, epoch: datetime) -> None:
        sections = _SECTION.findall(code)[:3]
        acting = _INERT.sub("", code)
        self.doubt = ""  # why what is shown and what is stored cannot both be believed
        if code and not code.strip(";"):
            self.doubt = "has a format that hides its value; clear the cell or its format"
        elif _THOUSANDS.search(acting) and not is_date_format(code):
            self.doubt = "is shown in thousands, so its size is unclear; give it a plain format"
        self.text: Callable[[str], str] = _plain
        if is_date_format(code):
            self.text = partial(_date, epoch, is_timedelta_format(code))
        elif re.fullmatch("00+", code):
            self.text = partial(_padded, len(code))
        elif "%" in acting or any(map(_BOUND.match, sections)):
            self.text = partial(_decorated, sections)


def _plain(stored: str) -> str:
    """Excel stores 0.1 as 0.10000000000000001, and 8.2 as 8.1999999999999993."""
    has_noise = ("0000" in stored or "9999" in stored) and "." in stored
    return Stored(float(stored) if has_noise else stored)


def _padded(width: int, stored: str) -> str:
    return Stored(stored.zfill(width)) if stored.isdigit() else _plain(stored)


def _decorated(sections: list[str], stored: str) -> str:
    """A bare % shows a hundred times the number. One in quotes is only a unit."""
    value = float(stored)
    section = _section_for(value, sections)
    digits = f"{100 * value:.14g}%" if "%" in _INERT.sub("", section) else _plain(stored)
    bound = _BOUND.match(section)
    return Stored(bound[1] + digits if bound else digits)


def _section_for(value: float, sections: list[str]) -> str:
    """The first one stands in for any that is missing or empty."""
    if value > 0:
        return sections[0]
    index = 1 if value < 0 else 2
    return sections[index] if index < len(sections) and sections[index] else sections[0]


def _date(epoch: datetime, is_duration: bool, stored: str) -> str:
    try:
        moment: object = from_excel(float(stored), epoch, is_duration)
    except (OverflowError, ValueError):
        return "#####"  # as a spreadsheet shows a date out of range
    if isinstance(moment, timedelta):
        minutes, seconds = divmod(round(moment.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(moment, datetime) and moment.time() == time():
        return str(moment.date())
    return str(moment)
