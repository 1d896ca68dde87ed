"""Kernels that depend only on s, the squared distance between two points in units of the lengthscale."""

from abc import abstractmethod

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from bayesopt.errors import InvalidArgument, shown
from bayesopt.gp.arrays import Array, as_positive
from bayesopt.gp.kernel import Kernel, Pullback


class Stationary(Kernel):
    """`lengthscale` is one number, or one for each column.

    With `groups`, column j takes lengthscale[groups[j]], as the indicator columns of one category should.
    """

    learned: tuple[str, ...] = ("lengthscale",)

    def __init__(self, lengthscale: ArrayLike = 1.0, *, groups: ArrayLike | None = None) -> None:
        self.lengthscale = as_positive(lengthscale, "lengthscale", per_column=True)
        self.groups = None if groups is None else np.array(groups)

    @abstractmethod
    def profile(self, s: Array) -> tuple[Array, Array]:
        """k and dk/ds. May overwrite s."""

    def diagonal(self, x: Array) -> Array:
        return np.ones(len(x))

    def by_input(self, a: Array, b: Array) -> tuple[Array, Pullback]:
        lengths = self.lengthscale.ravel()[self._owners(a)]
        u, v = a / lengths, b / lengths
        K, slope = self.profile(cdist(u, v, "sqeuclidean"))

        def pullback(W: Array) -> Array:
            G = W * slope
            return np.asarray(2 * (u * G.sum(axis=1)[:, None] - G @ v) / lengths)

        return K, pullback

    def by_theta(self, x: Array) -> tuple[Array, Pullback]:
        owners = self._owners(x)
        u = (x - x.mean(axis=0)) / self.lengthscale.ravel()[owners]  # centred, as the pullback expands a square
        K, slope = self.profile(cdist(u, u, "sqeuclidean"))

        def pullback(W: Array) -> Array:
            G = W * slope
            squares = u * u * G.sum(axis=1)[:, None] - 2 * u * (G @ u) + G @ (u * u)
            return np.asarray(-2 * squares @ np.eye(self.lengthscale.size)[owners])

        return K, pullback

    def _owners(self, x: Array) -> np.ndarray:
        """For each column, the index of its lengthscale."""
        columns = x.shape[1]
        if self.lengthscale.size == 1:
            return np.zeros(columns, dtype=int)
        owners = np.arange(self.lengthscale.size) if self.groups is None else self.groups
        if len(owners) != columns:
            raise InvalidArgument(f"x has {columns} columns but the kernel has lengthscales for {len(owners)}")
        return owners


class RBF(Stationary):
    """k = exp(-s / 2): infinitely smooth functions."""

    def profile(self, s: Array) -> tuple[Array, Array]:
        K = np.exp(-0.5 * s)
        return K, -0.5 * K


class Matern(Stationary):
    """Functions with nu - 1/2 derivatives, for nu of 0.5, 1.5 or 2.5."""

    def __init__(self, lengthscale: ArrayLike = 1.0, nu: float = 2.5, *, groups: ArrayLike | None = None) -> None:
        if nu not in (0.5, 1.5, 2.5):
            raise InvalidArgument(f"nu must be 0.5, 1.5 or 2.5, got {shown(nu)}; use RBF for an infinite one")
        super().__init__(lengthscale, groups=groups)
        self.nu = nu

    def profile(self, s: Array) -> tuple[Array, Array]:
        r = np.sqrt(2 * self.nu * s)
        decay = np.exp(-r)
        if self.nu == 0.5:  # the slope is infinite at 0, where every pullback multiplies it by 0
            return decay, np.divide(-0.5 * decay, r, out=np.zeros_like(r), where=r > 0)
        first_order = (1 + r) * decay
        if self.nu == 1.5:
            return first_order, -1.5 * decay
        return first_order + 5 / 3 * s * decay, -5 / 6 * first_order
