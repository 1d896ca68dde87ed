"""The kernel for a space, and what is believed about its hyperparameters before any result."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from bayesopt import gp
from bayesopt.gp.arrays import Array
from bayesopt.gp.fitting import Belief
from bayesopt.surrogate.effects import MainEffects
from bayesopt.surrogate.encoding import Encoding

_LENGTH_SPREAD = 0.5  # wider, and the first few results send the lengthscales astray
_COMMON_SPREAD = 0.4  # lengthscales also move together: a function is smooth or rough as a whole
_REACH = 12.0


@dataclass(frozen=True)
class Hyperprior:
    """theta is: the signal variance, a lengthscale for each parameter, the variances of the main effects
    and of the constant, and the noise.
    """

    prior: gp.GP
    belief: Belief
    dimensions: int

    def lengthscales(self, theta: Array) -> Array:
        return np.exp(theta[1 : 1 + self.dimensions])


@lru_cache(maxsize=256)
def for_regression(encoding: Encoding) -> Hyperprior:
    """For targets with a variance of 1."""
    size, is_numeric = encoding.dimensions, ~encoding.is_category
    # Distances in a cube grow with the root of its dimensions, so lengthscales must too.
    lengths = np.where(is_numeric, -1.2, -0.3) + math.log(size) / 2
    mean = np.concatenate([[0], lengths, [-1, 0, -9]])
    covariance = np.diag(np.concatenate([[2], np.full(size, _LENGTH_SPREAD), [1.5, 1, 4]]) ** 2)
    covariance[1 : 1 + size, 1 : 1 + size] += _COMMON_SPREAD**2 * np.outer(is_numeric, is_numeric)
    reach = np.concatenate([np.full(1 + size, _REACH), [_REACH, 0, _REACH]])
    kernel = 1.0 * gp.Matern(np.ones(size), groups=encoding.owners) + 1.0 * MainEffects(len(encoding.numeric)) + 1.0
    return Hyperprior(gp.GP(kernel), Belief(mean, np.linalg.inv(covariance), mean - reach, mean + reach), size)
