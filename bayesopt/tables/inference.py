"""A study's definition, from the columns of a sheet."""

import math
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from bayesopt import limits
from bayesopt.errors import InvalidArgument, shown
from bayesopt.space import Categorical, Float, Int, Parameter, Range, Space
from bayesopt.study import Definition
from bayesopt.tables.cells import is_blank, plain
from bayesopt.tables.numbers import looks_numeric
from bayesopt.tables.sheet import Sheet

_OURS = ("trial", "state", "note")


def definition(sheet: Sheet) -> Definition:
    table, options = sheet.table, sheet.options
    named = {role: list(map(sheet.require, getattr(options, role))) for role in ("minimize", "maximize", "track")}
    measured = [column for columns in named.values() for column in columns]
    names = {column: " ".join(title.split()) for column, title in enumerate(table.header) if title.strip()}
    skipped = {*_OURS, *(plain(f"{names[column]} stderr") for column in measured)}
    settings = [column for column, name in names.items() if column not in measured and plain(name) not in skipped]
    numeric = [column for column in settings if _is_numeric(table.column(column))]
    sheet.settle([*numeric, *measured])
    if not table.rows:
        raise InvalidArgument("the file has a header and no rows to infer a study from")

    values: dict[str, list[Any]] = {}
    for column in settings:
        sheet.require(names[column])  # refuses a name that stands twice
        cells = _values(sheet, column) if column in numeric else _labels(table.column(column))
        if why := _why_no_setting(cells):
            sheet.notices.append(f"Column {shown(names[column])} was left out: {why}.")
        else:
            values[names[column]] = cells
    space, tracked = {}, [names[column] for column in named["track"]]
    for name, cells in values.items():
        when = _condition(cells, values) if None in cells else {}
        if when or None not in cells or any(isinstance(cell, str) for cell in cells):
            space[name] = replace(_parameter([cell for cell in cells if cell is not None or not when]), when=when)
        else:
            tracked.append(name)
            sheet.notices.append(f"Column {shown(name)} has blanks, so it is tracked as a measurement, not a setting.")
    if not space:
        raise InvalidArgument("found no column of settings besides the results")
    minimize, maximize = (tuple(names[column] for column in named[role]) for role in ("minimize", "maximize"))
    space, constraints = _as_mixture(space, values)
    return Definition(Space(space), minimize, maximize, constraints, track=tuple(tracked))


def _is_numeric(texts: list[str]) -> bool:
    """Most cells decide, so that one typo is reported instead of turning a quantity into a category."""
    filled = [text for text in texts[:1000] if not is_blank(text)]
    return sum(map(looks_numeric, filled)) > max(len(filled) / 2, 0.8 * len(filled) - 2)


def _values(sheet: Sheet, column: int) -> list[Any]:
    return [number and number.value for number in sheet.numbers(column)]


def _labels(texts: list[str]) -> list[Any]:
    """Spellings that differ only in case or padding are one label, spelt the commonest way."""
    counts, spelling = Counter(texts), dict[str, Any]({"": None, "true": True, "false": False})
    for text, _ in counts.most_common():
        spelling.setdefault(plain(text), " ".join(text.split()))
    labels = {text: spelling[plain(text)] for text in counts}
    return [labels[text] for text in texts]


def _why_no_setting(cells: list[Any]) -> str:
    distinct = set(cells) - {None}
    if not distinct:
        return "it is empty"
    if any(isinstance(cell, str) for cell in distinct):
        is_unique = len(distinct) > min(max(0.9 * len(cells), 12), limits.CHOICES)
        return "it looks like names or remarks" if is_unique or cells.count(None) > 0.9 * len(cells) else ""
    is_counter = len(cells) > 5 and cells in (list(range(len(cells))), list(range(1, len(cells) + 1)))
    return "it counts the rows" if is_counter else ""


def _parameter(cells: list[Any]) -> Parameter:
    if any(cell is None or isinstance(cell, str | bool) for cell in cells):
        return Categorical(sorted(set(cells), key=str))
    low, high = min(cells), max(cells)
    is_log = bool(low > 0 and high >= 50 * low and np.median(cells) < 0.25 * high)
    return (Int if all(isinstance(cell, int) for cell in cells) else Float)(low, high, log=is_log)


def _condition(cells: list[Any], values: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """A column of labels whose values say exactly where this one is filled."""
    for parent, labels in values.items():
        if all(isinstance(label, str | bool) for label in labels):
            filled = {label for label, cell in zip(labels, cells, strict=True) if cell is not None}
            if not any(label in filled for label, cell in zip(labels, cells, strict=True) if cell is None):
                return {parent: sorted(filled, key=str)}
    return {}


def _as_mixture(
    space: dict[str, Parameter], values: dict[str, list[Any]]
) -> tuple[dict[str, Parameter], tuple[str, ...]]:
    """If all the amounts, or all those in percent, total 100 or 1 in every row, new points must too."""
    amounts = {name: each for name, each in space.items() if isinstance(each, Range) and not (each.when or "`" in name)}
    for parts in (list(amounts), [name for name in amounts if "%" in name]):
        totals = np.sum([values[name] for name in parts], axis=0, dtype=float)
        for total in (100, 1) if len(parts) > 1 and len(totals) > 2 else ():
            if all(math.isclose(each, total, rel_tol=0.005) for each in totals):
                linear = {name: Float(amounts[name].low, amounts[name].high) for name in parts}
                terms = " + ".join(name if name.isidentifier() else f"`{name}`" for name in parts)
                return space | linear, (f"{terms} == {total}",)
    return space, ()
