"""Messages as bytes: protobuf's own, and JSON for the HTTP clients that have no protobuf."""

import json
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import orjson
from google.protobuf import json_format
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import DecodeError, Message

from bayesopt.errors import InvalidArgument, shown

_COMPLAINT_LENGTH = 500  # characters that are passed on of the parser's message
_PLAIN_TYPES = {str, int, float}  # protobuf's parser reads these as the Python client does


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


class _Field(NamedTuple):
    """What `_read_as_python_does` needs of a field. For a map, the type is that of its values."""

    is_map: bool
    type: int
    message_type: Any


@cache  # asking a descriptor is slow, and an archive has a million fields
def _fields_by_key(message: Any) -> dict[str, _Field]:
    found = {}
    for field in message.fields:
        is_map = field.message_type is not None and field.message_type.GetOptions().map_entry
        values = field.message_type.fields_by_name["value"] if is_map else field
        found[field.name] = found[field.camelcase_name] = _Field(is_map, values.type, values.message_type)
    return found


def _read_as_python_does(fields: dict[str, Any], message: Any) -> None:
    """Mend the two readings in which protobuf's parser differs from the Python client.

    It takes true for the number 1, which is refused here. It fails on a null in a map, which here means not given.
    """
    unmeasured: list[str] = []
    for key, given in fields.items():
        if type(given) in _PLAIN_TYPES:
            continue
        field = _fields_by_key(message).get(key)
        if field is None:
            continue
        if isinstance(given, list):
            for index, member in enumerate(given):
                _check_member(index, member, field)
        elif isinstance(given, dict) and field.is_map:
            nulls = _replace_nulls(given, is_of_messages=field.message_type is not None)
            if nulls and (message.name, key) == ("Result", "metrics"):
                unmeasured = nulls
            for name, member in given.items():
                _check_member(name, member, field)
        else:
            _check_member(key, given, field)
    if unmeasured:
        fields["unmeasured"] = (fields.get("unmeasured") or []) + unmeasured


def _check_member(name: object, member: object, field: _Field) -> None:
    if isinstance(member, dict) and field.message_type is not None:
        _read_as_python_does(member, field.message_type)
    elif isinstance(member, bool) and field.type == FieldDescriptor.TYPE_DOUBLE:
        raise ValueError(f"{shown(name)}: expected a number, got {json.dumps(member)}")
    elif isinstance(member, bool) and field.type == FieldDescriptor.TYPE_ENUM:
        raise ValueError(f"{shown(name)}: cannot be {json.dumps(member)}")


def _replace_nulls(entries: dict[str, Any], is_of_messages: bool) -> list[str]:
    """In a map of messages a null becomes an empty one, which is the value None. Other maps lose it.

    Returns the keys of the nulls.
    """
    if None not in entries.values():
        return []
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
