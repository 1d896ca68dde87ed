"""Expected improvement of the volume that a Pareto front dominates. Every objective is minimized.

The space that the front does not yet dominate is cut into boxes. A new point f gains, in the box [l, u], the
product over the objectives of (u - max(l, f))₊. The objectives' models are independent, so each factor has its own
expectation, EI(u) - EI(l). With one objective this is expected improvement itself.
"""

import numpy as np
from scipy.special import ndtr

from bayesopt.gp.arrays import Array, Mask

_BOXES = 256  # past this the smallest are dropped, which happens with four objectives or more
_FAR_BELOW = -1e3  # stands for minus infinity; the targets have a variance of 1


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


class Gain:
    def __init__(self, front: Array, reference: Array) -> None:
        low, high = _open_boxes(front[(front < reference).all(axis=1)], reference)
        # For each objective: the distinct edges, and each box's lower and upper edge among them.
        self._edges = [np.unique(edges, return_inverse=True) for edges in np.stack([low.T, high.T], axis=1)]

    def __call__(self, means: Array, variances: Array) -> tuple[Array, Array, Array]:
        """(objectives, points) each -> the log of the expected gain, and its derivatives by both."""
        sides = np.array([self._side(*each) for each in zip(self._edges, means, variances, strict=True)])
        lengths = np.maximum(sides[:, 0], 1e-40)
        volumes = lengths.prod(axis=0)
        total = volumes.sum(axis=1)
        by_length = volumes / lengths / total[:, None]
        return np.log(total), np.vecdot(by_length, sides[:, 1]), np.vecdot(by_length, sides[:, 2])

    @staticmethod
    def _side(edges: tuple[Array, np.ndarray], mean: Array, variance: Array) -> Array:
        """(3, points, boxes): the expected length, and its derivatives by the mean and the variance."""
        std = np.sqrt(np.maximum(variance, 1e-16))[:, None]
        z = (edges[0] - mean[:, None]) / std
        below, density = ndtr(z), np.exp(-0.5 * np.minimum(z * z, 400)) / np.sqrt(2 * np.pi)
        at_edges, (lower, upper) = np.array([std * (density + z * below), -below, density / (2 * std)]), edges[1]
        return np.asarray(at_edges[:, :, upper] - at_edges[:, :, lower])


def _open_boxes(front: Array, reference: Array) -> tuple[Array, Array]:
    """Disjoint boxes that cover what lies below the reference and is not dominated."""
    size, floor = len(reference), front.min(axis=0, initial=np.inf).clip(max=reference) - 0.1
    low, high = np.full((1, size), _FAR_BELOW), reference[None]
    is_before, is_at = np.tri(size, k=-1, dtype=bool)[:, None], np.eye(size, dtype=bool)[:, None]
    for point in front[np.argsort(front[:, 0])]:
        # What is left of a box that the point cuts into: piece j is better in objective j and in none before it.
        is_cut = (point < high).all(axis=1)
        piece_lows = np.where(is_before, np.maximum(low[is_cut], point), low[is_cut]).reshape(-1, size)
        piece_highs = np.where(is_at, point, high[is_cut]).reshape(-1, size)
        low, high = np.vstack([low[~is_cut], piece_lows]), np.vstack([high[~is_cut], piece_highs])
        volumes = np.maximum(high - np.maximum(low, floor), 0).prod(axis=1)
        kept = np.argsort(-volumes)[: min(_BOXES, np.count_nonzero(volumes))]
        low, high = low[kept], high[kept]
    return low, high
