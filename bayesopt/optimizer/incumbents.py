"""What there is to improve on: the observed points, moved into the region, and which of them are feasible."""

from collections.abc import Mapping

import numpy as np

from bayesopt.gp.arrays import Array, Mask
from bayesopt.optimizer import terms
from bayesopt.optimizer.acquisition import Acquisition
from bayesopt.optimizer.hypervolume import HypervolumeImprovement, is_nondominated
from bayesopt.optimizer.limits import Limits
from bayesopt.optimizer.objectives import Glimpse, Objective, aimed
from bayesopt.optimizer.terms import Gain, Predictor, Term
from bayesopt.surrogate.model import Surrogate
from bayesopt.surrogate.region import Region
from bayesopt.surrogate.residuals import ResidualSurrogate
from bayesopt.surrogate.surrogates import Surrogates

_LEADERS = 3
_MOVED_STDS = 2  # nothing was measured where a point was moved to, so it must not look too good to improve on
_WARINESS = 3  # a failure teaches nothing of the objective, so the promise of a failing region never fades by itself
_THRIFT = 2  # EI / cost². The exponent is above 1 because cheap trials also inform expensive regions.
_BEYOND_FRONT = 0.2  # where the hypervolume's reference point lies, in ranges of the results


class Incumbents:
    """A point counts with its posterior mean, since the best result under noise is partly luck.

    In a finite space it counts as measured. There, what looks like noise is mostly the model's own error.
    """

    def __init__(self, surrogates: Surrogates, region: Region) -> None:
        self._surrogates, self._region, self._definition = surrogates, region, surrogates.definition
        self.units = region.clipped(surrogates.units)
        self.limits = Limits(surrogates)
        self._promising = self._best_previewed()
        self._is_allowed = region.contains(self.units)
        self._targets = {metric: self._believed(metric) for metric in surrogates.metrics}

    def leaders(self, random: np.random.Generator) -> Array:
        """The points to search around, the best first. With several objectives, the front in random order."""
        scored = self._scored(self._surrogates.metrics, self._targets, self.units)
        columns = [each.mean(axis=0) for each in scored] or [self._targets[self._definition.targets[0]].mean(axis=0)]
        targets = np.column_stack(
            [-self.limits.margins(self._targets)] if self._definition.has_only_limits else columns
        )
        violations = self.limits.violations(self._targets)
        is_feasible = self._is_allowed & (violations == 0)
        if targets.shape[1] > 1 and is_feasible.any():
            return random.permutation(self.units[is_feasible][is_nondominated(targets[is_feasible])])
        leaders = self.units[np.lexsort([targets[:, 0], violations, ~self._is_allowed])[:_LEADERS]]
        return np.vstack([leaders, self._promising])

    def acquisition(
        self, pending: Array, variance_scale: float = 1.0, margin: float = 0.0, shortfall: float = 0.0
    ) -> Acquisition:
        """With one objective, only an improvement of over `margin`, in its own units, counts.

        A preview at some `shortfall` is worth what it could show beyond the best that earlier ones promise.
        """
        metrics = self._surrogates.fantasize(pending)
        factors = self.working_odds(_WARINESS)
        if log_cost := metrics.get(self._definition.cost_metric or ""):
            factors.append(Term(log_cost, terms.cheapness(log_cost, _THRIFT)))

        units, targets, is_allowed = self.units, self._targets, self._is_allowed
        others = np.vstack([pending, self._promising]) if shortfall else pending
        if len(others):
            is_within_bounds = (np.abs(self._region.clipped(others) - others) < 1e-9).all(axis=1)
            units = np.vstack([units, others])
            targets = {name: np.hstack([targets[name], metrics[name].means(others)]) for name in metrics}
            is_allowed = np.append(is_allowed, is_within_bounds & self._region.contains(others))
        if self._definition.has_only_limits:
            best = self.limits.margins(targets)[is_allowed].max(initial=-np.inf)
            return Acquisition(None, factors + self.limits.odds(metrics, self.limits.margin_to_aim_at(best)))

        factors += self.limits.odds(metrics)
        is_within_limits = self.limits.violations(targets) == 0
        is_rival = is_within_limits & is_allowed
        if not is_within_limits.any():  # there is nothing to improve on, and only the odds count
            return Acquisition(None, factors)
        if self._surrogates.residuals and is_rival.any():
            return Acquisition(
                self._residual_gain(self._surrogates.residuals, pending, units[is_rival], margin), factors
            )
        objectives = [self._objective(name, metrics[name], shortfall) for name in self._definition.objectives]
        scored = self._scored(metrics, targets, units)
        if len(objectives) > 1:
            return Acquisition(Gain(objectives, _hypervolume(objectives, scored, is_rival)), factors)
        best = scored[0][:, is_rival].min(axis=1) if is_rival.any() else scored[0].max(axis=1)
        return Acquisition(self._gain(objectives[0], best[:, None], variance_scale, margin), factors)

    def odds(self, metrics: Mapping[str, Predictor]) -> list[Term]:
        """That the outcome constraints hold and the run works."""
        return self.limits.odds(metrics) + self.working_odds(_WARINESS)

    def working_odds(self, power: float) -> list[Term]:
        failures = self._surrogates.failures
        below_zero = terms.within(np.full((1, 1), -np.inf), np.zeros((1, 1)), noise=1, power=power)
        return [Term(failures, below_zero)] if failures else []

    def _objective(self, metric: str, surrogate: Surrogate, shortfall: float = 0.0) -> Objective:
        return aimed(Glimpse(surrogate, shortfall) if shortfall else surrogate, self._definition.target.get(metric))

    def _scored(self, metrics: Mapping[str, Surrogate], targets: Mapping[str, Array], units: Array) -> list[Array]:
        """For each objective, its (s, points) targets: those of its metric, or of its distance from a value."""
        return [
            self._objective(name, metrics[name]).moments(units).means
            if name in self._definition.target
            else targets[name]
            for name in self._definition.objectives
        ]

    def _best_previewed(self) -> Array:
        """The points whose previews promise most for the first objective."""
        metric = self._definition.targets[0]
        surrogate = self._surrogates.metrics[metric]
        if not surrogate.results.previews:
            return self.units[:0]
        units = np.unique(self._region.clipped(surrogate.results.previews.units), axis=0)
        return units[np.argsort(self._objective(metric, surrogate).moments(units).means.mean(axis=0))[:_LEADERS]]

    def _believed(self, metric: str) -> Array:
        surrogate = self._surrogates.metrics[metric]
        is_moved = np.abs(self.units - self._surrogates.units).max(axis=1) > 1e-9
        if not is_moved.any() and np.array_equal(surrogate.results.units, self._surrogates.units):
            is_finite = np.isfinite(self._region.encoding.levels).all()
            return surrogate.targets if is_finite else surrogate.fitted_means()
        means, variances = surrogate.moments(self.units)
        is_discounted = is_moved & (metric in self._definition.objectives)
        return np.asarray(means + _MOVED_STDS * np.sqrt(variances) * is_discounted)

    def _gain(self, objective: Objective, best: Array, variance_scale: float, margin: float) -> Gain:
        (metric,), warp = self._definition.objectives, objective.warp
        surrogate, is_distance = self._surrogates.metrics[metric], metric in self._definition.target
        best_loss = warp.inverse(best)
        loss_per_target = 1 / float(warp.slope(best_loss if is_distance else np.array([warp.best])).mean())
        noise = np.zeros_like(best) if is_distance else surrogate.noise
        floor = 0.0 if is_distance else surrogate.results.bounds[0]
        to_beat = warp(best_loss - margin) if margin else best
        room = np.maximum(to_beat - warp(np.array([floor])), 1e-12) if np.isfinite(floor) else None
        return Gain([objective], terms.Improvement(to_beat, noise, variance_scale, room), loss_per_target)

    def _residual_gain(self, residuals: ResidualSurrogate, pending: Array, rivals: Array, margin: float) -> Gain:
        without_result = np.vstack([self._surrogates.failed, pending])
        model = residuals.fantasize(without_result) if len(without_result) else residuals
        best = model.moments(rivals).means.min(axis=1, keepdims=True)
        loss_per_target = residuals.loss_per_target(best)
        return Gain([model], terms.Improvement(best - margin / loss_per_target, np.zeros_like(best)), loss_per_target)


def _hypervolume(objectives: list[Objective], targets: list[Array], is_rival: Mask) -> HypervolumeImprovement:
    warps = [surrogate.warp for surrogate in objectives]
    losses = np.column_stack([warp.inverse(each).mean(axis=0) for warp, each in zip(warps, targets, strict=True)])
    rivals = losses[is_rival] if is_rival.any() else losses.max(axis=0, keepdims=True)
    front = rivals[is_nondominated(rivals)]
    ranges = np.array([warp.range for warp in warps])
    reference = front.max(axis=0) + _BEYOND_FRONT * ranges
    return HypervolumeImprovement(warps, front, reference)
