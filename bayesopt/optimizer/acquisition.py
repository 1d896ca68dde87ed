"""How much a point is worth trying: the logarithm of its expected improvement, given the trials under way."""

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.gp.improvement import log_expected_improvement
from bayesopt.surrogate.model import Model


class Acquisition:
    def __init__(self, model: Model, pending: Array, doubt: float) -> None:
        self._model, self._doubt = model.expecting(pending) if len(pending) else model, doubt
        self._best = self._model.believed().min()  # not the best result, which under noise is partly luck

    def __call__(self, units: Array) -> Array:
        mean, variance, _ = self._model.posterior.moments(self._model.encoding.features(units))
        return log_expected_improvement(mean, self._doubt * variance, self._best)[0]

    def with_gradient(self, units: Array) -> tuple[Array, Array]:
        encoding = self._model.encoding
        mean, variance, pullback = self._model.posterior.moments(encoding.features(units))
        values, by_mean, by_variance = log_expected_improvement(mean, self._doubt * variance, self._best)
        return values, encoding.pull_back(units, pullback(by_mean, self._doubt * by_variance))

    def top(self, units: Array, count: int) -> Array:
        """The best points of a pool in turn, each chosen as if those before it were already running."""
        x, posterior = self._model.encoding.features(units), self._model.posterior
        mean, covariance, best = posterior.moments(x)[0], posterior.covariance(x), self._best
        chosen: list[int] = []
        variance, explained = covariance.diagonal().copy(), np.zeros((count, len(units)))
        for turn in range(min(count, len(units))):
            values = log_expected_improvement(mean, self._doubt * variance, best)[0]
            values[chosen] = -np.inf
            chosen.append(row := int(values.argmax()))
            explained[turn] = (covariance[row] - explained[:, row] @ explained) / np.sqrt(max(variance[row], 0) + 1e-8)
            variance, best = variance - explained[turn] ** 2, min(best, mean[row])
        return units[chosen]
