import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as sk

from bayesopt import gp
from bayesopt.gp.fitting import Likelihood

random = np.random.default_rng(0)
X, NEW = random.random((25, 3)), random.random((6, 3))
Y = np.sin(4 * X[:, 0]) + X[:, 1] + 0.05 * random.standard_normal(25)
LENGTHS = [0.4, 1.0, 2.0]
PAIRS = [
    (gp.RBF(0.7), sk.RBF(0.7)),
    *[(gp.Matern(LENGTHS, nu), sk.Matern(LENGTHS, nu=nu)) for nu in (0.5, 1.5, 2.5)],
    (2.0 * gp.Matern(LENGTHS) + 0.5, 2.0 * sk.Matern(LENGTHS, nu=2.5) + 0.5),
    (gp.RBF([0.4, 2.0], groups=[0, 1, 1]), sk.RBF([0.4, 2.0, 2.0])),
]


@pytest.mark.parametrize(("ours", "theirs"), PAIRS, ids=repr)
def test_posterior_and_likelihood_agree_with_scikit_learn(ours, theirs):
    posterior = gp.GP(ours, noise=0.01).condition(X, Y)
    oracle = GaussianProcessRegressor(theirs, alpha=0.01, optimizer=None).fit(X, Y)
    np.testing.assert_allclose(posterior.predict(NEW), oracle.predict(NEW, return_std=True), atol=1e-8, rtol=0)
    np.testing.assert_allclose(posterior.covariance(NEW), oracle.predict(NEW, return_cov=True)[1], atol=1e-8, rtol=0)
    assert posterior.log_marginal_likelihood == pytest.approx(oracle.log_marginal_likelihood_value_, abs=1e-8)


@pytest.mark.parametrize("kernel", [ours for ours, _ in PAIRS], ids=repr)
def test_the_likelihoods_gradient_matches_finite_differences(kernel):
    prior = gp.GP(kernel, noise=0.01)
    numeric = approx_fprime(prior.theta, lambda theta: prior.with_theta(theta).condition(X, Y).log_marginal_likelihood)
    np.testing.assert_allclose(Likelihood(prior, X, Y).derivatives()[0], numeric, rtol=1e-4, atol=1e-4)


def test_fitting_reaches_scikit_learns_likelihood():
    ours = gp.GP(1.0 * gp.Matern([1, 1, 1]), noise=0.1).fit(X, Y)
    oracle = GaussianProcessRegressor(1.0 * sk.Matern([1, 1, 1], nu=2.5) + sk.WhiteKernel(0.1)).fit(X, Y)
    assert ours.log_marginal_likelihood > oracle.log_marginal_likelihood_value_ - 1e-3


def test_duplicate_points_without_noise_work():
    mean, std = gp.GP(gp.RBF(1.0)).condition([0, 0, 0, 1], [2, 2, 2, 3]).predict([0, 1])
    np.testing.assert_allclose([mean, std], [[2, 3], [0, 0]], atol=1e-5)
