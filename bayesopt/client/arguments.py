"""Users' Python values as message fields. The service judges their meaning; here they only have to fit."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from google.protobuf.internal.containers import MessageMap

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space.values import as_float, as_integer, as_mapping, as_text, as_value
from bayesopt.study import Definition, Role, Trial
from bayesopt.v1 import access_pb2, space_pb2, study_pb2
from bayesopt.wire.space import write_value
from bayesopt.wire.study import ROLE_NUMBERS

Result = float | Mapping[str, Any] | None
RESIDUALS = "residuals"  # their name in a dict of results


def number(trial: Trial | int) -> int:
    with about("trial"):
        return trial.number if isinstance(trial, Trial) else as_integer(trial)


def text(field: str, value: object) -> str:
    with about(field):
        return "" if value is None else as_text(value, limits.NOTE_LENGTH)


def role(value: str | None, allowed: tuple[Role, ...]) -> access_pb2.Role | None:
    if value is None:
        return None
    if value not in allowed:
        raise InvalidArgument(f"role: expected {' or '.join(allowed)}, got {shown(value)}")
    message: access_pb2.Role = ROLE_NUMBERS[Role(value)]
    return message


def items(field: str, value: Any) -> Iterable[Any]:
    if hasattr(value, "columns"):  # a data frame would give its columns' names
        value = value.to_dict("records")
    if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
        raise InvalidArgument(f"{field}: expected a list, got {shown(value)}")
    return value


def names(field: str, value: str | Iterable[str] | None) -> tuple[str, ...]:
    if value is None:
        return ()
    listed = [value] if isinstance(value, str) else items(field, value)
    return tuple(text(field, name) for name in listed)


def put_params(message: MessageMap[str, space_pb2.Value], params: object) -> None:
    """NaN stands for None, as in a data frame, which holds it for an inactive parameter too."""
    for name, value in _as_dict(params, "parameters").items():
        is_blank = isinstance(value, float) and math.isnan(value)
        try:
            write_value(message[as_text(name, limits.NAME_LENGTH)], None if is_blank else as_value(value))
        except InvalidArgument as error:  # not `about`, which costs more than the rest
            raise error.at("parameter", name) from None


def params_of(params: object) -> dict[str, space_pb2.Value]:
    message = study_pb2.Point().params
    if params is not None:
        put_params(message, params)
    return dict(message)


def attrs_of(attrs: object) -> dict[str, space_pb2.Value]:
    if attrs is None:
        return {}
    messages = {}
    for name, value in _as_dict(attrs, "attrs").items():
        with about("attr", name):
            message = space_pb2.Value()
            messages[as_text(name, limits.NAME_LENGTH)] = message
            write_value(message, as_value(value))
    return messages


def result(
    definition: Definition,
    value: Result,
    stderr: Result | None = None,
    gradient: Mapping[str, float] | None = None,
    residuals: Iterable[float] | None = None,
) -> study_pb2.Result:
    if isinstance(value, Mapping) and RESIDUALS in value and RESIDUALS not in definition.metrics:
        value = dict(value)
        residuals = value.pop(RESIDUALS)
    has_only_residuals = value is None and residuals is not None
    metrics = {} if has_only_residuals else _numbers("metric", _by_metric(definition, value))
    return study_pb2.Result(
        residuals=None if residuals is None else residuals_of(residuals),
        metrics=_without_none(metrics),
        unmeasured=[metric for metric, measured in metrics.items() if measured is None],
        stderr=None if stderr is None else _without_none(_numbers("stderr of", _by_metric(definition, stderr))),
        gradient=None
        if gradient is None
        else _without_none(_numbers("gradient by", _as_dict(gradient, "derivatives"))),
    )


def residuals_of(value: Any) -> list[float]:
    """An array of any shape will do."""
    if hasattr(value, "to_numpy"):
        value = value.to_numpy()
    if hasattr(value, "ravel"):
        value = value.ravel().tolist()
    listed = list(items(RESIDUALS, value))
    with about(RESIDUALS):
        limits.require(len(listed), limits.RESIDUALS, RESIDUALS)
        if not listed:
            raise InvalidArgument("the list is empty")
        return list(map(as_float, listed))


def _as_dict(value: Any, what: str) -> Mapping[Any, Any]:
    """A row of a data frame will do."""
    return as_mapping(value.to_dict() if hasattr(value, "to_dict") else value, what)


def _by_metric(definition: Definition, value: Result) -> Mapping[str, object]:
    if hasattr(value, "keys"):
        return _as_dict(value, "metrics")
    if len(definition.targets) > 1:
        raise InvalidArgument(f"expected a dict with {shown(list(definition.required_metrics))}, got {shown(value)}")
    return {definition.targets[0]: value}


def _numbers(what: str, values: Mapping[str, object]) -> dict[str, float | None]:
    numbers = {}
    for name, value in values.items():
        with about(what, name):
            numbers[as_text(name, limits.NAME_LENGTH)] = None if value is None else as_float(value)
    return numbers


def _without_none(numbers: dict[str, float | None]) -> dict[str, float]:
    return {name: number for name, number in numbers.items() if number is not None}
