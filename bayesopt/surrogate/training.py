"""What the optimizer learns from: a history's results with the outliers screened, and its trials that gave none."""

from dataclasses import replace

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.gp.local import thinned
from bayesopt.study import State
from bayesopt.surrogate import outliers
from bayesopt.surrogate.history import History

_FAILURES = 96  # the latest that the models take in
_EARLY = 12  # the first results, which show what is easy to get


class TrainingData:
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
        self.ended = len(history.rows(State.COMPLETED)) + len(stopped)  # with something to learn from
        is_blank = np.logical_and.reduce([np.isnan(each.losses) for each in self.results.values()])
        self.measured = np.flatnonzero(~is_blank)

    def has_targets(self) -> bool:
        """Whether every target has what a model needs."""
        return all(self.results[metric].are_enough for metric in self.history.definition.targets)

    def can_model(self) -> bool:
        """Results that are all the same, or all of one point, say nothing about where to go, unless others failed."""
        if not self.has_targets() or len(self.failed):
            return self.has_targets()
        if any(results.previews and np.ptp(results.previews.losses) for results in self.results.values()):
            return True
        losses = [results.losses[results.measured] for results in self.results.values()]
        units = self.history.units[thinned(self.measured, _EARLY)]
        return bool(np.ptp(units, axis=0).any()) and any(len(each) and np.ptp(each) for each in losses)

    def losses(self, metric: str) -> Array:
        """As the history has them, but screened, and of real runs only."""
        losses, target = self.results[metric].losses, self.history.definition.target.get(metric)
        return losses if target is None else np.abs(losses - target)

    def progress(self, metric: str) -> float:
        """From a good early result to the best: the scale on which a gain is large or small.

        The early result is a third of the way down their list, since the median of a skewed metric is far too poor.
        """
        losses = self.losses(metric)[self.results[metric].measured]
        early = np.sort(losses[:_EARLY])
        gaps = early[-(-len(early) // 3) :] - losses.min()
        return float(gaps[gaps > 0][0] if gaps.any() else 0)
