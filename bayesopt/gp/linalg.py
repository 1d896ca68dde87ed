"""Cholesky factors, straight on LAPACK: SciPy's checked wrappers cost more than the work at our usual sizes."""

import numpy as np
from scipy.linalg import blas, lapack

from bayesopt.gp.arrays import Array

# Floors on the noise, as shares of the prior variance. Below the first, rounding would decide whether
# duplicate points factorize. The others serve only if that is not enough.
_FLOORS = (1e-12, 1e-10, 1e-8, 1e-6)


def cholesky(K: Array, noise: Array | float) -> Array:
    """Lower-triangular L with L Lᵀ = K + diag(noise)."""
    diagonal = K.diagonal()
    for floor in _FLOORS:
        noisy = K.copy()
        noisy.flat[:: len(K) + 1] += np.maximum(noise, floor * diagonal + np.finfo(float).tiny)
        L, failed = lapack.dpotrf(noisy.T, lower=True, overwrite_a=True)
        if not failed and np.isfinite(L.diagonal()).all():
            return np.asarray(L)
    raise np.linalg.LinAlgError("the covariance matrix is not positive definite; add noise or rescale x")


def whiten(L: Array, B: Array) -> Array:
    """B L⁻ᵀ: each row b of B becomes L⁻¹ b."""
    return blas.dtrsm(1.0, L, B.T, lower=True).T


def unwhiten(L: Array, B: Array) -> Array:
    """B L⁻¹, which after `whiten` gives B K⁻¹."""
    return blas.dtrsm(1.0, L, B.T, lower=True, trans_a=True).T


def solve(L: Array, b: Array) -> Array:
    """K⁻¹ b."""
    return np.asarray(lapack.dpotrs(L, b, lower=True)[0])


def precision(L: Array) -> Array:
    """K⁻¹, for the traces in the likelihood's gradient. Nothing is ever solved with it."""
    lower = lapack.dpotri(L, lower=True)[0]
    full = lower + lower.T
    full.flat[:: len(L) + 1] /= 2
    return np.ascontiguousarray(full.T if full.flags.f_contiguous else full)


def precision_diagonal(L: Array) -> Array:
    """The diagonal of K⁻¹."""
    inverse_factor = lapack.dtrtri(L, lower=True)[0]
    return np.asarray(np.vecdot(inverse_factor.T, inverse_factor.T))
