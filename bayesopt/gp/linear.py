"""Straight lines and planes through the origin."""

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.gp.kernel import Kernel, Pullback


class Linear(Kernel):
    """k = x · x'. Scale it for a slope's variance, and add a constant for an intercept."""

    def diagonal(self, x: Array) -> Array:
        return np.asarray(np.vecdot(x, x))

    def diagonal_slope(self, x: Array) -> Array:
        return 2 * x

    def by_input(self, a: Array, b: Array) -> tuple[Array, Pullback]:
        return a @ b.T, lambda W: np.broadcast_to(W @ b, a.shape)

    def by_theta(self, x: Array) -> tuple[Array, Pullback]:
        return x @ x.T, lambda W: np.zeros((len(x), 0))
