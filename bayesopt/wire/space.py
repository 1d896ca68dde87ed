"""Values and parameters on the wire."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from google.protobuf.internal.containers import MessageMap
from google.protobuf.message import Message

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about
from bayesopt.space import Categorical, Choice, Float, Int, Ordinal, Parameter, Params, Range, Value
from bayesopt.space.descriptors import Descriptors
from bayesopt.v1 import space_pb2 as pb

_VALUE_FIELDS = {float: "real", int: "integer", str: "text", bool: "flag"}
_RANGES: dict[str, type[Range]] = {"float_range": Float, "int_range": Int}
_RANGE_FIELDS = ("low", "high", "log", "step", "periodic")
_CHOICES: dict[str, type[Choice]] = {"ordinal": Ordinal, "categorical": Categorical}


def optional(message: Message, field: str) -> Any:
    """None for a field left out, which protobuf would read as 0."""
    return getattr(message, field) if message.HasField(field) else None


def write_value(message: pb.Value, value: Value) -> None:
    if value is not None:
        setattr(message, _VALUE_FIELDS[type(value)], value)


def read_value(message: pb.Value) -> Value:
    kind = message.WhichOneof("kind")
    return None if kind is None else getattr(message, kind)


def value_message(value: Value) -> pb.Value:
    message = pb.Value()
    write_value(message, value)
    return message


def value_messages(values: Iterable[Value]) -> list[pb.Value]:
    return [value_message(value) for value in values]


def _read_values(messages: Iterable[pb.Value]) -> list[Value]:
    return [read_value(message) for message in messages]


def write_params(message: MessageMap[str, pb.Value], params: Mapping[str, Value]) -> None:
    for name, value in params.items():
        write_value(message[name], value)


def read_params(message: Mapping[str, pb.Value]) -> Params:
    return {name: read_value(message[name]) for name in message}


def parameter_message(name: str, parameter: Parameter) -> pb.Parameter:
    """Of a checked parameter."""
    field = next(field for field, kind in (_RANGES | _CHOICES).items() if isinstance(parameter, kind))
    body: dict[str, Any] = {}
    if isinstance(parameter, Choice):
        body["values"] = value_messages(parameter.values)
        if len(parameter.known) > len(parameter.values):  # some are retired
            body["known"] = value_messages(parameter.known)
    if isinstance(parameter, Range):
        body = {key: value for key, value in vars(parameter).items() if key in _RANGE_FIELDS}
    return pb.Parameter(
        name=name,
        when={parent: pb.Values(values=value_messages(values)) for parent, values in parameter.when.items()},
        guess=None if parameter.guess is None else value_message(parameter.guess),
        fidelity=parameter.fidelity,
        descriptors=_descriptors_message(parameter.described_by),
        **{field: body},
    )


def read_parameter(message: pb.Parameter) -> Parameter:
    field = message.WhichOneof("kind")
    if field is None:
        raise InvalidArgument(f"set one of {', '.join(_RANGES | _CHOICES)}")
    body = getattr(message, field)
    when = {parent: _read_values(wanted.values) for parent, wanted in message.when.items()}
    common: dict[str, Any] = {"when": when, "guess": read_value(message.guess), "fidelity": message.fidelity}
    if message.HasField("descriptors"):
        if field != "categorical":
            raise InvalidArgument("only a categorical takes descriptors")
        common["descriptors"] = _read_descriptors(message.descriptors, len(body.values))
    if field in _CHOICES:
        return _CHOICES[field](_read_values(body.values), known=_read_values(body.known), **common)
    given: dict[str, Any] = {"low": None, "high": None}  # so that the parameter's own check reports a missing end
    given |= {descriptor.name: value for descriptor, value in body.ListFields()}
    return _RANGES[field](**given, **common)


def read_parameters(messages: Iterable[pb.Parameter]) -> dict[str, Parameter]:
    parameters = {}
    for message in messages:
        with about("parameter", message.name):
            if message.name in parameters:
                raise InvalidArgument("is declared twice")
            parameters[message.name] = read_parameter(message)
    return parameters


def _descriptors_message(table: Descriptors | None) -> pb.Descriptors | None:
    if table is None:
        return None
    numbers = [math.nan if number is None else number for row in table.rows for number in row]
    return pb.Descriptors(columns=table.columns, numbers=numbers)


def _read_descriptors(message: pb.Descriptors, choices: int) -> Descriptors:
    width = len(message.columns)
    with about("descriptors"):
        limits.require(len(message.numbers), limits.DESCRIPTORS, "numbers")
        if len(message.numbers) != width * choices:
            raise InvalidArgument(f"expected {width} numbers for each of {choices} choices, got {len(message.numbers)}")
        numbers = [number if math.isfinite(number) else None for number in message.numbers]
    rows = (tuple(numbers[row * width : (row + 1) * width]) for row in range(choices))
    return Descriptors(tuple(message.columns), tuple(rows))
