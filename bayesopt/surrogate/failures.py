"""Where runs fail, as a Gaussian-process classifier."""

import numpy as np

from bayesopt.gp import classification
from bayesopt.gp.arrays import Array, Mask
from bayesopt.surrogate import hyperprior
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.model import Memory, Model
from bayesopt.surrogate.warp import Warp

_SWEEPS = 6  # the hyperparameters carry over, so they go on improving from one ask to the next
_UNWARPED = Warp(best=0, unit=1, bend=0, centre=0, spread=1)


def fit(encoding: Encoding, units: Array, is_failure: Mask, memory: Memory | None) -> Model:
    """A model of the latent function f, where a run fails with probability Φ(f)."""
    start = hyperprior.for_failures(encoding)
    is_warm = memory is not None and len(memory["theta"]) == len(start.belief.mean)
    prior = start.prior.with_theta(np.array(memory["theta"]) if memory and is_warm else start.belief.mean)
    signs = np.where(is_failure, 1.0, -1.0)
    latent = classification.propagate(prior, encoding.features(units), signs, start.belief, _SWEEPS, 0.02).latent
    return Model(encoding, _UNWARPED, latent, {"theta": latent.prior.theta.tolist()})
