"""Drawing hyperparameters from their posterior, by several Metropolis chains that step together.

A proposal redraws a few scores in part: new = √(1 - step²) old + step noise. That leaves their prior N(0, I) as it
is (it is the preconditioned Crank-Nicolson proposal), so the likelihood alone decides whether to accept.
"""

from collections.abc import Callable

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.surrogate.hyperprior import SHARED

_STEPS = (0.08, 1.0)  # drawn evenly on a log scale, since the results pin some scores far more tightly than others
_SHARED_MOVES = 0.7  # the shared scores moved in one proposal, on average
_OWN_MOVES = 1.3  # and of the parameters' own scores, or
_OWN_SHARE = 0.05  # this share of them, if that is more
_HOPELESS = 12.0  # a chain this far behind the best in log posterior is stuck in a poor mode


def advance(log_likelihoods: Callable[[Array], Array], scores: Array, steps: int, random: np.random.Generator) -> Array:
    """The chains' (s, size) scores after so many steps, the most probable first."""
    chains, size = scores.shape
    current = log_likelihoods(scores)
    sizes = log_uniform(*_STEPS, (steps, chains, 1), random)
    thresholds = -random.exponential(size=(steps, chains))
    for step, threshold in zip(sizes, thresholds, strict=True):
        redrawn = np.sqrt(1 - step**2) * scores + step * random.standard_normal(scores.shape)
        proposal = np.where(_moving(chains, size, random), redrawn, scores)
        proposed = log_likelihoods(proposal)
        is_accepted = proposed - current > threshold
        scores = np.where(is_accepted[:, None], proposal, scores)
        current = np.where(is_accepted, proposed, current)
    order = np.argsort(-current, kind="stable")
    return scores[np.where(current[order] > current.max() - _HOPELESS - size / 4, order, order[0])]


def log_uniform(low: float, high: float, shape: tuple[int, ...], random: np.random.Generator) -> Array:
    return np.asarray(low * (high / low) ** random.random(shape))


def _moving(chains: int, size: int, random: np.random.Generator) -> Array:
    """Which scores each chain moves: at least one."""
    own = max(_OWN_MOVES / (size - SHARED), _OWN_SHARE)
    chances = np.where(np.arange(size) < SHARED, _SHARED_MOVES / SHARED, own)
    draws = random.random((chains, size)) / chances
    return np.asarray(draws <= np.maximum(draws.min(axis=1, keepdims=True), 1))
