"""Gaussian processes on arrays. This package knows nothing of studies."""

from bayesopt.gp.kernel import Constant, Kernel
from bayesopt.gp.posterior import Posterior
from bayesopt.gp.prior import GP
from bayesopt.gp.stationary import RBF, Matern

__all__ = ["GP", "RBF", "Constant", "Kernel", "Matern", "Posterior"]
