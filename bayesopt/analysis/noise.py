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

_MIN_RESULTS = 20  # fewer errors cannot show a pattern
_MIN_NOISE = 1e-4  # of the results' variance; below this the errors are the model's, not the measurements'
_SQUARE_OFFSET = 0.01  # added to each squared error, since one near 0 would have a logarithm far below the rest
_CLEARLY_BETTER = 3.0  # in log likelihood, so 20 times as likely
_LOG_NORMALS = {"scaled.variance": (0.5, 1.0), "noise": (1.0, 0.5)}  # wide priors, as the logarithms scatter
# A rough fit will do, since it only scales the noise.
_NEWTON_STEPS = 8
_TOLERANCE = 0.05


@dataclass(frozen=True)
class NoiseField:
    encoding: Encoding
    log_scale: gp.Posterior

    @classmethod
    def of(cls, surrogate: Surrogate) -> Self | None:
        """None unless it predicts the sizes of the leave-one-out errors clearly better than constant noise does."""
        encoding = surrogate.encoding
        results = surrogate.results
        if len(results.losses) < _MIN_RESULTS or results.stderr or surrogate.noise.mean() < _MIN_NOISE:
            return None
        means, variances = surrogate.leave_one_out()
        known_scales = 1 if results.noise_scales is None else results.noise_scales
        standard_squares = ((surrogate.targets - means) ** 2 / variances).mean(axis=0)
        squares = known_scales * standard_squares
        logarithms = np.log(known_scales * (standard_squares + _SQUARE_OFFSET))

        process, hyperprior = auxiliary.process(encoding, _LOG_NORMALS, has_constant=False)
        data = Observations.of(encoding.features(results.units), logarithms - logarithms.mean())
        fit = Fit(process, [data], hyperprior, hyperprior.mean).improved(_NEWTON_STEPS, _TOLERANCE)
        log_scale = fit.posteriors[0]
        predicted = log_scale.leave_one_out()[0]
        gain = _log_likelihood(squares, predicted) - _log_likelihood(squares, np.zeros(len(squares)))
        return cls(encoding, log_scale) if gain > _CLEARLY_BETTER else None

    def scales(self, units: Array) -> Array:
        """(m,): the noise's variance as a multiple of its usual one, raised where that multiple is uncertain."""
        mean, std = self.log_scale.predict(self.encoding.features(units))
        return np.asarray(np.exp(mean + std**2))


def _log_likelihood(squares: Array, log_scales: Array) -> float:
    """Of normal errors whose variances have this shape, at the best overall level."""
    return float(-log_scales.sum() / 2 - len(squares) / 2 * np.log(np.mean(squares / np.exp(log_scales))))
