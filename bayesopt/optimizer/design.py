"""Points that fill the space, for when there is no model to ask."""

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.optimizer.batch import Batch
from bayesopt.study import Origin, State
from bayesopt.surrogate.encoding import Encoding

_CANDIDATES = 64
_NEIGHBOURS = 200  # the latest points that a new one keeps away from


def start(encoding: Encoding) -> int:
    """How many points come before the model takes over."""
    return min(max(4 + int(encoding.is_smooth.sum()) // 2, 5), 20)


def take_one(batch: Batch, origin: Origin, reason: str = "") -> bool:
    """Add the candidate that is least like the earlier points. False if the space is used up."""
    encoding, history = batch.encoding, batch.history
    earlier = np.vstack([history.units[history.rows(State.COMPLETED)[-_NEIGHBOURS:]], batch.pending])[-_NEIGHBOURS:]
    offsets = batch.random().uniform(-0.5, 0.5, (_CANDIDATES, encoding.dimensions))
    if len(earlier) < start(encoding):  # users put bounds around what they believe, so begin in the middle
        offsets[:, encoding.is_smooth] *= 0.4
    if len(earlier) == 0:
        offsets[0, encoding.numeric] = 0
    candidates = encoding.snap(0.5 + offsets)
    ranked = candidates[np.argsort(_crowding(candidates, earlier, batch), kind="stable")]
    return any(batch.take(unit, origin, reason) for unit in ranked) or any(
        batch.take_params(params, origin, reason) for params in batch.grid()
    )


def _crowding(candidates: Array, earlier: Array, batch: Batch) -> Array:
    """The maximum-projection criterion: high if any one parameter repeats an earlier value."""
    gaps = np.abs(candidates[:, None] - earlier)
    gaps = np.where(batch.encoding.is_category, gaps > 0, gaps)
    return np.asarray(np.logaddexp.reduce(-np.log(gaps**2 + 0.01).sum(axis=2), axis=1))
