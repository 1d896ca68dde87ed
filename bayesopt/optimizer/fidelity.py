"""Which fidelity the next trial runs at: the one that teaches most about a real run for its cost.

A level is a coordinate on the fidelity's axis. Costs are shares of a real run's.
"""

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.optimizer.batch import Batch
from bayesopt.study import State
from bayesopt.surrogate.surrogates import Surrogates

_PREVIEW_COSTS = (0.12, 0.3)  # training at a tenth mostly ranks settings well, and at a twentieth does not
_OVERHEAD = 0.08  # added to every cost, since even the cheapest run takes a step of the search
_PREVIEW_BUDGET = 1.0  # what is spent on previews between two real runs
_MAX_PREVIEWS = 24  # in a row, however cheap, so that `best` is never stale
_MIN_REAL_RUNS = 3  # before the model can tell how much a preview says about a real run
_PROBES = 64  # points around the best result, over which a level's information is averaged
_PROBE_STD = 0.2  # as a share of each axis


def next_level(batch: Batch, surrogates: Surrogates | None = None) -> float | None:
    """None if the study has no fidelity."""
    fidelity = batch.encoding.fidelity
    if fidelity is None:
        return None
    if fidelity.name in batch.region.pins:
        low, _ = batch.region.bounds
        return float(low[fidelity.column])
    history = batch.history
    runs = np.vstack([history.units[history.rows(State.COMPLETED)], batch.pending])
    costs = fidelity.shares(runs[:, fidelity.column])
    real_runs = np.flatnonzero(costs == 1)
    if not len(real_runs) or history.cheap_runs_mislead:
        return fidelity.highest
    since_real = costs[real_runs[-1] + 1 :]
    if since_real.sum() >= _PREVIEW_BUDGET or len(since_real) >= _MAX_PREVIEWS:
        return fidelity.highest
    cheap_levels = fidelity.at_shares(np.array(_PREVIEW_COSTS))
    if surrogates is None or len(real_runs) < _MIN_REAL_RUNS:
        return float(cheap_levels[0])
    levels = np.union1d(cheap_levels, fidelity.highest)
    return float(levels[_information_per_cost(batch, surrogates, levels).argmax()])


def levels_to_try(batch: Batch) -> list[float | None]:
    """With no model: the level that is due, then the highest, in case a finite space is used up at the first."""
    fidelity = batch.encoding.fidelity
    due = next_level(batch)
    if fidelity is None or fidelity.name in batch.region.pins or due == fidelity.highest:
        return [due]
    return [due, fidelity.highest]


def _information_per_cost(batch: Batch, surrogates: Surrogates, levels: Array) -> Array:
    """For each level: the squared share of the variance near the best result that a run removes, over its cost."""
    fidelity = batch.encoding.fidelity
    assert fidelity is not None
    surrogate = surrogates.metrics[surrogates.definition.targets[0]]
    best = surrogate.results.units[surrogate.results.losses.argmin()]
    steps = _PROBE_STD * batch.random().standard_normal((_PROBES, len(best)))
    probes = batch.real_region.clipped(best + steps)
    at_levels = np.tile(best, (len(levels), 1))
    at_levels[:, fidelity.column] = levels

    costs = fidelity.shares(levels)
    log_cost = surrogates.metrics.get(surrogates.definition.cost_metric or "")
    if log_cost:  # measured costs replace the nominal ones
        logarithms = log_cost.warp.inverse(log_cost.means(at_levels)).mean(axis=0)
        costs = np.exp(logarithms - logarithms[-1])

    removed = []
    for shortfall in batch.encoding.shortfalls(at_levels):
        _, shares = surrogate.learnable(probes, shortfall)
        removed.append(shares.mean())
    return np.asarray(np.array(removed) ** 2 / (costs + _OVERHEAD))
