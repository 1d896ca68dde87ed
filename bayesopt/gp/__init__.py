"""Gaussian processes on arrays. This package knows nothing of studies."""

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
