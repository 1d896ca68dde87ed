"""Which observed trials are best."""

import numpy as np

from bayesopt.space.values import require_known
from bayesopt.surrogate.history import History


def best(history: History, metric: str | None) -> int | None:
    """The number of the best eligible trial; of equals, the first."""
    objectives = history.definition.objectives
    metric = metric or objectives[0]
    require_known([metric], objectives, "objective")
    losses = np.where(history.eligible, history.losses(metric), np.nan)
    return None if np.isnan(losses).all() else int(np.nanargmin(losses)) + 1
