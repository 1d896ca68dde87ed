"""The model's beliefs, in the user's units."""

from typing import Any

import numpy as np
from numpy.polynomial.hermite_e import hermegauss

from bayesopt.errors import Conflict, shown
from bayesopt.gp.arrays import Array
from bayesopt.space import Params
from bayesopt.study import Belief, Prediction
from bayesopt.study.prediction import SCORES
from bayesopt.surrogate import model
from bayesopt.surrogate.history import History

_NODES, _WEIGHTS = hermegauss(20)
_WEIGHTS /= _WEIGHTS.sum()


def predict(history: History, state: dict[str, Any], points: list[Params]) -> list[Prediction]:
    units = history.encoding.encode(points)
    beliefs = {metric: _beliefs(history, metric, state, units) for metric in history.definition.metrics}
    return [Prediction(params, {m: beliefs[m][i] for m in beliefs}) for i, params in enumerate(points)]


def _beliefs(history: History, metric: str, state: dict[str, Any], units: Array) -> list[Belief]:
    if np.count_nonzero(~np.isnan(history.losses(metric))) < 2:
        raise Conflict(f"a prediction needs at least 2 results for {shown(metric)}; tell or add some first")
    losses, sign = history.losses(metric), history.definition.sign(metric)
    rows = np.flatnonzero(~np.isnan(losses))
    fitted = model.fit(history.encoding, history.units[rows], losses[rows], state.get("main"), model.COLD_STEPS)
    centre, spread = fitted.posterior.predict(history.encoding.features(units))

    def at(scores: Array, std: Array) -> Array:
        return sign * fitted.warp.inverse(centre[:, None] + sign * std[:, None] * scores)

    nodes = at(_NODES, spread)
    mean = nodes @ _WEIGHTS
    std = np.hypot.reduce((nodes - mean[:, None]) * np.sqrt(_WEIGHTS), axis=1)  # squares could overflow
    true, measured = at(SCORES, spread), at(SCORES, np.sqrt(spread**2 + fitted.posterior.prior.noise))
    return [
        Belief(*fields) for fields in zip(mean.tolist(), std.tolist(), true.tolist(), measured.tolist(), strict=True)
    ]
