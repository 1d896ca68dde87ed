"""From a study's history to its next points."""

from typing import Any

import numpy as np

from bayesopt.optimizer import design, search
from bayesopt.optimizer.batch import Batch, Suggestion
from bayesopt.study import Origin
from bayesopt.surrogate import model
from bayesopt.surrogate.history import History

__all__ = ["Suggestion", "suggest"]


def suggest(history: History, state: dict[str, Any], count: int) -> tuple[list[Suggestion], dict[str, Any]]:
    """`count` new points, fewer only if the space runs out, and the state to pass in next time."""
    batch = Batch(history)
    count = min(count, (history.definition.space.size or batch.occupied + count) - batch.occupied)
    origin, reason = Origin.DESIGN, ""
    if count and _can_model(batch):
        try:
            with np.errstate(over="raise", invalid="raise", divide="raise"):
                fitted = model.fit(history, history.definition.objectives[0], state)
                while len(batch.suggestions) < count and search.take_one(batch, fitted):
                    pass
            state = fitted.state
        except (ArithmeticError, ValueError) as error:  # NumPy's LinAlgError is a ValueError
            origin, reason, state = Origin.FALLBACK, f"the model failed ({error}), so this point only fills space", {}
    while len(batch.suggestions) < count and design.take_one(batch, origin, reason):
        pass
    return batch.suggestions, state


def _can_model(batch: Batch) -> bool:
    """Results that are all the same say nothing about where to go."""
    losses = batch.history.losses(batch.history.definition.objectives[0])
    measured = losses[~np.isnan(losses)]
    return len(measured) >= 2 and len(measured) + len(batch.pending) >= design.START and bool(np.ptp(measured))
