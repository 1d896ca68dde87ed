"""Expected improvement of the volume that a Pareto front dominates. Every objective is minimized.

The space that the front does not yet dominate is cut into boxes. A new point f gains, in the box [l, u], the
product over the objectives of (u - max(l, f))₊. The objectives' models are independent, so each factor has its own
expectation, EI(u) - EI(l). With one objective this is expected improvement itself.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr

from bayesopt.gp.arrays import Array, Mask
from bayesopt.optimizer.terms import MIN_VARIANCE
from bayesopt.surrogate.model import Moments
from bayesopt.surrogate.warp import Warp

_MAX_BOXES = 256  # past this the smallest are dropped, which happens with four objectives or more
_MIN_LENGTH = 1e-40  # keeps the logarithm of a volume finite
_MAX_Z_SQUARED = 400  # the normal density is negligible by then, and must not underflow
_OPEN_DEPTH = 1.1  # boxes are open below; to compare their sizes, they end a tenth beyond the front's extent


def is_nondominated(losses: Array) -> Mask:
    """(m, k) -> (m,): the rows that no other beats on one column while at least tying on the rest."""
    ranks = np.argsort(losses, axis=0).argsort(axis=0)
    waiting = np.argsort(ranks.sum(axis=1))  # good rows first, since each of them removes many others
    keep = np.zeros(len(losses), dtype=bool)
    while len(waiting):
        others = losses[waiting]
        first = others[0]
        is_tied = (others == first).all(axis=1)
        beats_first = (others <= first).all(axis=1) & ~is_tied
        if not beats_first.any():
            keep[waiting[is_tied]] = True
        is_no_better = (others >= first).all(axis=1)
        waiting = waiting[~is_no_better]
    return keep


class HypervolumeImprovement:
    """`front` (points, k) and `reference` (k,) are losses, so the volume is in the user's units whatever the warps."""

    def __init__(self, warps: Sequence[Warp], front: Array, reference: Array) -> None:
        is_inside = (front < reference).all(axis=1)
        lows, highs = _nondominated_boxes(front[is_inside], reference)
        self._sides = [_Sides(warp, low, high) for warp, low, high in zip(warps, lows.T, highs.T, strict=True)]

    def __call__(self, moments: Sequence[Moments]) -> Array:
        lengths = np.array([sides.expected_lengths(own) for sides, own in zip(self._sides, moments, strict=True)])
        volumes = np.maximum(lengths, _MIN_LENGTH).prod(axis=0)  # (m, boxes)
        return np.asarray(np.log(volumes.sum(axis=1)))


class _Sides:
    """The boxes' sides along one objective, as shares of the range of its results.

    The boxes' edges cut the objective into cells, the first of which is open below. Each warp is taken as straight
    within a cell.
    """

    def __init__(self, warp: Warp, low: Array, high: Array) -> None:
        edges, indices = np.unique([low, high], return_inverse=True)
        self._low_edges, self._high_edges = indices
        self._cell_tops = warp(edges[1:])[:, None]  # (s, 1, cells)
        middles = np.append(edges[1], edges[1:-1] / 2 + edges[2:] / 2)
        self._length_per_target = 1 / (warp.range * warp.slope(middles))[:, None]

    def expected_lengths(self, moments: Moments) -> Array:
        """(m, boxes): how much of each side a point is expected to cover."""
        stds = np.sqrt(np.maximum(moments.variances, MIN_VARIANCE))[:, :, None]
        z = (self._cell_tops - moments.means[:, :, None]) / stds
        densities = np.exp(-0.5 * np.minimum(z * z, _MAX_Z_SQUARED)) / np.sqrt(2 * np.pi)
        improvements = stds * (densities + z * ndtr(z))  # (s, m, cells): EI over the top of each cell
        by_cell = np.diff(improvements, prepend=0) * self._length_per_target
        below_edges = np.pad(by_cell.mean(axis=0).cumsum(axis=1), ((0, 0), (1, 0)))
        return np.asarray(below_edges[:, self._high_edges] - below_edges[:, self._low_edges])


def _nondominated_boxes(front: Array, reference: Array) -> tuple[Array, Array]:
    """The (boxes, k) low and high corners of disjoint boxes that cover the undominated space below the reference."""
    k = len(reference)
    extent = reference - front.min(axis=0, initial=np.inf).clip(max=reference)
    floor = reference - _OPEN_DEPTH * extent
    low = np.full((1, k), -np.inf)
    high = reference[None]
    # A point cuts a box into k pieces. Piece j is better than the point in objective j, and in none before it.
    is_before_j = np.tri(k, k=-1, dtype=bool)[:, None]
    is_j = np.eye(k, dtype=bool)[:, None]
    for point in front[np.argsort(front[:, 0])]:
        is_cut = (point < high).all(axis=1)
        piece_lows = np.where(is_before_j, np.maximum(low[is_cut], point), low[is_cut]).reshape(-1, k)
        piece_highs = np.where(is_j, point, high[is_cut]).reshape(-1, k)
        low = np.vstack([low[~is_cut], piece_lows])
        high = np.vstack([high[~is_cut], piece_highs])
        volumes = (np.maximum(high - np.maximum(low, floor), 0) / extent).prod(axis=1)
        kept = np.argsort(-volumes)[: min(_MAX_BOXES, np.count_nonzero(volumes))]
        low = low[kept]
        high = high[kept]
    return low, high
