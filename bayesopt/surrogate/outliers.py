"""Results so far from all the others that one of them would flatten the model."""

import numpy as np

from bayesopt.gp.arrays import Array, Mask
from bayesopt.surrogate.encoding import Encoding

_FEWEST = 5  # with fewer results, none can be called unusual
_EARLY = 10  # the first results, which are spread over the space and so show its usual scale
# In ranges of the other results. Metrics often have a long tail of poor values, so the worse side allows far more.
_FAR_WORSE = 100
_FAR_BETTER = 5
_NEARBY = 0.05  # of an axis, on average
_REFUTING_NEIGHBOURS = 2  # so many ordinary results nearby show that a far better one was a mistake
_MOST_JUDGED = 30  # outliers whose neighbours are looked up; each takes a pass over all the results


def screen(units: Array, losses: Array) -> tuple[Array, Mask]:
    """The losses to model, NaN for those set aside; and which of them count as failures."""
    measured = np.flatnonzero(~np.isnan(losses))
    if len(measured) < _FEWEST:
        return losses, np.zeros(len(losses), dtype=bool)
    ordered = np.sort(losses[measured])
    is_failure = losses > _worst_credible(ordered, losses[measured[:_EARLY]])
    screened = np.where(is_failure, np.nan, losses)
    best, second = ordered[:2]
    others_range = np.nanmax(screened) - second
    if len(measured) >= _EARLY and others_range > 0 and second - best > _FAR_BETTER * others_range:
        # A discovery or a typo? It is toned down, which still draws trials to it, until neighbours refute it.
        row = np.nanargmin(losses)
        is_near = np.abs(units[measured] - units[row]).mean(axis=1) < _NEARBY
        neighbours = is_near.sum() - 1  # not itself
        screened[row] = np.nan if neighbours >= _REFUTING_NEIGHBOURS else second - others_range
    return screened, is_failure


def strays(encoding: Encoding, units: Array, losses: Array) -> Mask:
    """The results that `screen` sets aside, unless they lie together: then they are a cliff, and true."""
    screened, _ = screen(units, losses)
    is_aside = np.isnan(screened) & ~np.isnan(losses)
    measured = np.flatnonzero(~np.isnan(losses))
    judged = np.flatnonzero(is_aside)[:_MOST_JUDGED]
    beside_another = 0
    for row in judged:
        others = measured[measured != row]
        nearest = others[encoding.distances(units[others], units[row]).argmin()]
        if is_aside[nearest]:
            beside_another += 1
    lie_together = beside_another > len(judged) / 2
    return np.zeros_like(is_aside) if lie_together else is_aside


def _worst_credible(ordered: Array, early: Array) -> float:
    """The last loss before a huge jump, if any. Past one lie sentinels such as 1e10, which only say that a run failed.

    The jump must lie above the early results' median, so that a tight cluster at the optimum makes none.
    """
    early_median = np.sort(early)[len(early) // 2]
    start = max(len(ordered) // 2, int(np.searchsorted(ordered, early_median)))
    upper = ordered[start:]
    range_so_far = upper[:-1] - ordered[0]
    jumps = np.flatnonzero((np.diff(upper) > _FAR_WORSE * range_so_far) & (range_so_far > 0))
    return float(upper[jumps[0]] if len(jumps) else ordered[-1])
