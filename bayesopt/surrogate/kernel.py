"""The covariance between points, under each of s samples of the hyperparameters at once.

    k = joint + rough + main effects + bowl + older studies + constant

The joint part is a rational quadratic over all parameters. It learns a parameter's effect anew in each region, so
the other parts carry what holds everywhere. They are weighted sums of basis functions: a cubic for each number, a
level for each choice, one bowl, and the shape of each older study. Real responses often level off, so each number's
axis is first bent by a monotone curve. The rough part is the joint one at a far shorter scale: detail that looks like
noise but belongs to the function.

A preview is a multiple of the real thing, plus functions of the same kind that grow with its shortfall.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.hyperprior import Hyperparameters

_CONSTANT = 4.0  # the variance of the mean
_DECAY = 1.05  # joint = (1 + decay r²)⁻², where r² is a mean over the parameters in units of the lengthscale
_ROUGH_DECAY = 400.0  # the rough part's lengthscale is a twentieth of the joint one's
_CHOICE_DISTANCE = 0.2  # squared, between any two choices, where an axis has a length of 1
_CHOICE_EFFECT = 3.5  # choices differ more on their own than numbers do
_DESCRIBED_CURVE = 3.0  # brings a descriptor's square to about its own size
_CUBIC = 0.7  # shrinks the cubic term further
_REACH = 0.2  # so far outside its frame an axis stops bending and its curves go flat, or one result would set them
_FARTHEST = 10.0  # results still farther outside are all alike
_NARROWEST = 1e-4
_STRAYS = 0.05  # the share of the results that may lie outside the frame on each side


class Frame(NamedTuple):
    """The stretch of each line that the curves span: its bounds, or more if many results lie outside them."""

    low: Array | float = -0.5
    width: Array | float = 1.0

    @classmethod
    def around(cls, lines: Array) -> "Frame":
        if (np.abs(lines) <= 0.5 + _REACH).all():
            return cls()
        low, high = np.quantile(lines.clip(-_FARTHEST, _FARTHEST), [_STRAYS, 1 - _STRAYS], axis=0, method="nearest")
        low, high = np.minimum(low, -0.5), np.maximum(high, 0.5)
        return cls(low, high - low)

    @classmethod
    def tight(cls, lines: Array) -> "Frame":
        """A cube just around these."""
        width = max(np.ptp(lines, axis=0).mean(), _NARROWEST) if lines.size else 1.0
        return cls(lines.mean(axis=0) - width / 2, width)


@dataclass(frozen=True)
class Inputs:
    """m points, with all that the kernel needs of them and that no hyperparameter changes."""

    lines: Array  # (m, lines): from 0 to 1 within the frame, and clipped to the reach
    beyond: Array  # (m, lines): what that clipping took off
    circles: Array  # (m, 2 circles)
    choices: Array  # (m, categories): a number for each choice
    descriptions: Array  # (m, descriptors' coordinates)
    shortfalls: Array  # (m,)
    others: Array  # (m, 2 + older studies): 1, the bowl, and the targets that each older study predicts

    @classmethod
    def of(cls, encoding: Encoding, frame: Frame, units: Array, shortfalls: Array, older: Array) -> "Inputs":
        unclipped = (encoding.along_lines(units) - frame.low) / frame.width
        lines = unclipped.clip(-_REACH, 1 + _REACH)
        beyond = (unclipped - lines).clip(-_FARTHEST, _FARTHEST)
        bowl = 12 / max(lines.shape[1], 2) * ((lines - 0.5) ** 2).sum(axis=1, keepdims=True)  # it averages 1
        others = np.concatenate([np.ones((len(units), 1)), bowl, older], axis=1)
        circles, choices = encoding.around_circles(units), encoding.choices(units)
        return cls(lines, beyond, circles, choices, encoding.descriptions(choices), shortfalls, others)

    def matches(self, other: "Inputs") -> Array:
        """(categories, m, n): 1 where two points have the same choice."""
        return np.asarray(self.choices.T[:, :, None] == other.choices.T[:, None, :], dtype=float)


class Embedding(NamedTuple):
    """m points as each sample sees them. The points run along the last axis."""

    positions: Array  # (s, coordinates, m), in lengthscales; then rows for their squared length and for 1
    basis: Array  # (s, functions, m), each times the standard deviation of its weight
    shortfalls: Array  # (s, 1, m), each to its sample's power; empty without previews


class Kernel:
    def __init__(self, encoding: Encoding, hyperparameters: Hyperparameters) -> None:
        shared, relevance, bends, older, descriptors, self._preview = hyperparameters
        closeness = _DECAY * relevance / shared.lengthscale**2
        effects = shared.effects * relevance
        numeric = encoding.owners[: encoding.numeric_features]
        curvature = shared.curvature

        # A category's weight is split between its choices' identities and their descriptors.
        identities = 1 / (1 + descriptors @ encoding.described_shares)
        descriptors = descriptors * identities[:, encoding.described]
        choice_distances = _CHOICE_DISTANCE * closeness[:, encoding.categories]
        choice_effects = _CHOICE_EFFECT * effects[:, encoding.categories]

        # Each basis function's standard deviation. The numbers give Legendre's polynomials a variance of 1.
        slopes = np.sqrt(effects[:, numeric] / (1 + curvature**2 + _CUBIC**2 * curvature**4))
        curves = slopes[:, : len(encoding.lines)] * curvature
        polynomials = [12**0.5 * slopes, 180**0.5 * curves, 2800**0.5 * _CUBIC * curves * curvature]
        others = np.sqrt(np.hstack([np.full_like(curvature, _CONSTANT), shared.bowl, older]))
        described = np.sqrt(2 * choice_effects[:, encoding.described] * descriptors)
        self._weights = np.hstack([*polynomials, described, _DESCRIBED_CURVE * described * curvature, others])[
            :, :, None
        ]
        self._bends = np.where(np.abs(bends) < 1e-6, 1e-6, bends)[:, :, None]
        scales = [closeness[:, numeric], choice_distances[:, encoding.described] * descriptors]
        self._scales = np.sqrt(np.hstack(scales))[:, :, None]
        self._choice_distances = choice_distances * identities
        self._choice_effects = choice_effects * identities
        self._offset = 1 + self._choice_distances.sum(axis=1, keepdims=True)  # matching choices take theirs off
        self._rough_variance = shared.scatter - shared.noise
        self._least_variance = 1 + self._rough_variance + self._choice_effects.sum(axis=1, keepdims=True)

    def embed(self, inputs: Inputs) -> Embedding:
        bent = np.expm1(self._bends * inputs.lines.T) / np.expm1(self._bends) - 0.5
        samples, _, points = bent.shape
        circles = inputs.circles.T[None].repeat(samples, axis=0)
        descriptions = inputs.descriptions.T[None].repeat(samples, axis=0)
        ones = np.ones((samples, 1, points))
        positions = self._scales * np.concatenate([bent + inputs.beyond.T, circles, descriptions], axis=1)
        positions = np.concatenate([positions, (positions * positions).sum(axis=1, keepdims=True), ones], axis=1)

        # Legendre's polynomials.
        squares = bent * bent
        quadratic = squares - 1 / 12
        cubic = (squares - 3 / 20) * bent
        others = inputs.others.T[None].repeat(samples, axis=0)
        basis = self._weights * np.concatenate(
            [bent, circles, quadratic, cubic, descriptions, descriptions**2, others], axis=1
        )
        shortfalls = (inputs.shortfalls**self._preview.power)[:, None] if self._preview else ones[:, :0]
        return Embedding(positions, basis, shortfalls)

    def between(self, a: Embedding, b: Embedding, matches: Array) -> Array:
        """(s, m, n). `matches` is that of the two sets of inputs."""
        # 1 + |a - b|² as one matrix product, since each pass over the whole stack costs as much as the product.
        left = -2 * a.positions
        left[:, -2] = 1
        left[:, -1] = a.positions[:, -2] + self._offset
        distances = left.mT @ b.positions
        trends = a.basis.mT.copy() @ b.basis  # the copy keeps NumPy off its slow path for a matrix times itself
        if len(matches):
            flat = matches.reshape(len(matches), -1)
            distances -= (self._choice_distances @ flat).reshape(distances.shape)
            trends += (self._choice_effects @ flat).reshape(distances.shape)
        if self._rough_variance.any():
            trends += self._rough_variance[:, :, None] / np.square(1 + _ROUGH_DECAY * (distances - 1))
        distances *= distances
        trends += np.reciprocal(distances, out=distances)
        return self._across_shortfalls(trends, a.shortfalls.mT, b.shortfalls)

    def diagonal(self, a: Embedding, b: Embedding | None = None) -> Array:
        """(s, m). `b` is the same points at other shortfalls."""
        real = self._least_variance + (a.basis * a.basis).sum(axis=1)
        return self._across_shortfalls(real[:, None], a.shortfalls, (b or a).shortfalls)[:, 0]

    def _across_shortfalls(self, real: Array, a: Array, b: Array) -> Array:
        """From the covariance of the real thing to that of previews at these shortfalls."""
        if self._preview is None:
            return real
        gain, bias, drift, _ = (each[:, :, None] for each in self._preview)
        likeness = (1 + gain * a) * (1 + gain * b) + bias * a * b + drift * np.minimum(a, b)
        return np.asarray(real * likeness + _CONSTANT * a * b)
