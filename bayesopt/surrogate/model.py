"""One metric of a study as a fitted Gaussian process."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bayesopt import gp
from bayesopt.gp import linalg
from bayesopt.gp.arrays import Array
from bayesopt.gp.fitting import Fit
from bayesopt.gp.observations import Observations
from bayesopt.surrogate import hyperprior
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.warp import Warp, Warps

Memory = dict[str, Any]  # what one fit passes to the next, as JSON
COLD_STEPS = 12
_TOLERANCE = 0.015
_PENDING_NOISE = 1e-8


@dataclass(frozen=True)
class Model:
    encoding: Encoding
    warp: Warp
    posterior: gp.Posterior  # over warped losses
    lengthscales: Array
    memory: Memory

    def believed(self) -> Array:
        """The posterior mean at each observation."""
        data = self.posterior.data
        return data.values - data.noise(self.posterior.prior.noise) * self.posterior.weights

    def expecting(self, units: Array) -> "Model":
        """As if trials at these points had come back as predicted: the mean stays, and the doubt there goes."""
        x, posterior = self.encoding.features(units), self.posterior
        guesses = Observations.of(x, posterior.moments(x)[0], _PENDING_NOISE, noise_share=0)
        return replace(self, posterior=gp.Posterior.of(posterior.prior, posterior.data.joined(guesses)))


def fit(encoding: Encoding, units: Array, losses: Array, memory: Memory | None, steps: int) -> Model:
    """Starts from the last fit's hyperparameters. With no steps it keeps them, and only takes in the results."""
    start, warps, x = hyperprior.for_regression(encoding), Warps(losses), encoding.features(units)
    if memory is None or len(memory["theta"]) != len(start.belief.mean):
        memory, steps = {"theta": start.belief.mean, "warp": 0}, COLD_STEPS

    def with_warp(index: int, theta: Array) -> Fit:
        return Fit(start.prior, [Observations.of(x, warps.targets[index])], start.belief, theta)

    current = with_warp(memory["warp"], np.array(memory["theta"]))
    chosen = _likeliest(warps, current.posteriors[0]) if steps else memory["warp"]
    if chosen != memory["warp"]:
        current = with_warp(chosen, current.theta)
    current = current.improved(steps, _TOLERANCE)
    memory = {"theta": current.theta.tolist(), "warp": chosen}
    return Model(encoding, warps[chosen], current.posteriors[0], start.lengthscales(current.theta), memory)


def _likeliest(warps: Warps, posterior: gp.Posterior) -> int:
    """The warp under which the losses are most probable, given this covariance at its best scale."""
    whitened = linalg.whiten(posterior.L, warps.targets)
    return int(np.argmax(warps.log_jacobians - len(posterior.L) / 2 * np.log(np.vecdot(whitened, whitened) + 1e-300)))
