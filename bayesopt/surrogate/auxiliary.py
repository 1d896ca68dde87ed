"""A plain Matérn process over a space, for the two models beside a surrogate: of failures, and of varying noise."""

import math
from collections.abc import Mapping

import numpy as np

from bayesopt import gp
from bayesopt.gp import hyperparameters
from bayesopt.gp.fitting import ThetaPrior
from bayesopt.surrogate.encoding import Encoding

# The mean logarithms in a space of one parameter. A category's is longer, since any two choices lie a whole axis apart.
_LOG_LENGTHSCALE = -1.2
_LOG_CATEGORY_LENGTHSCALE = -0.3
_OWN_SPREAD = 0.5  # wider, and the first few results send the lengthscales astray
_COMMON_SPREAD = 0.4  # lengthscales also move together: a function is smooth or rough as a whole
_REACH = 12.0  # how far a logarithm may move from its mean


def process(
    encoding: Encoding, log_normals: Mapping[str, tuple[float, float]], has_constant: bool
) -> tuple[gp.GP, ThetaPrior]:
    """The process, and the prior on its theta.

    `log_normals` gives the mean and standard deviation in theta of each hyperparameter but the lengthscales.
    A deviation of 0 fixes it.
    """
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
    covariance = np.diag(np.where(spread > 0, spread, 1) ** 2)  # a fixed one is held by its bounds, so any will do
    covariance[lengthscales, lengthscales] += _COMMON_SPREAD**2 * np.outer(is_numeric, is_numeric)
    reach = np.where(spread > 0, _REACH, 0.0)
    return prior, ThetaPrior(mean, np.linalg.inv(covariance), mean - reach, mean + reach)
