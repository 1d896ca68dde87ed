"""From a study's history to its next points."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from bayesopt.gp.arrays import Array
from bayesopt.optimizer import design
from bayesopt.optimizer.acquisition import Acquisition, Standing
from bayesopt.optimizer.batch import Batch, Suggestion, Wanted
from bayesopt.optimizer.beliefs import Beliefs, Facts
from bayesopt.optimizer.focus import Focus, Focuses
from bayesopt.optimizer.search import Box, Search
from bayesopt.space import Params
from bayesopt.study import Origin
from bayesopt.surrogate.history import History
from bayesopt.surrogate.model import COLD_STEPS

OptimizerState = dict[str, Any]  # JSON: the last fits' hyperparameters

_VERSION = 2  # of the state; another version's is dropped, which costs one cold fit
_SEARCHES = 8  # a larger batch takes several points from each
_PENDING = 200  # the most trials under way that the models take in
_PLATE_ATTEMPTS = 12
_MAP_POINTS = 384


def suggest(history: History, state: OptimizerState, wanted: Wanted) -> tuple[list[Suggestion], OptimizerState]:
    """Queued points and then new ones, fewer only if the space runs out; and the state to pass in next time."""
    attempts: list[tuple[list[Suggestion], OptimizerState]] = []
    shunned: list[Params] = []
    for _ in range(_PLATE_ATTEMPTS):
        batch = Batch(history, wanted, shunned)
        attempts.append((batch.suggestions, _fill(batch, _current(state))))
        if not batch.missing or not batch.shared:
            break
        shunned.append(batch.shared)  # too few points are left with these shared values
    return max(attempts, key=lambda attempt: len(attempt[0]))


def _current(state: OptimizerState) -> OptimizerState:
    return dict(state) if state.get("version") == _VERSION else {"version": _VERSION}


def _fill(batch: Batch, state: OptimizerState) -> OptimizerState:
    origin, reason = Origin.DESIGN, ""
    try:
        with np.errstate(over="raise", invalid="raise", divide="raise"):
            _take_from_model(batch, state)
    except (ArithmeticError, ValueError) as error:  # NumPy's LinAlgError is a ValueError
        origin, reason, state = Origin.FALLBACK, f"the model failed ({error}), so this point only fills space", {}
    while batch.missing and design.take_one(batch, origin, reason):
        pass
    return state


def _take_from_model(batch: Batch, state: OptimizerState) -> None:
    if not batch.missing:
        return
    history, facts = batch.history, Facts(batch.history)
    started = len(facts.measured) + len(facts.failed) + len(facts.stopped) + len(batch.pending)
    if started < design.start(history) or not facts.can_model():
        return
    focuses = Focuses(facts, batch.random())
    main = Beliefs.of(facts, focuses.main, state.get("main", {}), _effort(state, len(facts.measured)))
    state["main"], first = main.memory, len(batch.suggestions)
    for turn in range(_SEARCHES):
        random, beliefs = batch.random(), main
        focus = focuses.at(len(history) + 1 + turn, random)
        if focus.kind == "basin":
            beliefs = Beliefs.of(facts, focus.rows, state.get("basin", main.memory), steps=2)
            state["basin"] = beliefs.memory
        share = 1 if batch.is_undecided else -(-batch.missing // (_SEARCHES - turn))
        left = batch.missing - share
        rank = _remote if focus.kind == "gap" else _improving if history.definition.objectives else _informative
        for unit in rank(batch, beliefs, focus, share):
            if batch.take(unit, Origin.MODEL) and batch.missing == left:
                break
        if not batch.missing:
            break
    if taken := batch.suggestions[first:]:
        expectations = zip(taken, main.expected(batch.pending[-len(taken) :]), strict=True)
        batch.suggestions[first:] = [replace(suggestion, expected=expected) for suggestion, expected in expectations]


def _effort(state: OptimizerState, results: int) -> int:
    """Newton steps on the hyperparameters. One result among many hardly moves them, so they wait for several."""
    new = results - state.get("refitted_at", 0)
    if 0 < new < min(results // 32, 8):
        return 0
    state["refitted_at"] = results
    return COLD_STEPS if new > results / 4 + 2 else 3 if results < 48 else 2


def _improving(batch: Batch, beliefs: Beliefs, focus: Focus, count: int) -> Array:
    """Candidates by expected improvement, best first. The first `count` also suit each other."""
    random, standing = batch.random(), Standing(beliefs, batch.region)
    leaders, acquisition = standing.leaders(random), standing.acquisition(batch.pending[-_PENDING:], focus.doubt)
    for radius in (focus.radius, None):  # a small box of a small grid may be used up
        box = Box.around(leaders[0], radius, batch.region)
        ranked = Search(acquisition, batch.region, box, beliefs.units, batch.untried, random).ranked(leaders)
        if len(ranked) >= count:
            break
    return np.vstack([acquisition.top(ranked, count), ranked]) if count > 1 and len(ranked) else ranked


def _informative(batch: Batch, beliefs: Beliefs, focus: Focus, count: int) -> Array:
    """Candidates by how much they would cut the doubt about the whole region, best first."""
    if not len(pool := _pool(batch, beliefs)):
        return pool
    model = beliefs.anticipating(batch.pending[-_PENDING:])[beliefs.definition.targets[0]]
    inputs, noise = model.inputs(batch.encoding.features(pool)), model.posterior.prior.noise
    return pool[model.posterior.most_informative(inputs, min(count + 2, len(pool)), noise)]


def _remote(batch: Batch, beliefs: Beliefs, focus: Focus, count: int) -> Array:
    """Candidates by their distance from every trial: a model cannot expect what nothing has hinted at."""
    encoding, pool = batch.encoding, _pool(batch, beliefs)[:96]
    tried = encoding.features(np.vstack([batch.history.units[-2000:], batch.pending]))
    return pool[np.argsort(-cdist(encoding.features(pool), tried).min(axis=1))]


def _pool(batch: Batch, beliefs: Beliefs) -> Array:
    """Untried points from all over the region, except those that would probably fail or be infeasible."""
    pool = batch.untried(batch.region.sample(_MAP_POINTS, batch.random()))
    if len(pool) and (odds := Standing(beliefs, batch.region).odds(beliefs.models)):
        chances = Acquisition(batch.encoding, odds)(pool)
        return pool.compress(chances >= min(np.log(0.2), np.quantile(chances, 0.8)), axis=0)
    return pool
