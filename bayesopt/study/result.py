"""What one experiment measured, checked against its study."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space.values import as_finite, require_known

if TYPE_CHECKING:
    from bayesopt.study.definition import Definition


@dataclass(frozen=True)
class Result:
    metrics: dict[str, float]
    stderr: dict[str, float] = field(default_factory=dict)
    gradient: dict[str, float] = field(default_factory=dict)
    residuals: tuple[float, ...] = ()
    failure: str = ""  # set if an objective was NaN or infinite

    @classmethod
    def of(
        cls,
        definition: "Definition",
        values: Mapping[str, float | None],
        stderr: Mapping[str, float],
        gradient: Mapping[str, float],
        residuals: Sequence[float] = (),
    ) -> "Result":
        """None stands for a metric that was not measured, as does NaN or an infinity unless it is a target."""
        require_known(values, definition.metrics, "metric")
        if residuals:
            with about("residuals"):
                values = {**values, **_mean_square(definition, residuals, values)}
        for metric in definition.targets:
            if not math.isfinite(value := values.get(metric) or 0):
                return cls({}, failure=f"{metric} was {value}")
        for metric in definition.required_metrics:
            if metric not in values:
                remedy = "give None, or NAME= in a command, if it was not measured"
                raise InvalidArgument(f"metric {shown(metric)} is missing; {remedy}")
        given = {name: number for name in definition.metrics if (number := values.get(name)) is not None}
        metrics = _finite({name: value for name, value in given.items() if math.isfinite(value)}, "metric")
        if not metrics:
            raise InvalidArgument(f"no value for {shown(definition.metrics[0])}; fail or cancel a trial with no result")
        if metrics.get(definition.cost or "", 1) <= 0:
            raise InvalidArgument(f"metric {shown(definition.cost)} is a cost, and must be above 0")
        return cls(metrics, _as_stderr(stderr, metrics), _as_gradient(gradient, definition), tuple(residuals))


def _mean_square(
    definition: "Definition", residuals: Sequence[float], values: Mapping[str, float | None]
) -> dict[str, float]:
    limits.require(len(residuals), limits.RESIDUALS, "residuals")
    if not definition.takes_residuals:
        raise InvalidArgument("they need a study that minimizes one metric, their mean square, and has no fidelity")
    (metric,) = definition.minimize
    mean_square = sum(residual * residual for residual in residuals) / len(residuals)
    given = values.get(metric)
    if given is not None and math.isfinite(mean_square) and not math.isclose(given, mean_square, rel_tol=1e-4):
        raise InvalidArgument(
            f"their mean square is {mean_square:.6g}, but {shown(metric)} is {given:.6g}; leave it out"
        )
    return {metric: math.inf if mean_square > limits.MAGNITUDE else mean_square}


def _finite(values: Mapping[str, object], what: str) -> dict[str, float]:
    checked = {}
    for name, value in values.items():
        with about(what, name):
            checked[name] = as_finite(value)
    return checked


def _as_stderr(stderr: Mapping[str, float], metrics: Mapping[str, float]) -> dict[str, float]:
    for metric, value in stderr.items():
        if metric not in metrics or value < 0:
            raise InvalidArgument(f"stderr of {shown(metric)}: must be 0 or more, for a metric that was measured")
    return _finite(stderr, "stderr of")


def _as_gradient(gradient: Mapping[str, float], definition: "Definition") -> dict[str, float]:
    if gradient and len(definition.targets) > 1:
        raise InvalidArgument("gradient: needs a study with one objective")
    require_known(gradient, definition.space, "parameter in the gradient")
    for name in gradient:
        if not definition.space[name].is_real:
            raise InvalidArgument(f"gradient by {shown(name)}: only a Float has a derivative")
    return _finite(gradient, "gradient by")
