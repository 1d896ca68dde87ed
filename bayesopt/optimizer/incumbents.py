"""What there is to improve on: the observed points, and the acquisition function that rewards beating them."""

from collections.abc import Mapping

import numpy as np

from bayesopt.gp.arrays import Array, Mask
from bayesopt.optimizer import terms
from bayesopt.optimizer.acquisition import Acquisition
from bayesopt.optimizer.hypervolume import HypervolumeImprovement, is_nondominated
from bayesopt.optimizer.limits import OutcomeLimits, Targets
from bayesopt.optimizer.objectives import Objective, PreviewObjective, as_objective
from bayesopt.optimizer.terms import ExpectedImprovement, ImprovementTerm, Predictor, Term
from bayesopt.surrogate.model import Surrogate
from bayesopt.surrogate.region import Region
from bayesopt.surrogate.residuals import ResidualSurrogate
from bayesopt.surrogate.surrogates import Surrogates

_LEADERS = 3  # the best alone may be a lucky result, or in the wrong basin
_MOVED_STDS = 2  # nothing was measured where a point was moved to, so it must not look too good to improve on
_SUCCESS_EXPONENT = 3  # above 1 because a failure teaches nothing about the objective, so EI stays high around it
_COST_EXPONENT = 2  # above 1 because cheap trials also inform expensive regions
_BEYOND_FRONT = 0.2  # of the results' range: a reference point this far out makes the front's ends worth extending
_UNMOVED = 1e-9  # of an axis: a smaller change is rounding error
_MIN_GAIN = 1e-12  # keeps a logarithm finite once the best result has reached its metric's bound


class Incumbents:
    """The observed points, each moved to the nearest place within the region's bounds.

    A point counts with its posterior mean, since the best result under noise is partly luck. In a finite space it
    counts as measured, since what looks like noise there is mostly the model's own error.
    """

    def __init__(self, surrogates: Surrogates, region: Region) -> None:
        self._surrogates = surrogates
        self._definition = surrogates.definition
        self._region = region
        self._units = region.clipped(surrogates.units)
        self.limits = OutcomeLimits(surrogates)
        self._best_previews = self._best_previewed()
        self._is_allowed = region.contains(self._units)
        self._targets = {metric: self._estimated_targets(metric) for metric in surrogates.metrics}

    def leaders(self, random: np.random.Generator) -> Array:
        """The points to search around, the best first. With several objectives, the front in random order."""
        means = self._means_to_rank_by()
        violations = self.limits.violations(self._targets)
        is_feasible = self._is_allowed & (violations == 0)
        if means.shape[1] > 1 and is_feasible.any():
            front = self._units[is_feasible][is_nondominated(means[is_feasible])]
            return random.permutation(front)
        order = np.lexsort([means[:, 0], violations, ~self._is_allowed])  # the last key counts most
        return np.vstack([self._units[order[:_LEADERS]], self._best_previews])

    def acquisition(
        self, pending: Array, variance_scale: float = 1.0, min_gain: float = 0.0, shortfall: float = 0.0
    ) -> Acquisition:
        """With one objective, only an improvement of over `min_gain`, in its own units, counts.

        A preview at some `shortfall` is worth what it could show beyond the best that earlier previews promise.
        """
        metrics = self._surrogates.fantasize(pending)
        factors = self.success_terms(_SUCCESS_EXPONENT)
        log_cost = metrics.get(self._definition.cost_metric or "")
        if log_cost:
            factors.append(Term(log_cost, terms.inverse_cost(log_cost, _COST_EXPONENT)))

        unmeasured = np.vstack([pending, self._best_previews]) if shortfall else pending
        units, targets, is_allowed = self._joined_by(unmeasured, metrics)
        if self._definition.has_only_limits:
            best_margin = self.limits.margins(targets)[is_allowed].max(initial=-np.inf)
            return Acquisition(terms=factors + self.limits.terms(metrics, self.limits.margin_to_aim_at(best_margin)))

        factors += self.limits.terms(metrics)
        is_within_limits = self.limits.violations(targets) == 0
        if not is_within_limits.any():  # there is nothing to improve on, so only the probabilities count
            return Acquisition(terms=factors)
        is_feasible = is_within_limits & is_allowed
        residuals = self._surrogates.residuals
        if residuals and is_feasible.any():
            return Acquisition(self._residual_improvement(residuals, pending, units[is_feasible], min_gain), factors)

        objectives = [self._objective(name, metrics[name], shortfall) for name in self._definition.objectives]
        by_objective = self._objective_targets(metrics, targets, units)
        if len(objectives) > 1:
            return Acquisition(_hypervolume_improvement(objectives, by_objective, is_feasible), factors)
        # If no incumbent lies in the region, beating the worst of them is an improvement.
        best = by_objective[0][:, is_feasible].min(axis=1) if is_feasible.any() else by_objective[0].max(axis=1)
        return Acquisition(self._improvement(objectives[0], best[:, None], variance_scale, min_gain), factors)

    def feasibility_terms(self, metrics: Mapping[str, Predictor]) -> list[Term]:
        """The probabilities that the outcome constraints hold and that the run works."""
        return self.limits.terms(metrics) + self.success_terms(_SUCCESS_EXPONENT)

    def success_terms(self, power: float) -> list[Term]:
        """The probability that the run works, if any run has failed."""
        classifier = self._surrogates.failures
        if not classifier:
            return []
        # It is a probit model: a run works if its latent value, plus noise of variance 1, is below 0.
        works = terms.probability_within(np.full((1, 1), -np.inf), np.zeros((1, 1)), noise=1, power=power)
        return [Term(classifier, works)]

    def _means_to_rank_by(self) -> Array:
        """(n, k), lower for the better. A study with no objective has one column."""
        if self._definition.has_only_limits:
            return -self.limits.margins(self._targets)[:, None]
        by_objective = self._objective_targets(self._surrogates.metrics, self._targets, self._units)
        if not by_objective:  # the study explores
            by_objective = [self._targets[self._definition.targets[0]]]
        return np.column_stack([targets.mean(axis=0) for targets in by_objective])

    def _joined_by(self, others: Array, metrics: Mapping[str, Surrogate]) -> tuple[Array, Targets, Mask]:
        """The incumbents and these points as predicted: their units, their targets, and which lie in the region."""
        if not len(others):
            return self._units, self._targets, self._is_allowed
        is_within_bounds = (np.abs(self._region.clipped(others) - others) < _UNMOVED).all(axis=1)
        units = np.vstack([self._units, others])
        targets = {name: np.hstack([self._targets[name], metrics[name].means(others)]) for name in metrics}
        is_allowed = np.append(self._is_allowed, is_within_bounds & self._region.contains(others))
        return units, targets, is_allowed

    def _objective(self, metric: str, surrogate: Surrogate, shortfall: float = 0.0) -> Objective:
        model = PreviewObjective(surrogate, shortfall) if shortfall else surrogate
        return as_objective(model, self._definition.target.get(metric))

    def _objective_targets(self, metrics: Mapping[str, Surrogate], targets: Targets, units: Array) -> list[Array]:
        """For each objective, its (s, points) targets: those of its metric, or of its distance from a value."""
        by_objective = []
        for name in self._definition.objectives:
            if name in self._definition.target:
                by_objective.append(self._objective(name, metrics[name]).moments(units).means)
            else:
                by_objective.append(targets[name])
        return by_objective

    def _best_previewed(self) -> Array:
        """The points whose previews promise most for the first objective."""
        metric = self._definition.targets[0]
        surrogate = self._surrogates.metrics[metric]
        if not surrogate.results.previews:
            return self._units[:0]
        units = np.unique(self._region.clipped(surrogate.results.previews.units), axis=0)
        means = self._objective(metric, surrogate).moments(units).means.mean(axis=0)
        return units[np.argsort(means)[:_LEADERS]]

    def _estimated_targets(self, metric: str) -> Array:
        """(s, n): what each incumbent counts as."""
        surrogate = self._surrogates.metrics[metric]
        is_moved = np.abs(self._units - self._surrogates.units).max(axis=1) > _UNMOVED
        if not is_moved.any() and np.array_equal(surrogate.results.units, self._surrogates.units):
            is_finite_space = np.isfinite(self._region.encoding.levels).all()
            return surrogate.targets if is_finite_space else surrogate.fitted_means()
        means, variances = surrogate.moments(self._units)
        if metric not in self._definition.objectives:
            return means
        return np.where(is_moved, means + _MOVED_STDS * np.sqrt(variances), means)

    def _improvement(
        self, objective: Objective, best: Array, variance_scale: float, min_gain: float
    ) -> ImprovementTerm:
        """EI of the one objective over its (s, 1) best targets."""
        metric = self._definition.objectives[0]
        surrogate = self._surrogates.metrics[metric]
        warp = objective.warp
        best_loss = warp.inverse(best)
        if metric in self._definition.target:  # the objective is a distance
            slope = warp.slope(best_loss)
            noise = np.zeros_like(best)
            lowest_loss = 0.0
        else:
            slope = warp.slope(np.array([warp.best]))
            noise = surrogate.noise
            lowest_loss = surrogate.results.bounds[0]
        to_beat = warp(best_loss - min_gain) if min_gain else best
        max_gain = None
        if np.isfinite(lowest_loss):
            max_gain = np.maximum(to_beat - warp(np.array([lowest_loss])), _MIN_GAIN)
        score = ExpectedImprovement(to_beat, noise, variance_scale, max_gain)
        return ImprovementTerm([objective], score, loss_per_target=1 / float(slope.mean()))

    def _residual_improvement(
        self, residuals: ResidualSurrogate, pending: Array, feasible: Array, min_gain: float
    ) -> ImprovementTerm:
        without_result = np.vstack([self._surrogates.failed, pending])
        model = residuals.fantasize(without_result) if len(without_result) else residuals
        best = model.moments(feasible).means.min(axis=1, keepdims=True)
        loss_per_target = residuals.loss_per_target(best)
        score = ExpectedImprovement(best - min_gain / loss_per_target, noise=np.zeros_like(best))
        return ImprovementTerm([model], score, loss_per_target)


def _hypervolume_improvement(objectives: list[Objective], targets: list[Array], is_feasible: Mask) -> ImprovementTerm:
    warps = [objective.warp for objective in objectives]
    losses = np.column_stack([warp.inverse(own).mean(axis=0) for warp, own in zip(warps, targets, strict=True)])
    to_beat = losses[is_feasible] if is_feasible.any() else losses.max(axis=0, keepdims=True)
    front = to_beat[is_nondominated(to_beat)]
    ranges = np.array([warp.range for warp in warps])
    reference = front.max(axis=0) + _BEYOND_FRONT * ranges
    return ImprovementTerm(objectives, HypervolumeImprovement(warps, front, reference))
