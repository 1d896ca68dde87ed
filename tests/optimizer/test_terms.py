import itertools

import numpy as np
import pytest
from scipy.stats import norm

import bayesopt as bo
from bayesopt.optimizer import hypervolume, terms
from bayesopt.optimizer.acquisition import Standing
from bayesopt.optimizer.beliefs import Beliefs, Facts
from bayesopt.space import Space
from bayesopt.study import Definition, State, Trial
from bayesopt.surrogate.history import History
from bayesopt.surrogate.region import Region


def volume_gained(front, points, reference):
    """By inclusion and exclusion over every subset of the front."""
    gained = 0
    for size in range(len(front) + 1):
        for subset in itertools.combinations(front, size):
            corner = np.maximum(points, np.max(subset, axis=0)) if subset else points
            gained = gained + (-1) ** size * np.maximum(reference - corner, 0).prod(axis=1)
    return gained


@pytest.mark.parametrize("objectives", [2, 3, 5])
def test_expected_hypervolume_improvement_agrees_with_monte_carlo(objectives):
    random = np.random.default_rng(objectives)
    front, reference = random.dirichlet(np.ones(objectives), 5), np.ones(objectives)
    mean, std = random.uniform(0.1, 0.6, objectives), random.uniform(0.1, 0.4, objectives)
    gains = volume_gained(front, random.normal(mean, std, (100_000, objectives)), reference)
    expected = np.exp(hypervolume.Gain(front, reference)(mean[:, None], std[:, None] ** 2)[0])
    assert expected == pytest.approx(gains.mean(), abs=4 * gains.std() / 100_000**0.5)


def test_the_front_agrees_with_comparing_every_pair():
    losses = np.random.default_rng(0).integers(0, 6, (200, 3)).astype(float)
    losses = losses[losses.sum(axis=1) > 5]
    beaten = [((losses <= row).all(axis=1) & (losses < row).any(axis=1)).any() for row in losses]
    np.testing.assert_array_equal(hypervolume.is_nondominated(losses), np.logical_not(beaten))


@pytest.mark.parametrize(("low", "high"), [(-np.inf, 1), (1, np.inf), (-1, 0.5), (20, 21)])
def test_the_chance_of_keeping_limits_is_the_normal_integral(low, high):
    value = terms.within(low, high)(np.array([[0.3]]), np.array([[4.0]]))[0]
    assert np.exp(value) == pytest.approx(norm.sf(low, 0.3, 2) - norm.sf(high, 0.3, 2), rel=1e-9, abs=0)


@pytest.mark.parametrize("objectives", [("f",), ("f", "g")])
def test_the_whole_acquisitions_gradient_matches_finite_differences(objectives):
    space = Space(
        {"a": bo.Float(0, 1), "b": bo.Float(0, 1, periodic=True), "c": bo.Categorical([1, 2]), "n": bo.Int(0, 20)}
    )
    history = History(Definition(space, objectives, outcome_constraints=("0.2 <= h <= 1.2",), cost="t"))
    random = np.random.default_rng(0)
    for number, unit in enumerate(random.random((16, 4)), 1):
        metrics = {"f": np.sin(6 * unit).sum(), "g": unit[0], "h": unit[:2].sum(), "t": np.exp(unit[3])}
        outcome = (State.FAILED, {}) if unit[0] > 0.85 else (State.COMPLETED, metrics)
        history.update([Trial(number, outcome[0], history.encoding.decode(unit), outcome[1])])
    facts, region = Facts(history), Region(history.encoding, [])
    standing = Standing(Beliefs.of(facts, facts.measured, {}, 5), region)
    acquisition, point = standing.acquisition(region.sample(2, random), 2.0), region.sample(1, random)
    steps = 1e-5 * np.eye(4)
    numeric = (acquisition(point + steps) - acquisition(point - steps)) / 2e-5
    assert len(acquisition.terms) == 4
    np.testing.assert_allclose(acquisition.with_gradient(point)[1][0], numeric, rtol=1e-3, atol=1e-3)
