"""A Gaussian process before it has seen data."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from bayesopt.errors import InvalidArgument, shown
from bayesopt.gp import fitting
from bayesopt.gp.arrays import Array, as_column, as_finite, as_points
from bayesopt.gp.kernel import Kernel
from bayesopt.gp.posterior import Posterior


@dataclass(frozen=True)
class GP:
    """Functions with this covariance and mean, observed with independent noise of this variance."""

    kernel: Kernel
    noise: float = 0.0
    mean: float = 0.0

    def __post_init__(self) -> None:
        if not isinstance(self.kernel, Kernel):
            raise InvalidArgument(f"kernel must be a kernel such as gp.RBF(1.0), got {shown(self.kernel)}")
        if as_finite(self.noise, "noise") < 0:
            raise InvalidArgument(f"noise is a variance and cannot be negative, got {self.noise}")

    def condition(self, x: ArrayLike, y: ArrayLike) -> Posterior:
        """The posterior, with the hyperparameters as they are."""
        points = as_points(x)
        return Posterior.of(self, points, as_column(y, "y", len(points)))

    def fit(self, x: ArrayLike, y: ArrayLike) -> Posterior:
        """The posterior, with the hyperparameters that maximize the marginal likelihood, searched from these."""
        points = as_points(x)
        flat = fitting.Penalty(self.theta, np.zeros((len(self.theta),) * 2))
        return fitting.maximize(self, points, as_column(y, "y", len(points)), flat, steps=100, tolerance=1e-7)

    @property
    def theta(self) -> Array:
        """The logarithms of the kernel's hyperparameters, then of the noise."""
        return np.append(self.kernel.theta, np.log(max(self.noise, 1e-300)))

    def with_theta(self, theta: Array) -> "GP":
        return replace(self, kernel=self.kernel.with_theta(theta[:-1]), noise=float(np.exp(theta[-1])))
