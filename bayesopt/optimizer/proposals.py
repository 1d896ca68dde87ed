"""The points that one search puts forward, for each thing that it may aim at."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from bayesopt.gp.arrays import Array
from bayesopt.gp.process import most_informative
from bayesopt.optimizer.acquisition import Acquisition
from bayesopt.optimizer.batch import Batch
from bayesopt.optimizer.incumbents import Incumbents
from bayesopt.optimizer.search import Box, Candidates, Search
from bayesopt.optimizer.terms import Improvement
from bayesopt.optimizer.trust_regions import Aim, TrustRegion
from bayesopt.surrogate.surrogates import Surrogates

_PENDING = 200  # the most trials under way that the surrogates take in
_VARIANCE_SCALE = 1.1  # a little more exploration than the model asks for pays, since it is never quite right
_LEAP_VARIANCE_SCALE = 4.0
_CONFIRMING_VARIANCE_SCALE = 0.3  # previews do the exploring, so a real run after them takes what they promise
_LEAP = 0.02  # of the progress so far: the least improvement that a leap aims at
_NEGLIGIBLE = 2e-5  # of the progress so far: a trial that is expected to gain less is not worth running
_SPACING = 0.005  # of every axis: points this close are nearly the same experiment
_NEIGHBOURS = 2000  # the latest trials that a new point keeps its distance from
_MAP_POINTS = 384
_GAP_POINTS = 96
_LEAST_ODDS = 0.2  # of working and being feasible, for a point that is run only to learn


@dataclass(frozen=True)
class Proposal:
    units: Array  # the best first
    worth: Callable[[Array], Array] | None = None
    is_negligible: bool = False  # even the best is not worth running


def improving(batch: Batch, surrogates: Surrogates, trust_region: TrustRegion, progress: float, count: int) -> Proposal:
    """By expected improvement. The first `count` also suit each other. `progress` is 0 with several objectives."""
    random, incumbents = batch.random(), Incumbents(surrogates, batch.real_region)
    variance_scale, margin = _VARIANCE_SCALE, _NEGLIGIBLE * progress
    if batch.is_confirming:
        variance_scale = _CONFIRMING_VARIANCE_SCALE
    if trust_region.aim is Aim.LEAP:
        variance_scale, margin = _LEAP_VARIANCE_SCALE, _LEAP * progress
    acquisition = incumbents.acquisition(batch.pending[-_PENDING:], variance_scale, margin, batch.shortfall)
    leaders = incumbents.leaders(random)
    # A box may be used up, or have nothing to gain. Local surrogates know nothing beyond theirs.
    radii = [trust_region.radius] if trust_region.is_local else dict.fromkeys([trust_region.radius, None])
    for radius in radii:
        box = Box.around(leaders[0], radius, batch.real_region)
        found = Search(acquisition, batch.real_region, box, surrogates.units, batch.untried, random).around(leaders)
        found = _spaced(batch, surrogates, found, acquisition)
        is_negligible = not found or _expected_gain(acquisition, found.units[:1]) < _NEGLIGIBLE * progress
        if len(found) >= count and not is_negligible:
            break
    units = np.vstack([acquisition.top(found.units, count), found.units]) if count > 1 and found else found.units
    return Proposal(units, acquisition, is_negligible)


def informative(batch: Batch, surrogates: Surrogates, count: int) -> Proposal:
    """By how much they would cut the variance over the whole region."""
    pool = _pool(batch, surrogates)
    if not len(pool):
        return Proposal(pool)
    surrogate = surrogates.fantasize(batch.pending[-_PENDING:])[surrogates.definition.targets[0]]
    covariance = surrogate.covariances(pool).mean(axis=0)
    return Proposal(pool[most_informative(covariance, min(count + 2, len(pool)), float(surrogate.noise.mean()))])


def remote(batch: Batch, surrogates: Surrogates, count: int) -> Proposal:
    """By their distance from every trial and each other: a model cannot expect what nothing has hinted at."""
    pool = _pool(batch, surrogates)
    log_cost = surrogates.metrics.get(surrogates.definition.cost_metric or "")
    if log_cost and len(pool):  # a long shot is worth only a cheap trial
        pool = pool[np.argsort(log_cost.means(pool).mean(axis=0), kind="stable")]
    pool = pool[: _GAP_POINTS + 2 * count]
    features = batch.encoding.features(pool)
    tried = batch.encoding.features(np.vstack([batch.history.units[-_NEIGHBOURS:], batch.pending]))
    gaps = cdist(features, tried).min(axis=1)
    order = []
    for _ in range(min(count + 2, len(pool))):
        order.append(gaps.argmax())
        gaps = np.minimum(gaps, cdist(features, features[order[-1:]])[:, 0])
    return Proposal(pool[order])


def _expected_gain(acquisition: Acquisition, unit: Array) -> float:
    """In the one objective's own units. Unbounded while the aim is to find something feasible, or a front."""
    if acquisition.gain is None or len(acquisition.gain.surrogates) > 1:
        return np.inf
    return float(np.exp(Acquisition(acquisition.gain, [])(unit)[0]) * acquisition.gain.loss_per_target)


def _spaced(batch: Batch, surrogates: Surrogates, found: Candidates, acquisition: Acquisition) -> Candidates:
    """Without those that nearly repeat a trial, unless they are predicted to improve on the best."""
    if batch.history.is_noisy or not found:
        return found
    previews = surrogates.metrics[surrogates.definition.targets[0]].results.previews
    known = np.vstack(
        [
            surrogates.units,
            surrogates.failed,
            surrogates.stopped,
            batch.skipped,
            *([previews.units] if previews else []),
        ]
    )
    as_run, gain = batch.as_run(found.units), acquisition.gain
    is_kept = batch.encoding.farthest_gaps(as_run, known).min(axis=1) > _SPACING
    if gain and isinstance(gain.score, Improvement) and not is_kept.all():
        means = gain.surrogates[0].moments(found.units[~is_kept]).means
        is_kept[~is_kept] = (gain.score.best - means).mean(axis=0) > 0
    if len(batch.pending):
        is_kept &= batch.encoding.farthest_gaps(as_run, batch.pending[-_PENDING:]).min(axis=1) > _SPACING
    return Candidates(found.units[is_kept], found.worth[is_kept]) if is_kept.any() else found


def _pool(batch: Batch, surrogates: Surrogates) -> Array:
    """Untried points from all over the region, except those that would probably fail or be infeasible."""
    pool = batch.untried(batch.real_region.sample(_MAP_POINTS, batch.random()))
    odds = Incumbents(surrogates, batch.real_region).odds(surrogates.metrics)
    if not len(pool) or not odds:
        return pool
    chances = Acquisition(None, odds)(pool)
    return pool.compress(chances >= min(np.log(_LEAST_ODDS), np.quantile(chances, 1 - _LEAST_ODDS)), axis=0)
