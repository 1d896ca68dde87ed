"""Which of a new sheet's columns were set, which were measured, and which are only records.

A measurement that is taken for a setting would be suggested as if it could be dialled in. So only the columns before
the first result are settings, unless there are none, and one of those that looks measured is asked about.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bayesopt import limits
from bayesopt.tables.cells import is_blank, plain
from bayesopt.tables.numbers import looks_numeric

_SAMPLE = 1_000  # rows that are enough to show what a column holds
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"([0-2]?[0-9]|3[01])"
_DATE = (
    rf"[0-9]{{4}}[-/.][01]?[0-9][-/.]{_DAY}|{_DAY}[-/.]{_DAY}[-/.]([0-9]{{2}}){{1,2}}"
    rf"|{_DAY}[-. ]+{_MONTH}([- ][0-9]{{2,4}})?|{_MONTH}[- ]{_DAY}(,? [0-9]{{4}})?"
)
_TIME = r"[0-9]{1,3}:[0-5][0-9](:[0-5][0-9])?(\.[0-9]+)?( ?[ap]m)?( ?(z|utc|[-+][0-9:]{2,5}))?"
_MOMENT = re.compile(rf"({_DATE})(,?[ t]{_TIME})?|([0-9]+ days? )?{_TIME}")
_RATIO = re.compile(r"[1-9][0-9]*:[1-9][0-9]")  # 1:10 is no time of day, unless its header says so
_UNIT = re.compile(r"\(.*?\)|\[.*?\]|\bin\b.*|%")
_RECORD_WORDS = {"date", "timestamp", "comment", "comments", "remark", "remarks", "notes"}
_RECORD_TITLE = re.compile(r"id|operator|(.* )?(run|reaction|experiment|sample|vial|plate|batch|lot) (id|no|number)")
_MEASURED_WORDS = {
    *("yield", "yld", "conversion", "selectivity", "purity", "impurity", "ee", "ton", "tof"),
    *("loss", "accuracy", "acc", "auc", "f1", "error", "rmse", "mse", "mae", "score", "result", "response"),
}
_LEAST_ROWS = 12  # fewer show no pattern
_MOSTLY = 0.8  # of a column's cells
_FOLLOWS = 0.7  # a rank correlation with a result
_EXPLAINED = 0.5  # of a column's variance, by the settings before it


def is_numeric(texts: list[str]) -> bool:
    """Most cells decide, so that one typo is reported instead of turning a quantity into a category."""
    filled = [text for text in texts[:_SAMPLE] if not is_blank(text)]
    return sum(map(looks_numeric, filled)) > max(len(filled) / 2, _MOSTLY * len(filled) - 2)


def is_record(title: str, texts: list[str]) -> bool:
    """Whether it holds dates or times, or its header says that it only describes the row."""
    words = _words(title)
    if _RECORD_TITLE.fullmatch(" ".join(words)) or _RECORD_WORDS.intersection(words):
        return True
    filled = [plain(text) for text in texts[:_SAMPLE] if not is_blank(text)]
    moments = [text for text in filled if _MOMENT.fullmatch(text)]
    if "time" not in words and all(map(_RATIO.fullmatch, moments)):
        return False
    return len(moments) > max(len(filled) / 2, _MOSTLY * len(filled) - 2)


def names_rows(cells: list[Any]) -> bool:
    """Whether it counts the rows, names them or remarks on a few."""
    if not any(isinstance(cell, str) for cell in cells):
        return len(cells) > 5 and cells[0] in (0, 1) and cells == list(range(int(cells[0]), int(cells[0]) + len(cells)))
    distinct = set(cells) - {None}
    is_unique = len(distinct) > min(max(0.9 * len(cells), _LEAST_ROWS), limits.CHOICES)
    return is_unique or cells.count(None) > 0.9 * len(cells)


def is_named_as_measured(title: str) -> bool:
    is_said = re.search(r"\b(measured|observed)\b", plain(title).replace("_", " "))
    return bool(is_said or _MEASURED_WORDS.intersection(_words(title)[-1:]))


def behaves_as_measured(cells: list[Any], settings: Mapping[str, list[Any]], results: Sequence[list[Any]]) -> bool:
    """Whether it seldom repeats, moves with a result, and follows from the other settings, as no free choice does."""
    rows = [row for row in range(min(len(cells), _SAMPLE)) if all(each[row] is not None for each in (cells, *results))]
    values = np.array([cells[row] for row in rows], dtype=float)
    if len(rows) < _LEAST_ROWS or len(set(values)) < len(rows) / 2:
        return False
    ranks = _ranks(values)
    correlations = [ranks @ _ranks([result[row] for row in rows]) for result in results]
    if max(map(abs, correlations)) < _FOLLOWS:
        return False
    terms = [term for each in settings.values() for term in _terms([each[row] for row in rows])]
    design = np.column_stack([np.ones(len(rows)), *terms])
    if design.shape[1] > len(rows) / 2:
        return False
    weights, _, rank, _ = np.linalg.lstsq(design, ranks)
    unexplained = np.sum((ranks - design @ weights) ** 2) * (len(rows) - 1) / (len(rows) - rank)
    return bool(unexplained < 1 - _EXPLAINED)


def _words(title: str) -> list[str]:
    return re.findall(r"[^\W_]+", _UNIT.sub("", plain(title)))


def _ranks(values: Any) -> Any:
    """Centred and of length 1, so that the product of two is their correlation."""
    ordered = np.sort(values)
    ranks = (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")).astype(float)
    ranks -= ranks.mean()
    return ranks / (np.linalg.norm(ranks) or 1)


def _terms(cells: list[Any]) -> list[Any]:
    if all(isinstance(cell, int | float) for cell in cells):
        return [_ranks(np.array(cells, dtype=float))]
    labels = [label for label, _ in Counter(cells).most_common(_LEAST_ROWS)]
    return [np.array([cell == label for cell in cells], dtype=float) for label in labels[1:]]
