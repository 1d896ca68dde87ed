"""Learning hyperparameters by Newton steps on their logarithms, theta."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from bayesopt.gp import linalg
from bayesopt.gp.arrays import Array
from bayesopt.gp.posterior import Posterior

if TYPE_CHECKING:
    from bayesopt.gp.prior import GP

_LONGEST_STEP = 2.0


@dataclass(frozen=True)
class Penalty:
    """A Gaussian prior on theta."""

    mean: Array
    precision: Array


class Likelihood:
    """The log marginal likelihood at one theta."""

    def __init__(self, prior: "GP", x: Array, y: Array) -> None:
        K, self._pullback = prior.kernel.by_theta(x)
        self.posterior = Posterior.of(prior, x, y, K)
        self.value = self.posterior.log_marginal_likelihood

    def derivatives(self) -> tuple[Array, Array]:
        """The gradient, and the average information, which stands in for minus the Hessian."""
        L, weights, noise = self.posterior.L, self.posterior.weights, self.posterior.prior.noise
        inverse = linalg.precision(L)
        moved = np.column_stack([self._pullback(weights), noise * weights])
        traces = np.append(self._pullback(inverse).sum(axis=0), noise * inverse.trace())
        whitened = linalg.whiten(L, moved.T)
        return 0.5 * (weights @ moved - traces), 0.5 * whitened @ whitened.T


def maximize(prior: "GP", x: Array, y: Array, penalty: Penalty, steps: int, tolerance: float) -> Posterior:
    def score(theta: Array, likelihood: Likelihood) -> float:
        offset = theta - penalty.mean
        return float(likelihood.value - 0.5 * offset @ penalty.precision @ offset)

    theta, here = prior.theta, Likelihood(prior, x, y)
    for _ in range(steps):
        gradient, information = here.derivatives()
        gradient -= penalty.precision @ (theta - penalty.mean)
        damping = np.diag(np.abs(gradient) / _LONGEST_STEP + 1e-9)
        step = np.linalg.solve(information + penalty.precision + damping, gradient)
        step /= max(1, np.abs(step).max() / _LONGEST_STEP)
        if gradient @ step < tolerance:
            break
        for trial in (theta + step, theta + 0.3 * step, theta + 0.09 * step):
            there = Likelihood(prior.with_theta(trial), x, y)
            if score(trial, there) > score(theta, here):
                theta, here = trial, there
                break
        else:
            break
    return here.posterior
