import numpy as np
from scipy.special import ndtr

from bayesopt import gp


def test_probabilities_match_importance_sampling_from_the_prior():
    x = np.array([-2, -1.5, -1, 0, 0.3, 1, 2, 2.5])
    labels = np.array([0, 0, 0, 1, 0, 1, 1, 1])
    grid = np.linspace(-3, 3, 13)
    prior = gp.GP(9 * gp.RBF(1.2), mean=0.5)
    draws = prior.sample(np.append(x, grid), n=400_000, seed=0)
    weights = ndtr(draws[:, :8] * (2 * labels - 1)).prod(axis=1)
    exact = weights @ ndtr(draws[:, 8:]) / weights.sum()
    np.testing.assert_allclose(prior.classify(x, labels, learn=False).probability(grid), exact, atol=0.01)


def test_learning_finds_the_column_that_matters_and_is_calibrated():
    random = np.random.default_rng(0)
    x, new = random.uniform(-2, 2, (2, 300, 2))
    labels = random.random(300) < ndtr(2 * np.sin(2 * x[:, 0]))
    classifier = gp.GP(1.0 * gp.RBF([3.0, 3.0])).classify(x, labels)
    first, second = classifier.latent.prior.hyperparameters["rbf.lengthscale"]
    assert second > 4 * first
    assert np.abs(classifier.probability(new) - ndtr(2 * np.sin(2 * new[:, 0]))).mean() < 0.05


def test_classes_that_separate_perfectly_or_never_differ_work():
    x = np.linspace(-1, 1, 30)
    prior = gp.GP(1.0 * gp.RBF(1.0))
    np.testing.assert_allclose(prior.classify(x, x > 0).probability([-0.7, 0.7]), [0, 1], atol=0.03)
    assert prior.classify(x, x < 9).probability([0.2]) > 0.9
