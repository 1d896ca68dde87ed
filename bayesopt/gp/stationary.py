"""Kernels that depend only on the distance between two points.

u, v    points in units of the lengthscale: (n, d) and (m, d)
s       their squared distances: (n, m)
slope   dk/ds: (n, m)
G       W * slope, the weights of a pullback carried back to s: (n, m)
"""

from abc import abstractmethod

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from bayesopt.errors import InvalidArgument, shown
from bayesopt.gp.arrays import Array, as_positive, value_indices
from bayesopt.gp.kernel import Kernel, Pullback

_LEAST_EXPONENT = -230  # exp gives 1e-100; products of smaller numbers turn subnormal, which is very slow


class Stationary(Kernel):
    """`lengthscale` is one number, or one for each column.

    With `groups`, column j takes lengthscale[groups[j]], as the indicator columns of one category should.
    """

    positive: tuple[str, ...] = ("lengthscale",)

    def __init__(self, lengthscale: ArrayLike = 1.0, *, groups: ArrayLike | None = None) -> None:
        self.lengthscale = as_positive(lengthscale, "lengthscale", per_column=True)
        self.groups = None if groups is None else np.array(groups, dtype=np.intp)

    @abstractmethod
    def profile(self, s: Array) -> tuple[Array, Array]:
        """k and dk/ds. It may overwrite s, unless `shape_slopes` needs that."""

    def shape_slopes(self, s: Array, K: Array) -> list[Array]:
        """The derivatives of k by any hyperparameters after the lengthscale."""
        return []

    def by_input(self, a: Array, b: Array) -> tuple[Array, Pullback]:
        lengths = self.lengthscale.ravel()[value_indices(self.lengthscale, a, self.groups)]
        u, v = a / lengths, b / lengths
        K, slope = self.profile(np.asarray(cdist(u, v, "sqeuclidean"), dtype=float))

        def pullback(W: Array) -> Array:
            G = W * slope
            return np.asarray(2 * (u * G.sum(axis=1)[:, None] - G @ v) / lengths)

        return K, pullback

    def by_theta(self, x: Array) -> tuple[Array, Pullback]:
        indices = value_indices(self.lengthscale, x, self.groups)
        centred = x - x.sum(axis=0) / len(x)  # the pullback expands a square, which loses digits far from 0
        u = centred / self.lengthscale.ravel()[indices]
        s = cdist(u, u, "sqeuclidean")
        K, slope = self.profile(s)
        others = self.shape_slopes(s, K)

        def pullback(W: Array) -> Array:
            G = W * slope
            squares = u * u * G.sum(axis=1)[:, None] - 2 * u * (G @ u) + G @ (u * u)  # Σⱼ Gᵢⱼ (uᵢ - uⱼ)²
            by_lengthscale = -2 * squares @ np.eye(self.lengthscale.size)[indices]
            return np.column_stack([by_lengthscale, *(np.vecdot(other, W) for other in others)])

        return K, pullback


class RBF(Stationary):
    """k = exp(-s / 2): infinitely smooth functions."""

    def profile(self, s: Array) -> tuple[Array, Array]:
        K = _decay(0.5 * s)
        return K, -0.5 * K


class Matern(Stationary):
    """Functions with nu - 1/2 derivatives, for nu of 0.5, 1.5 or 2.5."""

    def __init__(self, lengthscale: ArrayLike = 1.0, nu: float = 2.5, *, groups: ArrayLike | None = None) -> None:
        if nu not in (0.5, 1.5, 2.5):
            raise InvalidArgument(f"nu must be 0.5, 1.5 or 2.5, got {shown(nu)}; use RBF for an infinite one")
        super().__init__(lengthscale, groups=groups)
        self.nu = nu

    def profile(self, s: Array) -> tuple[Array, Array]:
        # With r = √(2 nu s), k is exp(-r) times 1, 1 + r or 1 + r + r² / 3.
        # It is worked out in place, since fresh large arrays cost more than the arithmetic on them.
        s *= 2 * self.nu
        r = np.sqrt(s)
        decay = _decay(r)
        if self.nu == 0.5:  # the slope is infinite at 0, where every pullback multiplies it by 0
            return decay, np.divide(-0.5 * decay, r, out=r, where=r > 0)
        r += 1
        r *= decay  # now (1 + r) exp(-r)
        if self.nu == 1.5:
            return r, np.multiply(decay, -1.5, out=decay)
        s *= decay
        s *= 1 / 3
        s += r
        return s, np.multiply(r, -5 / 6, out=r)

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, nu={self.nu})"


class RationalQuadratic(Stationary):
    """k = (1 + s / (2 alpha))^-alpha: a mixture of RBFs, with more kinds of lengthscale the smaller alpha is."""

    positive = ("lengthscale", "alpha")

    def __init__(self, lengthscale: ArrayLike = 1.0, alpha: float = 1.0, *, groups: ArrayLike | None = None) -> None:
        super().__init__(lengthscale, groups=groups)
        self.alpha = as_positive(alpha, "alpha")

    def profile(self, s: Array) -> tuple[Array, Array]:
        t = s / (2 * self.alpha)
        K = _decay(self.alpha * np.log1p(t))
        return K, -0.5 * K / (1 + t)

    def shape_slopes(self, s: Array, K: Array) -> list[Array]:
        t = s / (2 * self.alpha)
        return [self.alpha * K * (t / (1 + t) - np.log1p(t))]


def _decay(exponent: Array) -> Array:
    """exp(-exponent), held clear of underflow."""
    result: Array = np.negative(exponent)
    return np.exp(np.maximum(result, _LEAST_EXPONENT, out=result), out=result)
