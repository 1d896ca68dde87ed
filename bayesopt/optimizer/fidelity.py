"""Which fidelity the next trial runs at: the one that teaches most about the real thing for its cost."""

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.optimizer.batch import Batch
from bayesopt.study import State
from bayesopt.surrogate.surrogates import Surrogates

# Costs are in real runs.
_SHARES = (0.12, 0.3)  # the cheap levels. Training at a tenth mostly ranks settings well, and at a twentieth not.
_OVERHEAD = 0.08  # which even the cheapest run is taken to add, since one is also a step of the search
_PREVIEWS = 1.0  # what is spent on them before the next real run
_MOST_PREVIEWS = 24  # in a row, however cheap, so that `best` is never stale
_PROBES = 64
_PROBE_STEP = 0.2


def level(batch: Batch, surrogates: Surrogates | None = None) -> float | None:
    """As a coordinate on the fidelity's axis. None if the study has no fidelity."""
    fidelity = batch.encoding.fidelity
    if fidelity is None:
        return None
    if fidelity.name in batch.region.pins:
        return float(batch.region.bounds[0][fidelity.column])
    history = batch.history
    run = np.vstack([history.units[history.rows(State.COMPLETED)], batch.pending])
    shares = fidelity.shares(run[:, fidelity.column])
    real = np.flatnonzero(shares == 1)
    if not len(real) or history.cheap_runs_mislead:
        return fidelity.highest
    since_real = shares[real[-1] + 1 :]
    if since_real.sum() >= _PREVIEWS or len(since_real) >= _MOST_PREVIEWS:
        return fidelity.highest
    if surrogates is None or len(real) <= 2:
        return float(fidelity.at_shares(np.array(_SHARES))[0])
    levels = np.union1d(fidelity.at_shares(np.array(_SHARES)), fidelity.highest)
    return float(levels[_value_for_cost(batch, surrogates, levels).argmax()])


def levels_to_try(batch: Batch) -> list[float | None]:
    """With no model. In a finite space, every point may have been run at the level that is due."""
    fidelity = batch.encoding.fidelity
    is_free = fidelity is not None and fidelity.name not in batch.region.pins
    return list(dict.fromkeys([level(batch), *([fidelity.highest] if fidelity and is_free else [])]))


def _value_for_cost(batch: Batch, surrogates: Surrogates, levels: Array) -> Array:
    """For each level: the share of the doubt near the best result that a run would remove, over its cost."""
    fidelity, surrogate = batch.encoding.fidelity, surrogates.metrics[surrogates.definition.targets[0]]
    assert fidelity is not None
    best = surrogate.results.units[surrogate.results.losses.argmin()]
    probes = batch.real_region.clipped(best + _PROBE_STEP * batch.random().standard_normal((_PROBES, len(best))))
    at_levels = np.tile(best, (len(levels), 1))
    at_levels[:, fidelity.column] = levels
    costs = fidelity.shares(levels)
    if log_cost := surrogates.metrics.get(surrogates.definition.cost_metric or ""):
        logarithms = log_cost.warp.inverse(log_cost.means(at_levels)).mean(axis=0)
        costs = np.exp(logarithms - logarithms[-1])
    removed = [surrogate.learnable(probes, shortfall)[1].mean() for shortfall in batch.encoding.shortfalls(at_levels)]
    return np.asarray(np.array(removed) ** 2 / (costs + _OVERHEAD))
