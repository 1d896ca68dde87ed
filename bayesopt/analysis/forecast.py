"""One metric's surrogate, as answers to people need it.

It is fitted from the prior, so that an answer depends on the results alone. Unlike the optimizer's surrogate, it
models the results beyond a cliff, covers the whole space in a long study, and lets the noise vary over the space.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from bayesopt.analysis.noise import NoiseField
from bayesopt.errors import Conflict, shown
from bayesopt.gp.arrays import Array, Mask, Rows
from bayesopt.gp.local import Neighbourhoods, near_and_far
from bayesopt.study import MetricDistribution
from bayesopt.study.prediction import SCORES
from bayesopt.surrogate import fitting, outliers
from bayesopt.surrogate.history import History
from bayesopt.surrogate.mixture import Mixture, widened
from bayesopt.surrogate.model import Moments, Surrogate, rescaled
from bayesopt.surrogate.results import Results
from bayesopt.surrogate.surrogates import Surrogates
from bayesopt.surrogate.training import TrainingData
from bayesopt.surrogate.warp import Warp

# The results that the hyperparameters are sampled on. Their sum bounds the time of a fit.
_NEAR = 80  # around the best, where most questions are asked
_FAR = 176  # spread over the rest
_MAX_EXACT = 600  # with more results than this, each point is predicted from its neighbourhood
_UNINFORMED_VARIANCE = 0.7  # of the results' own; a prediction this unsure is out of the data's reach
_NEARBY = 0.05  # of an axis: how far past the results a prediction still counts as interpolation
_MAX_OUTLIERS = 20  # the latest, beside which a prediction is flagged; this bounds the time
_NOISE_ROUNDS = 2  # the errors of a model that knows the noise show it more truly
_SEED = 0


@dataclass(frozen=True)
class Forecast:
    surrogate: Surrogate
    sign: float  # a loss is the metric times this
    results: Results  # every one that it knows
    rows: Rows  # those that `surrogate` holds
    outlier_units: Array  # the points of results that it leaves out
    noise_field: NoiseField | None

    @classmethod
    def of(cls, history: History, metric: str) -> "Forecast":
        """Cached until the history changes."""
        return history.derived(Forecast._fitted, metric)

    @classmethod
    def _fitted(cls, history: History, metric: str) -> Self:
        definition = history.definition
        encoding = history.encoding
        results = history.results(metric)
        is_outlier = np.zeros(len(history), dtype=bool)
        if metric in definition.minimize + definition.maximize:
            is_outlier = outliers.strays(encoding, history.units, results.losses)
        results = replace(results, losses=np.where(is_outlier, np.nan, results.losses))
        results = results.with_fewer_previews(encoding)
        if not results.are_enough:
            raise Conflict(f"the model needs at least 2 results for {shown(metric)}; tell or add some first")

        best = results.measured[history.losses(metric)[results.measured].argmin()]
        distances = encoding.distances(history.units, history.units[best])
        rows = np.sort(results.measured[near_and_far(distances[results.measured], _NEAR, _FAR)])
        random = np.random.default_rng(_SEED)
        surrogate = fitting.fit(encoding, results.at(rows), random, is_for_answers=True)
        surrogate, results, noise_field = _with_noise_field(surrogate, results, rows, random)
        if len(results.measured) <= _MAX_EXACT:  # beyond that, each further sample costs more than it adds
            surrogate = fitting.surveyed(surrogate, random)
        return cls(surrogate, definition.sign(metric), results, rows, history.units[is_outlier], noise_field)

    def without(self, row: int) -> Self:
        """Refitted without one result. The noise is too, since one wild result looks like a noisy corner."""
        random = np.random.default_rng(_SEED)
        losses = self.results.losses.copy()
        losses[row] = np.nan
        results = replace(self.results, losses=losses, noise_scales=None)
        rows = self.rows[self.rows != row]
        surrogate = fitting.adapted(self.surrogate, results.at(rows), random)
        surrogate, results, noise_field = _with_noise_field(surrogate, results, rows, random)
        return replace(self, surrogate=surrogate, results=results, rows=rows, noise_field=noise_field)

    def around(self, unit: Array) -> Self:
        """For many questions near one point: cut down to as many results as can be conditioned on at once."""
        measured = self.results.measured
        if len(measured) <= _MAX_EXACT:
            return self
        positions = self.surrogate.positions(np.vstack([unit, self.results.units[measured]]))
        distances = np.square(positions[1:] - positions[0]).sum(axis=1)
        kept = measured[near_and_far(distances, _MAX_EXACT - _FAR, _FAR)]
        return replace(self, results=self.results.at(kept))

    def moments(self, units: Array) -> Moments:
        """Of the true value, given every result, not only those that the hyperparameters were sampled on."""
        measured = self.results.measured
        if len(measured) <= _MAX_EXACT:
            return widened(self.surrogate, self._exact.moments(units))
        means, variances = np.zeros((2, len(self.surrogate.scores), len(units)))
        for asked, near in self._neighbourhoods.around(self.surrogate.positions(units)):
            local = self.surrogate.given(self.results.at(measured[near]))
            means[:, asked], variances[:, asked] = local.moments(units[asked])
        return widened(self.surrogate, Moments(means, variances))

    def rough_losses(self, units: Array) -> Array:
        """(m,): one sample's guess, quick enough for every result of a long study."""
        one = Surrogate.of(self.surrogate.evidence, self.surrogate.scores[:1])
        return np.asarray(one.warp.inverse(one.means(units))[0])

    @property
    def warp(self) -> Warp:
        return self.surrogate.warp

    def covariances(self, units: Array) -> Array:
        return rescaled(self.surrogate.covariances(units), self.moments(units).variances)

    def measurement(self, units: Array, moments: Moments) -> Moments:
        """Of a new measurement, from those of the true value."""
        scales = self.noise_field.scales(units) if self.noise_field else 1
        return Moments(moments.means, moments.variances + self.surrogate.noise * scales)

    def quantiles(self, moments: Moments, scores: Array) -> Array:
        """(m, scores), in the user's units, at these z-scores."""
        return self.sign * Mixture.of(self.surrogate, moments).quantiles(self.sign * scores)

    def distributions(self, units: Array) -> tuple[list[MetricDistribution], Mask]:
        """The distribution at each point, and whether the point lies beyond the data."""
        moments = self.moments(units)
        scores = np.array(SCORES)
        true_value = Mixture.of(self.surrogate, moments)
        means = (self.sign * true_value.mean).tolist()
        stds = true_value.std.tolist()
        of_true_value = (self.sign * true_value.quantiles(self.sign * scores)).tolist()
        of_measurement = self.quantiles(self.measurement(units, moments), scores).tolist()
        distributions = list(map(MetricDistribution, means, stds, of_true_value, of_measurement))
        is_uninformed = moments.variances.mean(axis=0) > _UNINFORMED_VARIANCE
        return distributions, self._is_untried(units) | is_uninformed

    def _is_untried(self, units: Array) -> Mask:
        """Past the range tried, at an untried choice, or beside an outlier."""
        encoding = self.surrogate.encoding
        seen = self.results.units[self.results.measured]
        if self.results.previews:
            seen = np.vstack([seen, self.results.previews.units])
        is_past = (units < seen.min(axis=0) - _NEARBY) | (units > seen.max(axis=0) + _NEARBY)
        is_untried = is_past[:, encoding.lines].any(axis=1)
        for column in encoding.categories:
            is_untried |= ~np.isin(units[:, column], seen[:, column])
        for outlier in self.outlier_units[-_MAX_OUTLIERS:]:
            is_untried |= encoding.distances(units, outlier) < _NEARBY**2
        return np.asarray(is_untried)

    @cached_property
    def _exact(self) -> Surrogate:
        measured = self.results.measured
        return self.surrogate if len(measured) == len(self.rows) else self.surrogate.given(self.results.at(measured))

    @cached_property
    def _neighbourhoods(self) -> Neighbourhoods:
        return Neighbourhoods(self.surrogate.positions(self.results.units[self.results.measured]))


def _with_noise_field(
    surrogate: Surrogate, results: Results, rows: Rows, random: np.random.Generator
) -> tuple[Surrogate, Results, NoiseField | None]:
    """Refits with noise that varies over the space, if the errors show that it does."""
    noise_field = None
    for _ in range(_NOISE_ROUNDS):
        refined = NoiseField.of(surrogate)
        if refined is None:
            break
        noise_field = refined
        results = replace(results, noise_scales=noise_field.scales(results.units))
        surrogate = fitting.adapted(surrogate, results.at(rows), random)
    return surrogate, results, noise_field


def steering_surrogates(history: History, rows: Rows) -> Surrogates:
    """The forecasts of the metrics that steer the study, as the optimizer's search takes them."""

    def forecast(metric: str, _: Results) -> Surrogate:
        return Forecast.of(history, metric).surrogate

    surrogates = Surrogates.of(TrainingData(history), rows, forecast)
    definition = history.definition
    if definition.cost_metric:  # answers do not weigh the cost, so it is a metric like any other
        return replace(surrogates, definition=replace(definition, cost=None))
    return surrogates
