"""The points that one search puts forward: by improvement, by variance, or by distance."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from bayesopt.gp.arrays import Array
from bayesopt.gp.process import most_informative
from bayesopt.optimizer.acquisition import Acquisition
from bayesopt.optimizer.batch import Batch
from bayesopt.optimizer.box import Box
from bayesopt.optimizer.incumbents import Incumbents
from bayesopt.optimizer.search import RankedPoints, Search
from bayesopt.optimizer.terms import ExpectedImprovement
from bayesopt.optimizer.trust_regions import Aim, TrustRegion
from bayesopt.surrogate.surrogates import Surrogates

_VARIANCE_SCALE = 1.1  # a little more exploration than the model asks for pays, since it is never quite right
_LEAP_VARIANCE_SCALE = 4.0  # after a stall, the model is taken to be twice too sure of itself
_CONFIRMING_VARIANCE_SCALE = 0.3  # previews do the exploring, so a real run after them takes what they promise
_LEAP_GAIN = 0.02  # of the progress so far: the least improvement that a leap aims at
_NEGLIGIBLE_GAIN = 2e-5  # of the progress so far: a trial that is expected to gain less is not worth running
_MIN_SPACING = 0.005  # of every axis: points this close are nearly the same experiment
_MIN_FEASIBILITY = 0.2  # for a point that is run only to learn; if few reach it, the likeliest such share will do
_SPARE_POINTS = 2  # in case some prove invalid on their exact values

# These bound the time of a search.
_MAX_PENDING = 200  # the latest pending points, which are fantasized
_MAX_NEIGHBOURS = 2000  # the latest trials, which a gap is measured from
_POOL = 384  # random points to choose from
_GAP_POOL = 96  # those of them whose gaps are measured, and two more for each point wanted


@dataclass(frozen=True)
class Proposal:
    units: Array  # the best first
    acquisition: Acquisition | None = None  # that ranked them, if any
    is_negligible: bool = False  # even the best is not worth running


def by_improvement(
    batch: Batch, surrogates: Surrogates, trust_region: TrustRegion, progress: float, count: int
) -> Proposal:
    """By expected improvement. The first `count` also make a good batch. `progress` is 0 with several objectives."""
    random = batch.random()
    region = batch.real_region
    negligible_gain = _NEGLIGIBLE_GAIN * progress
    if trust_region.aim is Aim.LEAP:
        variance_scale = _LEAP_VARIANCE_SCALE
        min_gain = _LEAP_GAIN * progress
    else:
        variance_scale = _CONFIRMING_VARIANCE_SCALE if batch.is_confirming else _VARIANCE_SCALE
        min_gain = negligible_gain
    incumbents = Incumbents(surrogates, region)
    acquisition = incumbents.acquisition(batch.pending[-_MAX_PENDING:], variance_scale, min_gain, batch.shortfall)
    leaders = incumbents.leaders(random)

    # If the box is used up or has nothing to gain, the whole space is next. Local surrogates know only their box.
    radii = [trust_region.radius]
    if trust_region.radius is not None and not trust_region.is_local:
        radii.append(None)
    for radius in radii:
        box = Box.around(leaders[0], radius, region)
        found = Search(acquisition, region, box, surrogates.units, batch.untried, random).around(leaders)
        found = _without_near_repeats(found, batch, surrogates, acquisition)
        is_negligible = not found or _expected_gain(acquisition, found.units[0]) < negligible_gain
        if len(found) >= count and not is_negligible:
            break
    units = found.units
    if count > 1 and found:
        units = np.vstack([acquisition.greedy_batch(units, count), units])
    return Proposal(units, acquisition, is_negligible)


def by_variance(batch: Batch, surrogates: Surrogates, count: int) -> Proposal:
    """By how much they would cut the variance over the whole region."""
    pool = _feasible_pool(batch, surrogates)
    if not len(pool):
        return Proposal(pool)
    surrogate = surrogates.fantasize(batch.pending[-_MAX_PENDING:])[surrogates.definition.targets[0]]
    covariance = surrogate.covariances(pool).mean(axis=0)
    noise = float(surrogate.noise.mean())
    order = most_informative(covariance, min(count + _SPARE_POINTS, len(pool)), noise)
    return Proposal(pool[order])


def by_distance(batch: Batch, surrogates: Surrogates, count: int) -> Proposal:
    """By their distance from every trial and from each other. This finds optima that no result has hinted at."""
    pool = _feasible_pool(batch, surrogates)
    log_cost = surrogates.metrics.get(surrogates.definition.cost_metric or "")
    if log_cost and len(pool):  # a long shot is worth only a cheap trial
        pool = pool[np.argsort(log_cost.means(pool).mean(axis=0), kind="stable")]
    pool = pool[: _GAP_POOL + 2 * count]
    features = batch.encoding.features(pool)
    tried = batch.encoding.features(np.vstack([batch.history.units[-_MAX_NEIGHBOURS:], batch.pending]))
    gaps = cdist(features, tried).min(axis=1)
    order = []
    for _ in range(min(count + _SPARE_POINTS, len(pool))):
        farthest = gaps.argmax()
        order.append(farthest)
        gaps = np.minimum(gaps, cdist(features, features[[farthest]])[:, 0])
    return Proposal(pool[order])


def _expected_gain(acquisition: Acquisition, unit: Array) -> float:
    """In the one objective's own units. Infinite while the aim is to find something feasible, or a front."""
    improvement = acquisition.improvement
    if improvement is None or len(improvement.objectives) > 1:
        return np.inf
    log_gain = Acquisition(improvement)(unit[None])[0]
    return float(np.exp(log_gain) * improvement.loss_per_target)


def _without_near_repeats(
    found: RankedPoints, batch: Batch, surrogates: Surrogates, acquisition: Acquisition
) -> RankedPoints:
    """Drops those that nearly repeat a trial, unless they are predicted to beat the best, or none would be left."""
    if batch.history.is_noisy or not found:
        return found
    known = [surrogates.units, surrogates.failed, surrogates.stopped, batch.skipped]
    previews = surrogates.metrics[surrogates.definition.targets[0]].results.previews
    if previews:
        known.append(previews.units)
    as_run = batch.at_level(found.units)
    is_kept = batch.encoding.farthest_gaps(as_run, np.vstack(known)).min(axis=1) > _MIN_SPACING
    improvement = acquisition.improvement
    if improvement and isinstance(improvement.score, ExpectedImprovement) and not is_kept.all():
        means = improvement.objectives[0].moments(found.units[~is_kept]).means
        is_kept[~is_kept] = (improvement.score.best - means).mean(axis=0) > 0
    if len(batch.pending):
        is_kept &= batch.encoding.farthest_gaps(as_run, batch.pending[-_MAX_PENDING:]).min(axis=1) > _MIN_SPACING
    return RankedPoints(found.units[is_kept], found.values[is_kept]) if is_kept.any() else found


def _feasible_pool(batch: Batch, surrogates: Surrogates) -> Array:
    """Untried points from all over the region, except those that would probably fail or break a limit."""
    pool = batch.untried(batch.real_region.sample(_POOL, batch.random()))
    terms = Incumbents(surrogates, batch.real_region).feasibility_terms(surrogates.metrics)
    if not len(pool) or not terms:
        return pool
    log_feasibility = Acquisition(terms=terms)(pool)
    threshold = min(np.log(_MIN_FEASIBILITY), np.quantile(log_feasibility, 1 - _MIN_FEASIBILITY))
    return pool.compress(log_feasibility >= threshold, axis=0)
