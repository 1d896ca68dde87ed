"""What is believed about a surrogate's hyperparameters before any result.

Each one is a fixed function of standard normal scores, so a sample is a row of scores and their prior is N(0, I).
The figures were chosen on tuning runs, reaction tables and lab processes; docs/algorithm.md says how.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.surrogate.encoding import Encoding


class Shared(NamedTuple):
    """The hyperparameters that concern the whole function, each (s, 1). All are log-normal.

    Variances are relative to that of the joint kernel.
    """

    lengthscale: Array  # of the joint kernel, over the space as a whole
    effects: Array  # the variance of all the main effects together
    curvature: Array  # a quadratic term's size beside the linear one's, and a cubic's beside the quadratic's
    bowl: Array  # the variance of a bowl around the middle of the space
    scatter: Array  # the variance that nothing smooth explains: noise, and the function's own roughness
    roughness: Array  # how many times the noise's variance the rough part has
    relevance_spread: Array  # how far parameters differ in what they matter
    bend_spread: Array  # how far their axes bend
    best_pole: Array  # how far beyond the best result the warp's pole lies; see warp.py
    worst_pole: Array

    @property
    def noise(self) -> Array:
        return self.scatter / (1 + self.roughness)


# The mean and the standard deviation of each one's logarithm.
_LOG_NORMALS = {
    "lengthscale": (-0.6, 0.7),
    "effects": (-1.2, 2.0),
    "curvature": (-1.2, 0.6),
    "bowl": (-0.8, 2.0),
    "scatter": (-7.5, 3.0),
    "roughness": (-np.inf, 0.0),
    "relevance_spread": (-0.6, 0.4),
    "bend_spread": (0.3, 0.7),
    "best_pole": (1.0, 2.0),
    "worst_pole": (1.4, 1.5),
}
# A search goes fastest by taking results as exact until they prove noisy. An answer must allow for noise at once.
_FOR_ANSWERS = {"scatter": (-2.7, 2.0), "roughness": (-1.5, 2.0)}
_FOR_ANSWERS_ON_CHOICES = _FOR_ANSWERS | {"roughness": (1.0, 2.0)}  # each combination of choices has its own quirks
_LOG_OLDER_VARIANCE = (1.0, 2.0)  # an older study may explain anything from none of this one to nearly all of it
_STRONGEST_BEND = 12.0  # already a cliff, and far from overflowing
SHARED = len(Shared._fields)


class Hyperparameters(NamedTuple):
    shared: Shared
    relevance: Array  # (s, d): each parameter's share in the distances and the main effects
    bends: Array  # (s, lines): positive stretches the top of an axis, and negative the bottom
    older: Array  # (s, older studies): the variance of each one's weight


@dataclass(frozen=True)
class HyperPrior:
    encoding: Encoding
    older_studies: int
    is_for_answers: bool = False

    @property
    def size(self) -> int:
        """The number of scores in a sample: the shared ones, then relevances, bends and older studies."""
        return SHARED + self.encoding.dimensions + len(self.encoding.lines) + self.older_studies

    def hyperparameters(self, scores: Array) -> Hyperparameters:
        bends_start = SHARED + self.encoding.dimensions
        older_start = bends_start + len(self.encoding.lines)
        means, stds = self._log_normals
        shared = Shared(*np.exp(means + stds * scores[:, :SHARED]).T[:, :, None])
        relevance = np.exp(2 * shared.relevance_spread * scores[:, SHARED:bends_start])
        relevance /= relevance @ self.encoding.activity[:, None]  # those that are active at a point total about 1
        bends = _STRONGEST_BEND * np.tanh(shared.bend_spread * scores[:, bends_start:older_start] / _STRONGEST_BEND)
        mean, std = _LOG_OLDER_VARIANCE
        older = np.exp(mean + std * scores[:, older_start:]) / max(self.older_studies, 1)
        return Hyperparameters(shared, relevance, bends, older)

    @cached_property
    def _log_normals(self) -> Array:
        """(2, shared): the means and the standard deviations."""
        by_name = dict(_LOG_NORMALS)
        if self.is_for_answers:
            by_name |= _FOR_ANSWERS if self.encoding.is_smooth.any() else _FOR_ANSWERS_ON_CHOICES
        return np.array([by_name[name] for name in Shared._fields]).T
