"""The prior on a surrogate's hyperparameters.

Each one is a fixed function of standard normal scores, so a sample is a row of scores and their prior is N(0, I).
The figures were chosen on tuning runs, reaction tables and lab processes; docs/algorithm.md says how.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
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
_LOG_DESCRIPTOR_WEIGHT = (0.0, 2.5, 1.5)  # the mean, a standard deviation that all share, and each one's own
_PREVIEW_GAIN = 0.5  # the scale of a heavy-tailed prior
_LOG_PREVIEW = ((-1.5, 1.5), (-2.5, 1.5), (0.4, 0.4))  # the mean and standard deviation for bias, drift and power
_STRONGEST_BEND = 12.0  # already a cliff, and far from overflowing
SHARED = len(Shared._fields)  # the number of scores that come first in every sample


class PreviewBias(NamedTuple):
    """How a preview differs from the real thing at a shortfall of 1, each (s, 1)."""

    gain: Array  # it shows the real function times 1 + gain
    bias: Array  # the variance of a second function that is added, beside the real one's
    drift: Array  # and of a third, which wanders from one shortfall to the next
    power: Array  # all of that grows as the shortfall to this power


class Hyperparameters(NamedTuple):
    shared: Shared
    relevance: Array  # (s, d): each parameter's share in the distances and the main effects
    bends: Array  # (s, lines): positive stretches the top of an axis, and negative the bottom
    older: Array  # (s, shapes): the variance of each one's weight
    descriptors: Array  # (s, coordinates): each one's weight, beside 1 for its category's plain identity
    preview: PreviewBias | None


@dataclass(frozen=True)
class HyperPrior:
    encoding: Encoding
    shapes: int  # the number of basis functions that older studies give
    has_previews: bool = False
    is_for_answers: bool = False

    @property
    def size(self) -> int:
        """The number of scores in a sample."""
        return int(self._blocks[-1].stop)

    def hyperparameters(self, scores: Array) -> Hyperparameters:
        of_shared, of_relevance, of_bends, of_older, of_descriptors, of_preview = (scores[:, b] for b in self._blocks)
        means, stds = self._log_normals
        shared = Shared(*_columns(np.exp(means + stds * of_shared)))
        relevance = np.exp(2 * shared.relevance_spread * of_relevance)
        relevance /= relevance @ self.encoding.activity[:, None]  # those that are active at a point total about 1
        bends = _STRONGEST_BEND * np.tanh(shared.bend_spread * of_bends / _STRONGEST_BEND)
        preview = _preview(of_preview) if self.has_previews else None
        return Hyperparameters(shared, relevance, bends, _older(of_older), _descriptors(of_descriptors), preview)

    @cached_property
    def _blocks(self) -> list[slice]:
        """Where each field of Hyperparameters has its scores."""
        encoding = self.encoding
        descriptors = len(encoding.described) + 1 if len(encoding.described) else 0  # one more that they share
        previews = len(PreviewBias._fields) if self.has_previews else 0
        sizes = [SHARED, encoding.dimensions, len(encoding.lines), self.shapes, descriptors, previews]
        return [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]

    @cached_property
    def _log_normals(self) -> Array:
        """(2, shared): the means and the standard deviations."""
        by_name = dict(_LOG_NORMALS)
        if self.is_for_answers:
            by_name |= _FOR_ANSWERS if self.encoding.is_smooth.any() else _FOR_ANSWERS_ON_CHOICES
        return np.array([by_name[name] for name in Shared._fields]).T


def _older(scores: Array) -> Array:
    """The first shape is what the older studies have in common. The others together get about as much variance."""
    if not scores.size:
        return scores
    mean, std = _LOG_OLDER_VARIANCE
    variances: Array = np.exp(mean + std * scores)
    variances[:, 1:] /= scores.shape[1]
    return variances


def _descriptors(scores: Array) -> Array:
    """The first score says how far descriptors matter at all."""
    if not scores.size:
        return scores
    mean, common_std, own_std = _LOG_DESCRIPTOR_WEIGHT
    return np.asarray(np.exp(mean + common_std * scores[:, :1] + own_std * scores[:, 1:]))


def _preview(scores: Array) -> PreviewBias:
    gain, others = scores[:, :1], scores[:, 1:]
    means, stds = np.transpose(_LOG_PREVIEW)
    return PreviewBias(_PREVIEW_GAIN * np.sinh(gain), *_columns(np.exp(means + stds * others)))


def _columns(table: Array) -> Array:
    """(s, k) -> k arrays of (s, 1)"""
    return table.T[:, :, None]
