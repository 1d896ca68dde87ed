"""A Gaussian process before it has seen data."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from bayesopt.errors import InvalidArgument, shown
from bayesopt.gp import classification, hyperparameters, local
from bayesopt.gp.arrays import Array, as_column, as_finite, as_gradients, as_points, as_variances
from bayesopt.gp.fitting import Fit, ThetaPrior
from bayesopt.gp.hyperparameters import FitOptions
from bayesopt.gp.kernel import Kernel
from bayesopt.gp.observations import Observations, difference_steps, require_differentiable
from bayesopt.gp.outputs import Outputs
from bayesopt.gp.posterior import Posterior
from bayesopt.gp.process import Process

EXACT_UP_TO = 5_000  # observations; their covariance matrix then takes 200 MB
LOG_NO_NOISE = -700.0  # stands in theta for the logarithm of 0; its exponential is near the smallest float
_RESTART_REACH = 3  # in theta: a restart is within a factor of 20 of the given values
_STEPS = 200  # only a backstop, since the tolerance usually ends a fit
_TOLERANCE = 2e-4  # in log likelihood
# Past so many values, a rough fit on small blocks comes close for less than the cost of one exact step.
_WARM_UP_FROM = 1_000
_WARM_UP_STEPS = 50
_WARM_UP_TOLERANCE = 0.1


@dataclass(frozen=True)
class GP(Process):
    """Functions with this covariance and mean, observed with independent noise of this variance.

    `mean` is a number, or a function from (n, d) points to (n,) values.
    """

    kernel: Kernel
    noise: float = 0.0
    mean: float | Callable[[Array], ArrayLike] = 0.0

    def __post_init__(self) -> None:
        if not isinstance(self.kernel, Kernel):
            raise InvalidArgument(f"kernel must be a kernel such as gp.RBF(1.0), got {shown(self.kernel)}")
        if np.ndim(self.noise) or as_finite(self.noise, "noise") < 0:
            raise InvalidArgument("noise must be one variance, 0 or more; give condition(noise=) one for each point")
        if not callable(self.mean) and as_finite(self.mean, "mean").ndim:
            raise InvalidArgument(f"mean must be a number or a function of x, got {shown(self.mean)}")

    def predict(self, x: ArrayLike) -> tuple[Array, Array]:
        points = as_points(x)
        return self.mean_at(points), np.sqrt(self.kernel.diagonal(points))

    def covariance(self, x: ArrayLike) -> Array:
        return self.kernel(x)

    def condition(
        self,
        x: ArrayLike,
        y: ArrayLike,
        *,
        noise: ArrayLike = 0.0,
        gradients: ArrayLike | None = None,
        gradient_noise: float = 0.0,
        exact: bool | None = None,
    ) -> Posterior | local.LocalPosterior:
        """The posterior, with the hyperparameters as they are.

        `noise` is a known variance for each point, on top of the prior's. `gradients` is (n, d), with NaN for a
        derivative that was not observed. Past 5,000 points the posterior is local, unless `exact` says otherwise.
        """
        data = self._observations(x, y, noise, gradients, gradient_noise)
        return Posterior.of(self, data) if _is_exact(data, exact) else local.LocalPosterior(self, data)

    def fit(
        self,
        x: ArrayLike,
        y: ArrayLike,
        *,
        noise: ArrayLike = 0.0,
        gradients: ArrayLike | None = None,
        gradient_noise: float = 0.0,
        exact: bool | None = None,
        restarts: int = 0,
        seed: int = 0,
        **options: Unpack[FitOptions],
    ) -> Posterior | local.LocalPosterior:
        """As `condition`, with the most probable hyperparameters. A noise of 0 stays 0.

        The search starts from the present values, and from `restarts` more drawn around them.
        `fixed`, `bounds` and `priors` go by the names in `hyperparameters`.
        """
        data = self._observations(x, y, noise, gradients, gradient_noise)
        hyperprior = hyperparameters.hyperprior(self, **options)
        is_exact = _is_exact(data, exact)
        blocks = [data] if is_exact else local.fitting_blocks(self, data)
        starts = self._starts(hyperprior, restarts, seed)
        if is_exact and gradients is None and len(data.values) > _WARM_UP_FROM:
            starts = self._warmed_up(data, hyperprior, starts)
        fits = (Fit(self, blocks, hyperprior, start).improved(_STEPS, _TOLERANCE) for start in starts)
        best = max(fits, key=lambda fit: fit.score)
        if not is_exact:
            return local.LocalPosterior(best.prior, data, is_fitted=True)
        if gradients is None:
            return best.posteriors[0]
        # The derivatives' steps were chosen for the starting lengthscales, so choose them again.
        fitted = self.with_theta(best.theta)
        return fitted.condition(x, y, noise=noise, gradients=gradients, gradient_noise=gradient_noise, exact=exact)

    def classify(
        self, x: ArrayLike, labels: ArrayLike, *, learn: bool = True, **options: Unpack[FitOptions]
    ) -> classification.Classifier:
        """The posterior given True or False at each point, where P(True) = Φ(f(x))."""
        points = as_points(x)
        column = as_column(labels, "labels", len(points))
        if not np.isin(column, (0, 1)).all():
            raise InvalidArgument("labels must be True and False, or 1 and 0")
        latent = GP(self.kernel, 0.0, self.mean)
        hyperprior = hyperparameters.hyperprior(latent, **options) if learn else None
        return classification.propagate(latent, points, 2 * column - 1, hyperprior)

    @property
    def hyperparameters(self) -> dict[str, float | list[float]]:
        return {each.name: each.value.tolist() for each in hyperparameters.named(self)}

    @property
    def theta(self) -> Array:
        """The kernel's theta, then the logarithm of the noise."""
        return np.append(self.kernel.theta, np.log(self.noise) if self.noise else LOG_NO_NOISE)

    def with_theta(self, theta: Array) -> "GP":
        new = object.__new__(GP)  # valid by construction, and checking would slow every step of a fit
        noise = float(np.exp(theta[-1])) if theta[-1] > LOG_NO_NOISE else 0.0
        vars(new).update(kernel=self.kernel.with_theta(theta[:-1]), noise=noise, mean=self.mean)
        return new

    def mean_at(self, x: Array) -> Array:
        return as_column(self.mean(x), "mean(x)", len(x)) if callable(self.mean) else np.full(len(x), float(self.mean))

    def input_columns(self, x: Array) -> int:
        """How many columns of x are coordinates: all but one that numbers the output."""
        has_outputs = any(isinstance(part, Outputs) for part in self.kernel.walk())
        return int(x.shape[1] - 1 if has_outputs else x.shape[1])

    def difference_steps(self, x: Array) -> Array:
        """(d,): the step along each column over which a derivative is taken."""
        return difference_steps(self.kernel, x, self.input_columns(x))

    def _starts(self, hyperprior: ThetaPrior, restarts: int, seed: int) -> Array:
        """(1 + restarts, p): the present theta, and others drawn around it."""
        if not isinstance(restarts, int) or restarts < 0:
            raise InvalidArgument(f"restarts must be a count, got {shown(restarts)}")
        jumps = np.random.default_rng(seed).uniform(-_RESTART_REACH, _RESTART_REACH, (restarts, len(self.theta)))
        return np.asarray(np.clip([self.theta, *(self.theta + jumps)], hyperprior.low, hyperprior.high))

    def _warmed_up(self, data: Observations, hyperprior: ThetaPrior, starts: Array) -> Array:
        blocks = local.fitting_blocks(self, data)
        fits = (Fit(self, blocks, hyperprior, start).improved(_WARM_UP_STEPS, _WARM_UP_TOLERANCE) for start in starts)
        return np.array([fit.theta for fit in fits])

    def _observations(
        self, x: ArrayLike, y: ArrayLike, noise: ArrayLike, gradients: ArrayLike | None, gradient_noise: float
    ) -> Observations:
        points = as_points(x)
        if not len(points):
            raise InvalidArgument("x has no rows; use the prior itself")
        data = Observations.of(points, as_column(y, "y", len(points)), as_variances(noise, "noise", len(points)))
        if gradients is None:
            return data
        require_differentiable(self.kernel)
        slopes = as_gradients(gradients, (len(points), self.input_columns(points)))
        (slope_noise,) = as_variances(gradient_noise, "gradient_noise", 1)
        return data.with_gradients(slopes, self.difference_steps(points), slope_noise)


def _is_exact(data: Observations, requested: bool | None) -> bool:
    is_exact = len(data.values) <= EXACT_UP_TO if requested is None else requested
    if not is_exact and data.mix is not None:
        raise InvalidArgument(f"derivatives need an exact posterior; give under {EXACT_UP_TO} values, or exact=True")
    return is_exact
