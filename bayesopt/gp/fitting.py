"""Learning hyperparameters by Newton steps on theta.

The curvature is the average information, ½ (∂K w)ᵀ K⁻¹ (∂K w) for w = K⁻¹ y, as in restricted maximum
likelihood. It is never negative and comes almost free with the gradient, and it takes a fit from a warm
start in one or two steps where a quasi-Newton method needs a dozen.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bayesopt.gp import linalg
from bayesopt.gp.arrays import Array
from bayesopt.gp.observations import Observations
from bayesopt.gp.posterior import Posterior
from bayesopt.gp.process import Prior

_LONGEST_STEP = 2.0
_STEP_SHARES = (1, 0.3, 0.09, 0.01)


@dataclass(frozen=True)
class ThetaPrior:
    """A Gaussian prior on theta, within bounds. Equal bounds fix a value."""

    mean: Array
    precision: Array
    low: Array
    high: Array

    def log_density(self, theta: Array) -> float:
        return float(-0.5 * (theta - self.mean) @ self.precision @ (theta - self.mean))


class Fit:
    """The model at one theta. Several blocks of data are taken as independent."""

    def __init__(self, prior: Prior, blocks: Sequence[Observations], hyperprior: ThetaPrior, theta: Array) -> None:
        self.prior, self.blocks, self.hyperprior, self.theta = prior.with_theta(theta), blocks, hyperprior, theta
        self.posteriors, self._pullbacks = [], []
        for data in blocks:
            covariance, pullback = self.prior.kernel.by_theta(data.points)
            self.posteriors.append(Posterior.of(self.prior, data, covariance))
            self._pullbacks.append(pullback)
        self.score = hyperprior.log_density(theta) + sum(block.log_marginal_likelihood for block in self.posteriors)

    def derivatives(self) -> tuple[Array, Array]:
        """The score's gradient, and the curvature that stands in for minus its Hessian."""
        gradient, curvature = self.hyperprior.precision @ (self.hyperprior.mean - self.theta), self.hyperprior.precision
        for posterior, pullback in zip(self.posteriors, self._pullbacks, strict=True):
            data, weights, inverse = posterior.data, posterior.weights, linalg.precision(posterior.L)
            noise = self.prior.noise * data.noise_share
            moved = np.column_stack([data.observed(pullback(data.unobserved(weights))), noise * weights])  # ∂K w
            by_kernel = pullback(data.unobserved(data.unobserved(inverse.T).T)).sum(axis=0)
            traces = np.append(by_kernel, noise @ inverse.diagonal())  # tr K⁻¹ ∂K
            whitened = linalg.whiten(posterior.L, moved.T)
            gradient, curvature = gradient + 0.5 * (weights @ moved - traces), curvature + 0.5 * whitened @ whitened.T
        return gradient, curvature

    def improved(self, steps: int, tolerance: float) -> "Fit":
        """After so many steps, or sooner if the next one promises less than the tolerance."""
        fit = self
        for _ in range(steps):
            better = fit._after(*fit.derivatives(), tolerance)
            if better is None:
                break
            fit = better
        return fit

    def _after(self, gradient: Array, curvature: Array, tolerance: float) -> "Fit | None":
        low, high = self.hyperprior.low, self.hyperprior.high
        free = ((self.theta > low) | (gradient > 0)) & ((self.theta < high) | (gradient < 0)) & (low < high)
        # Damping by the gradient keeps a direction with no curvature from running away with the whole step.
        damped = curvature + np.diag(np.abs(gradient) / _LONGEST_STEP + 1e-9 * (1 + curvature.diagonal()))
        step = np.zeros_like(gradient)
        step[free] = np.linalg.solve(damped[free][:, free], gradient[free])
        if not gradient @ step > 2 * tolerance:
            return None
        step /= max(1, np.abs(step).max() / _LONGEST_STEP)
        for share in _STEP_SHARES:
            trial = Fit(self.prior, self.blocks, self.hyperprior, np.clip(self.theta + share * step, low, high))
            if trial.score > self.score:
                return trial
        return None
