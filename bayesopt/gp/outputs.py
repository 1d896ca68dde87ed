"""Several correlated outputs: the last column of x says which output a row belongs to."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from bayesopt.errors import InvalidArgument
from bayesopt.gp.arrays import Array, Rows, as_column, as_finite, as_points, as_positive
from bayesopt.gp.kernel import Kernel, Pullback


class Outputs(Kernel):
    """k((x, i), (x', j)) = B[i, j] kernel(x, x'), where B = loadings loadingsᵀ + diag(own).

    The outputs share `rank` hidden functions, each with a loading of either sign, and have a part of their own.
    """

    positive, signed = ("own",), ("loadings",)

    def __init__(
        self, kernel: Kernel, count: int, *, rank: int = 1, loadings: ArrayLike | None = None, own: ArrayLike = 0.5
    ) -> None:
        if count < 1 or rank < 1:
            raise InvalidArgument(f"count and rank must be at least 1, got {count} and {rank}")
        start = np.sqrt(0.5 / rank) * np.cos(np.outer(np.arange(count), np.arange(rank)))  # columns that differ
        self.loadings = start if loadings is None else as_points(loadings, "loadings")
        own = as_positive(own, "own", per_column=True)
        if len(self.loadings) != count or own.size not in (1, count):
            raise InvalidArgument(f"loadings and own need one entry for each of the {count} outputs")
        self.own, self.parts = own * np.ones(count), (kernel,)

    @property
    def covariance(self) -> Array:
        """B"""
        return self.loadings @ self.loadings.T + np.diag(self.own)

    def diagonal(self, x: Array) -> Array:
        return self.covariance.diagonal()[self._outputs(x)] * self.parts[0].diagonal(x[:, :-1])

    def diagonal_slope(self, x: Array) -> Array:
        return _padded(self.covariance.diagonal()[self._outputs(x), None] * self.parts[0].diagonal_slope(x[:, :-1]))

    def by_input(self, a: Array, b: Array) -> tuple[Array, Pullback]:
        B = self.covariance[self._outputs(a)][:, self._outputs(b)]
        K, pull = self.parts[0].by_input(a[:, :-1], b[:, :-1])
        return B * K, lambda W: _padded(pull(W * B))

    def by_theta(self, x: Array) -> tuple[Array, Pullback]:
        outputs = self._outputs(x)
        member, B = np.eye(len(self.own))[outputs], self.covariance[outputs][:, outputs]
        K, pull = self.parts[0].by_theta(x[:, :-1])

        def pullback(W: Array) -> Array:
            by_output = (W * K) @ member
            as_row = member[:, :, None] * (by_output @ self.loadings)[:, None]
            as_column = by_output[:, :, None] * self.loadings[outputs, None]
            return np.hstack([member * by_output * self.own, (as_row + as_column).reshape(len(x), -1), pull(W * B)])

        return B * K, pullback

    def _outputs(self, x: Array) -> Rows:
        outputs = np.clip(x[:, -1], 0, len(self.own) - 1).astype(np.intp)
        if x.shape[1] < 2 or (outputs != x[:, -1]).any():
            raise InvalidArgument(f"x's last column must number the output, 0 to {len(self.own) - 1}; see gp.stack")
        return outputs

    def __repr__(self) -> str:
        return f"Outputs({self.parts[0]}, {len(self.own)}, {super().__repr__().removeprefix('Outputs(')}"


def at_output(x: ArrayLike, output: int) -> Array:
    """The points, marked as belonging to one output."""
    points = as_points(x)
    return np.column_stack([points, np.full(len(points), as_finite(output, "output"))])


def stack(data: Sequence[tuple[ArrayLike, ArrayLike]]) -> tuple[Array, Array]:
    """One x and y from an (x, y) pair for each output. They may be observed at different points."""
    columns = as_points(data[0][0]).shape[1]
    points = [at_output(as_points(x, columns=columns), output) for output, (x, _) in enumerate(data)]
    values = [as_column(y, "y", len(x)) for x, (_, y) in zip(points, data, strict=True)]
    return np.vstack(points), np.concatenate(values)


def _padded(gradient: Array) -> Array:
    return np.column_stack([gradient, np.zeros(len(gradient))])
