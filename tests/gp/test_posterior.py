import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as sk

import bayesopt as bo
from bayesopt import gp

X = np.linspace(0, 5, 9)
Y = np.sin(X)
GRID = np.linspace(-1, 6, 15)
PRIOR = gp.GP(2 * gp.RBF(1.3), noise=0.05)


@pytest.mark.parametrize("process", [gp.GP(gp.Periodic(1, 2), mean=3.0), PRIOR.condition(X, Y)])
def test_samples_have_the_stated_mean_covariance_and_band(process):
    samples = process.sample(GRID, n=40_000, seed=0)
    np.testing.assert_allclose(samples.mean(axis=0), process.predict(GRID)[0], atol=0.02)
    np.testing.assert_allclose(np.cov(samples.T), process.covariance(GRID), atol=0.03)
    low, high = process.band(GRID, 0.9)
    assert ((low < samples) & (samples < high)).mean() == pytest.approx(0.9, abs=0.01)
    np.testing.assert_array_equal(process.sample(GRID, 2, seed=1), process.sample(GRID, 2, seed=1))


def test_a_mean_function_is_subtracted_and_added_back():
    mean, std = gp.GP(PRIOR.kernel, 0.05, mean=lambda x: 2 * x[:, 0]).condition(X, Y + 2 * X).predict(GRID)
    np.testing.assert_allclose([mean - 2 * GRID, std], PRIOR.condition(X, Y).predict(GRID), atol=1e-12)


def test_noise_per_point_agrees_with_scikit_learn():
    noise = np.linspace(0, 1, 9)
    oracle = GaussianProcessRegressor(2 * sk.RBF(1.3), alpha=noise + 0.05, optimizer=None).fit(X[:, None], Y)
    ours = PRIOR.condition(X, Y, noise=noise).predict(GRID)
    np.testing.assert_allclose(ours, oracle.predict(GRID[:, None], return_std=True), atol=1e-8)


def test_leave_one_out_equals_leaving_each_out():
    slow = [PRIOR.condition(np.delete(X, i), np.delete(Y, i)).predict(X[i]) for i in range(9)]
    mean, std = PRIOR.condition(X, Y).leave_one_out()
    np.testing.assert_allclose([mean, np.sqrt(std**2 - 0.05)], np.hstack(slow), atol=1e-10)


def test_duplicate_points_without_noise_work():
    prior = gp.GP(1.0 * gp.RBF(1.0))
    for posterior in (prior.condition([0, 0, 0, 1], [2, 2, 2, 3]), prior.fit([0, 0, 0, 1], [2, 2, 2, 3])):
        np.testing.assert_allclose(posterior.predict([0, 1]), [[2, 3], [0, 0]], atol=1e-5)


def test_a_posterior_keeps_its_own_copy_of_the_data():
    x = X.copy()
    posterior = PRIOR.condition(x, Y)
    x += 1
    np.testing.assert_array_equal(posterior.predict(GRID), PRIOR.condition(X, Y).predict(GRID))


@pytest.mark.parametrize("unit", [1, 1e-6, 1e6])
def test_derivatives_agree_with_the_closed_form_in_any_unit(unit):
    def blocks(a, b):
        """The RBF's covariances between [f(a), f'(a)] and [f(b), f'(b)]."""
        gap = a[:, None] - b
        k = np.exp(-(gap**2) / 2)
        return np.block([[k, gap * k], [-gap * k, (1 - gap**2) * k]])

    x = X[::2]
    seen = np.arange(10) != 7
    values = np.append(np.sin(x), np.where(seen[5:], np.cos(x), np.nan))
    K = blocks(x, x)[seen][:, seen] + 1e-3 * np.eye(9)
    cross = blocks(GRID, x)[:, seen]
    mean = cross @ np.linalg.solve(K, values[seen])
    variance = 1 - np.diag(cross @ np.linalg.solve(K, cross.T))
    posterior = gp.GP(gp.RBF(unit), noise=1e-3).condition(
        x * unit, values[:5], gradients=values[5:] / unit, gradient_noise=1e-3 / unit**2
    )
    slopes = np.array(posterior.predict_gradient(GRID * unit))[:, :, 0] * unit
    np.testing.assert_allclose(np.hstack([posterior.predict(GRID * unit), slopes]), [mean, variance**0.5], atol=2e-5)


def test_one_output_fills_the_gap_in_another():
    dense, sparse = np.linspace(0, 10, 40), np.linspace(0, 4, 9)
    x, y = gp.stack([(dense, np.sin(dense)), (sparse, -2 * np.sin(sparse))])
    posterior = gp.GP(gp.Outputs(gp.RBF(1.0), 2), noise=1e-4).fit(x, y, fixed=["noise"])
    assert posterior.prior.kernel.covariance[0, 1] < 0
    np.testing.assert_allclose(posterior.predict(gp.at_output([7, 8], 1))[0], -2 * np.sin([7, 8]), atol=0.05)


def test_the_most_informative_point_is_the_one_that_cuts_the_variance_most():
    x = np.array([0.0, 0.5, 4.0])
    grid = np.linspace(0, 7, 29)
    chosen = PRIOR.condition(x, np.zeros(3)).most_informative(grid, n=2, noise=0.05)
    for row in chosen:
        left = [(PRIOR.condition(np.append(x, at), np.zeros(len(x) + 1)).predict(grid)[1] ** 2).sum() for at in grid]
        assert row == np.argmin(left)
        x = np.append(x, grid[row])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gp.RBF(0), "lengthscale must be above 0"),
        (lambda: gp.Matern([1, -1]), "lengthscale must be above 0"),
        (lambda: gp.Matern(1, nu=2), "nu must be"),
        (lambda: gp.Periodic(1, period=np.nan), "period has NaN"),
        (lambda: -1 * gp.RBF(), "factor must be above 0"),
        (lambda: gp.GP(gp.RBF), "kernel must be a kernel"),
        (lambda: gp.GP(gp.RBF(), noise=-1), "noise must be one variance"),
        (lambda: PRIOR.condition(X, Y[1:]), r"y must have shape \(9,\)"),
        (lambda: PRIOR.condition(X, np.where(X == 5, np.nan, Y)), "y has NaN or an infinity in row 8"),
        (lambda: PRIOR.condition(np.zeros((2, 2, 2)), [1, 2]), "x must have shape"),
        (lambda: PRIOR.condition([], []), "no rows"),
        (lambda: PRIOR.condition(X, Y, noise=-1), "cannot be negative"),
        (lambda: PRIOR.condition(X, Y, gradients=np.ones((9, 2))), r"gradients must have shape \(9, 1\)"),
        (lambda: PRIOR.condition(X, Y).predict(np.ones((3, 2))), r"x must have shape \(n, 1\)"),
        (lambda: gp.RBF([1, 2])(np.ones((4, 3))), "3 columns but the kernel has values for 2"),
        (lambda: gp.RBF().on(4)(X), "has only 1"),
        (lambda: gp.GP(gp.Matern(1, 0.5)).condition(X, Y, gradients=Y), "no derivatives"),
        (lambda: gp.GP(gp.Outputs(gp.RBF(), 2)).condition(X, Y), "must number the output"),
        (lambda: PRIOR.fit(X, Y, fixed=["length"]), "rbf.lengthscale"),
        (lambda: PRIOR.fit(X, Y, bounds={"noise": (2, 1)}), r"must be \(low, high\)"),
        (lambda: PRIOR.classify(X, Y), "True and False"),
    ],
)
def test_mistakes_say_what_to_change(call, message):
    with pytest.raises(bo.InvalidArgument, match=message):
        call()


@pytest.mark.parametrize(("kernel", "offset"), [(gp.RBF(1.0) + gp.Linear(), 2000), (gp.RBF(1.0) + 1e6, 0)], ids=repr)
def test_a_large_trend_or_constant_does_not_blur_derivatives(kernel, offset):
    x = np.linspace(0, 10, 25)
    at = np.array([2.2, 5.1, 7.7])
    slopes = gp.GP(kernel, noise=1e-4).condition(x + offset, np.sin(x)).predict_gradient(at + offset)[0]
    np.testing.assert_allclose(slopes[:, 0], np.cos(at), atol=0.01)


def test_expected_improvement_scales_with_the_units():
    small = gp.GP(1e-18 * gp.RBF(1.0)).condition(X[::3], 1e-9 * Y[::3]).expected_improvement(GRID, best=-1e-9)
    np.testing.assert_allclose(
        1e9 * small, gp.GP(gp.RBF(1.0)).condition(X[::3], Y[::3]).expected_improvement(GRID, -1), atol=1e-9
    )
