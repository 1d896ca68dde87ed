"""Pictures of processes on one column. They need matplotlib: install the `plot` extra."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from bayesopt.gp.arrays import Array, as_points
from bayesopt.gp.kernel import Kernel
from bayesopt.gp.local import LocalPosterior
from bayesopt.gp.posterior import Posterior
from bayesopt.gp.process import Process

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE = "#0072B2"
ORANGE = "#D55E00"
_MOST_MARKERS = 50  # on a finer grid they would hide the line


def samples(process: Process, x: ArrayLike, n: int = 3, seed: int | None = None, axes: Axes | None = None) -> Axes:
    """Functions drawn from a prior or a posterior."""
    grid = _grid(x)
    axes = axes or plt.subplots()[1]
    axes.plot(grid, process.sample(grid, n, seed).T, marker="." if len(grid) <= _MOST_MARKERS else "")
    axes.set(xlabel="x", ylabel="f(x)")
    return axes


def band(process: Process, x: ArrayLike, sigmas: float = 1, axes: Axes | None = None) -> Axes:
    """The mean, so many standard deviations on each side, and any observed values."""
    grid = _grid(x)
    axes = axes or plt.subplots()[1]
    mean, std = process.predict(grid)
    reach = sigmas * std
    axes.fill_between(grid, mean - reach, mean + reach, color=BLUE, alpha=0.25, lw=0, label=f"±{sigmas:g} sd")
    axes.plot(grid, mean, color=BLUE, label="mean")
    if isinstance(process, Posterior | LocalPosterior):
        values = process.data.values[process.data.noise_share > 0]  # derivatives have no place on this axis
        axes.plot(process.data.points[: len(values), 0], values, "ko", markersize=4, zorder=3, label="observed")
    axes.set(xlabel="x", ylabel="f(x)")
    axes.legend(frameon=False)
    return axes


def covariance(kernel: Kernel, x: ArrayLike, axes: Axes | None = None) -> Axes:
    """The kernel's matrix on a grid."""
    grid = _grid(x)
    axes = axes or plt.subplots()[1]
    axes.figure.colorbar(axes.pcolormesh(grid, grid, kernel(grid)), ax=axes, label="covariance")
    axes.set(xlabel="x", ylabel="x'", aspect="equal")
    return axes


def acquisition(process: Process, x: ArrayLike, best: float, maximize: bool = False) -> Figure:
    """The band, and under it the expected improvement on `best`, with its peak marked."""
    grid = _grid(x)
    figure, (above, below) = plt.subplots(2, sharex=True, height_ratios=[2, 1], layout="constrained")
    band(process, grid, axes=above).set_xlabel("")
    improvement = process.expected_improvement(grid, best, maximize)
    below.fill_between(grid, improvement, color=ORANGE, alpha=0.6, lw=0)
    below.set(xlabel="x", ylabel="expected improvement")
    for axes in (above, below):
        axes.axvline(grid[improvement.argmax()], color=ORANGE, linestyle="--")
    return figure


def _grid(x: ArrayLike) -> Array:
    return np.sort(as_points(x, columns=1)[:, 0])
