"""One metric of a study as a fitted Gaussian process."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesopt import gp
from bayesopt.gp import fitting, linalg
from bayesopt.gp.arrays import Array
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.history import History
from bayesopt.surrogate.warp import SHIFTS, Warp


@dataclass(frozen=True)
class Model:
    encoding: Encoding
    units: Array
    warp: Warp
    posterior: gp.Posterior
    lengthscales: Array
    state: dict[str, Any]


def fit(history: History, metric: str, state: dict[str, Any]) -> Model:
    encoding, losses = history.encoding, history.losses(metric)
    rows = np.flatnonzero(~np.isnan(losses))
    units, losses = history.units[rows], losses[rows]
    x, d = encoding.features(units), encoding.dimensions
    mean = np.concatenate([[0], np.where(encoding.is_category, 0, -1) + math.log(d) / 2, [0, -9]])
    spread = np.concatenate([[2], np.full(d, 0.5), [0.01, 4]])
    penalty = fitting.Penalty(mean, np.diag(spread**-2))
    prior = gp.GP(1.0 * gp.Matern(np.ones(d), groups=encoding.owners) + 1.0).with_theta(
        np.array(state.get("theta", mean))
    )
    warps = [Warp.of(losses, shift) for shift in SHIFTS]
    whitened = linalg.whiten(prior.condition(x, losses * 0).L, np.array([warp(losses) for warp in warps]))
    evidence = -len(x) / 2 * np.log((whitened**2).sum(axis=1) + 1e-300) + [w.log_slopes(losses).sum() for w in warps]
    warp = warps[evidence.argmax()]
    posterior = fitting.maximize(prior, x, warp(losses), penalty, steps=3 if state else 10, tolerance=0.03)
    theta = posterior.prior.theta
    return Model(encoding, units, warp, posterior, np.exp(theta[1 : d + 1]), {"theta": theta.tolist()})
