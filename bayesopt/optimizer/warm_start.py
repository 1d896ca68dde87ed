"""Where to start, given older studies."""

from functools import lru_cache

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.surrogate import fitting
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.history import History
from bayesopt.surrogate.results import Results

_MAX_POINTS = 4  # few, since the model also learns from the older studies once it takes over
_BEST_OF_EACH = 3  # an older study's runners-up may suit the others better than its best does
_MIN_STUDIES_TO_COMPARE = 3  # fewer cannot show whether they agree, and their points cost little
_PROBES = 128  # random points at which the older studies are compared
_MIN_CORRELATION = 0.15  # the mean over all pairs; below it, the studies are taken to be unrelated


def starting_points(history: History) -> Array:
    """A few of the older studies' best points. There are none if the aim is to hit a value, not to minimize."""
    metric = history.definition.targets[0]
    older = history.older[metric]
    if not older or metric in history.definition.target:
        return history.units[:0]
    return _portfolio(history.encoding, older)


@lru_cache(maxsize=16)
def _portfolio(encoding: Encoding, older: tuple[Results, ...]) -> Array:
    """Chosen greedily: each next point does most for the studies that those before it serve worst."""
    if not _agree(encoding, older):
        return np.zeros((0, encoding.dimensions))
    bests = [study.units[study.losses.argsort()[:_BEST_OF_EACH]] for study in older]
    points = encoding.snap(np.vstack(bests))
    targets = fitting.shapes(encoding, older, points)  # (points, studies)
    reached = np.full(len(older), np.inf)
    chosen: list[int] = []
    for _ in range(min(_MAX_POINTS, len(older))):
        pick = int(np.minimum(targets, reached).sum(axis=1).argmin())
        reached = np.minimum(reached, targets[pick])
        if pick not in chosen:
            chosen.append(pick)
    return points[chosen]


def _agree(encoding: Encoding, older: tuple[Results, ...]) -> bool:
    """Studies that are unlike each other say little about where to start another."""
    if len(older) < _MIN_STUDIES_TO_COMPARE:
        return True
    probes = encoding.snap(np.random.default_rng(0).random((_PROBES, encoding.dimensions)))
    shapes = fitting.shapes(encoding, older, probes)
    shapes -= shapes.mean(axis=0)
    shapes /= np.linalg.norm(shapes, axis=0) + 1e-12  # a flat study correlates with none
    correlations = (shapes.T @ shapes)[np.triu_indices(len(older), 1)]
    return bool(correlations.mean() > _MIN_CORRELATION)
