"""From a study's history to its next points."""

from typing import Any

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.optimizer import design
from bayesopt.optimizer.acquisition import Acquisition
from bayesopt.optimizer.batch import Batch, Suggestion
from bayesopt.optimizer.focus import Focus, Focuses
from bayesopt.optimizer.search import Search
from bayesopt.study import Origin
from bayesopt.surrogate import model, outliers
from bayesopt.surrogate.history import History
from bayesopt.surrogate.model import Model

__all__ = ["Suggestion", "suggest"]

_VERSION = 1  # of the state; another version's is dropped, which costs one cold fit
_SEARCHES = 8  # a larger batch takes several points from each
_PENDING = 200  # the most trials under way that a model takes in


def suggest(history: History, state: dict[str, Any], count: int) -> tuple[list[Suggestion], dict[str, Any]]:
    """`count` new points, fewer only if the space runs out, and the state to pass in next time."""
    batch, state = Batch(history), dict(state) if state.get("version") == _VERSION else {"version": _VERSION}
    count = min(count, (history.definition.space.size or batch.occupied + count) - batch.occupied)
    origin, reason = Origin.DESIGN, ""
    try:
        with np.errstate(over="raise", invalid="raise", divide="raise"):
            _take_from_model(batch, state, count)
    except (ArithmeticError, ValueError) as error:  # NumPy's LinAlgError is a ValueError
        origin, reason, state = Origin.FALLBACK, f"the model failed ({error}), so this point only fills space", {}
    while len(batch.suggestions) < count and design.take_one(batch, origin, reason):
        pass
    return batch.suggestions, state


def _take_from_model(batch: Batch, state: dict[str, Any], count: int) -> None:
    history = batch.history
    losses, is_failure = outliers.screen(history.units, history.losses(history.definition.objectives[0]))
    batch.pending = np.vstack([history.units[is_failure], batch.pending])
    measured = losses[~np.isnan(losses)]
    # Results that are all the same say nothing about where to go.
    if len(measured) < 2 or len(measured) + len(batch.pending) < design.start(history.encoding) or not np.ptp(measured):
        return
    focuses, models = Focuses(history.encoding, history.units, losses), {}
    for turn, share in enumerate(np.array_split(range(count), min(count, _SEARCHES)) if count else []):
        random = batch.random()
        focus = focuses.at(len(history) + 1 + turn, random)
        if focus.name not in models:
            kind = focus.name.split()[0]
            steps = _effort(state, len(measured)) if kind == "main" else 2
            models[focus.name] = model.fit(
                history.encoding, history.units[focus.rows], losses[focus.rows], state.get(kind), steps
            )
            state[kind] = models[focus.name].memory
        fitted = models[focus.name]
        acquisition = Acquisition(fitted, batch.pending[-_PENDING:], focus.doubt)
        ranked = _search(batch, focus, fitted, acquisition, random).ranked()
        for unit in acquisition.top(ranked, len(share)) if len(share) > 1 and len(ranked) else ():
            batch.take(unit, Origin.MODEL)
        for unit in ranked:
            if len(batch.suggestions) > share[-1]:
                break
            batch.take(unit, Origin.MODEL)


def _effort(state: dict[str, Any], results: int) -> int:
    """Newton steps on the hyperparameters. One result among many hardly moves them, so they wait for several."""
    new = results - state.get("refitted_at", 0)
    if 0 <= new < min(results // 32, 8):
        return 0
    state["refitted_at"] = results
    return model.COLD_STEPS if new > results / 4 + 2 else 3 if results < 48 else 2


def _search(batch: Batch, focus: Focus, fitted: Model, acquisition: Acquisition, random: np.random.Generator) -> Search:
    encoding, shape = batch.encoding, np.ones(batch.encoding.dimensions)
    known: Array = batch.history.units[focus.rows[np.argsort(fitted.believed(), kind="stable")]]
    if len(encoding.numeric):
        logs = np.log(fitted.lengthscales[encoding.numeric])
        shape[encoding.numeric] = np.exp(logs - logs.mean())
    low, high = np.zeros_like(shape), np.ones_like(shape)
    if focus.radius:
        reach = np.where(encoding.is_category, 1, np.maximum(focus.radius * shape, 1.01 / encoding.levels))
        centre = np.clip(known[0], 0, 1)
        low, high = np.maximum(centre - reach, 0), np.minimum(centre + reach, 1)
    return Search(batch, acquisition, known, shape, low, high, random)
