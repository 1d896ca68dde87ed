"""Functions that repeat."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from bayesopt.gp.arrays import Array, as_positive, owners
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
        (weight, speed), K = self._per_column(a), np.zeros((len(a), len(b)))
        for j in range(a.shape[1]):
            K -= 2 * weight[j] * np.sin(speed[j] / 2 * np.subtract.outer(a[:, j], b[:, j])) ** 2
        K = np.exp(K)

        def pullback(W: Array) -> Array:
            sums = np.column_stack([np.vecdot(W * K, sine) for sine in _sines(speed * a, speed * b)])
            return np.asarray(-weight * speed * sums)

        return K, pullback

    def by_theta(self, x: Array) -> tuple[Array, Pullback]:
        (weight, speed), K = self._per_column(x), self.matrix(x, x)
        angle = speed * (x - x.mean(axis=0))
        sin, cos = np.sin(angle), np.cos(angle)

        def pullback(W: Array) -> Array:
            G = W * K  # the angle-difference formulas turn each sum over j into matrix products
            cosines = cos * (G @ cos) + sin * (G @ sin)
            sines = angle * (sin * (G @ cos) - cos * (G @ sin)) - sin * (G @ (angle * cos)) + cos * (G @ (angle * sin))
            by_lengthscale, by_period = 2 * weight * (G.sum(axis=1)[:, None] - cosines), weight * sines
            return np.hstack([_pooled(by_lengthscale, self.lengthscale), _pooled(by_period, self.period)])

        return K, pullback

    def _per_column(self, x: Array) -> tuple[Array, Array]:
        lengthscale, period = (values.ravel()[owners(values, x)] for values in (self.lengthscale, self.period))
        return lengthscale**-2, 2 * np.pi / period


def _sines(a: Array, b: Array) -> Iterator[Array]:
    return (np.sin(np.subtract.outer(left, right)) for left, right in zip(a.T, b.T, strict=True))


def _pooled(by_column: Array, values: Array) -> Array:
    return by_column if values.size > 1 else by_column.sum(axis=1, keepdims=True)
