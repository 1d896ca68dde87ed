"""Messages as bytes: protobuf's own, and JSON for the HTTP clients that have no protobuf."""

from collections.abc import Callable
from typing import Any, NamedTuple

import orjson
from google.protobuf import json_format
from google.protobuf.message import DecodeError, Message

from bayesopt.errors import InvalidArgument


class Format(NamedTuple):
    media_type: str
    write: Callable[[Message], bytes]
    read: Callable[[type[Message], bytes], Message]


def _read_binary(kind: type[Message], body: bytes) -> Message:
    try:
        return kind.FromString(body)
    except DecodeError:
        raise InvalidArgument(f"the body is not a valid {kind.__name__}") from None


def _write_json(message: Message) -> bytes:
    as_declared: dict[str, Any] = {"always_print_fields_with_no_presence": True, "preserving_proto_field_name": True}
    return orjson.dumps(json_format.MessageToDict(message, **as_declared))


def _read_json(kind: type[Message], body: bytes) -> Message:
    if not (body := body or b"{}").lstrip().startswith(b"{"):
        raise InvalidArgument("expected a JSON object")
    try:
        return json_format.Parse(body, kind())
    except (json_format.ParseError, ValueError, RecursionError) as error:
        raise InvalidArgument(" ".join(ascii(str(error))[1:-1][:500].split("\\n"))) from None


BINARY = Format("application/x-protobuf", lambda message: message.SerializeToString(), _read_binary)
JSON = Format("application/json", _write_json, _read_json)
