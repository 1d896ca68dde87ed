"""Functions that repeat."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from bayesopt.gp.arrays import Array, as_positive, value_indices
from bayesopt.gp.kernel import Kernel, Pullback


class Periodic(Kernel):
    """k = exp(-2 Σ sin²(π (x - x') / period) / lengthscale²), summed over the columns.

    That is a product of one-column kernels. scikit-learn puts the Euclidean distance into one sine,
    which agrees on one column and is not a valid covariance on more.
    """

    positive = ("lengthscale", "period")

    def __init__(self, lengthscale: ArrayLike = 1.0, period: ArrayLike = 1.0) -> None:
        self.lengthscale = as_positive(lengthscale, "lengthscale", per_column=True)
        self.period = as_positive(period, "period", per_column=True)

    def by_input(self, a: Array, b: Array) -> tuple[Array, Pullback]:
        weight, frequency = self._per_column(a)
        log_K = np.zeros((len(a), len(b)))
        for j in range(a.shape[1]):
            log_K -= 2 * weight[j] * np.sin(frequency[j] / 2 * np.subtract.outer(a[:, j], b[:, j])) ** 2
        K = np.exp(log_K)

        def pullback(W: Array) -> Array:
            sums = np.column_stack([np.vecdot(W * K, sine) for sine in _sines(frequency * a, frequency * b)])
            return np.asarray(-weight * frequency * sums)

        return K, pullback

    def by_theta(self, x: Array) -> tuple[Array, Pullback]:
        weight, frequency = self._per_column(x)
        K = self.matrix(x, x)
        angle = frequency * (x - x.mean(axis=0))  # centred, so that the differences below lose few digits
        sin, cos = np.sin(angle), np.cos(angle)

        def pullback(W: Array) -> Array:
            # With δ = angleᵢ - angleⱼ, the angle-difference formulas give Σⱼ Gᵢⱼ cos δ and Σⱼ Gᵢⱼ δ sin δ
            # as matrix products.
            G = W * K
            cosines = cos * (G @ cos) + sin * (G @ sin)
            sines = angle * (sin * (G @ cos) - cos * (G @ sin)) - sin * (G @ (angle * cos)) + cos * (G @ (angle * sin))
            by_lengthscale = 2 * weight * (G.sum(axis=1)[:, None] - cosines)
            by_period = weight * sines
            return np.hstack([_pooled(by_lengthscale, self.lengthscale), _pooled(by_period, self.period)])

        return K, pullback

    def _per_column(self, x: Array) -> tuple[Array, Array]:
        """(d,) each: 1 / lengthscale², and the angular frequency."""
        lengthscale = self.lengthscale.ravel()[value_indices(self.lengthscale, x)]
        period = self.period.ravel()[value_indices(self.period, x)]
        return lengthscale**-2, 2 * np.pi / period


def _sines(a: Array, b: Array) -> Iterator[Array]:
    """(n, m) for one column at a time: the sines of the differences."""
    return (np.sin(np.subtract.outer(left, right)) for left, right in zip(a.T, b.T, strict=True))


def _pooled(by_column: Array, values: Array) -> Array:
    """A value that all columns share gets the sum of their derivatives."""
    return by_column if values.size > 1 else by_column.sum(axis=1, keepdims=True)
