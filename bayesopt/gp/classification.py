"""Two classes, by expectation propagation with a probit link (Rasmussen and Williams, section 3.6).

Each label is replaced by a Gaussian pseudo-observation, its site. Given the sites, the model is a regression with a
noise for each point. That regression supplies the cavities, and its likelihood has the same gradient as EP's own.
So this file holds only the moment matching.

signs    the labels as -1 and 1: (n,)
sites    their natural parameters, precision and precision times mean: (2, n)
cavity   the latent function at a point given all the other sites, which is the leave-one-out prediction
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import erfcx, ndtr

from bayesopt.gp.arrays import Array
from bayesopt.gp.fitting import Fit, ThetaPrior
from bayesopt.gp.observations import Observations
from bayesopt.gp.posterior import Posterior
from bayesopt.gp.process import Prior

_DAMPING = 0.7  # all sites move at once, which can oscillate at full steps
_LEAST_PRECISION = 1e-7  # of a site that says next to nothing, relative to the prior's
_LEAST_CAVITY_VARIANCE = 1e-12  # it comes from a subtraction, which rounding can take below 0
_LARGEST_Z = 25  # φ / Φ is as good as 0 here, and erfcx overflows past 37


@dataclass(frozen=True, eq=False)
class Classifier:
    latent: Posterior

    def probability(self, x: ArrayLike) -> Array:
        """The probability of True at each point, averaged over the latent function's posterior."""
        mean, std = self.latent.predict(x)
        return np.asarray(ndtr(mean / np.sqrt(1 + std**2)))


def propagate(
    prior: Prior, x: Array, signs: Array, hyperprior: ThetaPrior | None, sweeps: int = 200, tolerance: float = 1e-4
) -> Classifier:
    """Sweep until the sites settle. Given a hyperprior, each sweep also takes a step in the hyperparameters."""
    sites = _matched_sites(prior.mean_at(x), prior.kernel.diagonal(x), signs)
    for _ in range(sweeps):
        precision, precision_times_mean = sites
        data = Observations.of(x, precision_times_mean / precision, 1 / precision)
        old_theta = prior.theta
        if hyperprior is None:
            latent = Posterior.of(prior, data)
        else:
            start = np.clip(old_theta, hyperprior.low, hyperprior.high)
            fit = Fit(prior, [data], hyperprior, start).improved(1, tolerance)
            prior = fit.prior
            (latent,) = fit.posteriors
        cavity_mean, std = latent.leave_one_out()
        cavity_variance = np.maximum(std**2 - data.known_noise, _LEAST_CAVITY_VARIANCE)
        change = _matched_sites(cavity_mean, cavity_variance, signs) - sites
        relative_change = change * [cavity_variance, cavity_variance**0.5]
        if np.abs(relative_change).max() < tolerance and (old_theta == prior.theta).all():
            break
        sites = sites + _DAMPING * change
    return Classifier(latent)


def _matched_sites(mean: Array, variance: Array, signs: Array) -> Array:
    """(2, n): the sites that give each cavity the mean and variance that it has given its label."""
    width = np.sqrt(1 + variance)
    z = signs * mean / width
    hazard = math.sqrt(2 / math.pi) / erfcx(-np.minimum(z, _LARGEST_Z) / math.sqrt(2))  # φ / Φ
    shrinkage = hazard * (z + hazard) / (1 + variance)
    precision = np.maximum(shrinkage / (1 - variance * shrinkage), _LEAST_PRECISION / (1 + variance))
    return np.array([precision, precision * mean + signs * hazard / width * (1 + precision * variance)])
