"""The surrogate's maths, against formulas written out the slow way."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import eval_legendre

import bayesopt as bo
from bayesopt.space import Space
from bayesopt.surrogate import fitting, sampling
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.hyperprior import SHARED
from bayesopt.surrogate.mixture import Mixture
from bayesopt.surrogate.residuals import Components
from bayesopt.surrogate.results import Previews, Results
from bayesopt.surrogate.warp import Warps

ENCODING = Encoding(Space({"a": bo.Float(0, 1), "b": bo.Float(0, 1), "c": bo.Categorical(["p", "q", "r"])}))


@pytest.fixture(scope="module")
def surrogate():
    random = np.random.default_rng(0)
    units = ENCODING.snap(random.random((14, 3)))
    losses = np.exp(np.sin(4 * units[:, 0]) + units[:, 1] * units[:, 2]) + 0.05 * random.standard_normal(14)
    return fitting.fit(ENCODING, Results(units, losses), random)


@pytest.fixture
def points():
    return ENCODING.snap(np.random.default_rng(1).random((5, 3)))


def covariance(surrogate, sample, left, right):
    """As docs/algorithm.md states it."""
    shared, relevance, bends, *_ = surrogate.evidence.prior.hyperparameters(surrogate.scores)
    lengthscale, effects, curvature, bowl = (each[sample, 0] for each in shared[:4])
    relevance, bends = relevance[sample], bends[sample]
    shares = np.array([1, curvature, 0.7 * curvature**2]) ** 2

    def between(x, y):
        u, v = (np.expm1(bends * point[:2]) / np.expm1(bends) for point in (x, y))
        distance = relevance[:2] @ (u - v) ** 2 + relevance[2] * 0.2 * (x[2] != y[2])
        total = 4 + (1 + 1.05 * distance / lengthscale**2) ** -2 + 3.5 * effects * relevance[2] * (x[2] == y[2])
        for degree, share in enumerate(shares / shares.sum(), 1):
            products = eval_legendre(degree, 2 * u - 1) * eval_legendre(degree, 2 * v - 1)
            total += effects * share * (2 * degree + 1) * relevance[:2] @ products
        return total + bowl * 36 * np.sum((x[:2] - 0.5) ** 2) * np.sum((y[:2] - 0.5) ** 2)

    return np.array([[between(x, y) for y in right] for x in left])


def noisy_covariance(surrogate, sample):
    units = surrogate.results.units
    noise = surrogate.evidence.prior.hyperparameters(surrogate.scores).shared.noise[sample]
    return covariance(surrogate, sample, units, units) + noise * np.eye(len(units))


@pytest.mark.parametrize("sample", [0, 5])
def test_each_sample_predicts_as_the_textbook_does(surrogate, points, sample):
    K = noisy_covariance(surrogate, sample)
    targets = surrogate.targets[sample]
    cross = covariance(surrogate, sample, points, surrogate.results.units)
    scale = (targets @ np.linalg.solve(K, targets) + 0.5) / (len(targets) + 1)
    joint = scale * (covariance(surrogate, sample, points, points) - cross @ np.linalg.solve(K, cross.T))
    means, variances = surrogate.moments(points)
    np.testing.assert_allclose(means[sample], cross @ np.linalg.solve(K, targets), rtol=1e-6)
    np.testing.assert_allclose(variances[sample], joint.diagonal(), rtol=1e-6)
    np.testing.assert_allclose(surrogate.covariances(points)[sample], joint, atol=1e-8)


def test_samples_are_weighed_by_the_students_t_density_of_the_losses(surrogate):
    losses = surrogate.results.losses
    slopes = (surrogate.warp(losses + 1e-7) - surrogate.warp(losses - 1e-7)) / 2e-7
    densities = np.log(slopes).sum(axis=1)
    for sample, targets in enumerate(surrogate.targets):
        densities[sample] += stats.multivariate_t(shape=0.5 * noisy_covariance(surrogate, sample), df=1).logpdf(targets)
    found = surrogate.evidence.log_likelihoods(surrogate.scores)
    np.testing.assert_allclose(found - found[0], densities - densities[0], atol=1e-4)


def test_leaving_one_out_is_predicting_it_from_the_others(surrogate):
    others = surrogate.given(surrogate.results.at(np.arange(1, 14)))
    means, variances = others.moments(surrogate.results.units[:1])
    left_out = surrogate.leave_one_out()
    np.testing.assert_allclose(left_out.means[:, :1], means, rtol=1e-6)
    np.testing.assert_allclose(left_out.variances[:, :1], variances + surrogate.noise, rtol=1e-6)


def test_a_fantasy_removes_the_variance_at_its_point_and_moves_no_mean(surrogate, points):
    before, after = surrogate.moments(points), surrogate.fantasize(points[:1]).moments(points)
    np.testing.assert_allclose(after.means, before.means, atol=1e-6)
    assert (after.variances[:, 0] < 1e-4 * before.variances[:, 0]).all()


def test_a_fantasy_is_worse_by_its_offset_and_no_better_than_its_floor(surrogate, points):
    means, variances = surrogate.moments(points)
    np.testing.assert_allclose(surrogate.fantasize(points, 2.0).targets[:, -5:], means + 2 * np.sqrt(variances))
    np.testing.assert_allclose(surrogate.fantasize(points, floor=0.0).targets[:, -5:], np.maximum(means, 0))


def test_the_mixture_agrees_with_drawing_from_every_sample(surrogate, points):
    means, variances = moments = surrogate.moments(points[:1])
    scores = stats.t(surrogate.degrees_of_freedom).rvs((len(means), 50_000), random_state=0)
    draws = surrogate.warp.inverse(means + np.sqrt(variances) * scores).ravel()
    mixture = Mixture.of(surrogate, moments)
    levels = np.array([-1.96, -0.5, 0, 1, 1.96])
    assert (mixture.mean[0], mixture.std[0]) == pytest.approx((draws.mean(), draws.std()), rel=0.02)
    np.testing.assert_allclose(
        mixture.quantiles(levels)[0], np.quantile(draws, stats.norm.cdf(levels)), atol=0.1 * draws.std()
    )


def test_a_warp_is_undone_exactly_even_far_beyond_the_results():
    warp, _, _ = Warps(np.array([1, 2, 3, 50, 1e6]), may_bend=True).choose(
        np.array([[1e-3], [5]]), np.array([[9], [1e-2]])
    )
    losses = np.array([-1e7, 0, 1, 2.5, 9e5, 1e6, 1e9])
    assert (np.diff(warp(losses)) > 0).all()
    np.testing.assert_allclose(warp.inverse(warp(losses)), [losses] * 2, rtol=1e-9, atol=1e-6)


def test_the_chains_reach_a_posterior_that_is_known():
    def log_likelihoods(scores):
        return -0.5 * ((scores[:, [0, SHARED]] - 2) ** 2).sum(axis=1) / 0.25

    scores = sampling.advance(log_likelihoods, np.zeros((2000, SHARED + 2)), 600, np.random.default_rng(0))
    for column, (mean, variance) in {0: (1.6, 0.2), SHARED: (1.6, 0.2), 1: (0, 1), SHARED + 1: (0, 1)}.items():
        assert (scores[:, column].mean(), scores[:, column].var()) == pytest.approx((mean, variance), abs=0.08)


def test_a_chain_far_behind_the_others_is_replaced_by_the_best():
    scores = np.zeros((3, SHARED + 1))
    scores[:, 0] = [-100, -1, 0]  # which are also their log likelihoods
    advanced = sampling.advance(lambda scores: scores[:, 0], scores, 0, np.random.default_rng(0))
    assert advanced[:, 0].tolist() == [0, -1, 0]


def test_what_a_preview_can_teach_is_what_conditioning_on_it_removes(points):
    random = np.random.default_rng(0)
    units, cheap = (ENCODING.snap(random.random((count, 3))) for count in (4, 10))
    previews = Previews(cheap, np.full(10, 0.5), 1 + 2 * cheap[:, 0])
    surrogate = fitting.fit(ENCODING, Results(units, units[:, 0], previews=previews), random)
    learnable = surrogate.learnable(points, 0.5)[0].variances
    for point, wanted in zip(points, learnable.T, strict=True):
        joint = surrogate.covariances(np.array([point, point]), np.array([0, 0.5]))
        np.testing.assert_allclose(joint[:, 0, 1] ** 2 / (joint[:, 1, 1] + surrogate.noise[:, 0]), wanted, rtol=1e-4)


def test_principal_components_keep_the_sum_of_squares_of_compressed_residuals():
    residuals = np.random.default_rng(0).standard_normal((8, 300)) + 2
    components = Components.of(residuals)
    errors = np.linalg.norm(residuals, axis=1)
    squares = np.square(components.values + components.means).sum(axis=1) + components.rest
    np.testing.assert_allclose(squares, np.arcsinh(errors / np.quantile(errors, 0.25)) ** 2)
