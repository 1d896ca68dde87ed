"""From a study's history to its next points."""

from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from bayesopt.optimizer import design, fidelity, proposals
from bayesopt.optimizer.batch import Batch, Suggestion, Wanted
from bayesopt.optimizer.proposals import Proposal
from bayesopt.optimizer.refitting import Fits
from bayesopt.optimizer.state import OptimizerState
from bayesopt.optimizer.trust_regions import Aim, TrustRegion, TrustRegions
from bayesopt.space import Params
from bayesopt.study import Origin
from bayesopt.surrogate.history import History
from bayesopt.surrogate.training import TrainingData

_SEARCHES = 8  # a larger batch takes several points from each
_PLATE_ATTEMPTS = 12


class Suggestions(NamedTuple):
    points: list[Suggestion]
    state: OptimizerState  # to pass in next time
    has_given_up: bool  # some points are missing, though they may exist


def suggest(history: History, state: OptimizerState, wanted: Wanted) -> Suggestions:
    """Queued points and then new ones, fewer only if the space runs out."""
    attempts: list[Suggestions] = []
    shunned: list[Params] = []
    for _ in range(_PLATE_ATTEMPTS):
        batch = Batch(history, wanted, shunned)
        attempts.append(Suggestions(batch.suggestions, _fill(batch, state, wanted), batch.has_given_up))
        if not batch.missing or not batch.shared:
            break
        shunned.append(batch.shared)  # too few points are left with these shared values
    return max(attempts, key=lambda attempt: len(attempt.points))


def _fill(batch: Batch, state: OptimizerState, wanted: Wanted) -> OptimizerState:
    origin, reason = Origin.DESIGN, ""
    try:
        if wanted.is_model_too_costly:
            raise ArithmeticError("it needs more time or memory than the server allows")
        with np.errstate(over="raise", invalid="raise", divide="raise"):
            state = _take_from_model(batch, state)
    except (ArithmeticError, ValueError) as error:  # NumPy's LinAlgError is a ValueError
        origin, reason = Origin.FALLBACK, f"the model failed ({error}), so this point only fills space"
        state = OptimizerState()
    while batch.missing and design.take_one(batch, origin, reason):
        pass
    return state


def _take_from_model(batch: Batch, state: OptimizerState) -> OptimizerState:
    if not batch.missing:
        return state
    data = TrainingData(batch.history)
    started = data.ended + len(data.failed) + len(batch.pending)
    if started < design.start(batch.history) or not data.can_model():
        return state
    trust_regions = TrustRegions(data, batch.random())
    fits = Fits(data, trust_regions.rows, state, batch.random())
    surrogates = fits.main
    first = len(batch.suggestions)
    for turn in range(_SEARCHES):
        count = 1 if batch.is_undecided else -(-batch.missing // (_SEARCHES - turn))
        batch.level = fidelity.level(batch, surrogates)
        random = batch.random()
        trust_region = trust_regions.at(len(batch.history) + 1 + turn, surrogates, random)
        proposal = _proposal(batch, fits, trust_region, count)
        if proposal.is_negligible and trust_region.aim in (Aim.IMPROVE, Aim.REFINE):
            trust_region = trust_regions.elsewhere(surrogates, random)
            proposal = _proposal(batch, fits, trust_region, count)
        if proposal.is_negligible:
            proposal = proposals.remote(batch, surrogates, count)
        takes = (unit for unit in proposal.units if batch.take(unit, Origin.MODEL, worth=proposal.worth))
        if not list(islice(takes, count)) or not batch.missing:
            break
    if taken := batch.suggestions[first:]:
        expectations = zip(taken, surrogates.expected(batch.pending[-len(taken) :]), strict=True)
        batch.suggestions[first:] = [replace(suggestion, expected=expected) for suggestion, expected in expectations]
    return fits.state


def _proposal(batch: Batch, fits: Fits, trust_region: TrustRegion, count: int) -> Proposal:
    objectives = batch.history.definition.objectives
    if batch.history.definition.explore is not None:
        return proposals.informative(batch, fits.main, count)
    if trust_region.aim is Aim.GAP:
        return proposals.remote(batch, fits.main, count)
    surrogates = fits.local(trust_region.rows, batch.random()) if trust_region.is_local else fits.main
    progress = fits.data.progress(objectives[0]) if len(objectives) == 1 else 0
    return proposals.improving(batch, surrogates, trust_region, progress, count)
