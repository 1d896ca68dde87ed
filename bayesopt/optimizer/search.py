"""Finding the point of greatest expected improvement."""

import numpy as np
from scipy.optimize import fmin_l_bfgs_b
from scipy.spatial.distance import cdist

from bayesopt import gp
from bayesopt.gp.arrays import Array
from bayesopt.gp.improvement import log_expected_improvement
from bayesopt.optimizer.batch import Batch
from bayesopt.study import Origin
from bayesopt.surrogate.model import Model


def take_one(batch: Batch, model: Model) -> bool:
    encoding, posterior, random = model.encoding, model.posterior, batch.random()
    d = encoding.dimensions
    believed = posterior.moments(posterior.x)[0]
    leaders = model.units[np.argsort(believed)[:3]]
    best = believed.min()
    if len(batch.pending):
        x = encoding.features(batch.pending)
        expected = posterior.moments(x)[0]
        best = min(best, expected.min())
        noise = np.append(np.full(len(posterior.x), posterior.prior.noise), np.full(len(x), 1e-8))
        posterior = gp.Posterior.of(
            posterior.prior, np.vstack([posterior.x, x]), np.append(posterior.y, expected), noise=noise
        )
    is_local = batch.number % 2 == 0
    doubt = 0.25 if is_local else 1.0
    shape = np.ones(d)
    if len(encoding.numeric):
        lengths = model.lengthscales[encoding.numeric]
        shape[encoding.numeric] = lengths / np.exp(np.log(lengths).mean())
    radius = np.where(encoding.is_category, 1, np.maximum(0.15 * shape, 1.01 / encoding.levels)) if is_local else 1
    low, high = np.maximum(leaders[0] - radius, 0), np.minimum(leaders[0] + radius, 1)

    def value(units: Array) -> Array:
        mean, variance, _ = posterior.moments(encoding.features(units))
        return np.where(batch.is_new(units), log_expected_improvement(mean, doubt * variance, best)[0], -np.inf)

    def near(centres: Array, scales: Array) -> Array:
        moves = random.random(centres.shape) < random.choice([1, 0.5, 1.5 / d], (len(centres), 1))
        moved = centres + moves * ~encoding.is_category * random.standard_normal(centres.shape) * scales * shape
        jumps = (
            random.random(centres.shape) < np.where(encoding.is_category, 1.2, 0.5 * np.isfinite(encoding.levels)) / d
        )
        return encoding.snap(np.clip(np.where(jumps, random.random(centres.shape), moved), low, high))

    scales = np.exp(random.uniform(np.log(0.002), np.log(0.4), (192, 1)))
    candidates = np.vstack(
        [encoding.snap(random.uniform(low, high, (128, d))), near(random.choice(leaders, 192), scales)]
    )
    values = value(candidates)
    for _ in range(2 if np.isfinite(encoding.levels).any() else 0):
        more = near(random.choice(candidates[np.argsort(-values)[:4]], 96), np.array(0.08))
        candidates, values = np.vstack([candidates, more]), np.append(values, value(more))
    free = encoding.is_smooth
    if free.any():
        starts = candidates[np.argsort(-values)[:3]]
        spacing = np.sort(cdist(starts[:, free] / shape[free], model.units[:, free] / shape[free]))[:, :3][:, -1:]
        unit = np.clip(spacing, 1e-4, 0.3) * shape[free] / 2

        def objective(flat: Array) -> tuple[float, Array]:
            starts[:, free] = flat.reshape(unit.shape) * unit
            mean, variance, pullback = posterior.moments(encoding.features(starts))
            values, by_mean, by_variance = log_expected_improvement(mean, doubt * variance, best)
            gradient = pullback(by_mean, doubt * by_variance)[:, : len(encoding.numeric)] * encoding.stretch
            return -values.sum(), -(gradient[:, free[encoding.numeric]] * unit).ravel()

        bounds = list(zip((low[free] / unit).ravel(), (high[free] / unit).ravel(), strict=True))
        found = fmin_l_bfgs_b(objective, (starts[:, free] / unit).ravel(), bounds=bounds, maxfun=10, factr=1e11)[0]
        starts[:, free] = found.reshape(unit.shape) * unit
        polished = encoding.snap(starts)
        candidates, values = np.vstack([candidates, polished]), np.append(values, value(polished))
    return any(batch.take(candidates[i], Origin.MODEL) for i in np.argsort(-values) if values[i] > -np.inf)
