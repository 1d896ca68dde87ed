"""Noise that varies over the space, as a second process on the logarithms of the squared errors."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bayesopt import gp
from bayesopt.gp.arrays import Array
from bayesopt.gp.fitting import Fit
from bayesopt.gp.observations import Observations
from bayesopt.surrogate import auxiliary
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.model import Surrogate

_FEWEST_RESULTS = 20
_LEAST_NOISE = 1e-4  # of the results' variance; below this the errors are the model's, not the measurements'
_LEAST_SQUARE = 0.01  # added to each squared error, since one near 0 would have a logarithm far below the rest
_CLEARLY_BETTER = 3.0  # in log likelihood
_LOG_NORMALS = {"scaled.variance": (0.5, 1.0), "noise": (1.0, 0.5)}  # the logarithms scatter widely
_NEWTON_STEPS, _TOLERANCE = 8, 0.05


@dataclass(frozen=True)
class NoiseField:
    encoding: Encoding
    log_scale: gp.Posterior

    @classmethod
    def of(cls, encoding: Encoding, surrogate: Surrogate) -> Self | None:
        """None unless it predicts the sizes of the leave-one-out errors clearly better than constant noise does."""
        results = surrogate.results
        if len(results.losses) < _FEWEST_RESULTS or results.stderr or surrogate.noise.mean() < _LEAST_NOISE:
            return None
        means, variances = surrogate.leave_one_out()
        known_scales = 1 if results.noise_scales is None else results.noise_scales
        standard_squares = ((surrogate.targets - means) ** 2 / variances).mean(axis=0)
        squares = known_scales * standard_squares
        logarithms = np.log(known_scales * (standard_squares + _LEAST_SQUARE))

        process, hyperprior = auxiliary.process(encoding, _LOG_NORMALS, has_constant=False)
        data = Observations.of(encoding.features(results.units), logarithms - logarithms.mean())
        (log_scale,) = Fit(process, [data], hyperprior, hyperprior.mean).improved(_NEWTON_STEPS, _TOLERANCE).posteriors
        gain = _log_likelihood(squares, log_scale.leave_one_out()[0]) - _log_likelihood(squares, np.zeros(len(squares)))
        return cls(encoding, log_scale) if gain > _CLEARLY_BETTER else None

    def scales(self, units: Array) -> Array:
        """(m,): the noise's variance there beside its usual one. Doubt about it widens an interval too."""
        mean, std = self.log_scale.predict(self.encoding.features(units))
        return np.asarray(np.exp(mean + std**2))


def _log_likelihood(squares: Array, log_scales: Array) -> float:
    """Of normal errors whose variances have this shape, at the best overall level."""
    return float(-log_scales.sum() / 2 - len(squares) / 2 * np.log(np.mean(squares / np.exp(log_scales))))
