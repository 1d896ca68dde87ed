"""The covariance between points, under each of s samples of the hyperparameters at once.

    k = joint + rough + main effects + bowl + older studies + constant

The joint part is a rational quadratic over all parameters. It learns a parameter's effect anew in each region, so
the other parts carry what holds everywhere. They are weighted sums of basis functions: a cubic for each number, a
level for each choice, one bowl, and the shape of each older study. Real responses often level off, so each number's
axis is first bent by a monotone curve. The rough part is the joint one at a far shorter scale: detail that looks like
noise but belongs to the function.

A preview is a multiple of the real function, plus functions of the same kind that grow with its shortfall.

r²      the squared distance between two points in lengthscales, with each parameter weighted by its relevance
joint   (1 + decay r²)⁻²
bent    a line after its curve, from -1/2 to 1/2 within the frame: (s, lines, m)
basis   functions whose products, summed, give all the parts but the joint, the rough and the choices' levels

The work is split by what it depends on: `Inputs` on the points alone, `Kernel` on the samples alone, and an
`Embedding` on both. Every step of a chain builds a kernel and calls it, so NumPy calls are kept few.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.hyperprior import Hyperparameters

_CONSTANT = 4.0  # the variance of the mean; wide, since the results gather where the function is unusually low
_DECAY = 1.05  # the correlation is about 1/4 at one lengthscale
_ROUGH_DECAY = 400.0  # the rough part's lengthscale is a twentieth of the joint one's
_CHOICE_DISTANCE = 0.2  # squared, between any two choices, where an axis has a length of 1
_CHOICE_EFFECT = 3.5  # choices differ more on their own than numbers do
_DESCRIBED_CURVE = 3.0  # brings a descriptor's square to about its own size
_CUBIC = 0.7  # shrinks the cubic term further
_REACH = 0.2  # so far outside its frame an axis stops bending and its curves go flat, or one result would set them
_FARTHEST = 10.0  # results still farther outside are all alike
_NARROWEST = 1e-4  # of a frame, so that replicates of one point still have a scale
_LEAST_BEND = 1e-6  # as good as straight; at 0 the curve is 0 / 0
_STRAYS = 0.05  # the share of the results that may lie outside the frame on each side

# These give the Legendre polynomials u, u² - 1/12 and u³ - 3u/20 a variance of 1 for u uniform from -1/2 to 1/2.
_LINEAR_NORM = 12**0.5
_QUADRATIC_NORM = 180**0.5
_CUBIC_NORM = 2800**0.5


class Frame(NamedTuple):
    """The stretch of each line that the curves span: its bounds, or more if many results lie outside them."""

    low: Array | float = -0.5
    width: Array | float = 1.0

    @classmethod
    def around(cls, lines: Array) -> "Frame":
        """For the (n, lines) results of a whole study."""
        if (np.abs(lines) <= 0.5 + _REACH).all():
            return cls()
        low, high = np.quantile(lines.clip(-_FARTHEST, _FARTHEST), [_STRAYS, 1 - _STRAYS], axis=0, method="nearest")
        low, high = np.minimum(low, -0.5), np.maximum(high, 0.5)
        return cls(low, high - low)

    @classmethod
    def tight(cls, lines: Array) -> "Frame":
        """A cube just around these, for a model of one neighbourhood."""
        width = max(np.ptp(lines, axis=0).mean(), _NARROWEST) if lines.size else 1.0
        return cls(lines.mean(axis=0) - width / 2, width)


@dataclass(frozen=True)
class Inputs:
    """m points, with all that the kernel needs of them and that no hyperparameter changes."""

    lines: Array  # (m, lines): from 0 to 1 within the frame, and clipped to the reach
    beyond: Array  # (m, lines): what that clipping took off
    circles: Array  # (m, 2 circles)
    choices: Array  # (m, categories): a number for each choice
    descriptions: Array  # (m, descriptions)
    shortfalls: Array  # (m,)
    fixed_basis: Array  # (m, 2 + shapes): 1, the bowl, and the targets that older studies predict

    @classmethod
    def of(cls, encoding: Encoding, frame: Frame, units: Array, shortfalls: Array, older: Array) -> "Inputs":
        unclipped = (encoding.along_lines(units) - frame.low) / frame.width
        lines = unclipped.clip(-_REACH, 1 + _REACH)
        beyond = (unclipped - lines).clip(-_FARTHEST, _FARTHEST)
        bowl = 12 / max(lines.shape[1], 2) * ((lines - 0.5) ** 2).sum(axis=1, keepdims=True)  # it averages 1
        fixed_basis = np.concatenate([np.ones((len(units), 1)), bowl, older], axis=1)
        circles = encoding.around_circles(units)
        choices = encoding.choices(units)
        return cls(lines, beyond, circles, choices, encoding.descriptions(choices), shortfalls, fixed_basis)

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
        distance_weights = _DECAY * relevance / shared.lengthscale**2  # (s, d)
        effects = shared.effects * relevance  # (s, d): the variance of each parameter's main effect
        numeric = encoding.owners[: encoding.numeric_features]
        curvature = shared.curvature
        self._bends = np.where(np.abs(bends) < _LEAST_BEND, _LEAST_BEND, bends)[:, :, None]

        # A category's weight is split between its choices' identities and their descriptors.
        identities = 1 / (1 + descriptors @ encoding.described_shares)
        descriptors = descriptors * identities[:, encoding.described]
        choice_distances = _CHOICE_DISTANCE * distance_weights[:, encoding.categories]
        choice_effects = _CHOICE_EFFECT * effects[:, encoding.categories]
        self._choice_distances = choice_distances * identities
        self._choice_effects = choice_effects * identities

        # Each basis function's standard deviation, in the order in which `embed` lists them.
        linear = np.sqrt(effects[:, numeric] / (1 + curvature**2 + _CUBIC**2 * curvature**4))
        quadratic = linear[:, : len(encoding.lines)] * curvature
        described = np.sqrt(2 * choice_effects[:, encoding.described] * descriptors)
        fixed = np.sqrt(np.hstack([np.full_like(curvature, _CONSTANT), shared.bowl, older]))
        basis_stds = [
            _LINEAR_NORM * linear,
            _QUADRATIC_NORM * quadratic,
            _CUBIC_NORM * _CUBIC * quadratic * curvature,
            described,
            _DESCRIBED_CURVE * described * curvature,
            fixed,
        ]
        self._basis_stds = np.hstack(basis_stds)[:, :, None]

        squared_scales = [distance_weights[:, numeric], choice_distances[:, encoding.described] * descriptors]
        self._scales = np.sqrt(np.hstack(squared_scales))[:, :, None]
        self._offset = 1 + self._choice_distances.sum(axis=1, keepdims=True)  # matching choices take theirs off
        self._rough_variance = shared.scatter - shared.noise
        self._stationary_variance = 1 + self._rough_variance + self._choice_effects.sum(axis=1, keepdims=True)

    def embed(self, inputs: Inputs) -> Embedding:
        bent = np.expm1(self._bends * inputs.lines.T) / np.expm1(self._bends) - 0.5
        samples, _, points = bent.shape
        circles = inputs.circles.T[None].repeat(samples, axis=0)
        descriptions = inputs.descriptions.T[None].repeat(samples, axis=0)
        ones = np.ones((samples, 1, points))
        positions = self._scales * np.concatenate([bent + inputs.beyond.T, circles, descriptions], axis=1)
        positions = np.concatenate([positions, (positions * positions).sum(axis=1, keepdims=True), ones], axis=1)

        squares = bent * bent
        quadratic = squares - 1 / 12
        cubic = (squares - 3 / 20) * bent
        fixed = inputs.fixed_basis.T[None].repeat(samples, axis=0)
        functions = [bent, circles, quadratic, cubic, descriptions, descriptions**2, fixed]
        basis = self._basis_stds * np.concatenate(functions, axis=1)
        shortfalls = (inputs.shortfalls**self._preview.power)[:, None] if self._preview else ones[:, :0]
        return Embedding(positions, basis, shortfalls)

    def between(self, a: Embedding, b: Embedding, matches: Array) -> Array:
        """(s, m, n). `matches` is that of the two sets of inputs."""
        # Each pass over the whole stack costs as much as a matrix product. So the work is done in place, and one
        # product gives -2 a · b + |b|² + (|a|² + offset), from the last two rows of the positions.
        left = -2 * a.positions
        left[:, -2] = 1
        left[:, -1] = a.positions[:, -2] + self._offset
        base = left.mT @ b.positions  # 1 + decay r², as if all choices differed
        K = a.basis.mT.copy() @ b.basis  # the copy keeps NumPy off its slow path for a matrix times itself
        if len(matches):
            flat = matches.reshape(len(matches), -1)
            base -= (self._choice_distances @ flat).reshape(base.shape)
            K += (self._choice_effects @ flat).reshape(base.shape)
        if self._rough_variance.any():
            K += self._rough_variance[:, :, None] / np.square(1 + _ROUGH_DECAY * (base - 1))
        base *= base
        K += np.reciprocal(base, out=base)  # the joint part
        return self._across_shortfalls(K, a.shortfalls.mT, b.shortfalls)

    def diagonal(self, a: Embedding, b: Embedding | None = None) -> Array:
        """(s, m). `b` is the same points at other shortfalls."""
        real = self._stationary_variance + (a.basis * a.basis).sum(axis=1)
        return self._across_shortfalls(real[:, None], a.shortfalls, (b or a).shortfalls)[:, 0]

    def _across_shortfalls(self, real: Array, a: Array, b: Array) -> Array:
        """From the real function's covariance to that of previews at these shortfalls."""
        if self._preview is None:
            return real
        gain, bias, drift, _ = (each[:, :, None] for each in self._preview)
        factor = (1 + gain * a) * (1 + gain * b) + bias * a * b + drift * np.minimum(a, b)
        return np.asarray(real * factor + _CONSTANT * a * b)  # the last term lets previews have a level of their own
