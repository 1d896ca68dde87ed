"""A fit to data, modelled by its residuals instead of their mean square.

Each residual is a far simpler function of the parameters than their sum of squares, whose valleys are narrow and
curved. The residuals' principal components are independent Gaussian processes that share one kernel.

r, c      the numbers of residuals and of components
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from bayesopt.gp import linalg
from bayesopt.gp.arrays import Array
from bayesopt.surrogate.evidence import Evidence
from bayesopt.surrogate.model import Moments, Surrogate, rescaled

_COMPONENTS = 24
_WEIGHED_COMPONENTS = 4  # the first so many decide the hyperparameters
_LINEAR_UP_TO = 0.25  # the quantile of the fits' errors past which residuals are compressed, so no wild run rules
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
        errors = np.maximum(np.linalg.norm(scaled, axis=1, keepdims=True), 1e-150)
        compressed = scaled / errors * np.arcsinh(errors / np.quantile(errors, _LINEAR_UP_TO))
        centre = compressed.mean(axis=0)
        deviations = compressed - centre
        variances, vectors = np.linalg.eigh(deviations @ deviations.T)
        kept = np.flatnonzero(variances > 1e-12 * variances[-1] + 1e-200)[::-1][:_COMPONENTS]
        sizes = np.sqrt(variances[kept])
        means = vectors[:, kept].T @ (deviations @ centre) / sizes
        return cls(vectors[:, kept] * sizes, means, max(float(centre @ centre - means @ means), 0))


class ResidualEvidence(Evidence):
    """Weighs hyperparameters by the components, where its base weighs them by the losses."""

    @cached_property
    def components(self) -> Components:
        return Components.of(np.array([self.results.residuals[row] for row in range(len(self.results.losses))]))

    def log_likelihoods(self, scores: Array) -> Array:
        kernel, _, _, targets, noises, _ = self.observations(scores)
        factors, _ = linalg.cholesky_stack(self.covariances(kernel), noises, targets)
        leading = self.components.values[:, :_WEIGHED_COMPONENTS]
        squares = np.square(linalg.inverse_stack(factors) @ leading).sum(axis=1)
        log_determinants = np.log(factors.diagonal(axis1=1, axis2=2)).sum(axis=1)
        return np.asarray(-leading.shape[1] * log_determinants - len(leading) / 2 * np.log(squares).sum(axis=1))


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
        weights, shares = self.process.interpolation(units)
        squares = np.square(weights @ self._whitened + self.components.means)
        variances = shares[:, :, None] * self._scales
        mean = (squares + variances).sum(axis=2) + self.components.rest + 1e-150
        relative_variance = (4 * squares * variances + 2 * variances**2).sum(axis=2) / mean**2
        root = mean ** (1 / _ROOT)
        return Moments(root * (1 - relative_variance / _ROOT**2), root**2 * relative_variance / _ROOT**2)

    def covariances(self, units: Array) -> Array:
        return rescaled(self.process.covariances(units), self.moments(units).variances)

    def loss_per_target(self, best: Array) -> float:
        """Near the best fit, whose targets these are."""
        return max(_ROOT * float(self.process.results.losses.min() / best.mean()), 1e-150)

    def fantasize(self, units: Array) -> Self:
        """As if these points had come back as predicted."""
        fantasies = self.process.interpolation(units)[0] @ self._whitened
        return replace(self, process=self.process.fantasize(units), values=np.hstack([self.values, fantasies]))

    @cached_property
    def _whitened(self) -> Array:
        return self.process.whitened(self.values)

    @cached_property
    def _scales(self) -> Array:
        """(s, 1, c): each component's overall variance. Fantasies add nothing to the sum."""
        return np.asarray(np.square(self._whitened).sum(axis=1, keepdims=True) / len(self.components.values))
