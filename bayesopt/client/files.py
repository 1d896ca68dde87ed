"""Sheets and archives on the client's disk."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from google.protobuf import json_format

from bayesopt import limits
from bayesopt.client import arguments
from bayesopt.client.connection import Connection
from bayesopt.errors import InvalidArgument, shown
from bayesopt.space.values import require_known
from bayesopt.study import Summary
from bayesopt.v1 import service_pb2 as pb
from bayesopt.v1 import study_pb2
from bayesopt.wire.study import read_summary

FilePath = str | os.PathLike[str]
_LISTS, _TEXTS = ("minimize", "maximize", "track", "ignore"), ("sheet", "decimal", "percent", "encoding", "correct")


@dataclass(frozen=True)
class Imported:
    """What an import did or, in a dry run, would do. The counts are of rows."""

    added: int
    told: int
    corrected: int
    unchanged: int
    notices: tuple[str, ...]
    created: bool
    study: Summary


def import_table(connection: Connection, name: str, path: FilePath, dry_run: bool, options: dict[str, Any]) -> Imported:
    require_known(options, _LISTS + _TEXTS, "option")
    fields: dict[str, Any] = {k: (arguments.names if k in _LISTS else arguments.text)(k, v) for k, v in options.items()}
    content = _as_csv(path) if hasattr(path, "to_csv") else read(path, limits.FILE_BYTES)
    done = connection.call(pb.ImportTableRequest(name=name, content=content, dry_run=dry_run, **fields))
    counts = done.added, done.told, done.corrected, done.unchanged
    return Imported(*counts, tuple(done.notices), done.created, read_summary(done.study))


def _as_csv(frame: Any) -> bytes:
    return str(frame.to_csv(index=frame.index.name is not None)).encode()


def read_archive(path: FilePath) -> study_pb2.Archive:
    content = read(path, 8 * limits.MESSAGE_BYTES)
    try:
        return json_format.Parse(content.decode("utf-8-sig"), study_pb2.Archive())
    except (json_format.ParseError, ValueError, TypeError) as error:
        raise InvalidArgument(f"{path} is not an exported study: {shown(str(error))}") from None


def archive_json(archive: study_pb2.Archive) -> bytes:
    import orjson  # most commands never need it

    fields = json_format.MessageToDict(archive, preserving_proto_field_name=True)
    return orjson.dumps(fields, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def read(path: FilePath, most_bytes: int) -> bytes:
    try:
        with _as_path(path).open("rb") as file:
            limits.require_bytes(os.fstat(file.fileno()).st_size, most_bytes, str(path))
            content = file.read(most_bytes + 1)  # a pipe states no size
    except OSError as error:
        raise InvalidArgument(f"cannot read {path}: {error.strerror}") from None
    limits.require_bytes(len(content), most_bytes, str(path))
    return content


def format_of(path: FilePath, *allowed: str) -> str:
    """Only these endings, so that a slip cannot overwrite a database or a script."""
    if (ending := _as_path(path).suffix.lower()[1:]) not in allowed:
        raise InvalidArgument(f"{path} must end in {' or '.join(f'.{each}' for each in allowed)}")
    return ending


def require_new(path: FilePath, remedy: str) -> None:
    if Path(path).exists():
        raise InvalidArgument(f"{path} exists, and may hold results that are not imported yet; {remedy}")
    if not os.access(Path(path).parent, os.W_OK):
        raise InvalidArgument(f"cannot write {path}: its folder is missing or read-only")


def write(path: FilePath, content: bytes) -> None:
    try:
        _as_path(path).write_bytes(content)
    except OSError as error:
        raise InvalidArgument(f"cannot write {path}: {error.strerror}") from None


def _as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InvalidArgument(f"expected a file's path, got {shown(path)}")
    return Path(path).expanduser()
