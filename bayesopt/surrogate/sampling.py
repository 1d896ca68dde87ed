"""Drawing hyperparameters from their posterior, by several Metropolis chains that step together.

A proposal redraws a few scores in part: new = √(1 - step²) old + step noise. That leaves their prior N(0, I) as it
is (it is the preconditioned Crank-Nicolson proposal), so the likelihood alone decides whether to accept.
"""

from collections.abc import Callable

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.surrogate.hyperprior import SHARED

_STEPS = (0.08, 1.0)  # drawn evenly on a log scale, since the results pin some scores far more tightly than others
# A proposal that moves many scores is seldom accepted, so each moves about two.
_SHARED_MOVES = 0.7  # of the shared scores, on average
_OWN_MOVES = 1.3  # of the others
_OWN_SHARE = 0.05  # but at least this share of the others, or with many parameters most would never move
# A chain so far behind the best in log likelihood is stuck in a poor mode. More scores spread sound chains wider.
_HOPELESS = 12.0
_HOPELESS_PER_SCORE = 0.25


def advance(log_likelihoods: Callable[[Array], Array], scores: Array, steps: int, random: np.random.Generator) -> Array:
    """The chains' (s, size) scores after so many steps, the most likely first. The best replaces any that is stuck."""
    chains, size = scores.shape
    current = log_likelihoods(scores)
    step_sizes = log_uniform(*_STEPS, (steps, chains, 1), random)
    thresholds = -random.exponential(size=(steps, chains))  # the logarithms of uniform draws
    for step, threshold in zip(step_sizes, thresholds, strict=True):
        redrawn = np.sqrt(1 - step**2) * scores + step * random.standard_normal(scores.shape)
        proposal = np.where(_moving(chains, size, random), redrawn, scores)
        proposed = log_likelihoods(proposal)
        is_accepted = proposed - current > threshold
        scores = np.where(is_accepted[:, None], proposal, scores)
        current = np.where(is_accepted, proposed, current)
    order = np.argsort(-current, kind="stable")
    is_sound = current[order] > current.max() - _HOPELESS - _HOPELESS_PER_SCORE * size
    return scores[np.where(is_sound, order, order[0])]


def log_uniform(low: float, high: float, shape: tuple[int, ...], random: np.random.Generator) -> Array:
    return np.asarray(low * (high / low) ** random.random(shape))


def _moving(chains: int, size: int, random: np.random.Generator) -> Array:
    """Which scores each chain moves: at least one."""
    own = max(_OWN_MOVES / (size - SHARED), _OWN_SHARE)
    chances = np.where(np.arange(size) < SHARED, _SHARED_MOVES / SHARED, own)
    draws = random.random((chains, size)) / chances  # a score moves if its draw is at most 1, or is the least
    return np.asarray(draws <= np.maximum(draws.min(axis=1, keepdims=True), 1))
