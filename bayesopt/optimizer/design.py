"""Points that fill the space, for when there is no model to ask."""

from collections.abc import Iterator

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.optimizer import fidelity
from bayesopt.optimizer.batch import Batch
from bayesopt.optimizer.portfolio import portfolio
from bayesopt.study import Origin, State
from bayesopt.surrogate.history import History
from bayesopt.surrogate.listing import GaveUp

_CANDIDATES = 64
_NEIGHBOURS = 200  # the latest points that a new one keeps away from
_START = 3  # with sampled hyperparameters, the model is worth asking as soon as results differ
_NARROW_POINTS = 8  # users put bounds around what they believe, so the first points keep near the middle
_START_WIDTH = 0.6
_GUESS_WIDTH = 0.25
_SAME_VALUE = 0.3  # of an even spacing: values closer than this crowd each other no worse


def start(history: History) -> int:
    """How many points come before the model takes over."""
    return max(_START, len(_portfolio(history)))


def take_one(batch: Batch, origin: Origin, reason: str = "") -> bool:
    """Add the candidate that is least like the earlier points. False if the region is used up."""
    history = batch.history
    tried = history.units[history.rows(State.COMPLETED, State.FAILED, State.STOPPED)[-_NEIGHBOURS:]]
    earlier = np.vstack([tried, batch.pending])[-_NEIGHBOURS:]
    for level in fidelity.levels_to_try(batch):
        batch.level = level
        for candidates in _candidates(batch, len(earlier)):
            untried = batch.untried(candidates)[:_CANDIDATES]
            ranked = untried[_crowding(untried, earlier, batch).argsort(kind="stable")]
            if any(batch.take(unit, origin, reason) for unit in ranked):
                return True
    return False


def _candidates(batch: Batch, earlier: int) -> Iterator[Array]:
    """Pools to try in turn: the usual one, then ever more thorough ones for a region that is nearly used up."""
    history, encoding, random = batch.history, batch.encoding, batch.random()
    has_failed_to_start = len(history.rows(State.CANCELLED, State.FAILED)) > 2 and not history.feasible.any()
    if earlier < max(start(history), _NARROW_POINTS) and history.definition.explore is None and not has_failed_to_start:
        if encoding.fidelity and earlier == 1:  # the first point again, to compare a cheap run with a real one
            yield batch.real_region.project_feasible(np.vstack([history.units, batch.pending])[:1], random)
        hint = _hint(history, earlier)
        is_hinted, draws = ~np.isnan(hint), random.random((_CANDIDATES, encoding.dimensions))
        centre, width = np.where(is_hinted, hint, 0.5), np.where(is_hinted, _GUESS_WIDTH, _START_WIDTH)
        is_narrowed = encoding.is_smooth & (is_hinted | ~encoding.is_periodic)
        draws = np.where(is_narrowed, np.clip(centre, width / 2, 1 - width / 2) + width * (draws - 0.5), draws)
        if earlier < max(len(_portfolio(history)), 1):
            yield batch.real_region.project_feasible(
                np.where(encoding.is_category & ~is_hinted, draws[:1], centre), random
            )
        yield batch.real_region.project_feasible(draws, random, overshoot=1)
    yield batch.real_region.sample(_CANDIDATES, random)
    yield batch.real_region.sample(16 * _CANDIDATES, random)
    try:
        yield from batch.real_region.every_point()
    except GaveUp:
        batch.has_given_up = True


def _portfolio(history: History) -> Array:
    older = history.older[history.definition.targets[0]]
    return (
        portfolio(history.encoding, older)
        if older and history.definition.targets[0] not in history.definition.target
        else history.units[:0]
    )


def _hint(history: History, earlier: int) -> Array:
    """The user's guesses, else NaN. With older studies, a point that served them, which the first guesses amend."""
    encoding, served = history.encoding, _portfolio(history)
    hint = served[earlier].copy() if earlier < len(served) else np.full(encoding.dimensions, np.nan)
    for name, parameter in encoding.space.items():
        if parameter.guess is not None and not 0 < earlier < len(served):
            hint[encoding.columns[name]] = encoding.axes[name].encode([parameter.guess])[0]
    return hint


def _crowding(candidates: Array, earlier: Array, batch: Batch) -> Array:
    """The maximum-projection criterion: high if any one parameter repeats an earlier value."""
    gaps = np.abs(candidates[:, None] - earlier)
    gaps = np.where(batch.encoding.is_category, gaps > 0, gaps)
    softening = (_SAME_VALUE / max(len(earlier), _START)) ** 2
    return np.asarray(np.logaddexp.reduce(-np.log(gaps**2 + softening).sum(axis=2), axis=1))
