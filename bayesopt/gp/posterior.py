"""A Gaussian process conditioned on data, after algorithm 2.1 of Rasmussen and Williams.

K        the covariance of the observations, noise included
L        its Cholesky factor
weights  K⁻¹ (values - mean)
cross    the covariance of the points asked about with the observations: (m, n)
V        cross L⁻ᵀ, so that V Vᵀ is the covariance that the observations explain: (m, n)
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from bayesopt.gp import linalg
from bayesopt.gp.arrays import Array, as_points
from bayesopt.gp.observations import Observations, differences, require_differentiable
from bayesopt.gp.process import Prior, Process

_ENTRIES_AT_ONCE = 2**18  # predictions go in slices that stay in the processor's cache
_LEAST_SLICE = 512  # points; each slice reads all of L, so thinner ones are slow


@dataclass(frozen=True, eq=False, repr=False)
class Posterior(Process):
    prior: Prior
    data: Observations
    L: Array
    weights: Array
    log_marginal_likelihood: float

    @classmethod
    def of(cls, prior: Prior, data: Observations, covariance: Array | None = None) -> "Posterior":
        """`covariance` is the kernel's at the data's points, if it is at hand."""
        if covariance is None:
            covariance = prior.kernel.matrix(data.points, data.points)
        L = linalg.cholesky(data.to_values(data.to_values(covariance).T), data.noise(prior.noise))
        residuals = data.values - data.to_values(prior.mean_at(data.points))
        weights = linalg.solve(L, residuals)
        likelihood = -0.5 * residuals @ weights - np.log(L.diagonal()).sum() - len(L) / 2 * math.log(2 * math.pi)
        return cls(prior, data, L, weights, float(likelihood))

    def predict(self, x: ArrayLike) -> tuple[Array, Array]:
        points = self._points(x)
        at_once = max(_ENTRIES_AT_ONCE // len(self.L), _LEAST_SLICE)
        slices = np.array_split(points, 1 + len(points) // at_once)
        mean, variance = np.hstack([self.moments(part)[:2] for part in slices])
        return mean, np.sqrt(variance)

    def covariance(self, x: ArrayLike, other: ArrayLike | None = None) -> Array:
        a = self._points(x)
        b = a if other is None else self._points(other)
        left = self._whitened(a)
        right = left if other is None else self._whitened(b)
        return self.prior.kernel.matrix(a, b) - left @ right.T

    def predict_gradient(self, x: ArrayLike) -> tuple[Array, Array]:
        """The mean and standard deviation of each partial derivative, both (n, d)."""
        require_differentiable(self.prior.kernel)
        points = self._points(x)
        steps = self.prior.difference_steps(self.data.points)
        offsets = np.diag(steps)[: self.prior.input_columns(points)]
        mean, variance = np.zeros((2, len(points), len(offsets)))
        for row, point in enumerate(points):
            around, mix = differences(point, offsets)
            mean[row] = mix @ self.moments(around)[0]
            variance[row] = (mix @ self.covariance(around) @ mix.T).diagonal()
        return mean, np.sqrt(np.maximum(variance, 0))

    def leave_one_out(self) -> tuple[Array, Array]:
        """Each observation's mean and standard deviation, noise included, given all the others."""
        precisions = linalg.precision_diagonal(self.L)
        return self.data.values - self.weights / precisions, precisions**-0.5

    def moments(self, x: Array) -> tuple[Array, Array, Callable[[Array, Array], Array]]:
        """Mean, variance, and a function from a quantity's derivatives by these two to its gradient by x.

        Unchecked, for inner loops. The gradient takes the prior's mean as constant.
        """
        kernel = self.prior.kernel
        data = self.data
        covariance, kernel_pullback = kernel.by_input(x, data.points)
        cross = data.to_values(covariance.T).T
        V = linalg.whiten(self.L, cross)

        def pullback(by_mean: Array, by_variance: Array) -> Array:
            W = by_mean[:, None] * self.weights - 2 * by_variance[:, None] * linalg.unwhiten(self.L, V)
            return kernel_pullback(data.to_points(W.T).T) + by_variance[:, None] * kernel.diagonal_slope(x)

        variance = np.maximum(kernel.diagonal(x) - np.vecdot(V, V), 0)
        return self.prior.mean_at(x) + cross @ self.weights, variance, pullback

    def _whitened(self, x: Array) -> Array:
        """V for these points."""
        return linalg.whiten(self.L, self.data.to_values(self.prior.kernel.matrix(self.data.points, x)).T)

    def _points(self, x: ArrayLike) -> Array:
        return as_points(x, columns=self.data.points.shape[1])

    def __repr__(self) -> str:
        return f"<Posterior of {self.prior} given {len(self.L)} observations>"
