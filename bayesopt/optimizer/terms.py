"""The factors of a point's worth, as logarithms.

Each score takes (models, points) means and variances, and gives its value and its derivatives by both.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr

from bayesopt.gp.arrays import Array
from bayesopt.gp.improvement import log_expected_improvement
from bayesopt.surrogate.model import Model

Score = Callable[[Array, Array], tuple[Array, Array, Array]]


class Term(NamedTuple):
    models: list[Model]
    score: Score


def improvement(best: float) -> Score:
    def score(means: Array, variances: Array) -> tuple[Array, Array, Array]:
        value, by_mean, by_variance = log_expected_improvement(means[0], variances[0], best)
        return value, by_mean[None], by_variance[None]

    return score


def doubting(score: Score, doubt: float) -> Score:
    """With the variance scaled."""

    def scaled(means: Array, variances: Array) -> tuple[Array, Array, Array]:
        value, by_mean, by_variance = score(means, doubt * variances)
        return value, by_mean, doubt * by_variance

    return scaled


def within(low: float, high: float, noise: float = 0.0, power: float = 1.0) -> Score:
    """The probability, to some power, of lying between two limits. One may be infinite."""

    def score(means: Array, variances: Array) -> tuple[Array, Array, Array]:
        variance = np.maximum(variances[0] + noise, 1e-16)
        z = np.clip((np.array([[low], [high]]) - means[0]) / np.sqrt(variance), -1e7, 1e7)
        # Differences are taken in the lower tail, where log_ndtr keeps its precision.
        lower, upper = log_ndtr(np.where(z.sum(axis=0) > 0, -z[::-1], z))
        value = upper + np.log(-np.expm1(np.minimum(lower - upper, -1e-12)))
        ratios = np.exp(np.minimum(-0.5 * z * z - value, 17)) / np.sqrt(2 * np.pi)
        by_mean = (ratios[0] - ratios[1]) / np.sqrt(variance)
        by_variance = np.diff(-z * ratios, axis=0) / (2 * variance)
        return power * value, power * by_mean[None], power * by_variance

    return score


def proportional(factor: float) -> Score:
    return lambda means, variances: (factor * means[0], np.full_like(means, factor), np.zeros_like(variances))


def cautious(deviations: float) -> Score:
    """Minus the mean, less so many standard deviations."""

    def score(means: Array, variances: Array) -> tuple[Array, Array, Array]:
        std = np.sqrt(np.maximum(variances, 1e-12))
        return -(means + deviations * std)[0], -np.ones_like(means), -deviations / (2 * std)

    return score
