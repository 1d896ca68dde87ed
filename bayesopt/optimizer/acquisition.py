"""How much a point is worth trying, as a logarithm.

worth = expected improvement * P(outcome constraints hold) * P(the run works)³ / cost²
"""

from dataclasses import dataclass

import numpy as np

from bayesopt.gp.arrays import Array, Mask
from bayesopt.optimizer import hypervolume, terms
from bayesopt.optimizer.beliefs import Beliefs
from bayesopt.optimizer.terms import Term
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.model import Model
from bayesopt.surrogate.region import Region

_LEADERS = 3
_WARINESS = 3  # a failure teaches nothing of the objective, so the promise of a failing region never fades by itself
_THRIFT = 2  # a cheap trial also teaches about dear ones, which its own improvement leaves out
_BEYOND_FRONT = 0.2  # where the hypervolume's reference point lies, in ranges of the results


@dataclass(frozen=True)
class Acquisition:
    encoding: Encoding
    terms: list[Term]

    def __call__(self, units: Array) -> Array:
        features, total = self.encoding.features(units), np.zeros(len(units))
        for models, score in self.terms:
            total += score(*np.array([model.moments(features)[:2] for model in models]).swapaxes(0, 1))[0]
        return total

    def with_gradient(self, units: Array) -> tuple[Array, Array]:
        features = self.encoding.features(units)
        total, gradient = np.zeros(len(units)), np.zeros_like(features)
        for models, score in self.terms:
            means, variances, pullbacks = zip(*(model.moments(features) for model in models), strict=True)
            value, by_means, by_variances = score(np.array(means), np.array(variances))
            total += value
            for pullback, by_mean, by_variance in zip(pullbacks, by_means, by_variances, strict=True):
                gradient += pullback(by_mean, by_variance)[:, : features.shape[1]]
        return total, self.encoding.pull_back(units, gradient)

    def top(self, units: Array, count: int) -> Array:
        """The best points of a pool in turn. Each lowers the doubt about its neighbours, as a running trial would."""
        (models, score), features = self.terms[0], self.encoding.features(units)
        rest = Acquisition(self.encoding, self.terms[1:])(units)
        means = np.array([model.moments(features)[0] for model in models])
        covariances = np.array([model.posterior.covariance(model.inputs(features)) for model in models])
        variances = covariances.diagonal(axis1=1, axis2=2).copy()
        explained, likeness = np.zeros((len(models), count, len(units))), np.zeros(len(units))
        chosen: list[int] = []
        for turn in range(min(count, len(units))):
            values = score(means, np.maximum(variances, 0))[0] + rest + np.log1p(-np.minimum(likeness, 1 - 1e-9))
            values[chosen] = -np.inf
            chosen.append(row := int(values.argmax()))
            left = covariances[:, row] - np.einsum("mk,mkn->mn", explained[:, :, row], explained)
            explained[:, turn] = left / np.sqrt(np.maximum(variances[:, row, None], 0) + 1e-8)
            # What the chosen point is expected to gain cannot be gained again by one that moves with it.
            likeness = np.maximum(likeness, (explained[:, turn] ** 2 / np.maximum(variances, 1e-12)).mean(axis=0))
            variances = variances - explained[:, turn] ** 2
        return units[chosen]


class Standing:
    """What there is to improve on: the observed points, moved into the region, and which of them are feasible."""

    def __init__(self, beliefs: Beliefs, region: Region) -> None:
        self._beliefs, self._region = beliefs, region
        self.units, self._values = region.clipped(beliefs.units), dict(beliefs.values)
        if (is_moved := np.abs(self.units - beliefs.units).max(axis=1) > 1e-9).any():
            features = beliefs.encoding.features(self.units)
            for metric, model in beliefs.models.items():
                mean, variance, _ = model.moments(features)
                # Nothing was measured there, so it must not look too good to improve on.
                caution = 2 * np.sqrt(variance) * (metric in beliefs.definition.objectives)
                self._values[metric] = np.where(is_moved, mean + caution, self._values[metric])
        self._is_allowed = region.contains(self.units)
        self._limits = {
            metric: _warped(beliefs, metric, limits)
            for metric, limits in beliefs.definition.outcome_limits.items()
            if metric in beliefs.models
        }

    def leaders(self, random: np.random.Generator) -> Array:
        """The points to search around, the best first. With several objectives, the front in random order."""
        losses, violation = self._losses(self._values), self._violation(self._values)
        is_feasible = self._is_allowed & (violation == 0)
        if losses.shape[1] > 1 and is_feasible.any():
            return random.permutation(self.units[is_feasible][hypervolume.is_nondominated(losses[is_feasible])])
        return self.units[np.lexsort([losses[:, 0], violation, ~self._is_allowed])[:_LEADERS]]

    def acquisition(self, pending: Array, doubt: float = 1.0, is_thrifty: bool = True) -> Acquisition:
        beliefs, values, is_allowed = self._beliefs, self._values, self._is_allowed
        models = beliefs.anticipating(pending)
        if len(pending):
            guesses = {name: model.posterior.data.values[-len(pending) :] for name, model in models.items()}
            values = {name: np.append(values[name], guesses[name]) for name in models}
            is_within_bounds = (np.abs(self._region.clipped(pending) - pending) < 1e-9).all(axis=1)
            is_allowed = np.append(is_allowed, is_within_bounds & self._region.contains(pending))
        found = self._gain(models, values, is_allowed, doubt) + self.odds(models)
        if is_thrifty and (price := models.get(beliefs.definition.price or "")):
            found.append(Term([price], terms.proportional(-_THRIFT * price.warp.unit * price.warp.spread)))
        return Acquisition(beliefs.encoding, found)

    def odds(self, models: dict[str, Model]) -> list[Term]:
        """That the outcome constraints hold and the run works."""
        found = [Term([models[metric]], terms.within(*limits)) for metric, limits in self._limits.items()]
        if classifier := self._beliefs.failures:
            found.append(Term([classifier], terms.within(-np.inf, 0, noise=1, power=_WARINESS)))
        return found

    def _gain(self, models: dict[str, Model], values: dict[str, Array], is_allowed: Mask, doubt: float) -> list[Term]:
        """Until something is feasible there is nothing to improve on, and only the odds count."""
        definition, losses = self._beliefs.definition, self._losses(values)
        is_within = self._violation(values) == 0
        if not is_within.any():
            return []
        rivals = losses[is_within & is_allowed] if (is_within & is_allowed).any() else losses.max(axis=0, keepdims=True)
        if len(definition.objectives) == 1:
            score = terms.improvement(rivals.min())  # a posterior mean: the best result under noise is partly luck
        else:
            front = rivals[hypervolume.is_nondominated(rivals)]
            worst = front.max(axis=0)
            margin = _BEYOND_FRONT * (losses.max(axis=0) - front.min(axis=0)) + 0.01
            score = hypervolume.Gain(front, worst + margin)
        return [Term([models[metric] for metric in definition.objectives], terms.doubting(score, doubt))]

    def _losses(self, values: dict[str, Array]) -> Array:
        return np.column_stack([values[metric] for metric in self._beliefs.definition.targets])

    def _violation(self, values: dict[str, Array]) -> Array:
        total = np.zeros(len(values[self._beliefs.definition.targets[0]]))
        for metric, (low, high) in self._limits.items():
            total += np.maximum(np.maximum(low - values[metric], values[metric] - high), 0)
        return total


def _warped(beliefs: Beliefs, metric: str, limits: tuple[float, float]) -> tuple[float, float]:
    """Limits on a metric as its model has it."""
    losses = np.sort(beliefs.definition.sign(metric) * np.array(limits))
    if metric == beliefs.definition.price:
        losses = np.where(np.isinf(losses), losses, np.log(np.maximum(losses, 1e-300)))
    warped = beliefs.models[metric].warp(np.nan_to_num(losses, posinf=0, neginf=0))
    low, high = np.where(np.isinf(losses), losses, warped)
    return low, high
