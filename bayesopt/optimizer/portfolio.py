"""Where to start, given older studies."""

from functools import lru_cache

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.surrogate import fitting
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.results import Results

_PORTFOLIO = 4  # starting points
_CONTENDERS = 3  # of each older study's best points
_PROBES = 128
_ALIKE = 0.15  # the least mean correlation between their shapes


@lru_cache(maxsize=16)
def portfolio(encoding: Encoding, older: tuple[Results, ...]) -> Array:
    """A few of their best points. Each next one does most for the studies that those before it serve worst."""
    if not _agree(encoding, older):
        return np.zeros((0, encoding.dimensions))
    points = encoding.snap(np.vstack([each.units[each.losses.argsort()[:_CONTENDERS]] for each in older]))
    targets = fitting.shapes(encoding, older, points)
    reached, chosen = np.full(len(older), np.inf), []
    for _ in range(min(_PORTFOLIO, len(older))):
        chosen.append(np.minimum(targets, reached).sum(axis=1).argmin())
        reached = np.minimum(reached, targets[chosen[-1]])
    return points[list(dict.fromkeys(chosen))]


def _agree(encoding: Encoding, older: tuple[Results, ...]) -> bool:
    """Studies that are unlike each other say little about where to start another."""
    if len(older) < 3:  # too few to tell, and their points cost little
        return True
    probes = encoding.snap(np.random.default_rng(0).random((_PROBES, encoding.dimensions)))
    shapes = fitting.shapes(encoding, older, probes)
    shapes -= shapes.mean(axis=0)
    shapes /= np.linalg.norm(shapes, axis=0) + 1e-12
    return bool((shapes.T @ shapes)[np.triu_indices(len(older), 1)].mean() > _ALIKE)
