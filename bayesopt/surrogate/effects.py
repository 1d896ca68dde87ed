"""A kernel for what each parameter does on its own."""

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.gp.kernel import Kernel, Pullback

_LENGTHSCALE, _PERIOD, _REACH = 0.3, 2.4, 0.7
_FREQUENCIES = 2 * np.pi / _PERIOD * (np.arange(4) + 0.5)
_AMPLITUDES = np.exp(-((_LENGTHSCALE * _FREQUENCIES) ** 2) / 4)


class MainEffects(Kernel):
    """Sums of one smooth curve for each of the first columns, which run from -1/2 to 1/2.

    A joint kernel learns a parameter's effect anew in each region; this one carries it everywhere. Each curve is a
    few waves. That is close to an RBF on each column, at the price of one matrix product.
    """

    def __init__(self, columns: int) -> None:
        self._columns = columns
        self._amplitudes = _AMPLITUDES / np.sqrt(max(columns, 1) * _AMPLITUDES @ _AMPLITUDES)

    def diagonal(self, x: Array) -> Array:
        return np.full(len(x), float(self._columns > 0))

    def by_input(self, a: Array, b: Array) -> tuple[Array, Pullback]:
        left = self._waves(a)
        right = left if b is a else self._waves(b)

        def pullback(W: Array) -> Array:
            products = (left.view(complex).conj() * (W @ right).view(complex)).imag
            gradient = np.zeros_like(a)
            gradient[:, : self._columns] = products.reshape(len(a), self._columns, len(_FREQUENCIES)) @ _FREQUENCIES
            return gradient * (np.abs(a) < _REACH)

        return left @ right.T, pullback

    def by_theta(self, x: Array) -> tuple[Array, Pullback]:
        return self.matrix(x, x), lambda W: np.zeros((len(x), 0))

    def _waves(self, x: Array) -> Array:
        """Cosines and sines, interleaved. Far outside the bounds the curves go flat, or they would repeat."""
        waves = np.empty((len(_FREQUENCIES), len(x), self._columns), dtype=complex)
        waves[0] = np.exp(1j * _FREQUENCIES[0] * np.minimum(np.maximum(x[:, : self._columns], -_REACH), _REACH))
        turn = waves[0] * waves[0]  # multiplying is far cheaper than a sine for each
        for index in range(1, len(waves)):
            np.multiply(waves[index - 1], turn, out=waves[index])
        scaled = np.multiply(waves.transpose(1, 2, 0), self._amplitudes, order="C")
        return np.asarray(scaled.reshape(len(x), self._columns * len(_FREQUENCIES)).view(float))
