"""Gaussian processes on arrays. This package knows nothing of studies. docs/gp.md is its guide.

Symbols and shapes used throughout:

n, m, d    the numbers of observations, of points asked about, and of columns
p          the number of hyperparameters
x          points, one a row: (n, d). Where there are two sets, they are a and b.
y          the observed values: (n,)
K          a covariance matrix: (n, n) or (n, m)
L          the lower Cholesky factor of K plus the noise: (n, n)
weights    K⁻¹ (y - mean), which Rasmussen and Williams call alpha: (n,)
theta      all hyperparameters as one vector, the positive ones as logarithms: (p,)
noise      always a variance. `std` is a standard deviation.
pullback   a function from weights W to the array whose row i is Σⱼ Wᵢⱼ ∂Kᵢⱼ: a vector-Jacobian product
φ, Φ       the standard normal density and distribution function

Public methods take anything like an array, and check it. What is typed `Array` is taken as already checked.
"""

from bayesopt.gp.classification import Classifier
from bayesopt.gp.hyperparameters import LogNormal
from bayesopt.gp.kernel import Constant, Kernel
from bayesopt.gp.linear import Linear
from bayesopt.gp.local import LocalPosterior
from bayesopt.gp.outputs import Outputs, at_output, stack
from bayesopt.gp.periodic import Periodic
from bayesopt.gp.posterior import Posterior
from bayesopt.gp.prior import GP
from bayesopt.gp.stationary import RBF, Matern, RationalQuadratic

__all__ = [
    "GP",
    "RBF",
    "Classifier",
    "Constant",
    "Kernel",
    "Linear",
    "LocalPosterior",
    "LogNormal",
    "Matern",
    "Outputs",
    "Periodic",
    "Posterior",
    "RationalQuadratic",
    "at_output",
    "stack",
]
