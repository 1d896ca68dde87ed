"""The acquisition function: how much a point is worth trying.

log(expected improvement * P(outcome constraints hold) * P(the run works)³ / cost²)
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.optimizer.terms import ImprovementTerm, JointPredictor, Term
from bayesopt.surrogate.model import Moments

_MAX_OVERLAP = 1 - 1e-9  # keeps log(1 - overlap) finite
_JITTER = 1e-8  # keeps a Cholesky pivot above 0
_MIN_VARIANCE = 1e-12  # as a divisor


@dataclass(frozen=True)
class Acquisition:
    improvement: ImprovementTerm | None = None  # None until something is feasible
    terms: Sequence[Term] = ()

    def __call__(self, units: Array) -> Array:
        values = np.zeros(len(units))
        if self.improvement:
            values += self.improvement.score([objective.moments(units) for objective in self.improvement.objectives])
        for model, score in self.terms:
            values += score(model.moments(units))
        return values

    def greedy_batch(self, units: Array, count: int) -> Array:
        """Picks from ranked points one at a time. Each pick lowers the variance near it, as a running trial would."""
        if self.improvement is None:  # spread the picks over the better half
            stride = max(len(units) // (2 * count), 1)
            return units[::stride][:count]
        other_terms = Acquisition(terms=self.terms)(units)
        posteriors = [_PoolPosterior(objective, units, count) for objective in self.improvement.objectives]
        overlaps = np.zeros(len(units))  # the largest share of each point's variance that one pick explains
        chosen: list[int] = []
        for _ in range(min(count, len(units))):
            values = self.improvement.score([posterior.moments for posterior in posteriors]) + other_terms
            # What a pick is expected to gain cannot be gained again by a point that is correlated with it.
            values += np.log1p(-np.minimum(overlaps, _MAX_OVERLAP))
            values[chosen] = -np.inf
            pick = int(values.argmax())
            chosen.append(pick)
            explained = [posterior.observe(pick) for posterior in posteriors]
            overlaps = np.maximum(overlaps, np.mean(explained, axis=0))
        return units[chosen]


class _PoolPosterior:
    """One objective's moments at m points, conditioned on up to `count` of them in turn."""

    def __init__(self, objective: JointPredictor, units: Array, count: int) -> None:
        self.moments = objective.moments(units)
        self._covariances = objective.covariances(units)  # (s, m, m)
        self._factor = np.zeros((len(self._covariances), count, len(units)))  # a partial Cholesky factor, transposed
        self._observed = 0

    def observe(self, index: int) -> Array:
        """Conditions on one point. Returns the (m,) shares of variance that it explains."""
        means, variances = self.moments
        already_explained = (self._factor[:, None, :, index] @ self._factor)[:, 0]
        covariances = self._covariances[:, index] - already_explained
        column = covariances / np.sqrt(variances[:, index, None] + _JITTER)
        self._factor[:, self._observed] = column
        self._observed += 1
        self.moments = Moments(means, np.maximum(variances - column**2, 0))
        return np.asarray((column**2 / np.maximum(variances, _MIN_VARIANCE)).mean(axis=0))
