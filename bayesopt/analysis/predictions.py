"""What the model believes about given points."""

import numpy as np

from bayesopt.analysis.forecast import Forecast
from bayesopt.space import Params
from bayesopt.study import MetricDistribution, Prediction
from bayesopt.surrogate.history import History


def predict(history: History, points: list[Params]) -> list[Prediction]:
    """For every metric that has enough results."""
    definition = history.definition
    units = history.encoding.encode(points)
    metrics = [metric for metric in definition.metrics if history.results(metric).are_enough]
    by_metric: dict[str, list[MetricDistribution]] = {}
    is_beyond_data = np.zeros(len(points), dtype=bool)
    for metric in metrics or definition.targets:  # with none, the forecast raises an error that says so
        by_metric[metric], is_beyond = Forecast.of(history, metric).distributions(units)
        is_beyond_data |= is_beyond
    predictions = []
    for index, params in enumerate(points):
        at_point = {metric: distributions[index] for metric, distributions in by_metric.items()}
        is_outside = not definition.contains(params)
        is_extrapolating = is_outside or bool(is_beyond_data[index])
        predictions.append(Prediction(params, at_point, is_extrapolating, is_outside))
    return predictions
