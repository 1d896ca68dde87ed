"""A study's definition, from the columns of a sheet."""

from collections import Counter
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from bayesopt import limits
from bayesopt.errors import InvalidArgument, shown
from bayesopt.space import Categorical, Float, Int, Parameter, Range, Space
from bayesopt.study import Definition
from bayesopt.tables import attrs, mixtures, roles
from bayesopt.tables.cells import is_blank, plain
from bayesopt.tables.numbers import looks_numeric
from bayesopt.tables.sheet import Sheet

_STANDARD = ("trial", "state", "note")  # the columns that every export has
_LOG_SPAN = 50  # values that span this factor get a log scale,
_LOG_MEDIAN = 0.25  # if half of them lie below this share of the highest


def definition(sheet: Sheet) -> Definition:
    """Columns that it leaves out are kept as attrs."""
    table = sheet.table
    names = {column: " ".join(title.split()) for column, title in enumerate(table.header) if title.strip()}
    named = _named(sheet)
    results = named["minimize"] + named["maximize"] + named["track"]
    first_result = min(results)
    chosen = named["vary"] or [column for column in sheet.known_settings if column in names and column not in results]
    candidates = chosen or _candidates(sheet, names, results)
    numeric = [column for column in candidates if roles.is_numeric(table.column(column))]
    sheet.settle([*numeric, *results])
    _drop_loose_rows(sheet, [column for column in numeric if chosen or column < first_result], results)
    if not table.rows:
        raise InvalidArgument("the file has a header and no rows to infer a study from")

    leading = (_cells(sheet, column, numeric) for column in candidates if column < first_result)
    has_results_first = not chosen and all(map(_says_nothing, leading))
    settings_end = len(table.header) if chosen or has_results_first else first_result
    values: dict[str, list[Any]] = {}  # of the columns that may be settings
    trailing = []  # the names of the columns of numbers after those
    for column in candidates:
        if column > settings_end and column not in numeric:
            continue
        sheet.require(names[column])  # refuses a name that stands twice
        cells = _cells(sheet, column, numeric)
        if _is_empty(cells) or (not chosen and roles.names_rows(cells)):
            continue
        if column > settings_end:
            trailing.append(names[column])
        else:
            values[names[column]] = cells

    space = _space(values)
    _require_settings(sheet, space, [names[column] for column in named["vary"]])
    found = mixtures.find({name: values[name] for name, each in space.items() if _is_amount(name, each)})
    parts = [part for mixture in found for part in mixture.parts]
    if not chosen:
        towards_results = reversed(space) if has_results_first else space
        settings = {name: values[name] for name in towards_results}
        _require_no_measurement(settings, parts, list(map(sheet.values, results)))
    if has_results_first:
        sheet.notices.append(
            f"The results come first, so the columns {shown(list(space))} are taken for the settings. "
            "If any was measured, name it with track=."
        )
    with_blanks = [name for name in values if name not in space]
    tracked = _tracked(sheet, with_blanks + trailing, len(results))
    space |= {part: _linear(values[part]) for part in parts}
    return Definition(
        Space(space),
        minimize=tuple(names[column] for column in named["minimize"]),
        maximize=tuple(names[column] for column in named["maximize"]),
        constraints=tuple(map(_constraint, found)),
        track=(*(names[column] for column in named["track"]), *tracked),
    )


def _tracked(sheet: Sheet, measured: list[str], result_count: int) -> list[str]:
    """As many of the measured columns as the limit on metrics leaves room for."""
    room = max(limits.METRICS - result_count, 0)
    tracked = measured[:room]
    if tracked:
        sheet.notices.append(
            f"The columns {shown(tracked)} follow a result or have blanks, so they are tracked as measurements. "
            "If any was set, name all the settings with vary=."
        )
    return tracked


def _cells(sheet: Sheet, column: int, numeric: list[int]) -> list[Any]:
    return sheet.values(column) if column in numeric else _labels(sheet.table.column(column))


def _is_empty(cells: list[Any]) -> bool:
    return cells.count(None) == len(cells)


def _says_nothing(cells: list[Any]) -> bool:
    """Whether the column is empty, or only tells the rows apart."""
    return _is_empty(cells) or roles.names_rows(cells)


def _named(sheet: Sheet) -> dict[str, list[int]]:
    """By option, the columns that it names."""
    options = ("minimize", "maximize", "track", "vary")
    named = {option: list(map(sheet.require, getattr(sheet.options, option))) for option in options}
    for column in named["vary"]:
        if any(column in named[option] for option in options if option != "vary"):
            raise InvalidArgument(f"column {shown(sheet.table.header[column])} is named as a setting and as a result")
    return named


def _candidates(sheet: Sheet, names: dict[int, str], results: list[int]) -> list[int]:
    """The columns that may be settings or measurements."""
    table = sheet.table
    skipped = {*_STANDARD, *(plain(f"{name} stderr") for name in names.values())}
    is_export = set(_STANDARD) <= set(table.header) and table.header.index("note") > max(results)
    end = table.header.index("note") if is_export else len(table.header)  # an export has its attrs after that
    return [
        column
        for column, name in names.items()
        if column < end
        and column not in results
        and column not in table.hidden_columns
        and plain(name) not in skipped
        and not name.endswith(attrs.SUFFIX)
        and not roles.is_record(name, table.column(column))
    ]


def _drop_loose_rows(sheet: Sheet, settings: list[int], results: list[int]) -> None:
    """A row with no result and missing settings, such as a footnote, must not make those look like measurements."""
    table = sheet.table
    outcomes = [*results, *(column for column, title in enumerate(table.header) if plain(title) == "state")]
    is_open = [all(is_blank(row[column]) for column in outcomes) for row in table.rows]
    if not any(is_open):
        return
    done = [row for row, row_is_open in zip(table.rows, is_open, strict=True) if not row_is_open]
    needed = [column for column in settings if not any(is_blank(row[column]) for row in done)]
    is_loose = [
        row_is_open and any(not looks_numeric(row[column]) for column in needed)
        for row, row_is_open in zip(table.rows, is_open, strict=True)
    ]
    if done and any(is_loose):
        lines = list(compress(table.lines, is_loose))
        sheet.notices.append(f"Rows {shown(lines)} lack both a result and some settings, and were left out.")
        table.keep([not each for each in is_loose])


def _space(values: dict[str, list[Any]]) -> dict[str, Parameter]:
    """Without the columns of numbers whose blanks nothing explains."""
    space = {}
    for name, cells in values.items():
        has_blanks = None in cells
        when = _condition(cells, values) if has_blanks else {}
        if when:
            space[name] = replace(_parameter([cell for cell in cells if cell is not None]), when=when)
        elif not has_blanks or any(isinstance(cell, str) for cell in cells):
            space[name] = _parameter(cells)
    return space


def _require_settings(sheet: Sheet, space: dict[str, Parameter], wanted: list[str]) -> None:
    for name in wanted:
        if name not in space:
            column = sheet.require(name)
            row = sheet.values(column).index(None)
            raise InvalidArgument(f"{sheet.place(row, column)} is blank, and a setting needs a value in every row")
    if not space:
        titles = shown([title for title in sheet.table.header if title.strip()])
        raise InvalidArgument.needing("vary", f"found no settings. Which of {titles} were set? Name each with vary=")


def _require_no_measurement(values: dict[str, list[Any]], parts: list[str], results: list[list[Any]]) -> None:
    """`parts` of a mixture follow from each other, and are settings all the same."""
    numeric = [name for name, cells in values.items() if not any(isinstance(cell, str | bool) for cell in cells)]
    suspects = [name for name in numeric if name not in parts and roles.is_named_as_measured(name)]
    others = {name: cells for name, cells in values.items() if name not in suspects}
    while len(others) > 1:
        name, cells = others.popitem()  # a measurement would stand next to the results
        if name not in numeric or name in parts or not roles.behaves_as_measured(cells, others, results):
            break
        suspects.append(name)
    if suspects:
        raise InvalidArgument.needing(
            "vary",
            f"were the columns {shown(suspects)} set, or measured? "
            "They stand among the settings, but look like results. "
            "Name each measurement with track=, or all the settings with vary=",
        )


def _labels(texts: list[str]) -> list[Any]:
    """Spellings that differ only in case or padding are one label, spelt the commonest way."""
    counts = Counter(texts)
    spelling: dict[str, Any] = {"": None, "true": True, "false": False}
    for text, _ in counts.most_common():
        spelling.setdefault(plain(text), " ".join(text.split()))
    labels = {text: spelling[plain(text)] for text in counts}
    return [labels[text] for text in texts]


def _parameter(cells: list[Any]) -> Parameter:
    kinds = set(map(type, cells))
    if not kinds <= {int, float}:
        return Categorical(sorted(set(cells), key=str))
    low = min(cells)
    high = max(cells)
    is_log = bool(low > 0 and high >= _LOG_SPAN * low and np.median(cells) < _LOG_MEDIAN * high)
    return Int(low, high, log=is_log) if kinds == {int} else Float(low, high, log=is_log)


def _condition(cells: list[Any], values: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """A column of labels whose values say exactly where this one is filled."""
    for parent, labels in values.items():
        if all(isinstance(label, str | bool) for label in labels):
            where_filled = {label for label, cell in zip(labels, cells, strict=True) if cell is not None}
            where_blank = {label for label, cell in zip(labels, cells, strict=True) if cell is None}
            if where_filled.isdisjoint(where_blank):
                return {parent: sorted(where_filled, key=str)}
    return {}


def _is_amount(name: str, parameter: Parameter) -> bool:
    return isinstance(parameter, Range) and not parameter.when and "`" not in name  # no constraint could name it


def _linear(cells: list[Any]) -> Parameter:
    """A part of a mixture. Columns of 0 and 1 pick one of several things, and stay whole."""
    return Int(0, 1) if set(cells) == {0, 1} else Float(min(cells), max(cells))


def _constraint(mixture: mixtures.Mixture) -> str:
    terms = [name if name.isidentifier() else f"`{name}`" for name in mixture.parts]
    return f"{' + '.join(terms)} == {mixture.total}"
