"""Points that fill the space, for when there is no model to ask."""

from collections.abc import Iterator

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.optimizer import fidelity
from bayesopt.optimizer.batch import Batch
from bayesopt.optimizer.warm_start import starting_points
from bayesopt.study import Origin, State
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.history import History
from bayesopt.surrogate.listing import GaveUp

_START = 3  # points; with sampled hyperparameters, the model is worth asking as soon as results differ
_CANDIDATES = 64  # each point is the least crowded of so many
_LARGE_POOL = 16 * _CANDIDATES  # for a region that is nearly used up
_NEIGHBOURS = 200  # the latest points that a new one keeps away from, which bounds the time
_CENTRAL_POINTS = 8  # users put bounds around what they believe, so the first points keep near the middle
_CENTRAL_FAILURES = 2  # after more than these with no success, the middle is the wrong place to look
_CENTRAL_WIDTH = 0.6  # the share of an axis that those points span
_HINT_WIDTH = 0.25  # the same around a guess, which says more than bounds do
_SAME_VALUE = 0.3  # of an even spacing: closer values count as no more crowded, which keeps the criterion finite


def initial_size(history: History) -> int:
    """How many points come before the model takes over."""
    return max(_START, len(starting_points(history)))


def fill(batch: Batch, origin: Origin, reason: str = "") -> None:
    """Adds points until the batch is full or the region is used up."""
    while batch.missing:
        if not _take_one(batch, origin, reason):
            return


def _take_one(batch: Batch, origin: Origin, reason: str) -> bool:
    """Adds the candidate that is least like the earlier points. False if there is none."""
    history = batch.history
    tried = history.units[history.rows(State.COMPLETED, State.FAILED, State.STOPPED)[-_NEIGHBOURS:]]
    earlier = np.vstack([tried, batch.pending])[-_NEIGHBOURS:]
    for level in fidelity.levels_to_try(batch):
        batch.level = level
        for pool in _pools(batch, len(earlier)):
            candidates = batch.untried(pool)[:_CANDIDATES]
            order = _crowding(candidates, earlier, batch.encoding).argsort(kind="stable")
            for unit in candidates[order]:
                if batch.take(unit, origin, reason):
                    return True
    return False


def _pools(batch: Batch, index: int) -> Iterator[Array]:
    """Candidates for the point of this index: the usual pool, then ever more thorough ones."""
    random = batch.random()
    if _stays_central(batch.history, index):
        yield from _central_pools(batch, index, random)
    yield batch.real_region.sample(_CANDIDATES, random)
    yield batch.real_region.sample(_LARGE_POOL, random)
    try:
        yield from batch.real_region.every_point()
    except GaveUp:
        batch.has_given_up = True


def _stays_central(history: History, index: int) -> bool:
    if history.definition.explore is not None:
        return False
    if len(history.rows(State.CANCELLED, State.FAILED)) > _CENTRAL_FAILURES and not history.feasible.any():
        return False
    return index < max(initial_size(history), _CENTRAL_POINTS)


def _central_pools(batch: Batch, index: int, random: np.random.Generator) -> Iterator[Array]:
    """Candidates near the hint where there is one, and near the middle elsewhere."""
    history = batch.history
    encoding = batch.encoding
    region = batch.real_region
    if encoding.fidelity and index == 1:  # the first point again, to compare a cheap run with a real one
        first_point = np.vstack([history.units, batch.pending])[:1]
        yield region.project_feasible(first_point, random)

    hint = _hint(history, index)
    is_hinted = ~np.isnan(hint)
    centre = np.where(is_hinted, hint, 0.5)
    width = np.where(is_hinted, _HINT_WIDTH, _CENTRAL_WIDTH)
    anywhere = random.random((_CANDIDATES, encoding.dimensions))
    near_centre = np.clip(centre, width / 2, 1 - width / 2) + width * (anywhere - 0.5)
    is_narrowed = encoding.is_smooth & (is_hinted | ~encoding.is_periodic)  # a circle has no middle
    draws = np.where(is_narrowed, near_centre, anywhere)

    if index == 0 or index < len(starting_points(history)):  # the centre itself
        has_no_centre = encoding.is_category & ~is_hinted
        yield region.project_feasible(np.where(has_no_centre, draws[:1], centre), random)
    yield region.project_feasible(draws, random, overshoot=1)


def _hint(history: History, index: int) -> Array:
    """(d,): where the point of this index should lie, with NaN where nothing is known.

    Starting points from older studies come first. The user's guesses amend the first of them, and hold after the last.
    """
    encoding = history.encoding
    starts = starting_points(history)
    if 0 < index < len(starts):
        return np.array(starts[index])
    hint = starts[0].copy() if index < len(starts) else np.full(encoding.dimensions, np.nan)
    for name, parameter in encoding.space.items():
        if parameter.guess is not None:
            hint[encoding.columns[name]] = encoding.axes[name].encode([parameter.guess])[0]
    return hint


def _crowding(candidates: Array, earlier: Array, encoding: Encoding) -> Array:
    """(m,): the log of the maximum-projection criterion, which is high if any parameter repeats an earlier value."""
    gaps = np.abs(candidates[:, None] - earlier)
    gaps = np.where(encoding.is_category, gaps > 0, gaps)
    softening = (_SAME_VALUE / max(len(earlier), _START)) ** 2
    closeness = -np.log(gaps**2 + softening).sum(axis=2)  # (m, earlier)
    return np.asarray(np.logaddexp.reduce(closeness, axis=1))
