import numpy as np
import pytest
from scipy.optimize import approx_fprime

from bayesopt import gp
from bayesopt.gp.improvement import log_expected_improvement


@pytest.mark.parametrize("mean", [-20.0, -1.0, 0.3, 2.5])
def test_expected_improvement_agrees_with_monte_carlo(mean):
    gains = np.maximum(0.2 - np.random.default_rng(0).normal(mean, 1.5, 1_000_000), 0)
    value = np.exp(log_expected_improvement(np.array(mean), np.array(1.5**2), 0.2)[0])
    assert value == pytest.approx(gains.mean(), abs=4 * gains.std() / 1000)


def test_it_keeps_falling_long_after_the_improvement_underflows():
    values, slopes, _ = log_expected_improvement(np.geomspace(1, 1e8, 500), np.ones(500), 0.0)
    assert (np.diff(values) < 0).all()
    np.testing.assert_allclose(slopes[-200:], -np.geomspace(1, 1e8, 500)[-200:], rtol=1e-3)


@pytest.mark.parametrize("best", [-3.0, 0.0, 9.0])
def test_its_gradient_through_a_posterior_matches_finite_differences(best):
    random = np.random.default_rng(0)
    x, point = random.random((12, 3)), random.random(3)
    posterior = gp.GP(2.0 * gp.Matern([0.3, 0.6, 1]) + 1.0, noise=1e-3).condition(x, np.sin(5 * x).sum(axis=1))
    numeric = approx_fprime(point, lambda at: log_expected_improvement(*posterior.moments(at[None])[:2], best)[0][0])
    mean, variance, pullback = posterior.moments(point[None])
    analytic = pullback(*log_expected_improvement(mean, variance, best)[1:])[0]
    np.testing.assert_allclose(analytic, numeric, rtol=1e-4, atol=1e-5)
