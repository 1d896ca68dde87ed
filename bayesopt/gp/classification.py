"""Two classes, by expectation propagation with a probit link (Rasmussen and Williams, section 3.6).

Each label is replaced by a Gaussian stand-in, its site. Given the sites the model is a regression with noise
per point, a site's cavity is that regression's leave-one-out prediction, and the regression's likelihood has
the gradient of EP's own. So this file holds only the moment matching.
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


@dataclass(frozen=True, eq=False)
class Classifier:
    latent: Posterior

    def probability(self, x: ArrayLike) -> Array:
        """Of True at each point, averaged over what is not known about the latent function."""
        mean, std = self.latent.predict(x)
        return np.asarray(ndtr(mean / np.sqrt(1 + std**2)))


def propagate(
    prior: Prior, x: Array, signs: Array, hyperprior: ThetaPrior | None, sweeps: int = 200, tolerance: float = 1e-4
) -> Classifier:
    """Sweep until the sites settle. Given a hyperprior, each sweep also takes a step in the hyperparameters."""
    cavity_mean, cavity_variance = prior.mean_at(x), prior.kernel.diagonal(x)
    sites = _matched(cavity_mean, cavity_variance, signs)
    for _ in range(sweeps):
        precision, pull = sites
        data, theta = Observations.of(x, pull / precision, 1 / precision), prior.theta
        if hyperprior is None:
            latent = Posterior.of(prior, data)
        else:
            fit = Fit(prior, [data], hyperprior, np.clip(theta, hyperprior.low, hyperprior.high)).improved(1, tolerance)
            prior, (latent,) = fit.prior, fit.posteriors
        cavity_mean, std = latent.leave_one_out()
        cavity_variance = np.maximum(std**2 - data.known_noise, 1e-12)
        change = _matched(cavity_mean, cavity_variance, signs) - sites
        if np.abs(change * [cavity_variance, cavity_variance**0.5]).max() < tolerance and (theta == prior.theta).all():
            break
        sites = sites + _DAMPING * change
    return Classifier(latent)


def _matched(mean: Array, variance: Array, signs: Array) -> Array:
    """The sites' precisions, and precisions times means, that give each cavity the moments it has with its label."""
    width = np.sqrt(1 + variance)
    z = signs * mean / width
    hazard = math.sqrt(2 / math.pi) / erfcx(-np.minimum(z, 25) / math.sqrt(2))  # φ / Φ
    shrinkage = hazard * (z + hazard) / (1 + variance)
    precision = np.maximum(shrinkage / (1 - variance * shrinkage), _LEAST_PRECISION / (1 + variance))
    return np.array([precision, precision * mean + signs * hazard / width * (1 + precision * variance)])
