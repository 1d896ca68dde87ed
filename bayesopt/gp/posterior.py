"""A Gaussian process conditioned on data, after algorithm 2.1 of Rasmussen and Williams.

K        the covariance of the observations, noise included
L        its Cholesky factor
weights  K⁻¹ (y - mean)
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from bayesopt.gp import linalg
from bayesopt.gp.arrays import Array, as_points

if TYPE_CHECKING:
    from bayesopt.gp.prior import GP


@dataclass(frozen=True, eq=False, repr=False)
class Posterior:
    prior: "GP"
    x: Array
    y: Array
    L: Array
    weights: Array

    @classmethod
    def of(cls, prior: "GP", x: Array, y: Array, K: Array | None = None, noise: Array | None = None) -> "Posterior":
        L = linalg.cholesky(prior.kernel.matrix(x, x) if K is None else K, prior.noise if noise is None else noise)
        return cls(prior, x, y, L, linalg.solve(L, y - prior.mean))

    @property
    def log_marginal_likelihood(self) -> float:
        misfit = (self.y - self.prior.mean) @ self.weights
        return float(-0.5 * misfit - np.log(self.L.diagonal()).sum() - len(self.y) / 2 * math.log(2 * math.pi))

    def predict(self, x: ArrayLike) -> tuple[Array, Array]:
        """The function's mean and standard deviation at each point, without the noise."""
        mean, variance, _ = self.moments(as_points(x, columns=self.x.shape[1]))
        return mean, np.sqrt(variance)

    def covariance(self, x: ArrayLike) -> Array:
        """The function's covariance between the points."""
        points = as_points(x, columns=self.x.shape[1])
        V = linalg.whiten(self.L, self.prior.kernel.matrix(points, self.x))
        return self.prior.kernel.matrix(points, points) - V @ V.T

    def moments(self, x: Array) -> tuple[Array, Array, Callable[[Array, Array], Array]]:
        """Mean, variance, and a function from a quantity's derivatives by these two to its gradient by x."""
        cross, pull_cross = self.prior.kernel.by_input(x, self.x)
        V = linalg.whiten(self.L, cross)
        variance = np.maximum(self.prior.kernel.diagonal(x) - np.einsum("ij,ij->i", V, V), 0)

        def pullback(by_mean: Array, by_variance: Array) -> Array:
            return pull_cross(np.outer(by_mean, self.weights) - 2 * by_variance[:, None] * linalg.unwhiten(self.L, V))

        return self.prior.mean + cross @ self.weights, variance, pullback
