"""A fit to data, modelled by its residuals instead of their mean square.

Each residual is a far simpler function of the parameters than their sum of squares, whose valleys are narrow and
curved. The residuals' principal components are independent Gaussian processes that share one kernel.

r, c     the numbers of residuals and of components
error    the length of one run's vector of residuals
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from bayesopt.gp import linalg
from bayesopt.gp.arrays import Array
from bayesopt.surrogate.evidence import Evidence
from bayesopt.surrogate.model import Moments, Surrogate, rescaled

_COMPONENTS = 24  # the most that are modelled, since each adds to the cost of every prediction
_WEIGHED_COMPONENTS = 4  # the first so many decide the hyperparameters; the later ones are small and rough
_LINEAR_UP_TO = 0.25  # the quantile of the errors past which residuals are compressed, so that no wild run dominates
_ROUNDING = 1e-12  # of the largest component's variance; a smaller component is rounding error
_TINY = 1e-150  # keeps a divisor above 0, even when it is squared
_ROOT = 3  # the cube root of a sum of squares is nearly normal (Wilson and Hilferty)


@dataclass(frozen=True)
class Components:
    """Compressed residuals, scaled so that their mean square is the sum of these squares."""

    values: Array  # (n, c), about their means
    means: Array  # (c,)
    rest: float  # the sum of squares that no run changes

    @classmethod
    def of(cls, residuals: Array) -> Self:
        """From (n, r) residuals."""
        scaled = residuals / (np.abs(residuals).max() or 1)
        errors = np.maximum(np.linalg.norm(scaled, axis=1, keepdims=True), _TINY)
        compressed = scaled / errors * np.arcsinh(errors / np.quantile(errors, _LINEAR_UP_TO))
        centre = compressed.mean(axis=0)
        deviations = compressed - centre
        variances, vectors = np.linalg.eigh(deviations @ deviations.T)  # (n, n), since r can be far larger
        is_real = variances > _ROUNDING * variances[-1] + 1e-200  # if all runs are alike, none is
        kept = np.flatnonzero(is_real)[::-1][:_COMPONENTS]
        sizes = np.sqrt(variances[kept])
        means = vectors[:, kept].T @ (deviations @ centre) / sizes
        rest = max(float(centre @ centre - means @ means), 0)
        return cls(vectors[:, kept] * sizes, means, rest)


class ResidualEvidence(Evidence):
    """Weighs hyperparameters by the components, where its base weighs them by the losses."""

    @cached_property
    def components(self) -> Components:
        return Components.of(np.array([self.results.residuals[row] for row in range(len(self.results.losses))]))

    def log_likelihoods(self, scores: Array) -> Array:
        """(s,): with each component's own overall variance at its most likely value."""
        observations = self.observations(scores)
        covariances = self.covariances(observations.kernel)
        factors, _ = linalg.cholesky_stack(covariances, observations.noises, observations.targets)
        leading = self.components.values[:, :_WEIGHED_COMPONENTS]
        n, c = leading.shape
        squares = np.square(linalg.inverse_stack(factors) @ leading).sum(axis=1)
        return np.asarray(-c * linalg.log_determinant_stack(factors) - n / 2 * np.log(squares).sum(axis=1))


@dataclass(frozen=True)
class ResidualSurrogate:
    """Its targets are the cube roots of the compressed sums of squares, in the order of the losses themselves."""

    process: Surrogate  # gives the kernel and the points; its own targets are not used
    components: Components
    values: Array  # (s, n, c): of the results, and then of any fantasies

    @classmethod
    def of(cls, process: Surrogate) -> Self:
        assert isinstance(process.evidence, ResidualEvidence)
        components = process.evidence.components
        return cls(process, components, np.tile(components.values, (len(process.scores), 1, 1)))

    def moments(self, units: Array) -> Moments:
        """The sum of squares has an exact mean and variance. Those of its cube root follow by Taylor's series."""
        weights, kernel_variances = self.process.interpolation(units)
        squares = np.square(weights @ self._whitened + self.components.means)  # (s, m, c)
        variances = kernel_variances[:, :, None] * self._scales  # (s, m, c)
        mean = (squares + variances).sum(axis=2) + self.components.rest + _TINY
        relative_variance = (4 * squares * variances + 2 * variances**2).sum(axis=2) / mean**2
        root = mean ** (1 / _ROOT)
        return Moments(root * (1 - relative_variance / _ROOT**2), root**2 * relative_variance / _ROOT**2)

    def covariances(self, units: Array) -> Array:
        return rescaled(self.process.covariances(units), self.moments(units).variances)

    def loss_per_target(self, best: Array) -> float:
        """The slope of the loss by the target near the best result, whose targets are given."""
        return max(_ROOT * float(self.process.results.losses.min() / best.mean()), _TINY)

    def fantasize(self, units: Array) -> Self:
        """As if these points had come back as predicted."""
        weights, _ = self.process.interpolation(units)
        fantasies = weights @ self._whitened
        return replace(self, process=self.process.fantasize(units), values=np.hstack([self.values, fantasies]))

    @cached_property
    def _whitened(self) -> Array:
        return self.process.whitened(self.values)

    @cached_property
    def _scales(self) -> Array:
        """(s, 1, c): each component's overall variance. Fantasies add nothing to the sum."""
        return np.asarray(np.square(self._whitened).sum(axis=1, keepdims=True) / len(self.components.values))
