"""Users' Python values as message fields. The service judges their meaning; here they only have to fit."""

from collections.abc import Iterable, Mapping
from typing import Any

from google.protobuf.internal.containers import MessageMap

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space.values import as_float, as_integer, as_mapping, as_text, as_value, require_known
from bayesopt.study import Definition, Trial
from bayesopt.v1 import space_pb2, study_pb2
from bayesopt.wire.space import write_value
from bayesopt.wire.study import result_message

Result = float | Mapping[str, float | None]


def number(trial: Trial | int) -> int:
    with about("trial"):
        return trial.number if isinstance(trial, Trial) else as_integer(trial)


def text(field: str, value: object) -> str:
    with about(field):
        return "" if value is None else as_text(value, limits.NOTE_LENGTH)


def items(field: str, value: Any) -> Iterable[Any]:
    if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
        raise InvalidArgument(f"{field}: expected a list, got {shown(value)}")
    return value


def names(field: str, value: str | Iterable[str] | None) -> tuple[str, ...]:
    if value is None:
        return ()
    return tuple(text(field, name) for name in ([value] if isinstance(value, str) else items(field, value)))


def put_params(message: MessageMap[str, space_pb2.Value], params: object) -> None:
    for name, value in as_mapping(params, "parameters").items():
        try:
            write_value(message[as_text(name, limits.NAME_LENGTH)], as_value(value))
        except InvalidArgument as error:
            raise InvalidArgument(f"parameter {shown(name)}: {error}") from None


def result(definition: Definition, value: Result) -> study_pb2.Result:
    if not isinstance(value, Mapping):
        if len(definition.objectives) > 1:
            raise InvalidArgument(f"expected a dict with {shown(list(definition.metrics))}, got {shown(value)}")
        value = {definition.objectives[0]: value}
    require_known(value, definition.metrics, "metric")
    measurements = {}
    for metric, measured in value.items():
        with about(f"metric {shown(metric)}"):
            measurements[metric] = None if measured is None else as_float(measured)
    return result_message(measurements)
