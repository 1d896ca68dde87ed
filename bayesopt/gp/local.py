"""Large data: each region is predicted by an exact process on the observations that matter most to it.

Leaving data out loses a little precision but never overstates it.

cell            a compact group of observations. The cells share none, and together hold all.
neighbourhood   the observations that predict within a cell: its own, the nearest others, and a few from all over
"""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from bayesopt.gp.arrays import Array, Rows, as_points
from bayesopt.gp.observations import Observations
from bayesopt.gp.posterior import Posterior
from bayesopt.gp.process import Prior, Process

# An exact process costs the cube of its size, and these keep each one to about 500 points.
_CELL_SIZE = 128  # well under _NEAR, so that a point at a cell's edge has neighbours on every side
_NEAR = 448
_FAR = 64
_COMPACT_BLOCKS = 16  # hyperparameters are fitted on a fixed number of blocks, so a fit's cost does not grow
_SCATTERED_BLOCKS = 2
_BLOCK_SIZE = 256
_JOINT_SIZE = 3_000  # about the most observations behind one covariance matrix, which needs a single process
# A fit learns a function's smoothness from its broad shape, but so many points resolve far finer detail, which is
# often rougher. So a fitted posterior's deviations are widened. benchmarks/gp.py measures the coverage.
_FITTED_WIDENING = 1.2


def thinned(rows: Rows, most: int) -> Rows:
    """At most so many, evenly spaced."""
    return rows[np.linspace(0, len(rows) - 1, most).astype(int)] if len(rows) > most else rows


def near_and_far(distances: Array, near: int, far: int) -> Rows:
    """The nearest rows for detail, and an even sample of the others for the broad shape."""
    if len(distances) <= near + far:
        return np.arange(len(distances))
    is_near = np.zeros(len(distances), dtype=bool)
    is_near[np.argpartition(distances, near)[:near]] = True
    return np.concatenate([np.flatnonzero(is_near), thinned(np.flatnonzero(~is_near), far)])


def fitting_blocks(prior: Prior, data: Observations) -> list[Observations]:
    """Compact blocks show the noise and the short scales; two scattered ones show the long scales."""
    random = np.random.default_rng(0)
    count = len(data.values)
    compact = _cells(KDTree(data.points / prior.difference_steps(data.points)), _BLOCK_SIZE)
    sample = random.permutation(count)[: _SCATTERED_BLOCKS * _BLOCK_SIZE]
    blocks = [compact[i] for i in random.permutation(len(compact))[:_COMPACT_BLOCKS]]
    if len(compact) > 1:
        blocks += np.array_split(sample, _SCATTERED_BLOCKS)
    return [data.subset(rows) for rows in blocks]


class Neighbourhoods:
    """Points in compact cells, each with the rows that a prediction inside it needs."""

    def __init__(self, points: Array) -> None:
        self.tree = KDTree(points)
        self.cells = _cells(self.tree, _CELL_SIZE)
        self.scattered = np.random.default_rng(0).permutation(len(points))[:_FAR]
        self._cell_of = np.zeros(len(points), dtype=int)
        for cell, rows in enumerate(self.cells):
            self._cell_of[rows] = cell

    def of_cell(self, cell: int) -> Rows:
        """Its own rows first, then the nearest others, and a few from all over."""
        own = self.cells[cell]
        centre = self.tree.data[own].mean(axis=0)
        _, near = self.tree.query(centre, min(_NEAR, self.tree.n))
        return np.append(own, np.setdiff1d(np.append(near, self.scattered), own))

    def around(self, points: Array) -> Iterator[tuple[Rows, Rows]]:
        """For each cell that any of these points fall in: those points, and the cell's neighbourhood."""
        _, nearest = self.tree.query(points)
        cells = self._cell_of[nearest]
        for cell in np.unique(cells):
            yield np.flatnonzero(cells == cell), self.of_cell(cell)


class LocalPosterior(Process):
    """The same interface as Posterior, in time and memory that grow with the data about linearly."""

    def __init__(self, prior: Prior, data: Observations, is_fitted: bool = False) -> None:
        self.prior = prior
        self.data = data
        self._widening = _FITTED_WIDENING if is_fitted else 1.0
        self._scale = prior.difference_steps(data.points)  # in proportion to the lengthscales, whatever the kernel
        self._neighbourhoods = Neighbourhoods(data.points / self._scale)

    @cached_property
    def log_marginal_likelihood(self) -> float:
        """With the cells taken as independent."""
        return sum(self._given(rows).log_marginal_likelihood for rows in self._neighbourhoods.cells)

    def predict(self, x: ArrayLike) -> tuple[Array, Array]:
        return self._by_cell(x, Posterior.predict, ())

    def predict_gradient(self, x: ArrayLike) -> tuple[Array, Array]:
        return self._by_cell(x, Posterior.predict_gradient, (self.prior.input_columns(self.data.points),))

    def covariance(self, x: ArrayLike) -> Array:
        """Correlations come from one process near all the points, and variances from `predict`."""
        points = as_points(x, columns=len(self._scale))
        per_point = min(max(_JOINT_SIZE // len(points), 1), _NEAR, len(self.data.values))
        _, near = self._neighbourhoods.tree.query(points / self._scale, per_point)
        joint = self._given(np.union1d(near, self._neighbourhoods.scattered)).covariance(points)
        least_variance = 1e-12 * joint.max() + 1e-300  # rounding can leave 0 or less at an observed point
        _, std = self.predict(points)
        rescale = std / np.sqrt(np.maximum(joint.diagonal(), least_variance))
        return np.asarray(joint * np.outer(rescale, rescale))

    def leave_one_out(self) -> tuple[Array, Array]:
        mean, std = np.zeros((2, len(self.data.values)))
        for cell, rows in enumerate(self._neighbourhoods.cells):
            local = self._given(self._neighbourhoods.of_cell(cell))
            mean[rows], std[rows] = np.array(local.leave_one_out())[:, : len(rows)]
        return mean, std

    def _by_cell(
        self, x: ArrayLike, predict: Callable[[Posterior, Array], tuple[Array, Array]], shape: tuple[int, ...]
    ) -> tuple[Array, Array]:
        """Each point's mean and standard deviation, both of this shape, from its own cell's posterior."""
        points = as_points(x, columns=len(self._scale))
        mean, std = np.zeros((2, len(points), *shape))
        for asked, near in self._neighbourhoods.around(points / self._scale):
            mean[asked], std[asked] = predict(self._given(near), points[asked])
        return mean, self._widening * std

    def _given(self, rows: Rows) -> Posterior:
        return Posterior.of(self.prior, self.data.subset(rows))


def _cells(tree: KDTree, size: int) -> list[Rows]:
    """Compact groups of at most this size. The tree orders its points by repeated halving."""
    cells = [np.asarray(tree.indices)]
    while len(cells[-1]) > size:
        halves = []
        for cell in cells:
            middle = len(cell) // 2
            halves += [cell[:middle], cell[middle:]]
        cells = halves
    return cells
