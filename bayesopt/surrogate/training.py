"""What the optimizer learns from: a history's results with the outliers screened, and its trials that gave none."""

import math
from dataclasses import replace

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.gp.local import thinned
from bayesopt.study import State
from bayesopt.surrogate import outliers
from bayesopt.surrogate.history import History

_FAILURES = 96  # only the latest are taken in, since each becomes a fantasy in every surrogate
_EARLY = 12  # the first results, which show what is easy to get


class TrainingData:
    """`failed`, `stopped` and `measured` are rows of the history. `ended` counts the completed and stopped trials."""

    def __init__(self, history: History) -> None:
        self.history = history
        self.results = {metric: history.results(metric) for metric in history.definition.required_metrics}
        failed = history.rows(State.FAILED)
        for metric in history.definition.minimize + history.definition.maximize:
            losses, is_failure = outliers.screen(history.units, self.results[metric].losses)
            self.results[metric] = replace(self.results[metric], losses=losses)
            if is_failure.any():
                failed = np.union1d(failed, np.flatnonzero(is_failure))
        self.failed = failed[-_FAILURES:]
        stopped = history.rows(State.STOPPED)
        with_curves = list(history.readings(State.STOPPED)) if history.readings(State.COMPLETED) else []
        self.stopped = stopped[~np.isin(stopped, with_curves)][-_FAILURES:]  # a curve says more than a stop does
        self.ended = len(history.rows(State.COMPLETED)) + len(stopped)
        is_blank = np.logical_and.reduce([np.isnan(each.losses) for each in self.results.values()])
        self.measured = np.flatnonzero(~is_blank)

    def has_targets(self) -> bool:
        """Whether every target has what a model needs."""
        return all(self.results[metric].are_enough for metric in self.history.definition.targets)

    def can_model(self) -> bool:
        """Results that are all the same, or all of one point, say nothing about where to go, unless others failed."""
        if not self.has_targets():
            return False
        if len(self.failed):
            return True
        if any(results.previews is not None and _varies(results.previews.losses) for results in self.results.values()):
            return True
        units = self.history.units[thinned(self.measured, _EARLY)]
        if not np.ptp(units, axis=0).any():
            return False
        return any(_varies(results.losses[results.measured]) for results in self.results.values())

    def losses(self, metric: str) -> Array:
        """As the history has them, but screened, and of real runs only."""
        losses = self.results[metric].losses
        target = self.history.definition.target.get(metric)
        return losses if target is None else np.abs(losses - target)

    def progress(self, metric: str) -> float:
        """From a good early result to the best: the scale on which a gain is large or small.

        The early result is a third of the way down their list, since the median of a skewed metric is far too poor.
        """
        losses = self.losses(metric)[self.results[metric].measured]
        early = np.sort(losses[:_EARLY])
        third = math.ceil(len(early) / 3)
        gaps = early[third:] - losses.min()
        return float(gaps[gaps > 0][0] if gaps.any() else 0)


def _varies(values: Array) -> bool:
    return len(values) > 0 and bool(np.ptp(values))
