"""Where to start, given older studies."""

from functools import lru_cache

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.surrogate import fitting
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.results import Results

_PORTFOLIO = 4  # starting points
_CONTENDERS = 3  # of each older study's best points


@lru_cache(maxsize=16)
def portfolio(encoding: Encoding, older: tuple[Results, ...]) -> Array:
    """A few of their best points. Each next one does most for the studies that those before it serve worst."""
    points = encoding.snap(np.vstack([each.units[each.losses.argsort()[:_CONTENDERS]] for each in older]))
    targets = fitting.shapes(encoding, older, points)
    reached, chosen = np.full(len(older), np.inf), []
    for _ in range(min(_PORTFOLIO, len(older))):
        chosen.append(np.minimum(targets, reached).sum(axis=1).argmin())
        reached = np.minimum(reached, targets[chosen[-1]])
    return points[list(dict.fromkeys(chosen))]
