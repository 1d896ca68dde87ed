"""Results so far from all the others that one of them would flatten the model."""

import numpy as np

from bayesopt.gp.arrays import Array, Mask
from bayesopt.surrogate.encoding import Encoding

_EARLY = 10
_FAR_WORSE, _FAR_BETTER = 100, 5  # in ranges of the other results
_NEARBY = 0.05  # of an axis


def screen(units: Array, losses: Array) -> tuple[Array, Mask]:
    """The losses to model, NaN for those set aside; and which of them count as failures."""
    measured = np.flatnonzero(~np.isnan(losses))
    if len(measured) < 5:
        return losses, np.zeros(len(losses), dtype=bool)
    ordered = np.sort(losses[measured])
    is_failure = losses > _worst_credible(ordered, losses[measured[:_EARLY]])
    screened = np.where(is_failure, np.nan, losses)
    second, others = ordered[1], np.nanmax(screened) - ordered[1]
    if len(measured) >= _EARLY and second - ordered[0] > _FAR_BETTER * others > 0:
        # A find or a typo? It is toned down, which still draws trials to it, until neighbours fail to bear it out.
        row = np.nanargmin(losses)
        is_near = np.abs(units[measured] - units[row]).mean(axis=1) < _NEARBY
        screened[row] = np.nan if is_near.sum() > 2 else second - others
    return screened, is_failure


def strays(encoding: Encoding, units: Array, losses: Array) -> Mask:
    """The results that `screen` sets aside, unless they lie together: then they are a cliff, and true."""
    is_aside = np.isnan(screen(units, losses)[0]) & ~np.isnan(losses)
    measured = np.flatnonzero(~np.isnan(losses))
    has_company = []
    for row in np.flatnonzero(is_aside)[:30]:
        others = measured[measured != row]
        has_company.append(is_aside[others[encoding.distances(units[others], units[row]).argmin()]])
    return is_aside & (2 * sum(has_company) <= len(has_company))


def _worst_credible(ordered: Array, early: Array) -> float:
    """Past a huge jump lie sentinels such as 1e10: they say that a run went wrong, not how good it was.

    The jump must lie above the early results' median, so that a tight cluster at the optimum makes none.
    """
    upper = ordered[max(len(ordered) // 2, np.searchsorted(ordered, np.sort(early)[len(early) // 2])) :]
    below = upper[:-1] - ordered[0]
    jumps = np.flatnonzero((np.diff(upper) > _FAR_WORSE * below) & (below > 0))
    return float(upper[jumps[0]] if len(jumps) else ordered[-1])
