"""From a study's history to its next points."""

import math
from dataclasses import replace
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
from bayesopt.surrogate.surrogates import Surrogates
from bayesopt.surrogate.training import TrainingData

# These bound the time of an ask.
_MAX_SEARCHES = 8  # a larger batch takes several points from each
_MAX_ATTEMPTS = 12  # at finding shared values that leave enough untried points to fill the batch


class Suggestions(NamedTuple):
    points: list[Suggestion]
    state: OptimizerState  # to pass in next time
    has_given_up: bool  # some points are missing, though they may exist


def suggest(history: History, state: OptimizerState, wanted: Wanted) -> Suggestions:
    """Queued points and then new ones, fewer only if the space runs out."""
    attempts: list[Suggestions] = []
    rejected: list[Params] = []
    for _ in range(_MAX_ATTEMPTS):
        batch = Batch(history, wanted, rejected)
        next_state = _fill(batch, state, wanted)
        attempts.append(Suggestions(batch.suggestions, next_state, batch.has_given_up))
        if not batch.missing or not batch.shared:
            break
        rejected.append(batch.shared)
    return max(attempts, key=lambda attempt: len(attempt.points))


def _fill(batch: Batch, state: OptimizerState, wanted: Wanted) -> OptimizerState:
    """From the model as far as it goes, and then with space-filling points."""
    if wanted.is_model_too_costly:
        return _fall_back(batch, "it needs more time or memory than the server allows")
    try:
        with np.errstate(over="raise", invalid="raise", divide="raise"):
            state = _fill_from_model(batch, state)
    except (ArithmeticError, ValueError) as error:  # NumPy's LinAlgError is a ValueError
        return _fall_back(batch, str(error))
    design.fill(batch, Origin.DESIGN)
    return state


def _fall_back(batch: Batch, cause: str) -> OptimizerState:
    """Fills the batch without a model. The next ask fits from the prior, in case the state was at fault."""
    design.fill(batch, Origin.FALLBACK, f"the model failed ({cause}), so this point only fills space")
    return OptimizerState()


def _fill_from_model(batch: Batch, state: OptimizerState) -> OptimizerState:
    if not batch.missing:
        return state
    data = TrainingData(batch.history)
    started = data.ended + len(data.failed) + len(batch.pending)
    if started < design.initial_size(batch.history) or not data.can_model():
        return state
    trust_regions = TrustRegions(data, batch.random())
    fits = Fits(data, trust_regions.rows, state, batch.random())
    queued = len(batch.suggestions)
    for turn in range(_MAX_SEARCHES):
        count = 1 if batch.is_undecided else math.ceil(batch.missing / (_MAX_SEARCHES - turn))
        batch.level = fidelity.next_level(batch, fits.main)
        proposal = _worthwhile_proposal(batch, fits, trust_regions, turn, count)
        taken = _take(batch, proposal, count)
        if not taken or not batch.missing:
            break
    _record_expectations(batch, fits.main, first=queued)
    return fits.state


def _worthwhile_proposal(batch: Batch, fits: Fits, trust_regions: TrustRegions, turn: int, count: int) -> Proposal:
    """From the trust region that is due. If that promises nothing, from elsewhere, and last from the widest gap."""
    random = batch.random()
    trust_region = trust_regions.due(len(batch.history) + 1 + turn, fits.main, random)
    proposal = _proposal(batch, fits, trust_region, count)
    if proposal.is_negligible and trust_region.aim in (Aim.IMPROVE, Aim.REFINE):
        trust_region = trust_regions.elsewhere(fits.main, random)
        proposal = _proposal(batch, fits, trust_region, count)
    if proposal.is_negligible:
        proposal = proposals.by_distance(batch, fits.main, count)
    return proposal


def _proposal(batch: Batch, fits: Fits, trust_region: TrustRegion, count: int) -> Proposal:
    definition = batch.history.definition
    if definition.explore is not None:
        return proposals.by_variance(batch, fits.main, count)
    if trust_region.aim is Aim.GAP:
        return proposals.by_distance(batch, fits.main, count)
    surrogates = fits.fit_local(trust_region.rows, batch.random()) if trust_region.is_local else fits.main
    progress = fits.data.progress(definition.objectives[0]) if len(definition.objectives) == 1 else 0
    return proposals.by_improvement(batch, surrogates, trust_region, progress, count)


def _take(batch: Batch, proposal: Proposal, count: int) -> int:
    """Adds up to `count` of the proposed points, and returns how many."""
    taken = 0
    for unit in proposal.units:
        if batch.take(unit, Origin.MODEL, acquisition=proposal.acquisition):
            taken += 1
        if taken == count:
            break
    return taken


def _record_expectations(batch: Batch, surrogates: Surrogates, first: int) -> None:
    """Gives the suggestions from `first` on the results that the model expects of them."""
    count = len(batch.suggestions) - first
    if not count:
        return
    for index, expected in enumerate(surrogates.expected(batch.pending[-count:]), first):
        batch.suggestions[index] = replace(batch.suggestions[index], expected=expected)
