"""What there is to improve on: the observed points, moved into the region, and which of them are feasible."""

from collections.abc import Mapping

import numpy as np

from bayesopt.gp.arrays import Array, Mask
from bayesopt.optimizer import terms
from bayesopt.optimizer.acquisition import Acquisition
from bayesopt.optimizer.fidelity import Glimpse
from bayesopt.optimizer.hypervolume import HypervolumeImprovement, is_nondominated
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

Targets = dict[str, Array]  # by metric: (s, points)


class Incumbents:
    """A point counts with its posterior mean, since the best result under noise is partly luck.

    In a finite space it counts as measured. There, what looks like noise is mostly the model's own error.
    """

    def __init__(self, surrogates: Surrogates, region: Region) -> None:
        self._surrogates, self._region, self._definition = surrogates, region, surrogates.definition
        self.units = region.clipped(surrogates.units)
        self._promising = self._best_previewed()
        self._is_allowed = region.contains(self.units)
        self._targets = {metric: self._believed(metric) for metric in surrogates.metrics}
        self._limits = {
            metric: _warped_limits(surrogates, metric, limits)
            for metric, limits in self._definition.outcome_limits.items()
            if metric in surrogates.metrics
        }

    def leaders(self, random: np.random.Generator) -> Array:
        """The points to search around, the best first. With several objectives, the front in random order."""
        targets = np.column_stack([self._targets[metric].mean(axis=0) for metric in self._definition.targets])
        violations = self._violations(self._targets)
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
        targets, is_allowed = self._targets, self._is_allowed
        if len(pending):
            targets = {name: np.hstack([targets[name], metrics[name].targets[:, -len(pending) :]]) for name in metrics}
            is_within_bounds = (np.abs(self._region.clipped(pending) - pending) < 1e-9).all(axis=1)
            is_allowed = np.append(is_allowed, is_within_bounds & self._region.contains(pending))
        factors = self.odds(metrics)
        if log_cost := metrics.get(self._definition.cost_metric or ""):
            factors.append(Term(log_cost, terms.cheapness(log_cost, _THRIFT)))
        if shortfall and len(self._promising):
            targets = {name: np.hstack([targets[name], metrics[name].means(self._promising)]) for name in metrics}
            is_allowed = np.append(is_allowed, self._region.contains(self._promising))
        gain = self._gain(metrics, targets, is_allowed, variance_scale, margin)
        if gain and shortfall:
            gain = gain._replace(surrogates=[Glimpse(metrics[name], shortfall) for name in self._definition.objectives])
        if gain and self._surrogates.residuals:
            gain = (
                self._residual_gain(
                    self._surrogates.residuals, pending, is_allowed & (self._violations(targets) == 0), margin
                )
                or gain
            )
        return Acquisition(gain, factors)

    def odds(self, metrics: Mapping[str, Predictor]) -> list[Term]:
        """That the outcome constraints hold and the run works."""
        return self.limit_odds(metrics) + self.working_odds(_WARINESS)

    def limit_odds(self, metrics: Mapping[str, Predictor]) -> list[Term]:
        return [Term(metrics[metric], terms.within(*limits)) for metric, limits in self._limits.items()]

    def working_odds(self, power: float) -> list[Term]:
        failures = self._surrogates.failures
        below_zero = terms.within(np.full((1, 1), -np.inf), np.zeros((1, 1)), noise=1, power=power)
        return [Term(failures, below_zero)] if failures else []

    def _best_previewed(self) -> Array:
        """The points whose previews promise most for the first objective."""
        surrogate = self._surrogates.metrics[self._definition.targets[0]]
        if not surrogate.results.previews:
            return self.units[:0]
        units = np.unique(self._region.clipped(surrogate.results.previews.units), axis=0)
        return units[np.argsort(surrogate.means(units).mean(axis=0))[:_LEADERS]]

    def _residual_gain(
        self, residuals: ResidualSurrogate, pending: Array, is_rival: Mask, margin: float
    ) -> Gain | None:
        if not is_rival.any():
            return None
        without_result = np.vstack([self._surrogates.failed, pending])
        model = residuals.fantasize(without_result) if len(without_result) else residuals
        best = model.moments(np.vstack([self.units, pending])[is_rival]).means.min(axis=1, keepdims=True)
        loss_per_target = residuals.loss_per_target(best)
        return Gain([model], terms.Improvement(best - margin / loss_per_target, np.zeros_like(best)), loss_per_target)

    def _believed(self, metric: str) -> Array:
        surrogate = self._surrogates.metrics[metric]
        is_moved = np.abs(self.units - self._surrogates.units).max(axis=1) > 1e-9
        if not is_moved.any() and np.array_equal(surrogate.results.units, self._surrogates.units):
            is_finite = np.isfinite(self._region.encoding.levels).all()
            return surrogate.targets if is_finite else surrogate.fitted_means()
        means, variances = surrogate.moments(self.units)
        is_discounted = is_moved & (metric in self._definition.objectives)
        return np.asarray(means + _MOVED_STDS * np.sqrt(variances) * is_discounted)

    def _gain(
        self, metrics: dict[str, Surrogate], targets: Targets, is_allowed: Mask, variance_scale: float, margin: float
    ) -> Gain | None:
        """Until something is feasible there is nothing to improve on, and only the odds count."""
        is_within_limits = self._violations(targets) == 0
        if not is_within_limits.any():
            return None
        is_rival = is_within_limits & is_allowed
        objectives = [metrics[metric] for metric in self._definition.objectives]
        believed = [targets[metric] for metric in self._definition.objectives]
        if len(objectives) > 1:
            return Gain(objectives, _hypervolume(objectives, believed, is_rival))
        (surrogate,), (own,) = objectives, believed
        best = own[:, is_rival].min(axis=1, keepdims=True) if is_rival.any() else own.max(axis=1, keepdims=True)
        if margin:
            best = surrogate.warp(surrogate.warp.inverse(best) - margin)
        loss_per_target = 1 / float(surrogate.warp.slope(np.array([surrogate.warp.best])).mean())
        return Gain(objectives, terms.Improvement(best, surrogate.noise, variance_scale), loss_per_target)

    def _violations(self, targets: Targets) -> Array:
        total = np.zeros(targets[self._definition.targets[0]].shape[1])
        for metric, (low, high) in self._limits.items():
            excess = np.maximum(low - targets[metric], targets[metric] - high)
            total += np.maximum(excess.mean(axis=0), 0)
        return total


def _hypervolume(objectives: list[Surrogate], targets: list[Array], is_rival: Mask) -> HypervolumeImprovement:
    warps = [surrogate.warp for surrogate in objectives]
    losses = np.column_stack([warp.inverse(each).mean(axis=0) for warp, each in zip(warps, targets, strict=True)])
    rivals = losses[is_rival] if is_rival.any() else losses.max(axis=0, keepdims=True)
    front = rivals[is_nondominated(rivals)]
    ranges = np.array([warp.range for warp in warps])
    reference = front.max(axis=0) + _BEYOND_FRONT * ranges
    return HypervolumeImprovement(warps, front, reference)


def _warped_limits(surrogates: Surrogates, metric: str, limits: tuple[float, float]) -> tuple[Array, Array]:
    """Limits on a metric as its samples have it: (s, 1) each."""
    surrogate = surrogates.metrics[metric]
    low, high = np.sort(surrogates.definition.sign(metric) * np.array(limits))
    if metric == surrogates.definition.cost_metric:
        low, high = (np.log(limit) if limit > 0 else -np.inf for limit in (low, high))
    losses = surrogate.results.losses
    widened = np.array([-_past_ties(-low, -losses), _past_ties(high, losses)])
    warped = np.where(np.isinf(widened), widened, surrogate.warp(np.nan_to_num(widened, posinf=0, neginf=0)))
    return warped[:, :1], warped[:, 1:]


def _past_ties(high: float, losses: Array) -> float:
    """A limit that results meet exactly, as a pass or a count does, moves halfway to the nearest that breaks it.

    To a smooth model, a result that lies on its limit is as likely outside as in.
    """
    beyond = losses[losses > high]
    return float(high / 2 + beyond.min() / 2) if len(beyond) and high in losses else high
