"""One metric of a study as a fitted Gaussian process."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from bayesopt import gp
from bayesopt.gp import linalg
from bayesopt.gp.arrays import Array
from bayesopt.gp.fitting import Fit
from bayesopt.gp.observations import Observations, differences
from bayesopt.surrogate import hyperprior
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.results import Results
from bayesopt.surrogate.warp import Warp, Warps

Memory = dict[str, Any]  # what one fit passes to the next, as JSON
COLD_STEPS = 12
_TOLERANCE = 0.015
_PENDING_NOISE = 1e-8
_DERIVATIVES = 160  # the most that a model takes in, from its best results
_DERIVATIVE_STEP = 1e-3
_DERIVATIVE_NOISE = 25.0  # relative to that of a value


@dataclass(frozen=True)
class Model:
    encoding: Encoding
    warp: Warp
    posterior: gp.Posterior  # over warped losses; this study's own values are its first observations
    memory: Memory

    def inputs(self, features: Array) -> Array:
        """With the column that marks this study, if the model also holds older ones."""
        is_joint = self.posterior.data.points.shape[1] > features.shape[1]
        return gp.at_output(features, 0) if is_joint else features

    def moments(self, features: Array) -> tuple[Array, Array, Callable[[Array, Array], Array]]:
        return self.posterior.moments(self.inputs(features))

    def believed(self) -> Array:
        """The posterior mean at each observation."""
        data = self.posterior.data
        return data.values - data.noise(self.posterior.prior.noise) * self.posterior.weights

    def expecting(self, features: Array, gloom: Array | float = 0.0, least: Array | float = -np.inf) -> "Model":
        """As if these points had come back as predicted, or worse by so many deviations, and no better than `least`."""
        mean, variance, _ = self.moments(features)
        values = np.maximum(mean + gloom * np.sqrt(variance), least)
        guesses = Observations.of(self.inputs(features), values, _PENDING_NOISE, noise_share=0)
        return replace(self, posterior=gp.Posterior.of(self.posterior.prior, self.posterior.data.joined(guesses)))


def fit(encoding: Encoding, results: Results, memory: Memory | None, steps: int, may_warp: bool = True) -> Model:
    """Starts from the last fit's hyperparameters. With no steps it keeps them, and only takes in the results."""
    start = hyperprior.for_regression(encoding, len(results.older), results.is_mapped)
    evidence = Evidence(encoding, results)
    if memory is None or len(memory["theta"]) != len(start.belief.mean):
        memory, steps = {"theta": start.belief.mean, "warp": 0}, COLD_STEPS
    warp = memory["warp"] if may_warp else 0
    current = Fit(start.prior, [evidence.under(warp)], start.belief, np.array(memory["theta"]))
    for _ in range(2 if steps == COLD_STEPS else 1):  # from cold, the warp is chosen again with better lengthscales
        if steps and may_warp and (likeliest := evidence.likeliest_warp(current.posteriors[0])) != warp:
            warp, current = likeliest, Fit(start.prior, [evidence.under(likeliest)], start.belief, current.theta)
        current = current.improved(steps, _TOLERANCE)
    if steps == COLD_STEPS and warp:  # taking turns can settle on a poor pair, above all under noise
        plain = Fit(start.prior, [evidence.under(0)], start.belief, current.theta).improved(steps, _TOLERANCE)
        if plain.score + evidence.log_jacobians[0] > current.score + evidence.log_jacobians[warp]:
            warp, current = 0, plain
    memory = {"theta": current.theta.tolist(), "warp": warp}
    return Model(encoding, evidence.warps[warp], current.posteriors[0], memory)


def known_noise(results: Results, warp: Warp) -> Array:
    """The variance of each warped loss that its standard error implies."""
    variances = np.zeros(len(results.losses))
    if rows := list(results.stderr):
        variances[rows] = np.minimum(warp.slope(results.losses[rows]) * list(results.stderr.values()), 1e6) ** 2
    return variances


@lru_cache(maxsize=64)
def _warped_alone(encoding: Encoding, results: Results) -> Array:
    """An older study keeps the warp that suits it, so that it has no say in this study's."""
    return fit(encoding, results, None, COLD_STEPS).warp(results.losses)


class Evidence:
    """Results as a process observes them, under each of the warps: values, then derivatives, then older studies'."""

    def __init__(self, encoding: Encoding, results: Results) -> None:
        self.warps = Warps(results.losses)
        self._encoding, self._results = encoding, results
        self._parts = [Observations.of(self._inputs(results.units, 0), results.losses)]
        targets, self.log_jacobians = [self.warps.targets], self.warps.log_jacobians
        if results.gradients:
            rows, derivatives = self._derivatives()
            slopes = self.warps.slopes()[:, rows]
            self._parts.append(derivatives)
            targets.append(slopes * (derivatives.values / self.warps[0].unit))
            self.log_jacobians = self.log_jacobians + np.log(slopes).sum(axis=1)
        for output, older in enumerate(results.older, 1):
            self._parts.append(Observations.of(self._inputs(older.units, output), older.losses))
            targets.append(np.tile(_warped_alone(encoding, older), (len(self.log_jacobians), 1)))
        self._targets = np.hstack(targets)

    def under(self, warp: int) -> Observations:
        data = reduce(Observations.joined, self._parts)
        known = np.zeros(len(data.values))
        known[: len(self._results.losses)] = known_noise(self._results, self.warps[warp])
        return Observations(data.points, self._targets[warp], known, data.noise_share, data.mix)

    def likeliest_warp(self, posterior: gp.Posterior) -> int:
        """The one under which the losses are most probable, given this covariance at its best scale."""
        whitened = linalg.whiten(posterior.L, self._targets)
        log_scales = np.log(np.vecdot(whitened, whitened) + 1e-300) / 2
        return int(np.argmax(self.log_jacobians - len(posterior.L) * log_scales))

    def _inputs(self, units: Array, output: int) -> Array:
        features = self._encoding.features(units)
        return gp.at_output(features, output) if self._results.older else features

    def _derivatives(self) -> tuple[list[int], Observations]:
        results = self._results
        known = [
            (row, column)
            for row in sorted(results.gradients, key=lambda row: results.losses[row])
            for column in np.flatnonzero(np.isfinite(results.gradients[row]))
        ][:_DERIVATIVES]
        rows, values = [row for row, _ in known], np.array([results.gradients[row][column] for row, column in known])
        offsets = _DERIVATIVE_STEP * np.eye(self._encoding.dimensions)[[column for _, column in known]]
        units, mix = differences(results.units[rows], offsets)
        shares = np.full(len(rows), _DERIVATIVE_NOISE)
        return rows, Observations(self._inputs(units, 0), values, np.zeros(len(rows)), shares, mix)
