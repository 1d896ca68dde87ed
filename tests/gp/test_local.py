import numpy as np
import pytest

from bayesopt import gp


def truth(x):
    return np.sin(9 * x[:, 0]) * np.cos(7 * x[:, 1])


def test_large_data_gets_a_local_posterior_with_honest_intervals():
    random = np.random.default_rng(0)
    x, new = random.random((2, 6000, 2))
    posterior = gp.GP(1.0 * gp.Matern([1, 1]), noise=0.1).fit(x, truth(x) + 0.2 * random.standard_normal(6000))
    mean, std = posterior.predict(new)
    errors = truth(new) + 0.2 * random.standard_normal(6000) - mean
    assert isinstance(posterior, gp.LocalPosterior)
    assert posterior.prior.noise == pytest.approx(0.04, rel=0.1)
    assert 0.93 < np.mean(np.abs(errors) < 1.96 * np.sqrt(std**2 + posterior.prior.noise)) < 0.97


def test_the_local_posterior_is_close_to_the_exact_one_in_every_call():
    random = np.random.default_rng(0)
    x, new = random.random((1200, 2)), random.random((12, 2))
    y = truth(x) + 0.05 * random.standard_normal(1200)
    prior = gp.GP(gp.Matern(0.2), noise=0.0025)
    exact, local = prior.condition(x, y), prior.condition(x, y, exact=False)
    np.testing.assert_allclose(local.predict(new), exact.predict(new), atol=2e-3)
    np.testing.assert_allclose(local.covariance(new), exact.covariance(new), atol=1e-4)
    np.testing.assert_allclose(local.predict_gradient(new), exact.predict_gradient(new), atol=0.05)
    np.testing.assert_allclose(local.leave_one_out(), exact.leave_one_out(), atol=0.01)
    assert local.sample(new, n=3, seed=0).shape == (3, 12)
    assert local.log_marginal_likelihood == pytest.approx(exact.log_marginal_likelihood, rel=0.3)


def test_a_fitted_local_posterior_is_a_fifth_wider_than_one_that_is_only_conditioned():
    x = np.random.default_rng(0).random((200, 2))
    fitted = gp.GP(1.0 * gp.Matern(0.2), noise=0.01).fit(x, truth(x), exact=False, fixed=["noise"])
    _, std = fitted.prior.condition(x, truth(x), exact=False).predict(x[:5])
    np.testing.assert_allclose(fitted.predict(x[:5])[1], 1.2 * std)
