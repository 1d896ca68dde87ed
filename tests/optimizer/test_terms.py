import itertools

import numpy as np
import pytest
from scipy.stats import norm

from bayesopt.optimizer import hypervolume, terms
from bayesopt.surrogate.model import Moments
from bayesopt.surrogate.warp import Warps


def moments(means, stds):
    """Of one point, under as many samples as there are means."""
    return Moments(np.reshape(means, (-1, 1)), np.reshape(stds, (-1, 1)) ** 2)


def volume_gained(front, points, reference):
    """By inclusion and exclusion over every subset of the front."""
    gained = 0
    for size in range(len(front) + 1):
        for subset in itertools.combinations(front, size):
            corner = np.maximum(points, np.max(subset, axis=0)) if subset else points
            gained = gained + (-1) ** size * np.maximum(reference - corner, 0).prod(axis=1)
    return gained


@pytest.mark.parametrize("objectives", [2, 3, 5])
@pytest.mark.parametrize(("may_bend", "tolerance"), [(False, 0.02), (True, 0.1)])
def test_expected_hypervolume_improvement_agrees_with_monte_carlo(objectives, may_bend, tolerance):
    random = np.random.default_rng(objectives)
    front = random.dirichlet(np.ones(objectives), 5)
    reference = np.ones(objectives)
    warp, _, _ = Warps(np.array([0, 0.4, 1.0]), may_bend).choose(np.array([[1.0], [9]]), np.array([[9.0], [1]]))
    means = random.uniform(-1, 0.3, (objectives, 2, 1))
    stds = random.uniform(0.3, 1, (objectives, 2, 1))
    draws = [warp.inverse(random.normal(mean, std, (2, 100_000))) for mean, std in zip(means, stds, strict=True)]
    gains = volume_gained(front, np.column_stack([random.permutation(each.ravel()) for each in draws]), reference)
    score = hypervolume.HypervolumeImprovement([warp] * objectives, front, reference)
    assert np.exp(score(list(map(moments, means, stds)))) == pytest.approx(gains.mean(), rel=tolerance)


def test_the_front_agrees_with_comparing_every_pair():
    losses = np.random.default_rng(0).integers(0, 6, (200, 3)).astype(float)
    losses = losses[losses.sum(axis=1) > 5]
    beaten = [((losses <= row).all(axis=1) & (losses < row).any(axis=1)).any() for row in losses]
    np.testing.assert_array_equal(hypervolume.is_nondominated(losses), np.logical_not(beaten))


@pytest.mark.parametrize(("low", "high"), [(-np.inf, 1), (1, np.inf), (-1, 0.5), (20, 21)])
def test_the_chance_of_keeping_limits_is_the_mean_of_the_samples_normal_integrals(low, high):
    means = np.array([0.3, -1])
    stds = np.array([2, 0.5])
    value = terms.probability_within(np.full((2, 1), low), np.full((2, 1), high))(moments(means, stds))
    expected = np.mean(norm.sf(low, means, stds) - norm.sf(high, means, stds))
    assert np.exp(value) == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize("mean", [-3, -0.2, 0, 0.7, 4])
def test_without_noise_the_improvement_is_the_normal_integral(mean):
    value = terms.ExpectedImprovement(best=np.zeros((1, 1)), noise=np.zeros((1, 1)))([moments(mean, 0.8)])
    assert np.exp(value) == pytest.approx(norm.expect(lambda y: -y, loc=mean, scale=0.8, ub=0), rel=1e-5)


def test_noise_dims_a_hope_but_not_a_predicted_gain():
    improvement = terms.ExpectedImprovement(best=np.zeros((1, 1)), noise=np.ones((1, 1)))
    assert np.exp(improvement([moments(0, 0.01)])) < 1e-6
    assert np.exp(improvement([moments(-0.5, 0.01)])) == pytest.approx(0.5)
