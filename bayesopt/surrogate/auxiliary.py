"""A plain Matérn process over a space, for what stands beside a surrogate: where runs fail or are noisy."""

import math
from collections.abc import Mapping

import numpy as np

from bayesopt import gp
from bayesopt.gp import hyperparameters
from bayesopt.gp.fitting import ThetaPrior
from bayesopt.surrogate.encoding import Encoding

_LOG_LENGTHSCALE, _LOG_CATEGORY_LENGTHSCALE = -1.2, -0.3  # with one parameter
_OWN_SPREAD = 0.5  # wider, and the first few results send the lengthscales astray
_COMMON_SPREAD = 0.4  # lengthscales also move together: a function is smooth or rough as a whole
_REACH = 12.0  # how far a logarithm may move from its mean


def process(
    encoding: Encoding, log_normals: Mapping[str, tuple[float, float]], has_constant: bool
) -> tuple[gp.GP, ThetaPrior]:
    """`log_normals` gives each other hyperparameter's mean and deviation in theta. A deviation of 0 fixes it."""
    kernel = 1.0 * gp.Matern(np.ones(encoding.dimensions), groups=encoding.owners)
    prior = gp.GP(kernel + 1.0 if has_constant else kernel)
    places = {each.name: each.place for each in hyperparameters.named(prior)}
    mean, spread = np.zeros((2, len(prior.theta)))
    for name, log_normal in log_normals.items():
        mean[places[name]], spread[places[name]] = log_normal

    # Distances in a cube grow with the root of its dimensions, so lengthscales must too.
    lengthscales = next(place for name, place in places.items() if name.endswith("lengthscale"))
    is_numeric = ~encoding.is_category
    mean[lengthscales] = np.where(is_numeric, _LOG_LENGTHSCALE, _LOG_CATEGORY_LENGTHSCALE)
    mean[lengthscales] += math.log(encoding.dimensions) / 2
    spread[lengthscales] = _OWN_SPREAD
    covariance = np.diag(np.where(spread > 0, spread, 1) ** 2)
    covariance[lengthscales, lengthscales] += _COMMON_SPREAD**2 * np.outer(is_numeric, is_numeric)
    reach = _REACH * (spread > 0)
    return prior, ThetaPrior(mean, np.linalg.inv(covariance), mean - reach, mean + reach)
