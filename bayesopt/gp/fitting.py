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

_LONGEST_STEP = 2.0  # in theta, so a factor of about 7; the curvature is only local
_STEP_SHARES = (1, 0.3, 0.09, 0.01)  # tried in turn, until the score rises
_RIDGE = 1e-9  # keeps the system solvable where the gradient and the curvature are both 0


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
    """The model at one theta. Several blocks of data are taken as independent.

    `score` is the log posterior density of theta, up to a constant.
    """

    def __init__(self, prior: Prior, blocks: Sequence[Observations], hyperprior: ThetaPrior, theta: Array) -> None:
        self.prior = prior.with_theta(theta)
        self.blocks = blocks
        self.hyperprior = hyperprior
        self.theta = theta
        self.posteriors = []
        self._pullbacks = []
        for data in blocks:
            covariance, pullback = self.prior.kernel.by_theta(data.points)
            self.posteriors.append(Posterior.of(self.prior, data, covariance))
            self._pullbacks.append(pullback)
        self.score = hyperprior.log_density(theta) + sum(block.log_marginal_likelihood for block in self.posteriors)

    def derivatives(self) -> tuple[Array, Array]:
        """The score's gradient, and the curvature that stands in for minus its Hessian."""
        gradient = self.hyperprior.precision @ (self.hyperprior.mean - self.theta)
        curvature = self.hyperprior.precision
        for posterior, pullback in zip(self.posteriors, self._pullbacks, strict=True):
            data = posterior.data
            weights = posterior.weights
            noise = self.prior.noise * data.noise_share  # the diagonal of ∂K by the last theta, log(noise)

            # ∂K w, with a column for each theta: (n, p)
            by_kernel = data.to_values(pullback(data.to_points(weights)))
            dK_weights = np.column_stack([by_kernel, noise * weights])

            # tr K⁻¹ ∂K: (p,)
            inverse = linalg.precision(posterior.L)
            inverse_by_point = data.to_points(data.to_points(inverse.T).T)
            traces = np.append(pullback(inverse_by_point).sum(axis=0), noise @ inverse.diagonal())

            whitened = linalg.whiten(posterior.L, dK_weights.T)
            gradient = gradient + 0.5 * (weights @ dK_weights - traces)
            curvature = curvature + 0.5 * whitened @ whitened.T
        return gradient, curvature

    def improved(self, steps: int, tolerance: float) -> "Fit":
        """After so many steps, or sooner if the next one promises less than the tolerance."""
        fit = self
        for _ in range(steps):
            better = fit._newton_step(tolerance)
            if better is None:
                break
            fit = better
        return fit

    def _newton_step(self, tolerance: float) -> "Fit | None":
        """A fit with a higher score, or None if the step promises too little or finds none."""
        gradient, curvature = self.derivatives()
        low, high = self.hyperprior.low, self.hyperprior.high
        clear_of_low = (self.theta > low) | (gradient > 0)
        clear_of_high = (self.theta < high) | (gradient < 0)
        free = clear_of_low & clear_of_high & (low < high)
        # Damping by the gradient keeps a direction with no curvature from running away with the whole step.
        damped = curvature + np.diag(np.abs(gradient) / _LONGEST_STEP + _RIDGE * (1 + curvature.diagonal()))
        step = np.zeros_like(gradient)
        step[free] = np.linalg.solve(damped[free][:, free], gradient[free])
        expected_gain = gradient @ step / 2
        if not expected_gain > tolerance:  # or it is NaN
            return None
        step /= max(1, np.abs(step).max() / _LONGEST_STEP)
        for share in _STEP_SHARES:
            trial = Fit(self.prior, self.blocks, self.hyperprior, np.clip(self.theta + share * step, low, high))
            if trial.score > self.score:
                return trial
        return None
