"""The kernel for a space, and what is believed about its hyperparameters before any result."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from bayesopt import gp
from bayesopt.gp import hyperparameters
from bayesopt.gp.arrays import Array
from bayesopt.gp.fitting import Belief
from bayesopt.surrogate.bowl import Bowl
from bayesopt.surrogate.effects import MainEffects
from bayesopt.surrogate.encoding import Encoding

Normals = dict[str, tuple[ArrayLike, ArrayLike]]
_LENGTH_SPREAD = 0.5  # wider, and the first few results send the lengthscales astray
_COMMON_SPREAD = 0.4  # lengthscales also move together: a function is smooth or rough as a whole
_REACH = 12.0


@dataclass(frozen=True)
class Hyperprior:
    prior: gp.GP
    belief: Belief


@lru_cache(maxsize=256)
def for_regression(encoding: Encoding, older_studies: int, is_mapped: bool) -> Hyperprior:
    """For targets with a variance of 1. This study is output 0, and each older one another.

    Main effects pay where a whole region must be known, as along a Pareto front. To find one point, a bowl pays more.
    """
    trend = MainEffects(encoding.numeric_features) if is_mapped else Bowl(len(encoding.lines))
    kernel, trend_variance = 1.0 * _matern(encoding) + 1.0 * trend, (-1, 1.5) if is_mapped else (-1.2, 0)
    normals: Normals = {"scaled.variance": (0, 2), "scaled2.variance": trend_variance}
    normals |= {"constant.variance": (0, 0), "noise": (-9, 4)}
    if not older_studies:
        return _hyperprior(encoding, kernel + 1.0, normals)
    # Each older study is a hidden function. This one has a function of its own, plus some of each, of either sign.
    outputs, is_this = older_studies + 1, np.arange(older_studies + 1) == 0
    loadings = np.vstack([np.full(older_studies, 0.3 / older_studies), np.eye(older_studies)])
    normals |= {
        "outputs.own": (np.where(is_this, 0, -20), 0),
        "outputs2.own": (-20, 0),
        "outputs2.loadings": (loadings.ravel(), np.repeat(is_this, older_studies) * 0.5),
        "scaled3.variance": (0, 2),
        "scaled4.variance": trend_variance,
    }
    joint = gp.Outputs(kernel + 1.0, outputs) + gp.Outputs(kernel + 1.0, outputs, rank=older_studies)
    return _hyperprior(encoding, joint, normals)


@lru_cache(maxsize=256)
def for_failures(encoding: Encoding) -> Hyperprior:
    """Runs tend to fail for a reason, so the latent function is expected to be decisive."""
    normals: Normals = {"scaled.variance": (3, 1), "constant.variance": (0, 0), "noise": (-700, 0)}
    return _hyperprior(encoding, 1.0 * _matern(encoding) + 1.0, normals)


@lru_cache(maxsize=256)
def for_noise(encoding: Encoding) -> Hyperprior:
    """For the logarithms of squared errors, which scatter widely about that of the noise."""
    return _hyperprior(encoding, 1.0 * _matern(encoding), {"scaled.variance": (0.5, 1), "noise": (1, 0.5)})


def _matern(encoding: Encoding) -> gp.Kernel:
    return gp.Matern(np.ones(encoding.dimensions), groups=encoding.owners)


def _hyperprior(encoding: Encoding, kernel: gp.Kernel, normals: Normals) -> Hyperprior:
    """`normals` gives a mean and a deviation in theta by name. A deviation of 0 fixes the value; what is
    not named, lengthscales aside, is fixed at 0.
    """
    prior, is_numeric = gp.GP(kernel), ~encoding.is_category
    # Distances in a cube grow with the root of its dimensions, so lengthscales must too.
    lengths = np.where(is_numeric, -1.2, -0.3) + math.log(encoding.dimensions) / 2
    places = {each.name: each.place for each in hyperparameters.named(prior)}
    mean: Array = np.zeros(len(prior.theta))
    spread: Array = np.zeros(len(prior.theta))
    for name, normal in normals.items():
        mean[places[name]], spread[places[name]] = normal
    materns = [place for name, place in places.items() if name.endswith("lengthscale")]
    for place in materns:
        mean[place], spread[place] = lengths, _LENGTH_SPREAD
    covariance = np.diag(np.where(spread > 0, spread, 1) ** 2)
    for place in materns:
        covariance[place, place] += _COMMON_SPREAD**2 * np.outer(is_numeric, is_numeric)
    reach = _REACH * (spread > 0)
    return Hyperprior(prior, Belief(mean, np.linalg.inv(covariance), mean - reach, mean + reach))
