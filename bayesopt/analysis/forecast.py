"""One metric's model, fitted with the care that answers to people need.

Unlike the optimizer's, it is fitted to convergence, covers the whole space in a long study, lets the noise
vary over the space, and widens its intervals while results are few.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import ndtr, stdtrit

from bayesopt import gp
from bayesopt.errors import Conflict, shown
from bayesopt.gp.arrays import Array, Mask, Rows
from bayesopt.gp.fitting import Fit
from bayesopt.gp.local import near_and_far
from bayesopt.gp.observations import Observations
from bayesopt.study import Belief
from bayesopt.study.prediction import SCORES
from bayesopt.surrogate import hyperprior, model, outliers
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.history import History
from bayesopt.surrogate.model import Model
from bayesopt.surrogate.results import Results

_NEAR, _FAR = 128, 272  # the results that hyperparameters are fitted on
_LEAST_FOR_VARYING_NOISE = 20
_MOST_OF_THE_DOUBT = 0.7  # of the results' variance
_NODES, _WEIGHTS = hermegauss(20)
_WEIGHTS /= _WEIGHTS.sum()


@dataclass(frozen=True)
class Forecast:
    model: Model
    sign: float
    results: Results  # every one that it knows
    rows: Rows  # those that `model` holds
    set_aside: Array  # the points of results that it leaves out
    log_noise: gp.Posterior | None = None  # if the noise varies

    @classmethod
    def of(cls, history: History, metric: str) -> "Forecast":
        if metric not in history.fitted:
            history.fitted[metric] = cls.without(history, metric, [])
        forecast: Forecast = history.fitted[metric]
        return forecast

    @classmethod
    def without(cls, history: History, metric: str, rows_left_out: list[int]) -> "Forecast":
        results, encoding = history.results(metric), history.encoding
        losses = results.losses.copy()
        if metric in history.definition.objectives:
            losses[outliers.strays(encoding, history.units, losses)] = np.nan
        losses[rows_left_out] = np.nan
        set_aside = history.units[np.isnan(losses) & ~np.isnan(results.losses)]
        results = replace(results, losses=losses)
        if len(rows := results.measured) < 2:
            raise Conflict(f"the model needs at least 2 results for {shown(metric)}; tell or add some first")
        distances = encoding.distances(history.units, history.units[np.nanargmin(losses)])
        rows = np.sort(rows[near_and_far(distances[rows], _NEAR, _FAR)])
        fitted = model.fit(encoding, results.at(rows), None, model.COLD_STEPS)
        forecast = cls(fitted, history.definition.sign(metric), results, rows, set_aside)
        for _ in range(2):  # the errors of a model that knows the noise show it more truly
            forecast = forecast._with_varying_noise(fitted.posterior.prior.noise) or forecast
        return forecast

    def latent(self, units: Array) -> tuple[Array, Array]:
        """The mean and standard deviation of the warped loss."""
        mean, std = self._whole.predict(self.model.inputs(self.model.encoding.features(units)))
        return mean, np.sqrt(std**2 + self._hidden_noise)

    def noise(self, units: Array) -> Array:
        """The variance of a new measurement's warped loss about the true one."""
        own = self.model.posterior.data.known_noise[: len(self.rows)]
        if self.log_noise is None:
            return np.full(len(units), self.model.posterior.prior.noise + np.median(own))
        mean, std = self.log_noise.predict(self.model.encoding.features(units))
        return np.asarray(np.exp(mean + std**2))  # doubt about the noise widens an interval too

    def quantiles(self, mean: Array, std: Array, scores: Array) -> Array:
        """(points, scores), in the user's units. Student's t allows for a scale learned from few results."""
        widened = stdtrit(max(len(self.rows) - 2, 3), ndtr(scores))
        return self._values(mean, std, widened)

    def beliefs(self, units: Array) -> tuple[list[Belief], Mask]:
        """And which of the points lie beyond the data."""
        (centre, spread), scores = self.latent(units), np.array(SCORES)
        nodes = self._values(centre, spread, _NODES)
        mean = nodes @ _WEIGHTS
        std = np.hypot.reduce((nodes - mean[:, None]) * np.sqrt(_WEIGHTS), axis=1)  # squares could overflow
        true = self.quantiles(centre, spread, scores)
        measured = self.quantiles(centre, np.sqrt(spread**2 + self.noise(units)), scores)
        beliefs = list(map(Belief, mean.tolist(), std.tolist(), true.tolist(), measured.tolist()))
        return beliefs, self._is_untried(units) | (spread**2 > _MOST_OF_THE_DOUBT)

    def _is_untried(self, units: Array) -> Mask:
        """Past the range tried, at an untried choice, or beside an outlier."""
        encoding, seen = self.model.encoding, self.results.units[self.results.measured]
        is_line = ~encoding.is_category & ~encoding.is_periodic
        beyond = ((units < seen.min(axis=0) - 0.05) | (units > seen.max(axis=0) + 0.05))[:, is_line].any(axis=1)
        for column in np.flatnonzero(encoding.is_category):
            beyond |= ~np.isin(units[:, column], seen[:, column])
        for stray in self.set_aside[-20:]:
            beyond |= encoding.distances(units, stray) < 0.05**2
        return np.asarray(beyond)

    def left_out(self) -> tuple[Array, Array]:
        """For each of `rows`, the mean and standard deviation of its warped loss given the others."""
        mean, std = self.model.posterior.leave_one_out()
        return mean[: len(self.rows)], std[: len(self.rows)]

    def _values(self, mean: Array, std: Array, scores: Array) -> Array:
        return self.sign * self.model.warp.inverse(mean[:, None] + self.sign * std[:, None] * scores)

    @cached_property
    def _hidden_noise(self) -> float:
        """Noise that the results can neither show nor rule out, as when none lie close together.

        The fit then takes them as exact. Intervals allow for half of the most that explains them about as well.
        """
        posterior, most = self.model.posterior, 0.0
        if self.log_noise is None and not self.results.stderr:
            for noise in 10.0 ** np.arange(-6, -1.2, 0.5):
                if noise > 3 * posterior.prior.noise:
                    noisier = gp.Posterior.of(replace(posterior.prior, noise=noise), posterior.data)
                    if noisier.log_marginal_likelihood < posterior.log_marginal_likelihood - 0.3:
                        break
                    most = noise
        return most / 2

    @cached_property
    def _whole(self) -> gp.Posterior | gp.LocalPosterior:
        """Given every result, not only those that the hyperparameters were fitted on."""
        rows, fitted = self.results.measured, self.model
        if len(rows) == len(self.rows):
            return fitted.posterior
        results = self.results.at(rows)
        known = model.known_noise(results, fitted.warp) if self.log_noise is None else self.noise(results.units)
        x, targets = fitted.inputs(fitted.encoding.features(results.units)), fitted.warp(results.losses)
        return fitted.posterior.prior.condition(x, targets, noise=known, exact=len(rows) <= 1500)

    def _with_varying_noise(self, constant: float) -> "Forecast | None":
        """A second process, on the logarithms of the squared errors, if it predicts their sizes clearly better."""
        posterior, count = self.model.posterior, len(self.rows)
        if count < _LEAST_FOR_VARYING_NOISE or self.results.stderr or constant < 1e-4:
            return None
        (mean, std), known = self.left_out(), posterior.data.noise(posterior.prior.noise)
        errors, doubt = posterior.data.values[:count] - mean, np.maximum(std**2 - known[:count], 0)
        x = self.model.encoding.features(self.results.units[self.rows])
        logs = np.log(known[:count] * ((errors / std) ** 2 + 0.01))
        shape = _smoothed(self.model.encoding, x, logs)

        def surprise(noise: Array | float) -> float:
            return float(np.sum(np.log(doubt + noise) + errors**2 / (doubt + noise)) / 2)

        unseen = shape.leave_one_out()[0]
        shift = min(np.linspace(-1, 4, 26), key=lambda shift: surprise(np.exp(unseen + shift)))
        if surprise(np.exp(unseen + shift)) > surprise(constant) - 3:
            return None
        data = replace(shape.data, values=shape.data.values + shift)
        log_noise = gp.Posterior.of(replace(shape.prior, mean=float(logs.mean() + shift)), data)
        known[:count] = np.exp(log_noise.predict(x)[0])
        reweighed = gp.Posterior.of(replace(posterior.prior, noise=0.0), replace(posterior.data, known_noise=known))
        return replace(self, model=replace(self.model, posterior=reweighed), log_noise=log_noise)


def _smoothed(encoding: Encoding, x: Array, logs: Array) -> gp.Posterior:
    start = hyperprior.for_noise(encoding)
    prior = replace(start.prior, mean=float(logs.mean()))
    return Fit(prior, [Observations.of(x, logs)], start.belief, start.belief.mean).improved(8, 0.05).posteriors[0]
