"""A first look at a sheet, so that a person can say what each column is."""

from itertools import islice
from typing import NamedTuple

from bayesopt.study import Definition
from bayesopt.tables import roles, table
from bayesopt.tables.cells import is_blank, plain

_EXAMPLES = 3
_EXAMPLE_LENGTH = 60
_SAMPLE = 1_000  # rows
_OURS = ("trial", "state", "note", "tags")


class Column(NamedTuple):
    title: str
    examples: list[str]
    numeric: bool
    role: str  # a guess: setting, result or record
    match: str  # the study's name for it, if any


def columns(content: bytes, sheet: str, encoding: str, definition: Definition | None) -> list[Column]:
    found = table.read(content, table.likely_header(content, sheet, encoding), sheet, encoding)
    del found.rows[_SAMPLE:]
    declared = [*definition.space, *definition.metrics] if definition else []
    matches = {found.find(name, declared): name for name in declared}
    listed = [
        _column(title, found.column(place), matches.get(place, ""))
        for place, title in enumerate(found.header)
        if title.strip() and place not in found.hidden_columns
    ]
    return _with_a_result(listed)


def _column(title: str, texts: list[str], match: str) -> Column:
    filled = [text for text in texts if not is_blank(text)]
    examples = [text[:_EXAMPLE_LENGTH] for text in islice(dict.fromkeys(filled), _EXAMPLES)]
    is_numeric = roles.is_numeric(texts)
    is_counter = filled == [str(row) for row in range(1, len(filled) + 1)]
    is_label = not is_numeric and roles.names_rows([None if is_blank(text) else text for text in texts])
    if plain(title) in _OURS or is_counter or is_label or roles.is_record(title, texts):
        return Column(title, examples, is_numeric, "record", match)
    role = "result" if is_numeric and roles.is_named_as_measured(title) else "setting"
    return Column(title, examples, is_numeric, role, match)


def _with_a_result(listed: list[Column]) -> list[Column]:
    """What follows the first result was measured too. If none is named like one, it is the last number."""
    numeric = [place for place, each in enumerate(listed) if each.numeric and each.role != "record"]
    results = [place for place in numeric if listed[place].role == "result"] or numeric[-1:]
    has_settings_before = bool(results) and any(each.role == "setting" for each in listed[: results[0]])
    measured = [place for place in numeric if place >= results[0]] if has_settings_before else results
    return [each._replace(role="result") if place in measured else each for place, each in enumerate(listed)]
