import tracemalloc

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as sk

from bayesopt import gp

random = np.random.default_rng(0)
X = random.random((40, 2))
Y = np.sin(5 * X[:, 0]) + X[:, 1] ** 2 + 0.05 * random.standard_normal(40)
PRIOR = gp.GP(1.0 * gp.Matern([1, 1]), noise=0.1)


@pytest.mark.parametrize("scale", [1, 100])
def test_fitting_reaches_scikit_learns_likelihood(scale):
    kernel = scale**2 * sk.Matern([1, 1], nu=2.5) + sk.WhiteKernel(0.1 * scale**2)
    oracle = GaussianProcessRegressor(kernel).fit(X, scale * Y)
    assert PRIOR.fit(X, scale * Y).log_marginal_likelihood > oracle.log_marginal_likelihood_value_ - 1e-3


def test_fixed_values_stay_and_bounds_hold():
    fitted = PRIOR.fit(X, Y, fixed=["noise"], bounds={"matern.lengthscale": (0.1, 0.2)}).prior.hyperparameters
    assert fitted["noise"] == pytest.approx(0.1)
    assert fitted["matern.lengthscale"] == pytest.approx([0.2, 0.2])
    assert fitted["scaled.variance"] != pytest.approx(1)


def test_a_prior_gives_the_most_probable_value():
    def cost(log_length):
        likelihood = gp.GP(gp.RBF(np.exp(log_length)), 0.01).condition(X, Y).log_marginal_likelihood
        return 0.5 * ((log_length - np.log(2)) / 0.1) ** 2 - likelihood

    fitted = gp.GP(gp.RBF(1), 0.01).fit(X, Y, fixed=["noise"], priors={"lengthscale": gp.LogNormal(2, 0.1)})
    assert np.log(fitted.prior.kernel.lengthscale) == pytest.approx(minimize_scalar(cost, bounds=(-3, 2)).x, abs=2e-3)


def test_restarts_escape_a_start_that_calls_everything_noise():
    x = np.linspace(0, 10, 60)
    y = np.sin(5 * x)
    prior = gp.GP(1.0 * gp.RBF(5.0), noise=0.5)
    assert prior.fit(x, y, restarts=8).log_marginal_likelihood > prior.fit(x, y).log_marginal_likelihood + 50


def test_hyperparameters_are_named_from_the_left():
    prior = gp.GP(2 * gp.RBF(3) + 4 * gp.RBF([5, 6]) * gp.Periodic(7, 8), noise=9)
    assert prior.hyperparameters == {
        "scaled.variance": 2,
        "rbf.lengthscale": 3,
        "scaled2.variance": 4,
        "rbf2.lengthscale": [5, 6],
        "periodic.lengthscale": 7,
        "periodic.period": 8,
        "noise": 9,
    }


def test_memory_does_not_grow_with_the_number_of_lengthscales():
    def peak(columns):
        x = np.random.default_rng(0).random((400, columns))
        tracemalloc.start()
        gp.GP(1.0 * gp.RBF(np.full(columns, 2.0)), noise=0.1).fit(x, x[:, 0], bounds={"lengthscale": (1.9, 2.1)})
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(40) < 1.3 * peak(2)


def test_a_start_on_a_bound_can_leave_it_for_the_inside():
    from_above = PRIOR.fit(X, Y, bounds={"noise": (1e-6, PRIOR.noise)})
    from_below = gp.GP(PRIOR.kernel, noise=1e-3).fit(X, Y, bounds={"noise": (1e-3, 1)})
    unbounded = PRIOR.fit(X, Y).prior.noise
    assert [from_above.prior.noise, from_below.prior.noise] == pytest.approx([unbounded, unbounded], rel=0.05)


def test_a_noise_of_zero_stays_zero_unless_it_is_given_bounds():
    exact = gp.GP(PRIOR.kernel)
    assert exact.fit(X, Y).prior.noise == 0
    assert exact.fit(X, Y, bounds={"noise": (1e-3, 1)}).prior.noise == pytest.approx(0.05**2, rel=0.6)
