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

SAMPLE = 1_000  # rows that are enough to show what a column holds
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
_TYPOS = 2  # cells that may differ besides, which matters in a short column
_NEARLY_ALL = 0.9  # of a column's cells
_LEAST_COUNT = 6  # rows; a shorter 1, 2, 3 may well be a setting
_FOLLOWS = 0.7  # a rank correlation with a result
_EXPLAINED = 0.5  # of a column's variance, by the settings before it


def is_numeric(texts: list[str]) -> bool:
    """Most cells decide, so that one typo is reported instead of turning a quantity into a category."""
    filled = _filled(texts)
    return _is_most(sum(map(looks_numeric, filled)), len(filled))


def is_record(title: str, texts: list[str]) -> bool:
    """Whether its header says that it only describes the row, or it holds dates or times."""
    words = _words(title)
    is_named_so = _RECORD_TITLE.fullmatch(" ".join(words)) or _RECORD_WORDS.intersection(words)
    return bool(is_named_so) or holds_times(title, texts)


def holds_times(title: str, texts: list[str]) -> bool:
    """Whether most cells are dates, times of day or durations."""
    filled = _filled(texts)
    moments = [text for text in map(plain, filled) if _MOMENT.fullmatch(text)]
    if "time" not in _words(title) and all(map(_RATIO.fullmatch, moments)):
        return False
    return _is_most(len(moments), len(filled))


def names_rows(cells: list[Any]) -> bool:
    """Whether it counts the rows, names them or remarks on a few."""
    count = len(cells)
    if not any(isinstance(cell, str) for cell in cells):
        return count >= _LEAST_COUNT and cells in (list(range(count)), list(range(1, count + 1)))
    distinct = set(cells) - {None}
    is_unique = len(distinct) > max(_NEARLY_ALL * count, _LEAST_ROWS) or len(distinct) > limits.CHOICES
    return is_unique or cells.count(None) > _NEARLY_ALL * count


def is_named_as_measured(title: str) -> bool:
    is_said = re.search(r"\b(measured|observed)\b", plain(title).replace("_", " "))
    return bool(is_said or _MEASURED_WORDS.intersection(_words(title)[-1:]))


def behaves_as_measured(cells: list[Any], settings: Mapping[str, list[Any]], results: Sequence[list[Any]]) -> bool:
    """Whether it seldom repeats, moves with a result, and follows from the other settings, as no free choice does."""
    sampled = range(min(len(cells), SAMPLE))
    rows = [row for row in sampled if all(column[row] is not None for column in (cells, *results))]
    values = np.array([cells[row] for row in rows], dtype=float)
    if len(rows) < _LEAST_ROWS or len(set(values)) < len(rows) / 2:
        return False
    ranks = _ranks(values)
    correlations = [ranks @ _ranks([result[row] for row in rows]) for result in results]
    if max(map(abs, correlations)) < _FOLLOWS:
        return False
    terms = [np.ones(len(rows))]
    for setting in settings.values():
        terms += _terms([setting[row] for row in rows])
    design = np.column_stack(terms)
    if design.shape[1] > len(rows) / 2:
        return False
    weights, _, rank, _ = np.linalg.lstsq(design, ranks)
    unexplained = np.sum((ranks - design @ weights) ** 2) * (len(rows) - 1) / (len(rows) - rank)  # 1 - adjusted R²
    return bool(unexplained < 1 - _EXPLAINED)


def _filled(texts: list[str]) -> list[str]:
    return [text for text in texts[:SAMPLE] if not is_blank(text)]


def _is_most(count: int, total: int) -> bool:
    return count > max(total / 2, _MOSTLY * total - _TYPOS)


def _words(title: str) -> list[str]:
    return re.findall(r"[^\W_]+", _UNIT.sub("", plain(title)))


def _ranks(values: Any) -> Any:
    """Centred and of length 1, so that the product of two is their correlation."""
    ordered = np.sort(values)
    ranks = (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")).astype(float)
    ranks -= ranks.mean()
    return ranks / (np.linalg.norm(ranks) or 1)


def _terms(cells: list[Any]) -> list[Any]:
    """A setting as columns of a regression: its ranks, or an indicator for each common label but the first."""
    if all(isinstance(cell, int | float) for cell in cells):
        return [_ranks(np.array(cells, dtype=float))]
    labels = [label for label, _ in Counter(cells).most_common(_LEAST_ROWS)]
    return [np.array([cell == label for cell in cells], dtype=float) for label in labels[1:]]
