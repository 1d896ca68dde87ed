"""Which observed trials are best. Only feasible ones ever are."""

import numpy as np

from bayesopt.gp.arrays import Rows
from bayesopt.optimizer.hypervolume import is_nondominated
from bayesopt.surrogate.history import History

_NO_RESULT = 1e308  # worse than any loss, and finite so that it can be subtracted from itself


def best(history: History, metric: str, count: int = 1) -> list[int]:
    """Trial numbers, best first; of equals, the earlier. With no metric, the safest first."""
    losses = history.losses(metric) if metric else -history.margins()
    rows = np.flatnonzero(history.feasible & ~np.isnan(losses))
    if len(rows) > count:  # so that a long study is not sorted in full
        cutoff = np.partition(losses[rows], count - 1)[count - 1]
        rows = rows[losses[rows] <= cutoff]
    order = np.argsort(losses[rows], kind="stable")
    return [int(row) + 1 for row in rows[order[:count]]]


def pareto(history: History) -> list[int]:
    """The numbers of the trials that no other beats, among those with every objective measured."""
    columns = [history.losses(metric) for metric in history.definition.objectives]
    losses = np.column_stack(columns or [-history.margins()])
    rows = np.flatnonzero(history.feasible & ~np.isnan(losses).any(axis=1))
    return [int(row) + 1 for row in rows[is_nondominated(losses[rows])]]


def records(history: History, metric: str) -> Rows:
    """The rows of the feasible results that beat all before them."""
    best_so_far = np.fmin.accumulate(np.where(history.feasible, history.losses(metric), np.nan))
    best_so_far = np.nan_to_num(best_so_far, nan=_NO_RESULT)
    return np.flatnonzero(np.diff(best_so_far, prepend=_NO_RESULT) < 0)
