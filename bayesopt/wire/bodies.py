"""Messages as bytes: protobuf's own, and JSON for the HTTP clients that have no protobuf."""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import orjson
from google.protobuf import json_format
from google.protobuf.message import DecodeError, Message

from bayesopt.errors import InvalidArgument, shown

_COMPLAINT_LENGTH = 500  # characters that are passed on of the parser's message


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
    try:
        fields = json.loads(body or b"{}", object_pairs_hook=_without_repeats)
        if not isinstance(fields, dict):
            raise ValueError("expected a JSON object")
        _read_as_python_does(fields, kind.DESCRIPTOR)
        return json_format.ParseDict(fields, kind())
    except (json_format.ParseError, ValueError, TypeError, OverflowError, RecursionError) as error:
        raise InvalidArgument(_one_line(str(error))) from None


def _one_line(complaint: str) -> str:
    """The parser echoes its input, which may be long or not valid Unicode."""
    escaped = ascii(complaint)[1:-1]
    return escaped[:_COMPLAINT_LENGTH].replace("\\n", " ")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        ((name, _),) = Counter(name for name, _ in pairs).most_common(1)
        raise ValueError(f"the key {shown(name)} stands twice")
    return fields


def _read_as_python_does(fields: dict[str, Any], message: Any) -> None:
    """Mend the two readings in which protobuf's parser differs from the Python client.

    It takes true for the number 1, which is refused here. It fails on a null in a map, which here means not given.
    """
    for key, given in list(fields.items()):
        field = message.fields_by_name.get(key) or message.fields_by_camelcase_name.get(key)
        if field is None:
            continue
        members: Iterable[tuple[object, Any]] = enumerate(given) if isinstance(given, list) else [(key, given)]
        if isinstance(given, dict) and field.message_type and field.message_type.GetOptions().map_entry:
            field = field.message_type.fields_by_name["value"]
            nulls = _settle_nulls(given, is_of_messages=field.message_type is not None)
            if nulls and (message.name, key) == ("Result", "metrics"):
                fields["unmeasured"] = (fields.get("unmeasured") or []) + nulls
            members = given.items()
        for name, member in members:
            if isinstance(member, bool) and field.type == field.TYPE_DOUBLE:
                raise ValueError(f"{shown(name)}: expected a number, got {json.dumps(member)}")
            if isinstance(member, bool) and field.type == field.TYPE_ENUM:
                raise ValueError(f"{shown(name)}: cannot be {json.dumps(member)}")
            if isinstance(member, dict) and field.message_type:
                _read_as_python_does(member, field.message_type)


def _settle_nulls(entries: dict[str, Any], is_of_messages: bool) -> list[str]:
    """A null becomes an empty message, which is the value None, or leaves a map of numbers. Returns their keys."""
    nulls = [name for name, value in entries.items() if value is None]
    for name in nulls:
        if is_of_messages:
            entries[name] = {}
        else:
            del entries[name]
    return nulls


BINARY = Format("application/x-protobuf", lambda message: message.SerializeToString(), _read_binary)
JSON = Format("application/json", _write_json, _read_json)
FORMATS = {form.media_type: form for form in (BINARY, JSON)}
