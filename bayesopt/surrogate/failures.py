"""Where runs fail, as a Gaussian-process classifier."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bayesopt import gp
from bayesopt.gp import classification
from bayesopt.gp.arrays import Array, Mask
from bayesopt.gp.prior import LOG_NO_NOISE
from bayesopt.surrogate import auxiliary
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.model import Moments

_SWEEPS = 6  # the hyperparameters carry over, so they go on improving from one ask to the next
_TOLERANCE = 0.02  # loose, since a search needs only a rough probability
# Runs tend to fail for a reason, so the latent function is expected to be decisive. It has no noise of its own.
_LOG_NORMALS = {"scaled.variance": (3.0, 1.0), "constant.variance": (0.0, 0.0), "noise": (LOG_NO_NOISE, 0.0)}


@dataclass(frozen=True)
class Failures:
    """A latent function f, where a run fails with probability Φ(f)."""

    encoding: Encoding
    latent: gp.Posterior

    @classmethod
    def fit(cls, encoding: Encoding, units: Array, is_failure: Mask, earlier: tuple[float, ...] = ()) -> Self:
        """`earlier` is the theta of the last fit."""
        process, hyperprior = auxiliary.process(encoding, _LOG_NORMALS, has_constant=True)
        theta = np.array(earlier) if len(earlier) == len(hyperprior.mean) else hyperprior.mean
        signs = np.where(is_failure, 1.0, -1.0)
        features = encoding.features(units)
        found = classification.propagate(process.with_theta(theta), features, signs, hyperprior, _SWEEPS, _TOLERANCE)
        return cls(encoding, found.latent)

    @property
    def theta(self) -> tuple[float, ...]:
        return tuple(self.latent.prior.theta.tolist())

    def moments(self, units: Array) -> Moments:
        """Of the latent function, as those of a single sample: (1, m) each."""
        mean, variance, _ = self.latent.moments(self.encoding.features(units))
        return Moments(mean[None], variance[None])
