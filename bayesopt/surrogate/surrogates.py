"""Everything that the results teach: a surrogate of each metric that steers the study, and one of its failures."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from bayesopt.gp.arrays import Array, Rows
from bayesopt.study import Definition, Estimate, State
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.failures import Failures
from bayesopt.surrogate.mixture import Mixture, widened
from bayesopt.surrogate.model import Moments, Surrogate
from bayesopt.surrogate.residuals import ResidualSurrogate
from bayesopt.surrogate.results import Results
from bayesopt.surrogate.training import TrainingData

_SELDOM = 16  # a metric with fewer results among the chosen rows takes its own latest instead
_SUCCESSES = 128  # about the most that the classifier of failures takes in
_ESTIMATE_SCORES = np.array([0, -1.96, 1.96])  # the normal scores of the median and of a 95% interval


@dataclass(frozen=True)
class Surrogates:
    definition: Definition
    encoding: Encoding
    units: Array  # of the results that they saw
    metrics: dict[str, Surrogate]  # that of the cost is of its logarithm
    failures: Failures | None
    failed: Array  # the points of trials that ended without a result
    stopped: Array  # and of those that were stopped early and whose curves are not used
    residuals: ResidualSurrogate | None = None

    @classmethod
    def of(
        cls,
        data: TrainingData,
        rows: Rows,
        fit: Callable[[str, Results], Surrogate],
        failures_theta: tuple[float, ...] = (),
    ) -> Self:
        """On these rows of the data. `fit` makes one metric's surrogate."""
        history = data.history
        definition = history.definition
        metrics = {}
        for metric, everything in data.results.items():
            results = everything.at(_own_rows(everything, rows)).with_fewer_previews(history.encoding)
            if metric == definition.cost_metric:
                results = results.logarithms()
            if metric == definition.explore:  # a map is wanted in the metric's own units
                results = replace(results, may_warp=False)
            if results.are_enough:
                metrics[metric] = fit(metric, results)
        failures = _fit_failures(data, rows, failures_theta) if len(data.failed) else None
        units = history.units
        return cls(
            definition, history.encoding, units[rows], metrics, failures, units[data.failed], units[data.stopped]
        )

    def fantasize(self, pending: Array) -> dict[str, Surrogate]:
        """As if the pending trials had come back as predicted, and the failed and stopped ones a deviation worse.

        A trial is stopped for trailing the best two, so it counts as no better than the second.
        """
        counts = [len(self.failed), len(self.stopped), len(pending)]
        if not any(counts):
            return self.metrics
        units = np.vstack([self.failed, self.stopped, pending])
        is_stopped = np.repeat([False, True, False], counts)
        std_offsets = np.repeat([1.0, 1.0, 0.0], counts)
        fantasized = {}
        for metric, surrogate in self.metrics.items():
            if metric in self.definition.minimize + self.definition.maximize:
                best_two = np.sort(surrogate.fitted_means(), axis=1)[:, :2]  # or the only one
                floor = np.where(is_stopped, best_two[:, -1:], -np.inf)
                fantasized[metric] = surrogate.fantasize(units, std_offsets, floor)
            else:
                fantasized[metric] = surrogate.fantasize(units)
        return fantasized

    def expected(self, units: Array) -> list[dict[str, Estimate]]:
        """For each point, by metric: the median and the 95% interval of a measurement there."""
        estimates: list[dict[str, Estimate]] = [{} for _ in units]
        for metric in self.definition.targets:
            surrogate = self.metrics[metric]
            sign = self.definition.sign(metric)
            means, variances = widened(surrogate, surrogate.moments(units))
            measurement = Mixture.of(surrogate, Moments(means, variances + surrogate.noise))
            quantiles = sign * measurement.quantiles(sign * _ESTIMATE_SCORES)
            for at_point, (median, low, high) in zip(estimates, quantiles.tolist(), strict=True):
                at_point[metric] = Estimate(median, low, high)
        return estimates


def _fit_failures(data: TrainingData, rows: Rows, theta: tuple[float, ...]) -> Failures:
    """On the failures, and an even sample of the runs that worked. The rows hold no cheap runs, which count too."""
    history = data.history
    completed = history.rows(State.COMPLETED) if history.encoding.fidelity else rows
    worked = np.setdiff1d(completed, data.failed)
    stride = 1 + len(worked) // _SUCCESSES
    tried = np.append(data.failed, worked[::stride])
    return Failures.fit(history.encoding, history.units[tried], np.isin(tried, data.failed), theta)


def _own_rows(results: Results, rows: Rows) -> Rows:
    """Those of the rows where this metric was measured or, if it seldom is, its own latest."""
    own = rows[~np.isnan(results.losses[rows])]
    return own if len(own) >= min(len(rows), _SELDOM) else results.measured[-len(rows) - _SELDOM :]
