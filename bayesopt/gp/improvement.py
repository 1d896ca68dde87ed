"""The logarithm of expected improvement, which keeps a slope where the improvement itself underflows.

With z = (best - mean) / std, EI = std h(z), where h(z) = φ(z) + z Φ(z).
"""

import math

import numpy as np
from scipy.special import erfcx

from bayesopt.gp.arrays import Array

_CERTAIN = 8.0  # above this, h(z) = z to double precision
_HOPELESS = -1e3  # below this, 1 + z Φ/φ cancels, and its expansion 1/z² takes over
_LEAST_VARIANCE = 1e-16  # the rounding error of a variance near 1; it keeps z finite at an observed point


def log_expected_improvement(mean: Array, variance: Array, best: float) -> tuple[Array, Array, Array]:
    """log E[max(best - f, 0)] for normal f, and its derivatives by the mean and by the variance."""
    variance = np.maximum(variance, _LEAST_VARIANCE)
    std = np.sqrt(variance)
    z = (best - mean) / std
    capped = np.minimum(z, _CERTAIN)
    cdf_over_pdf = math.sqrt(math.pi / 2) * erfcx(-capped / math.sqrt(2))
    h_over_pdf = np.where(z > _HOPELESS, 1 + capped * cdf_over_pdf, np.minimum(z, _HOPELESS) ** -2.0)
    past_cap = np.maximum(z, _CERTAIN) / _CERTAIN  # h(z) / h(capped)
    log_h = np.log(h_over_pdf * past_cap) - 0.5 * capped**2 - 0.5 * math.log(2 * math.pi)
    slope = cdf_over_pdf / (h_over_pdf * past_cap)  # of log h by z, since h' = Φ
    by_mean = -slope / std
    by_variance = (1 - slope * z) / (2 * variance)
    return np.log(std) + log_h, by_mean, by_variance
