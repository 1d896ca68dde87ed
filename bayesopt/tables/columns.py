"""A first look at a sheet, so that a person can say what each column is."""

from itertools import islice
from typing import NamedTuple

from bayesopt.errors import InvalidArgument
from bayesopt.study import Definition
from bayesopt.tables import roles, table
from bayesopt.tables.cells import is_blank, plain
from bayesopt.tables.numbers import looks_numeric
from bayesopt.tables.sheet import Options, Sheet

_EXAMPLES = 3
_EXAMPLE_LENGTH = 60
_STANDARD = ("trial", "state", "note", "tags")  # an import reads these columns in its own way


class Column(NamedTuple):
    title: str
    examples: list[str]
    numeric: bool
    role: str  # a guess: setting, result or record
    match: str  # the study's name for it, if any


def columns(content: bytes, worksheet: str, encoding: str, definition: Definition | None) -> list[Column]:
    """The visible ones that have a title. As in an import, rows of units and of totals do not count."""
    found = table.read(content, table.likely_header(content, worksheet, encoding), worksheet, encoding)
    titles = list(found.header)  # as the file has them; a Sheet changes some
    sheet = Sheet(found, Options(), is_new=True)
    places = [place for place, title in enumerate(titles) if title.strip() and place not in found.hidden_columns]
    numeric = {place for place in places if _holds_numbers(titles[place], _sample(sheet, place))}
    sheet.settle(numeric)

    declared = [*definition.space, *definition.metrics] if definition else []
    matches = {place: name for name, place in found.find_each(declared, declared).items()}
    listed = []
    for place in places:
        texts = _sample(sheet, place)
        role = "record" if place in sheet.ignored else _role(sheet, titles[place], texts, place in numeric)
        listed.append(Column(titles[place], _examples(texts), place in numeric, role, matches.get(place, "")))
    return _with_results(listed)


def _sample(sheet: Sheet, place: int) -> list[str]:
    return [row[place] for row in sheet.table.rows[: roles.SAMPLE]]


def _holds_numbers(title: str, texts: list[str]) -> bool:
    return roles.is_numeric(texts) and not roles.holds_times(title, texts)  # 01.03.2026 looks like a number


def _examples(texts: list[str]) -> list[str]:
    different = dict.fromkeys(text for text in texts if not is_blank(text))
    return [text[:_EXAMPLE_LENGTH] for text in islice(different, _EXAMPLES)]


def _role(sheet: Sheet, title: str, texts: list[str], is_numeric: bool) -> str:
    """As far as the column alone shows it."""
    if plain(title) in _STANDARD or roles.is_record(title, texts):
        return "record"
    if not is_numeric:
        labels = [None if is_blank(text) else text for text in texts]
        return "setting" if any(labels) and not roles.names_rows(labels) else "record"
    if _counts_rows(sheet, texts):
        return "record"
    return "result" if roles.is_named_as_measured(title) else "setting"


def _counts_rows(sheet: Sheet, texts: list[str]) -> bool:
    try:
        values = [sheet.number(text).value for text in texts if looks_numeric(text)]
    except InvalidArgument:
        return False
    return values == list(range(1, len(values) + 1)) or roles.names_rows(values)


def _with_results(listed: list[Column]) -> list[Column]:
    """Numbers that follow the settings and a result were measured too. If no column is named so, the last one was."""
    numeric = [place for place, each in enumerate(listed) if each.numeric and each.role != "record"]
    if not numeric:
        return listed
    first = next((place for place in numeric if listed[place].role == "result"), numeric[-1])
    has_settings_before = any(each.role == "setting" for each in listed[:first])
    measured = {place for place in numeric if place >= first} if has_settings_before else {first}
    return [each._replace(role="result") if place in measured else each for place, each in enumerate(listed)]
