"""Everything that the results teach: a model of each metric that steers the study, and one of its failures."""

from dataclasses import dataclass, replace

import numpy as np

from bayesopt.gp.arrays import Array, Rows
from bayesopt.study import Definition, Estimate, State
from bayesopt.surrogate import failures, model, outliers
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.history import History
from bayesopt.surrogate.model import Memory, Model
from bayesopt.surrogate.results import Results

_FAILURES = 96  # the latest that the models take in


class Facts:
    """A history's results with the outliers screened, and its trials that ended without one."""

    def __init__(self, history: History) -> None:
        self.history, definition = history, history.definition
        self.results = {metric: history.results(metric) for metric in definition.steering}
        failed = history.rows(State.FAILED)
        for metric in definition.objectives:
            losses, is_failure = outliers.screen(history.units, self.results[metric].losses)
            self.results[metric] = replace(self.results[metric], losses=losses)
            failed = np.union1d(failed, np.flatnonzero(is_failure)) if is_failure.any() else failed
        self.failed, self.stopped = failed[-_FAILURES:], history.rows(State.STOPPED)[-_FAILURES:]
        is_blank = np.logical_and.reduce([np.isnan(each.losses) for each in self.results.values()])
        self.measured = np.flatnonzero(~is_blank)

    def can_model(self) -> bool:
        """Results that are all the same say nothing about where to go, unless others failed."""
        known = {metric: results.losses[results.measured] for metric, results in self.results.items()}
        is_measured = all(len(known[metric]) >= 2 for metric in self.history.definition.targets)
        return is_measured and (len(self.failed) > 0 or any(len(each) and np.ptp(each) for each in known.values()))


@dataclass(frozen=True)
class Beliefs:
    definition: Definition
    encoding: Encoding
    units: Array  # of the results that the models saw
    models: dict[str, Model]  # that of the cost is of its logarithm
    values: dict[str, Array]  # each model's mean at `units`
    failures: Model | None
    failed: Array  # the points of trials that ended without a result
    stopped: Array

    @classmethod
    def of(cls, facts: Facts, rows: Rows, memory: dict[str, Memory], steps: int) -> "Beliefs":
        history, definition = facts.history, facts.history.definition
        encoding, units = history.encoding, history.units[rows]
        models, values = {}, {}
        for metric, everything in facts.results.items():
            own = _own_rows(everything, rows)
            if len(own) < 2:
                continue
            is_price = metric == definition.price
            results = everything.at(own).logarithms() if is_price else everything.at(own)
            may_warp = not is_price and metric != definition.explore  # a map is wanted in the metric's own units
            fitted = models[metric] = model.fit(encoding, results, memory.get(metric), steps, may_warp)
            is_whole = np.array_equal(own, rows)
            values[metric] = fitted.believed()[: len(rows)] if is_whole else fitted.moments(encoding.features(units))[0]
        classifier = None
        if len(facts.failed):
            worked = np.setdiff1d(rows, facts.failed)
            tried = np.append(facts.failed, worked[:: 1 + len(worked) // 128])
            classifier = failures.fit(encoding, history.units[tried], np.isin(tried, facts.failed), memory.get(""))
        failed, stopped = history.units[facts.failed], history.units[facts.stopped]
        return cls(definition, encoding, units, models, values, classifier, failed, stopped)

    def anticipating(self, pending: Array) -> dict[str, Model]:
        """The models, as if the pending trials had come back as predicted, and the failed and stopped ones worse.

        A trial is stopped for trailing the best two, so it counts as no better than the second.
        """
        counts = [len(self.failed), len(self.stopped), len(pending)]
        if not any(counts):
            return self.models
        features, models = self.encoding.features(np.vstack([self.failed, self.stopped, pending])), {}
        for metric, fitted in self.models.items():
            if metric in self.definition.objectives:
                least = np.repeat([-np.inf, np.sort(self.values[metric])[:2].max(), -np.inf], counts)
                models[metric] = fitted.expecting(features, np.repeat([1.0, 1.0, 0.0], counts), least)
            else:
                models[metric] = fitted.expecting(features)
        return models

    @property
    def memory(self) -> dict[str, Memory]:
        """By metric. No metric has a blank name, so that one is the classifier's."""
        return {name: each.memory for name, each in {**self.models, "": self.failures}.items() if each}

    def expected(self, units: Array) -> list[dict[str, Estimate]]:
        """For each point, by target: the range of a measurement there."""
        features, by_metric = self.encoding.features(units), {}
        for metric in self.definition.targets:
            fitted, sign = self.models[metric], self.definition.sign(metric)
            mean, variance, _ = fitted.moments(features)
            reach = 1.96 * sign * np.sqrt(variance + fitted.posterior.prior.noise)
            losses = fitted.warp.inverse(np.column_stack([mean, mean - reach, mean + reach]))
            by_metric[metric] = (sign * losses).tolist()
        return [{metric: Estimate(*rows[i]) for metric, rows in by_metric.items()} for i in range(len(units))]


def _own_rows(results: Results, rows: Rows) -> Rows:
    """Those of the rows where this metric was measured or, if it seldom is, its own latest."""
    own = rows[~np.isnan(results.losses[rows])]
    return own if len(own) >= min(len(rows), 16) else results.measured[-len(rows) - 16 :]
