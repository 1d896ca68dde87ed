"""What follows from a mean and a covariance, for priors and posteriors alike."""

from abc import ABC, abstractmethod
from typing import Protocol, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from bayesopt.errors import InvalidArgument
from bayesopt.gp.arrays import Array, as_finite, as_points
from bayesopt.gp.improvement import log_expected_improvement
from bayesopt.gp.kernel import Kernel

_TINY = 1e-300  # keeps a divisor above 0
_LEAST_NOISE = 1e-9  # of the largest variance; dividing by less would magnify rounding errors


class Prior(Protocol):
    """What inference needs of a `GP`. `GP` calls the modules that infer, so they name this and not `GP` itself."""

    @property
    def kernel(self) -> Kernel: ...

    @property
    def noise(self) -> float: ...

    @property
    def hyperparameters(self) -> dict[str, float | list[float]]: ...

    @property
    def theta(self) -> Array: ...

    def with_theta(self, theta: Array) -> Self: ...

    def mean_at(self, x: Array) -> Array: ...

    def input_columns(self, x: Array) -> int: ...

    def difference_steps(self, x: Array) -> Array: ...


class Process(ABC):
    @abstractmethod
    def predict(self, x: ArrayLike) -> tuple[Array, Array]:
        """The function's mean and standard deviation at each point, without the noise."""

    @abstractmethod
    def covariance(self, x: ArrayLike) -> Array:
        """The function's covariance between the points."""

    def band(self, x: ArrayLike, level: float = 0.95) -> tuple[Array, Array]:
        """Where the function lies at each point with this probability: (low, high)."""
        if not 0 < level < 1:
            raise InvalidArgument(f"level must be a probability between 0 and 1, got {level}")
        mean, std = self.predict(x)
        reach = ndtri((1 + level) / 2) * std
        return mean - reach, mean + reach

    def sample(self, x: ArrayLike, n: int = 1, seed: int | np.random.Generator | None = None) -> Array:
        """(n, len(x)): functions drawn at random, without the noise."""
        if not isinstance(n, int | np.integer) or n < 0:
            raise InvalidArgument(f"n must be a count of functions, got {n!r}")
        # Eigenvectors, since the covariance on a fine grid is singular.
        variances, directions = np.linalg.eigh(self.covariance(x))
        scores = np.random.default_rng(seed).standard_normal((n, len(variances)))
        return np.asarray(self.predict(x)[0] + (scores * np.sqrt(np.maximum(variances, 0))) @ directions.T)

    def expected_improvement(self, x: ArrayLike, best: float, maximize: bool = False) -> Array:
        """How far below `best`, or with `maximize` above it, the function is expected to reach at each point."""
        mean, std = self.predict(x)
        sign = -1 if maximize else 1
        gain = sign * (as_finite(best, "best") - mean)
        unit = np.maximum(np.maximum(std, np.abs(gain)), _TINY)  # so that the function's units do not matter
        log_improvement, _, _ = log_expected_improvement(-gain / unit, (std / unit) ** 2, 0)
        return np.asarray(unit * np.exp(log_improvement))

    def most_informative(self, candidates: ArrayLike, n: int = 1, noise: float = 0.0) -> list[int]:
        """The rows of `candidates` to observe, best first, to cut the total variance over all of them most.

        `noise` is the variance of the observations to come.
        """
        covariance = self.covariance(as_points(candidates, "candidates"))
        if not 0 <= n <= len(covariance):
            raise InvalidArgument(f"n must lie between 0 and the {len(covariance)} candidates, got {n}")
        return most_informative(covariance, n, noise)


def most_informative(covariance: Array, n: int, noise: float) -> list[int]:
    """The n rows whose observation cuts the covariance's trace most, chosen one at a time."""
    floor = max(noise, _LEAST_NOISE * covariance.diagonal().max(), _TINY)
    chosen: list[int] = []
    for _ in range(n):
        variances = np.maximum(covariance.diagonal(), 0) + floor
        gains = np.vecdot(covariance, covariance) / variances
        gains[chosen] = -1
        row = int(gains.argmax())
        chosen.append(row)
        covariance = covariance - np.outer(covariance[row], covariance[row]) / variances[row]
    return chosen
