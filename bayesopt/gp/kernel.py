"""What a kernel is, and how kernels combine.

Derivatives are pullbacks: functions that contract ∂K with a matrix of weights W. No (n, n, p) array of
derivatives is ever built, so memory is O(n²) whatever the number of hyperparameters p.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from copy import copy
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from bayesopt.errors import InvalidArgument, shown
from bayesopt.gp.arrays import Array, as_points, as_positive

# W, of K's shape or one row that stands for all -> an array whose row i is Σⱼ Wᵢⱼ ∂Kᵢⱼ
Pullback = Callable[[Array], Array]


class Kernel(ABC):
    """An immutable covariance function. Kernels add, multiply, and scale by a number."""

    positive: tuple[str, ...] = ()  # the attributes that hold hyperparameters learned as logarithms
    signed: tuple[str, ...] = ()  # and those learned as they are
    parts: tuple["Kernel", ...] = ()
    __array_ufunc__ = None  # so that a NumPy number times a kernel is a kernel

    def __call__(self, x: ArrayLike, other: ArrayLike | None = None) -> Array:
        """The covariance matrix between the rows of x and those of other, or of x itself."""
        a = as_points(x)
        b = a if other is None else as_points(other, "other", a.shape[1])
        return np.array(self.matrix(a, b))

    def matrix(self, a: Array, b: Array) -> Array:
        """(n, d), (m, d) -> (n, m), unchecked."""
        return self.by_input(a, b)[0]

    def diagonal(self, x: Array) -> Array:
        """(n, d) -> (n,). This default suits a correlation."""
        return np.ones(len(x))

    def diagonal_slope(self, x: Array) -> Array:
        """(n, d) -> (n, d), the gradient of the diagonal."""
        return np.zeros(x.shape)

    @abstractmethod
    def by_input(self, a: Array, b: Array) -> tuple[Array, Pullback]:
        """K(a, b), and its pullback (n, d) to the rows of a."""

    @abstractmethod
    def by_theta(self, x: Array) -> tuple[Array, Pullback]:
        """K(x, x), and its pullback (n, p) to theta."""

    def on(self, *columns: int) -> "Kernel":
        """The same kernel, looking only at these columns of x."""
        return OnColumns(self, columns)

    def walk(self) -> Iterator["Kernel"]:
        """This kernel and all within it, left to right."""
        yield self
        for part in self.parts:
            yield from part.walk()

    def leaves(self) -> Iterator["Kernel"]:
        """Each basic kernel within it, apart from sums and products, but with its factor and its choice of columns."""
        if not self.parts:
            yield self
        is_wrapper = len(self.parts) == 1
        for part in self.parts:
            for leaf in part.leaves():
                yield self._with_part(leaf) if is_wrapper else leaf

    def _with_part(self, part: "Kernel") -> Self:
        new = copy(self)
        new.parts = (part,)
        return new

    @property
    def theta(self) -> Array:
        """All hyperparameters as one unconstrained vector."""
        logarithms = [np.log(getattr(self, name)) for name in self.positive]
        signed = [getattr(self, name) for name in self.signed]
        of_parts = [part.theta for part in self.parts]
        return np.concatenate([np.zeros(0), *logarithms, *signed, *of_parts], axis=None)  # all three may be empty

    def with_theta(self, theta: Array) -> Self:
        return self._consume_theta(theta)[0]

    def _consume_theta(self, theta: Array) -> tuple[Self, Array]:
        """A copy that takes its hyperparameters from the front of theta, and the rest of theta."""
        new = object.__new__(type(self))  # quicker than copy(), and this runs at every step of a fit
        vars(new).update(vars(self), parts=())
        for name in self.positive + self.signed:
            old = getattr(self, name)
            values = theta[: old.size].reshape(old.shape)
            theta = theta[old.size :]
            setattr(new, name, np.exp(values) if name in self.positive else values)
        for part in self.parts:
            taken, theta = part._consume_theta(theta)
            new.parts += (taken,)
        return new, theta

    def __add__(self, other: "Kernel | float") -> "Kernel":
        return Sum(self, other if isinstance(other, Kernel) else Constant(other))

    def __radd__(self, other: float) -> "Kernel":
        return Sum(Constant(other), self)

    def __mul__(self, other: "Kernel | float") -> "Kernel":
        return Product(self, other) if isinstance(other, Kernel) else Scaled(other, self)

    __rmul__ = __mul__

    def __repr__(self) -> str:
        arguments = (f"{name}={_digits(getattr(self, name))}" for name in self.positive + self.signed)
        return f"{type(self).__name__}({', '.join(arguments)})"


class Constant(Kernel):
    """k(x, x') = variance"""

    positive = ("variance",)

    def __init__(self, variance: float = 1.0) -> None:
        self.variance = as_positive(variance, "variance")

    def diagonal(self, x: Array) -> Array:
        return np.full(len(x), self.variance)

    def by_input(self, a: Array, b: Array) -> tuple[Array, Pullback]:
        everywhere = np.ndarray((len(a), len(b)), buffer=np.array(self.variance), strides=(0, 0))  # takes no memory
        return everywhere, lambda W: np.zeros(a.shape)

    def by_theta(self, x: Array) -> tuple[Array, Pullback]:
        return self.matrix(x, x), lambda W: np.full(len(x), self.variance * W.sum(axis=-1))[:, None]


class Scaled(Kernel):
    """k = variance * kernel"""

    positive = ("variance",)

    def __init__(self, variance: float, kernel: Kernel) -> None:
        self.variance = as_positive(variance, "a kernel's factor")
        self.parts = (kernel,)

    def diagonal(self, x: Array) -> Array:
        return self.variance * self.parts[0].diagonal(x)

    def diagonal_slope(self, x: Array) -> Array:
        return self.variance * self.parts[0].diagonal_slope(x)

    def by_input(self, a: Array, b: Array) -> tuple[Array, Pullback]:
        K, pullback = self.parts[0].by_input(a, b)
        return self.variance * K, lambda W: self.variance * pullback(W)

    def by_theta(self, x: Array) -> tuple[Array, Pullback]:
        K, pullback = self.parts[0].by_theta(x)
        return self.variance * K, lambda W: self.variance * np.column_stack([np.vecdot(K, W), pullback(W)])

    def __repr__(self) -> str:
        return f"{_digits(self.variance)} * {_factor(self.parts[0])}"


class Sum(Kernel):
    def __init__(self, left: Kernel, right: Kernel) -> None:
        self.parts = (left, right)

    def diagonal(self, x: Array) -> Array:
        return self.parts[0].diagonal(x) + self.parts[1].diagonal(x)

    def diagonal_slope(self, x: Array) -> Array:
        return self.parts[0].diagonal_slope(x) + self.parts[1].diagonal_slope(x)

    def by_input(self, a: Array, b: Array) -> tuple[Array, Pullback]:
        A, pullback_a = self.parts[0].by_input(a, b)
        B, pullback_b = self.parts[1].by_input(a, b)
        return A + B, lambda W: pullback_a(W) + pullback_b(W)

    def by_theta(self, x: Array) -> tuple[Array, Pullback]:
        A, pullback_a = self.parts[0].by_theta(x)
        B, pullback_b = self.parts[1].by_theta(x)
        return A + B, lambda W: np.hstack([pullback_a(W), pullback_b(W)])

    def __repr__(self) -> str:
        return " + ".join(map(repr, self.parts))


class Product(Kernel):
    def __init__(self, left: Kernel, right: Kernel) -> None:
        self.parts = (left, right)

    def diagonal(self, x: Array) -> Array:
        return self.parts[0].diagonal(x) * self.parts[1].diagonal(x)

    def diagonal_slope(self, x: Array) -> Array:
        a, b = self.parts
        return a.diagonal_slope(x) * b.diagonal(x)[:, None] + a.diagonal(x)[:, None] * b.diagonal_slope(x)

    def by_input(self, a: Array, b: Array) -> tuple[Array, Pullback]:
        A, pullback_a = self.parts[0].by_input(a, b)
        B, pullback_b = self.parts[1].by_input(a, b)
        return A * B, lambda W: pullback_a(W * B) + pullback_b(W * A)

    def by_theta(self, x: Array) -> tuple[Array, Pullback]:
        A, pullback_a = self.parts[0].by_theta(x)
        B, pullback_b = self.parts[1].by_theta(x)
        return A * B, lambda W: np.hstack([pullback_a(W * B), pullback_b(W * A)])

    def __repr__(self) -> str:
        return " * ".join(map(_factor, self.parts))


class OnColumns(Kernel):
    """A kernel that sees only some columns of x."""

    def __init__(self, kernel: Kernel, columns: tuple[int, ...]) -> None:
        if not columns or not all(isinstance(column, int | np.integer) for column in columns):
            raise InvalidArgument(f"give the columns as numbers, as in kernel.on(0, 2); got {shown(columns)}")
        self.parts = (kernel,)
        self.columns = np.array(columns)

    def diagonal(self, x: Array) -> Array:
        return self.parts[0].diagonal(self._chosen(x))

    def diagonal_slope(self, x: Array) -> Array:
        return self._spread(self.parts[0].diagonal_slope(self._chosen(x)), x)

    def by_input(self, a: Array, b: Array) -> tuple[Array, Pullback]:
        K, pullback = self.parts[0].by_input(self._chosen(a), self._chosen(b))
        return K, lambda W: self._spread(pullback(W), a)

    def by_theta(self, x: Array) -> tuple[Array, Pullback]:
        return self.parts[0].by_theta(self._chosen(x))

    def _chosen(self, x: Array) -> Array:
        try:
            return x[:, self.columns]
        except IndexError:
            raise InvalidArgument(f"the kernel is on columns {self.columns} but x has only {x.shape[1]}") from None

    def _spread(self, gradient: Array, x: Array) -> Array:
        """From a gradient by the chosen columns to one by all the columns of x."""
        return np.asarray(gradient @ np.eye(x.shape[1])[self.columns])

    def __repr__(self) -> str:
        return f"({self.parts[0]}).on({', '.join(map(str, self.columns))})"


def _digits(values: Array) -> str:
    return np.array2string(np.asarray(values), separator=", ", formatter={"all": "{:.4g}".format})


def _factor(kernel: Kernel) -> str:
    """As it is written within a product."""
    return f"({kernel})" if isinstance(kernel, Sum) else repr(kernel)
