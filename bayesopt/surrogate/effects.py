"""A kernel for what each parameter does on its own."""

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.gp.kernel import Kernel, Pullback

_CENTRES = np.linspace(-0.75, 0.75, 7)
_SHARPNESS = 1 / 0.3**2


class MainEffects(Kernel):
    """Sums of one smooth curve for each of the first columns, which run from -1/2 to 1/2.

    A joint kernel learns a parameter's effect anew in each region; this one carries it everywhere. Each curve is a
    sum of bumps. That is close to an RBF of lengthscale 0.3 on each column, at the price of one matrix product.
    """

    def __init__(self, columns: int) -> None:
        self._columns = columns
        self._height = 1 / np.sqrt(max(columns, 1) * np.exp(-2 * _SHARPNESS * _CENTRES**2).sum())

    def diagonal(self, x: Array) -> Array:
        bumps, _ = self._bumps(x)
        return np.asarray(np.vecdot(bumps, bumps))

    def diagonal_slope(self, x: Array) -> Array:
        bumps, offsets = self._bumps(x)
        return self._gradient(x, 2 * bumps * bumps, offsets)

    def by_input(self, a: Array, b: Array) -> tuple[Array, Pullback]:
        (left, offsets), (right, _) = self._bumps(a), self._bumps(b)
        return left @ right.T, lambda W: self._gradient(a, (W @ right) * left, offsets)

    def by_theta(self, x: Array) -> tuple[Array, Pullback]:
        return self.matrix(x, x), lambda W: np.zeros((len(x), 0))

    def _bumps(self, x: Array) -> tuple[Array, Array]:
        offsets = (x[:, : self._columns, None] - _CENTRES).reshape(len(x), -1)
        return self._height * np.exp(np.maximum(-_SHARPNESS * offsets * offsets, -100)), offsets

    def _gradient(self, x: Array, weighted_bumps: Array, offsets: Array) -> Array:
        gradient = np.zeros_like(x)
        by_bump = (weighted_bumps * offsets).reshape(len(x), self._columns, len(_CENTRES))
        gradient[:, : self._columns] = -2 * _SHARPNESS * by_bump.sum(axis=2)
        return gradient
