"""What a process is conditioned on: its values at some points, and perhaps its derivatives.

A derivative is taken as a central difference, which is a weighted sum of two values. So every kernel, however
it is composed, has derivative observations and their exact likelihood gradient with no code of its own.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from bayesopt.errors import InvalidArgument
from bayesopt.gp.arrays import Array, Rows
from bayesopt.gp.kernel import Kernel

# Over one step the function changes by this share of its variance. That balances the difference's
# truncation error against rounding: both are then near 1e-7 or less.
_CHANGE = 1e-6
_STEPS = 2.0 ** np.arange(-60, 60)  # those to choose from: 1e-18 to 1e18, for x in any units


@dataclass(frozen=True, eq=False)
class Observations:
    """values = mix @ f(points) + noise.

    The plain values come first. A derivative is one value but two points. Without any, `mix` is None: the identity.
    """

    points: Array
    values: Array
    known_noise: Array  # a variance for each value
    noise_share: Array  # how much of the prior's noise is added to it
    mix: sparse.csr_array | None = None

    @classmethod
    def of(cls, x: Array, y: Array, known_noise: Array | float = 0.0) -> "Observations":
        return cls(x, y, known_noise + np.zeros(len(y)), np.ones(len(y)))

    def noise(self, shared: float) -> Array:
        """Each value's variance of noise, given the prior's."""
        return self.known_noise + shared * self.noise_share

    def to_values(self, by_point: Array) -> Array:
        """Applies `mix`: (points, ...) -> (values, ...)"""
        return by_point if self.mix is None else np.asarray(self.mix @ by_point)

    def to_points(self, by_value: Array) -> Array:
        """Applies the transpose of `mix`: (values, ...) -> (points, ...)"""
        return by_value if self.mix is None else np.asarray(self.mix.T @ by_value)

    def with_gradients(self, gradients: Array, steps: Array, known_noise: float) -> "Observations":
        """Adds (n, d) partial derivatives to plain values; NaN where one is unknown. They get no shared noise."""
        rows, columns = np.nonzero(~np.isnan(gradients))
        points, mix = differences(self.points[rows], np.diag(steps)[columns])
        return Observations(
            np.vstack([self.points, points]),
            np.append(self.values, gradients[rows, columns]),
            np.append(self.known_noise, np.full(len(rows), known_noise)),
            np.append(self.noise_share, np.zeros(len(rows))),
            sparse.csr_array(sparse.block_diag([sparse.eye_array(len(self.values)), mix])),
        )

    def subset(self, rows: Rows) -> "Observations":
        """Only for observations without derivatives."""
        return Observations(self.points[rows], self.values[rows], self.known_noise[rows], self.noise_share[rows])


def differences(x: Array, offsets: Array) -> tuple[Array, sparse.csr_array]:
    """Points around each row of x, and the matrix that turns values there into slopes along the offsets."""
    ahead, behind = x + offsets, x - offsets
    weights = sparse.diags_array(1 / (ahead - behind).sum(axis=1))
    return np.vstack([ahead, behind]), sparse.csr_array(sparse.hstack([weights, -weights]))


def difference_steps(kernel: Kernel, x: Array, columns: int) -> Array:
    """For each column, a distance that is short to this kernel: about a thousandth of its shortest lengthscale.

    A large constant or trend would hide that lengthscale, so each part of the kernel is probed alone.
    """
    centre = x[np.abs(x).sum(axis=1).argmax(), None]  # the point farthest out, where rounding is worst
    steps = np.ones(x.shape[1])
    for column in range(columns):
        moved = centre + _STEPS[:, None] * np.eye(x.shape[1])[column]
        shortest = []
        for leaf in kernel.leaves():
            total_variance = leaf.diagonal(moved) + leaf.diagonal(centre)
            change_variance = total_variance - 2 * leaf.matrix(moved, centre)[:, 0]
            long_enough = _STEPS[change_variance > _CHANGE * total_variance]
            if len(long_enough):
                shortest.append(long_enough[0])
        steps[column] = min(shortest, default=np.abs(centre[0, column]) or 1)
    return steps


def require_differentiable(kernel: Kernel) -> None:
    if any(getattr(part, "nu", None) == 0.5 for part in kernel.walk()):
        raise InvalidArgument("Matern with nu=0.5 has no derivatives; use nu=1.5, nu=2.5 or RBF")
