"""How much a point is worth trying, as a logarithm.

worth = expected improvement * P(outcome constraints hold) * P(the run works)³ / cost²
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.optimizer.terms import Gain, Term
from bayesopt.surrogate.model import Moments


@dataclass(frozen=True)
class Acquisition:
    gain: Gain | None  # None until something is feasible
    terms: Sequence[Term]

    def __call__(self, units: Array) -> Array:
        worth = np.zeros(len(units))
        if self.gain:
            worth += self.gain.score([surrogate.moments(units) for surrogate in self.gain.surrogates])
        for model, score in self.terms:
            worth += score(model.moments(units))
        return worth

    def top(self, units: Array, count: int) -> Array:
        """The best points of a pool in turn. Each lowers the variance around it, as a running trial would."""
        if self.gain is None:
            return units[:: max(len(units) // (2 * count), 1)][:count]
        others = Acquisition(None, self.terms)(units)
        pools = [_Pool(each.moments(units), each.covariances(units), count) for each in self.gain.surrogates]
        likeness = np.zeros(len(units))
        chosen: list[int] = []
        for _ in range(min(count, len(units))):
            worth = self.gain.score([pool.moments for pool in pools]) + others
            # What a chosen point is expected to gain cannot be gained again by one that moves with it.
            worth += np.log1p(-np.minimum(likeness, 1 - 1e-9))
            worth[chosen] = -np.inf
            chosen.append(int(worth.argmax()))
            likeness = np.maximum(likeness, np.mean([pool.observe(chosen[-1]) for pool in pools], axis=0))
        return units[chosen]


class _Pool:
    """One objective's moments over a pool of points, as some of them are taken."""

    def __init__(self, moments: Moments, covariances: Array, count: int) -> None:
        self.moments, self._covariances = moments, covariances
        self._explained = np.zeros((len(covariances), count, covariances.shape[1]))  # rows of a Cholesky factor
        self._taken = 0

    def observe(self, row: int) -> Array:
        """Returns the share of each point's variance that this one explains."""
        means, variances = self.moments
        left = self._covariances[:, row] - (self._explained[:, None, :, row] @ self._explained)[:, 0]
        explained = left / np.sqrt(variances[:, row, None] + 1e-8)
        self._explained[:, self._taken] = explained
        self._taken += 1
        self.moments = Moments(means, np.maximum(variances - explained**2, 0))
        return np.asarray((explained**2 / np.maximum(variances, 1e-12)).mean(axis=0))
