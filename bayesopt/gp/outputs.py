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

    positive = ("own",)
    signed = ("loadings",)

    def __init__(
        self, kernel: Kernel, count: int, *, rank: int = 1, loadings: ArrayLike | None = None, own: ArrayLike = 0.5
    ) -> None:
        if count < 1 or rank < 1:
            raise InvalidArgument(f"count and rank must be at least 1, got {count} and {rank}")
        if loadings is None:
            # With `own`, each output starts with a variance of up to 1. Equal columns would stay equal in a fit.
            self.loadings = np.sqrt(0.5 / rank) * np.cos(np.outer(np.arange(count), np.arange(rank)))
        else:
            self.loadings = as_points(loadings, "loadings")
        own = as_positive(own, "own", per_column=True)
        if len(self.loadings) != count or own.size not in (1, count):
            raise InvalidArgument(f"loadings and own need one entry for each of the {count} outputs")
        self.own = own * np.ones(count)
        self.parts = (kernel,)

    @property
    def covariance(self) -> Array:
        """B, the covariance between the outputs: (count, count)."""
        return np.asarray(self.loadings @ self.loadings.T + np.diag(self.own))

    def diagonal(self, x: Array) -> Array:
        return self.covariance.diagonal()[self._outputs(x)] * self.parts[0].diagonal(x[:, :-1])

    def diagonal_slope(self, x: Array) -> Array:
        return _padded(self.covariance.diagonal()[self._outputs(x), None] * self.parts[0].diagonal_slope(x[:, :-1]))

    def by_input(self, a: Array, b: Array) -> tuple[Array, Pullback]:
        B = self.covariance[self._outputs(a)][:, self._outputs(b)]
        K, inner_pullback = self.parts[0].by_input(a[:, :-1], b[:, :-1])
        return B * K, lambda W: _padded(inner_pullback(W * B))

    def by_theta(self, x: Array) -> tuple[Array, Pullback]:
        outputs = self._outputs(x)
        one_hot = np.eye(len(self.own))[outputs]  # (n, count)
        B = self.covariance[outputs][:, outputs]
        K, inner_pullback = self.parts[0].by_theta(x[:, :-1])

        def pullback(W: Array) -> Array:
            by_output = (W * K) @ one_hot
            by_own = one_hot * by_output * self.own
            # A loading enters B twice: through the row's output, and through the column's.
            through_row = one_hot[:, :, None] * (by_output @ self.loadings)[:, None]
            through_column = by_output[:, :, None] * self.loadings[outputs, None]
            by_loadings = (through_row + through_column).reshape(len(x), -1)
            return np.hstack([by_own, by_loadings, inner_pullback(W * B)])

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
    first_x, _ = data[0]
    columns = as_points(first_x).shape[1]
    points = []
    values = []
    for output, (x, y) in enumerate(data):
        marked = at_output(as_points(x, columns=columns), output)
        points.append(marked)
        values.append(as_column(y, "y", len(marked)))
    return np.vstack(points), np.concatenate(values)


def _padded(gradient: Array) -> Array:
    """With a 0 for the column that numbers the output."""
    return np.column_stack([gradient, np.zeros(len(gradient))])
