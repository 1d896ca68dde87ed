"""Expected improvement of the volume that a Pareto front dominates. Every objective is minimized.

The space that the front does not yet dominate is cut into boxes. A new point f gains, in the box [l, u], the
product over the objectives of (u - max(l, f))₊. The objectives' models are independent, so each factor has its own
expectation, EI(u) - EI(l). With one objective this is expected improvement itself.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr

from bayesopt.gp.arrays import Array, Mask
from bayesopt.surrogate.model import Moments
from bayesopt.surrogate.warp import Warp

_BOXES = 256  # past this the smallest are dropped, which happens with four objectives or more


def is_nondominated(losses: Array) -> Mask:
    """Which rows no other row beats or ties on every column while beating it on one."""
    ranks = np.argsort(losses, axis=0).argsort(axis=0)
    waiting, keep = np.argsort(ranks.sum(axis=1)), np.zeros(len(losses), dtype=bool)
    while len(waiting):
        first, others = losses[waiting[0]], losses[waiting]
        is_tied, is_covered = (others == first).all(axis=1), (others >= first).all(axis=1)
        if not ((others <= first).all(axis=1) & ~is_tied).any():
            keep[waiting[is_tied]] = True
        waiting = waiting[~is_covered]
    return keep


class HypervolumeImprovement:
    """`front` and `reference` are losses, so the volume is in the user's own units whatever the warps."""

    def __init__(self, warps: Sequence[Warp], front: Array, reference: Array) -> None:
        low, high = _open_boxes(front[(front < reference).all(axis=1)], reference)
        self._sides = [_Sides(*each) for each in zip(warps, low.T, high.T, strict=True)]

    def __call__(self, moments: Sequence[Moments]) -> Array:
        lengths = np.array([sides.expected(each) for sides, each in zip(self._sides, moments, strict=True)])
        return np.asarray(np.log(np.maximum(lengths, 1e-40).prod(axis=0).sum(axis=1)))


class _Sides:
    """The boxes' sides along one objective, in ranges of its results.

    The boxes' edges cut the objective into cells. Each warp is taken as straight within a cell.
    """

    def __init__(self, warp: Warp, low: Array, high: Array) -> None:
        edges, (self._lower, self._upper) = np.unique([low, high], return_inverse=True)
        self._targets = warp(edges[1:])[:, None]
        middles = np.append(edges[1], edges[1:-1] / 2 + edges[2:] / 2)
        self._stretches = 1 / (warp.range * warp.slope(middles))[:, None]

    def expected(self, moments: Moments) -> Array:
        """(m, boxes): how much of each side a point is expected to cover."""
        stds = np.sqrt(np.maximum(moments.variances, 1e-16))[:, :, None]
        z = (self._targets - moments.means[:, :, None]) / stds
        densities = np.exp(-0.5 * np.minimum(z * z, 400)) / np.sqrt(2 * np.pi)
        by_cell = np.diff(stds * (densities + z * ndtr(z)), prepend=0) * self._stretches
        below_edges = np.pad(by_cell.mean(axis=0).cumsum(axis=1), ((0, 0), (1, 0)))
        return np.asarray(below_edges[:, self._upper] - below_edges[:, self._lower])


def _open_boxes(front: Array, reference: Array) -> tuple[Array, Array]:
    """Disjoint boxes that cover what lies below the reference and is not dominated."""
    size = len(reference)
    extent = reference - front.min(axis=0, initial=np.inf).clip(max=reference)
    floor = reference - 1.1 * extent  # only to compare the boxes' sizes
    low, high = np.full((1, size), -np.inf), reference[None]
    is_before = np.tri(size, k=-1, dtype=bool)[:, None]
    is_at = np.eye(size, dtype=bool)[:, None]
    for point in front[np.argsort(front[:, 0])]:
        # What is left of a box that the point cuts into: piece j is better in objective j and in none before it.
        is_cut = (point < high).all(axis=1)
        piece_lows = np.where(is_before, np.maximum(low[is_cut], point), low[is_cut]).reshape(-1, size)
        piece_highs = np.where(is_at, point, high[is_cut]).reshape(-1, size)
        low, high = np.vstack([low[~is_cut], piece_lows]), np.vstack([high[~is_cut], piece_highs])
        volumes = (np.maximum(high - np.maximum(low, floor), 0) / extent).prod(axis=1)
        kept = np.argsort(-volumes)[: min(_BOXES, np.count_nonzero(volumes))]
        low, high = low[kept], high[kept]
    return low, high
