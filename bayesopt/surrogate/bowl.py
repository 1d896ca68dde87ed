"""A kernel for how results change from the middle of the space to its edges."""

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.gp.kernel import Kernel, Pullback

_REACH = 0.7  # far outside the bounds the bowl goes flat, or one result there would set its depth


class Bowl(Kernel):
    """k = r(x) r(x'), where r is the squared distance from the middle over the first columns, and averages 1.

    A stationary kernel must visit each corner to learn that it is poor. This one learns of them all from a few.
    """

    def __init__(self, columns: int) -> None:
        self._columns, self._scale = columns, 12 / max(columns, 1)  # the columns run from -1/2 to 1/2

    def diagonal(self, x: Array) -> Array:
        return self._radius(x) ** 2

    def diagonal_slope(self, x: Array) -> Array:
        return 2 * self._radius(x)[:, None] * self._slope(x)

    def by_input(self, a: Array, b: Array) -> tuple[Array, Pullback]:
        left, right = self._radius(a), self._radius(b)
        return left[:, None] * right, lambda W: (W @ right)[..., None] * self._slope(a)

    def by_theta(self, x: Array) -> tuple[Array, Pullback]:
        return self.matrix(x, x), lambda W: np.zeros((len(x), 0))

    def _radius(self, x: Array) -> Array:
        return np.asarray(self._scale * np.minimum(x[:, : self._columns] ** 2, _REACH**2).sum(axis=1))

    def _slope(self, x: Array) -> Array:
        return 2 * self._scale * x * ((np.abs(x) < _REACH) & (np.arange(x.shape[1]) < self._columns))
