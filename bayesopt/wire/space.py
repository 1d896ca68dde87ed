"""Values and parameters on the wire."""

from collections.abc import Mapping
from typing import Any

from google.protobuf.internal.containers import MessageMap
from google.protobuf.message import Message

from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space import Categorical, Choice, Float, Int, Ordinal, Parameter, Params, Range, Space, Value
from bayesopt.v1 import space_pb2 as pb

_VALUE_FIELDS = {float: "real", int: "integer", str: "text", bool: "flag"}
_RANGES = {"float_range": Float, "int_range": Int}
_CHOICES = {"ordinal": Ordinal, "categorical": Categorical}


def optional(message: Message, field: str) -> Any:
    """None for a field left out, which protobuf would read as 0."""
    return getattr(message, field) if message.HasField(field) else None


def write_value(message: pb.Value, value: Value) -> None:
    if value is not None:
        setattr(message, _VALUE_FIELDS[type(value)], value)


def read_value(message: pb.Value) -> Value:
    kind = message.WhichOneof("kind")
    return None if kind is None else getattr(message, kind)


def write_params(message: MessageMap[str, pb.Value], params: Mapping[str, Value]) -> None:
    for name, value in params.items():
        write_value(message[name], value)


def read_params(message: Mapping[str, pb.Value]) -> Params:
    return {name: read_value(message[name]) for name in message}


def parameter_message(name: str, parameter: Parameter) -> pb.Parameter:
    message = pb.Parameter(name=name)
    field = next(field for field, kind in (_RANGES | _CHOICES).items() if isinstance(parameter, kind))
    body = getattr(message, field)
    if isinstance(parameter, Choice):
        for value in parameter.values:
            write_value(body.values.add(), value)
    if isinstance(parameter, Range):
        body.MergeFrom(type(body)(low=parameter.low, high=parameter.high, log=parameter.log, step=parameter.step))
    return message


def read_parameter(message: pb.Parameter) -> Parameter:
    field = message.WhichOneof("kind")
    if field is None:
        raise InvalidArgument(f"set one of {', '.join(_RANGES | _CHOICES)}")
    body = getattr(message, field)
    if field in _CHOICES:
        return _CHOICES[field]([read_value(value) for value in body.values])
    step = {"step": body.step} if body.HasField("step") else {}
    return _RANGES[field](optional(body, "low"), optional(body, "high"), log=body.log, **step)


def read_space(messages: list[pb.Parameter]) -> Space:
    parameters = {}
    for message in messages:
        with about(f"parameter {shown(message.name)}"):
            if message.name in parameters:
                raise InvalidArgument("is declared twice")
            parameters[message.name] = read_parameter(message)
    return Space(parameters)
