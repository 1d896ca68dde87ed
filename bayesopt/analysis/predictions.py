"""What the model believes about given points."""

import numpy as np

from bayesopt.analysis.forecast import Forecast
from bayesopt.space import Params
from bayesopt.study import MetricDistribution, Prediction
from bayesopt.surrogate.history import History


def predict(history: History, points: list[Params]) -> list[Prediction]:
    """For every metric that has results enough."""
    definition, units = history.definition, history.encoding.encode(points)
    metrics = [metric for metric in definition.metrics if history.results(metric).are_enough]
    by_point: list[dict[str, MetricDistribution]] = [{} for _ in points]
    is_beyond_data = np.zeros(len(points), dtype=bool)
    for metric in metrics or definition.targets:
        distributions, is_beyond = Forecast.of(history, metric).distributions(units)
        is_beyond_data |= is_beyond
        for own, distribution in zip(by_point, distributions, strict=True):
            own[metric] = distribution
    predictions = []
    for params, own, is_unreached in zip(points, by_point, is_beyond_data.tolist(), strict=True):
        is_outside = not definition.contains(params)
        predictions.append(Prediction(params, own, is_unreached or is_outside, is_outside))
    return predictions
