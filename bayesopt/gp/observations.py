"""What a process is conditioned on: its values at some points, and perhaps its derivatives.

A derivative is taken as a central difference, which is a weighted sum of two values. So every kernel, however
it is composed, has derivative observations and their exact likelihood gradient with no code of its own.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from bayesopt.errors import InvalidArgument
from bayesopt.gp.arrays import Array, Rows
from bayesopt.gp.kernel import Kernel

# Over one step the function changes by this share of its variance. That balances the difference's
# truncation error against rounding: both are then near 1e-7 or less.
_CHANGE = 1e-6
_STEPS = 2.0 ** np.arange(-60, 60)


@dataclass(frozen=True, eq=False)
class Observations:
    """values = mix f(points) + noise. The plain values come first, and without derivatives nothing is mixed."""

    points: Array
    values: Array
    known_noise: Array  # a variance for each value
    noise_share: Array  # how much of the prior's noise is added to it
    mix: sparse.csr_array | None = None

    @classmethod
    def of(cls, x: Array, y: Array, known_noise: Array | float = 0.0, noise_share: float = 1.0) -> "Observations":
        return cls(x, y, known_noise + np.zeros(len(y)), np.full(len(y), float(noise_share)))

    def noise(self, shared: float) -> Array:
        return self.known_noise + shared * self.noise_share

    def observed(self, by_point: Array) -> Array:
        """(points, ...) -> (values, ...)"""
        return by_point if self.mix is None else np.asarray(self.mix @ by_point)

    def unobserved(self, by_value: Array) -> Array:
        """Its transpose: (values, ...) -> (points, ...)"""
        return by_value if self.mix is None else np.asarray(self.mix.T @ by_value)

    def with_gradients(self, gradients: Array, steps: Array, known_noise: float, noise_share: float) -> "Observations":
        """Add a row of partial derivatives for each point; NaN where one is unknown."""
        rows, columns = np.nonzero(~np.isnan(gradients))
        points, mix = differences(self.points[rows], np.diag(steps)[columns])
        extra = np.ones(len(rows))
        derivatives = Observations(points, gradients[rows, columns], known_noise * extra, noise_share * extra, mix)
        return self.joined(derivatives)

    def joined(self, other: "Observations") -> "Observations":
        both = Observations(
            np.vstack([self.points, other.points]),
            np.append(self.values, other.values),
            np.append(self.known_noise, other.known_noise),
            np.append(self.noise_share, other.noise_share),
        )
        if self.mix is None and other.mix is None:
            return both
        blocks = [sparse.eye_array(len(part.values)) if part.mix is None else part.mix for part in (self, other)]
        return replace(both, mix=sparse.csr_array(sparse.block_diag(blocks)))

    def subset(self, rows: Rows) -> "Observations":
        """Of plain values."""
        return Observations(self.points[rows], self.values[rows], self.known_noise[rows], self.noise_share[rows])


def differences(x: Array, offsets: Array) -> tuple[Array, sparse.csr_array]:
    """Points around each row of x, and the matrix that turns values there into slopes along the offsets."""
    ahead, behind = x + offsets, x - offsets
    weights = sparse.diags_array(1 / (ahead - behind).sum(axis=1))
    return np.vstack([ahead, behind]), sparse.csr_array(sparse.hstack([weights, -weights]))


def natural_steps(kernel: Kernel, x: Array, columns: int) -> Array:
    """For each column, a distance that is short to this kernel: about a thousandth of its shortest lengthscale.

    A large constant or trend would hide that lengthscale, so each part of the kernel is probed alone.
    """
    centre, steps = x[np.abs(x).sum(axis=1).argmax(), None], np.ones(x.shape[1])
    for column in range(columns):
        moved, reaches = centre + _STEPS[:, None] * np.eye(x.shape[1])[column], []
        for part in kernel.alone():
            total = part.diagonal(moved) + part.diagonal(centre)
            reaches += _STEPS[total - 2 * part.matrix(moved, centre)[:, 0] > _CHANGE * total][:1].tolist()
        steps[column] = min(reaches, default=np.abs(centre[0, column]) or 1)
    return steps


def require_differentiable(kernel: Kernel) -> None:
    if any(getattr(part, "nu", None) == 0.5 for part in kernel.walk()):
        raise InvalidArgument("Matern with nu=0.5 has no derivatives; use nu=1.5, nu=2.5 or RBF")
