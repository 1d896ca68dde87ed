import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as sk

from bayesopt import gp
from bayesopt.gp import hyperparameters
from bayesopt.gp.fitting import Fit

random = np.random.default_rng(0)
X, NEW = random.random((25, 3)), random.random((6, 3))
Y = np.sin(4 * X[:, 0]) + X[:, 1] + 0.05 * random.standard_normal(25)
LENGTHS = [0.4, 1.0, 2.0]
DOT = sk.DotProduct(1e-20)
# ours, scikit-learn's, and the number of columns on which they mean the same
PAIRS = [
    (gp.RBF(0.7), sk.RBF(0.7), 3),
    *[(gp.Matern(LENGTHS, nu), sk.Matern(LENGTHS, nu=nu), 3) for nu in (0.5, 1.5, 2.5)],
    (gp.RationalQuadratic(0.6, 0.8), sk.RationalQuadratic(0.6, 0.8), 3),
    (gp.Periodic(0.9, 0.7), sk.ExpSineSquared(0.9, 0.7), 1),
    (gp.Linear(), DOT, 3),
    (gp.Constant(2.0), sk.ConstantKernel(2.0), 3),
    (np.float64(2) * gp.Matern(LENGTHS) + 0.5, 2.0 * sk.Matern(LENGTHS, nu=2.5) + 0.5, 3),
    (4 * gp.RBF(2.0) + gp.Periodic(1.0, 3.0) * gp.Linear(), 4 * sk.RBF(2.0) + sk.ExpSineSquared(1.0, 3.0) * DOT, 1),
    ((1 + gp.Linear()) * (gp.RBF(1.0) + gp.Linear() * 3), (1 + DOT) * (sk.RBF(1.0) + DOT * 3), 3),
    (gp.RBF([0.4, 2.0], groups=[0, 1, 1]), sk.RBF([0.4, 2.0, 2.0]), 3),
    (gp.RBF([0.5, 0.3]).on(2, 0), sk.RBF([0.3, 1e12, 0.5]), 3),
]
KERNELS = [
    *(ours for ours, _, _ in PAIRS),
    gp.Periodic(LENGTHS, [0.7, 1.1, 3.0]),
    gp.RationalQuadratic(LENGTHS, 2.0) * gp.Linear().on(1),
]


def central(f, at, step=1e-6):
    return np.array([(f(at + step * unit) - f(at - step * unit)) / (2 * step) for unit in np.eye(len(at))])


def check_gradients(prior, posterior, point):
    data = posterior.data
    theta = prior.theta
    step = 1e-5 if data.mix is None else 1e-3  # differences of differences need room above their rounding
    numeric = central(lambda at: gp.Posterior.of(prior.with_theta(at), data).log_marginal_likelihood, theta, step)
    analytic = Fit(prior, [data], hyperparameters.hyperprior(prior), theta).derivatives()[0]
    np.testing.assert_allclose(analytic, numeric, rtol=1e-3, atol=1e-3)

    def blend(at):
        mean, variance, _ = posterior.moments(np.append(at, point[len(at) :])[None])
        return 2 * mean[0] + 3 * variance[0]

    inputs = prior.input_columns(data.points)
    analytic = posterior.moments(point[None])[2](np.array([2.0]), np.array([3.0]))[0, :inputs]
    np.testing.assert_allclose(analytic, central(blend, point[:inputs], 1e-4), rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize(("ours", "theirs", "columns"), PAIRS, ids=repr)
def test_posterior_and_likelihood_agree_with_scikit_learn(ours, theirs, columns):
    x, new = X[:, :columns], NEW[:, :columns]
    posterior = gp.GP(ours, noise=0.01).condition(x, Y)
    oracle = GaussianProcessRegressor(theirs, alpha=0.01, optimizer=None).fit(x, Y)
    np.testing.assert_allclose(ours(x, new), theirs(x, new), atol=1e-12)
    np.testing.assert_allclose(posterior.predict(new), oracle.predict(new, return_std=True), atol=1e-8, rtol=0)
    np.testing.assert_allclose(posterior.covariance(new), oracle.predict(new, return_cov=True)[1], atol=1e-8, rtol=0)
    assert posterior.log_marginal_likelihood == pytest.approx(oracle.log_marginal_likelihood_value_, abs=1e-8)


@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
def test_gradients_match_finite_differences(kernel):
    prior = gp.GP(kernel, noise=0.01)
    check_gradients(prior, prior.condition(X, Y), NEW[0])


def test_gradients_match_finite_differences_with_derivatives_observed():
    prior = gp.GP(2 * gp.Matern(LENGTHS) + gp.Linear(), noise=0.01)
    slopes = np.column_stack([4 * np.cos(4 * X[:8, 0]), np.ones(8), np.full(8, np.nan)])
    check_gradients(prior, prior.condition(X[:8], Y[:8], gradients=slopes, gradient_noise=0.01), NEW[0])


def test_gradients_match_finite_differences_with_several_outputs():
    prior = gp.GP(gp.Outputs(gp.RBF(LENGTHS) + gp.Linear(), 3, rank=2), noise=0.01)
    x, y = gp.stack([(X[:9], Y[:9]), (X[9:], -Y[9:]), (X[:4], Y[4:8])])
    check_gradients(prior, prior.condition(x, y), gp.at_output(NEW, 1)[0])


def test_periodic_on_several_columns_is_the_product_of_its_columns():
    product = sk.ExpSineSquared(0.9, 0.7)(X[:, :1]) * sk.ExpSineSquared(0.9, 0.7)(X[:, 1:2])
    np.testing.assert_allclose(gp.Periodic(0.9, 0.7)(X[:, :2]), product, atol=1e-12)


def test_a_kernel_prints_as_it_is_written():
    kernel = 4 * (gp.RBF([2, 3]) + gp.Linear()) * gp.Matern(0.5, nu=1.5).on(1)
    assert repr(kernel) == "4 * (RBF(lengthscale=[2, 3]) + Linear()) * (Matern(lengthscale=0.5, nu=1.5)).on(1)"
