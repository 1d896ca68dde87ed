"""Checking the values of a result against their study."""

import math
from collections.abc import Mapping, Sequence

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space.values import as_finite, require_known
from bayesopt.study.definition import Definition
from bayesopt.study.result import Result

_MEAN_SQUARE_TOLERANCE = 1e-4  # relative; the user's own figure may be rounded, or in single precision


def checked_result(
    definition: Definition,
    values: Mapping[str, float | None],
    stderr: Mapping[str, float],
    gradient: Mapping[str, float],
    residuals: Sequence[float] = (),
) -> Result:
    """None means that a metric was not measured. So does NaN or an infinity, but in a target it fails the trial."""
    require_known(values, definition.metrics, "metric")
    if residuals:
        with about("residuals"):
            values = {**values, **_mean_square(definition, residuals, values)}
    for metric in definition.targets:
        value = values.get(metric)
        if value is not None and not math.isfinite(value):
            return Result({}, failure=f"{metric} was {value}")
    metrics = _as_metrics(values, definition)
    return Result(metrics, _as_stderr(stderr, metrics), _as_gradient(gradient, definition), tuple(residuals))


def _mean_square(
    definition: Definition, residuals: Sequence[float], values: Mapping[str, float | None]
) -> dict[str, float]:
    limits.require(len(residuals), limits.RESIDUALS, "residuals")
    if not definition.takes_residuals:
        raise InvalidArgument("they need a study that minimizes one metric, their mean square, and has no fidelity")
    (metric,) = definition.minimize
    mean_square = sum(residual * residual for residual in residuals) / len(residuals)
    if not math.isfinite(mean_square):
        return {metric: mean_square}
    given = values.get(metric)
    if given is not None and not math.isclose(given, mean_square, rel_tol=_MEAN_SQUARE_TOLERANCE):
        raise InvalidArgument(
            f"their mean square is {mean_square:.6g}, but {shown(metric)} is {given:.6g}; leave it out"
        )
    return {metric: math.inf if mean_square > limits.MAGNITUDE else mean_square}


def _as_metrics(values: Mapping[str, float | None], definition: Definition) -> dict[str, float]:
    """Those that were measured, in the order of the definition."""
    for metric in definition.required_metrics:
        if metric not in values:
            remedy = "give None, or NAME= in a command, if it was not measured"
            raise InvalidArgument(f"metric {shown(metric)} is missing; {remedy}")
    metrics = {}
    for metric in definition.metrics:
        value = values.get(metric)
        if value is not None and math.isfinite(value):
            metrics[metric] = _finite("metric", metric, value)
    if not metrics:
        raise InvalidArgument(f"no value for {shown(definition.metrics[0])}; fail or cancel a trial with no result")
    if definition.cost in metrics and metrics[definition.cost] <= 0:
        raise InvalidArgument(f"metric {shown(definition.cost)} is a cost, and must be above 0")
    return metrics


def _as_stderr(stderr: Mapping[str, float], metrics: Mapping[str, float]) -> dict[str, float]:
    if not stderr:
        return {}
    for metric, value in stderr.items():
        if metric not in metrics or value < 0:
            raise InvalidArgument(f"stderr of {shown(metric)}: must be 0 or more, for a metric that was measured")
    return {metric: _finite("stderr of", metric, value) for metric, value in stderr.items()}


def _as_gradient(gradient: Mapping[str, float], definition: Definition) -> dict[str, float]:
    if not gradient:
        return {}
    if len(definition.targets) > 1:
        raise InvalidArgument("gradient: needs a study with one objective")
    require_known(gradient, definition.space, "parameter in the gradient")
    for name in gradient:
        if not definition.space[name].is_real:
            raise InvalidArgument(f"gradient by {shown(name)}: only a Float has a derivative")
    return {name: _finite("gradient by", name, value) for name, value in gradient.items()}


def _finite(kind: str, name: str, value: float) -> float:
    try:
        return as_finite(value)
    except InvalidArgument as error:  # not `about`, which costs more than the check
        raise error.at(kind, name) from None
