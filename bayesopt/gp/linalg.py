"""Cholesky factors, straight on LAPACK: SciPy's checked wrappers cost more than the work at our usual sizes."""

from contextlib import suppress

import numpy as np
from scipy.linalg import blas, lapack

from bayesopt.gp.arrays import Array

# Floors on the noise, as shares of the prior variance. Below the first, rounding would decide whether
# duplicate points factorize. The others serve only if that is not enough.
_FLOORS = (1e-12, 1e-10, 1e-8, 1e-6)
# A stack's floors are so many times higher, since its factors are inverted, and one failure repeats them all.
_STACK_FLOOR = 10
_CORNER = 1e200  # of a bordered matrix: more than any yᵀ K⁻¹ y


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


def cholesky_stack(K: Array, noise: Array, y: Array) -> tuple[Array, Array]:
    """For a stack of s matrices, with (s, n) noise and y: each L, and each L⁻¹ y.

    NumPy factorizes a stack in one call but cannot solve with one. So y borders K, and the factor's last row is L⁻¹ y.
    """
    samples, size = y.shape
    bordered = np.empty((samples, size + 1, size + 1))
    bordered[:, :size, :size] = K
    bordered[:, size, :size] = y
    bordered[:, :, size] = _CORNER
    diagonal = K.diagonal(axis1=1, axis2=2)
    noisy_diagonal = bordered.reshape(samples, -1)[:, : -1 : size + 2]  # a view of each diagonal, less the corner
    for floor in _FLOORS:
        noisy_diagonal[:] = diagonal + np.maximum(noise, _STACK_FLOOR * floor * diagonal)
        with suppress(np.linalg.LinAlgError):
            L = np.linalg.cholesky(bordered)
            return L[:, :size, :size], L[:, size, :size]
    raise np.linalg.LinAlgError("the covariance matrix is not positive definite")


def log_determinant_stack(L: Array) -> Array:
    """(s,): log det L for each factor, which is half of log det K."""
    return np.asarray(np.log(L.diagonal(axis1=1, axis2=2)).sum(axis=1))


def inverse_stack(L: Array) -> Array:
    """Each factor's inverse, which turns solving with a stack into one matrix product."""
    return np.array([lapack.dtrtri(factor, lower=True)[0] for factor in L])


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
    return np.ascontiguousarray(full.T if full.flags.f_contiguous else full)  # symmetric, so this saves a copy


def precision_diagonal(L: Array) -> Array:
    """The diagonal of K⁻¹."""
    inverse_factor = lapack.dtrtri(L, lower=True)[0]
    return np.asarray(np.vecdot(inverse_factor.T, inverse_factor.T))
