"""What a kernel is, and how kernels combine.

Derivatives are pullbacks: functions that contract ∂K with a matrix of weights W. No (n, n, p) array of
derivatives is ever built, so memory is O(n²) whatever the number of hyperparameters p.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from copy import copy
from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from bayesopt.gp.arrays import Array, as_points, as_positive

# W, of K's shape or broadcast to it -> an array whose row i is Σⱼ Wᵢⱼ ∂Kᵢⱼ
Pullback = Callable[[Array], Array]


class Kernel(ABC):
    """An immutable covariance function. Kernels add, multiply, and scale by a number."""

    learned: tuple[str, ...] = ()  # the attributes that hold its positive hyperparameters
    parts: tuple["Kernel", ...] = ()
    __array_ufunc__ = None  # so that a NumPy number times a kernel is a kernel

    def __call__(self, x: ArrayLike, other: ArrayLike | None = None) -> Array:
        """The covariance matrix between the rows of x and those of other, or of x itself."""
        a = as_points(x)
        return self.matrix(a, a if other is None else as_points(other, "other", a.shape[1]))

    def matrix(self, a: Array, b: Array) -> Array:
        """(n, d), (m, d) -> (n, m), unchecked."""
        return self.by_input(a, b)[0]

    @abstractmethod
    def diagonal(self, x: Array) -> Array:
        """(n, d) -> (n,)"""

    @abstractmethod
    def by_input(self, a: Array, b: Array) -> tuple[Array, Pullback]:
        """K(a, b), and its pullback (n, d) to the rows of a."""

    @abstractmethod
    def by_theta(self, x: Array) -> tuple[Array, Pullback]:
        """K(x, x), and its pullback (n, p) to theta."""

    def leaves(self) -> Iterator["Kernel"]:
        if self.learned:
            yield self
        for part in self.parts:
            yield from part.leaves()

    @property
    def theta(self) -> Array:
        """The logarithms of all hyperparameters, left to right."""
        values: Array = np.hstack([getattr(leaf, name) for leaf in self.leaves() for name in leaf.learned])
        return np.log(values)

    def with_theta(self, theta: Array) -> Self:
        return self._taking(np.exp(theta))[0]

    def _taking(self, values: Array) -> tuple[Self, Array]:
        """A copy that takes its hyperparameters from the front of values, and the values left."""
        new = copy(self)
        for name in self.learned:
            old = getattr(self, name)
            setattr(new, name, values[: old.size].reshape(old.shape))
            values = values[old.size :]
        new.parts = ()
        for part in self.parts:
            taken, values = part._taking(values)
            new.parts += (taken,)
        return new, values

    def __add__(self, other: "Kernel | float") -> "Kernel":
        return Sum(self, _as_kernel(other))

    def __radd__(self, other: float) -> "Kernel":
        return Sum(_as_kernel(other), self)

    def __mul__(self, other: "Kernel | float") -> "Kernel":
        return Product(self, _as_kernel(other))

    def __rmul__(self, other: float) -> "Kernel":
        return Product(_as_kernel(other), self)

    def __repr__(self) -> str:
        values = (np.array2string(getattr(self, name), precision=4, separator=", ") for name in self.learned)
        return f"{type(self).__name__}({', '.join(values)})"


class Constant(Kernel):
    """k(x, x') = variance"""

    learned = ("variance",)

    def __init__(self, variance: float = 1.0) -> None:
        self.variance = as_positive(variance, "variance")

    def diagonal(self, x: Array) -> Array:
        return np.full(len(x), self.variance)

    def by_input(self, a: Array, b: Array) -> tuple[Array, Pullback]:
        return np.broadcast_to(self.variance, (len(a), len(b))), lambda W: np.zeros_like(a)

    def by_theta(self, x: Array) -> tuple[Array, Pullback]:
        def pullback(W: Array) -> Array:
            return np.full(len(x), self.variance * W.sum(axis=-1))[:, None]

        return np.broadcast_to(self.variance, (len(x), len(x))), pullback


class Sum(Kernel):
    def __init__(self, left: Kernel, right: Kernel) -> None:
        self.parts = (left, right)

    def diagonal(self, x: Array) -> Array:
        return self.parts[0].diagonal(x) + self.parts[1].diagonal(x)

    def by_input(self, a: Array, b: Array) -> tuple[Array, Pullback]:
        (A, pull_a), (B, pull_b) = (part.by_input(a, b) for part in self.parts)
        return A + B, lambda W: pull_a(W) + pull_b(W)

    def by_theta(self, x: Array) -> tuple[Array, Pullback]:
        (A, pull_a), (B, pull_b) = (part.by_theta(x) for part in self.parts)
        return A + B, lambda W: np.hstack([pull_a(W), pull_b(W)])

    def __repr__(self) -> str:
        return " + ".join(map(repr, self.parts))


class Product(Kernel):
    def __init__(self, left: Kernel, right: Kernel) -> None:
        self.parts = (left, right)

    def diagonal(self, x: Array) -> Array:
        return self.parts[0].diagonal(x) * self.parts[1].diagonal(x)

    def by_input(self, a: Array, b: Array) -> tuple[Array, Pullback]:
        (A, pull_a), (B, pull_b) = (part.by_input(a, b) for part in self.parts)
        return A * B, lambda W: pull_a(W * B) + pull_b(W * A)

    def by_theta(self, x: Array) -> tuple[Array, Pullback]:
        (A, pull_a), (B, pull_b) = (part.by_theta(x) for part in self.parts)
        return A * B, lambda W: np.hstack([pull_a(W * B), pull_b(W * A)])

    def __repr__(self) -> str:
        return " * ".join(f"({part})" if isinstance(part, Sum) else repr(part) for part in self.parts)


def _as_kernel(value: Kernel | float) -> Kernel:
    return Constant(float(value)) if isinstance(value, Real) else value  # type: ignore[return-value]
