"""Sheets and archives on the client's disk."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bayesopt import limits
from bayesopt.client import arguments
from bayesopt.client.connection import Connection
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space import Space
from bayesopt.space.values import require_known
from bayesopt.study import Summary
from bayesopt.v1 import service_pb2 as pb
from bayesopt.v1 import space_pb2
from bayesopt.wire.study import read_summary

FilePath = str | os.PathLike[str]
_PIPE_BYTES = 2**30  # a pipe states no size, and may never end
_LIST_OPTIONS = ("minimize", "maximize", "track", "vary", "ignore")
_TEXT_OPTIONS = ("sheet", "decimal", "percent", "encoding", "correct")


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
    require_known(options, _LIST_OPTIONS + _TEXT_OPTIONS, "option")
    fields: dict[str, Any] = {}
    for option, value in options.items():
        convert = arguments.names if option in _LIST_OPTIONS else arguments.text
        fields[option] = convert(option, value)
    content = _as_csv(path) if hasattr(path, "to_csv") else read(path, limits.FILE_BYTES)
    done = connection.call(pb.ImportTableRequest(name=name, content=content, dry_run=dry_run, **fields))
    return Imported(
        added=done.added,
        told=done.told,
        corrected=done.corrected,
        unchanged=done.unchanged,
        notices=tuple(done.notices),
        created=done.created,
        study=read_summary(done.study),
    )


def _as_csv(frame: Any) -> bytes:
    """The levels of its index that have a name are columns too, as after `groupby`."""
    if frame.ndim == 1:
        frame = frame.to_frame()
    if frame.columns.nlevels > 1:
        frame = frame.set_axis([" ".join(map(str, levels)).strip() for levels in frame.columns], axis="columns")
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if levels:
        frame = frame.reset_index(levels)
    return str(frame.to_csv(index=False)).encode()


def candidates_of(given: object, space: Space) -> space_pb2.Candidates | None:
    """From a list of params, a data frame or a sheet's path."""
    if given is None:
        return None
    from bayesopt.space.candidates import Candidates  # these need NumPy, which would slow every command
    from bayesopt.tables import candidates
    from bayesopt.wire.candidates import candidates_message

    with about("candidates"):
        if isinstance(given, str | os.PathLike):
            return candidates_message(candidates.read(read(given, limits.FILE_BYTES), space))
        return candidates_message(Candidates.of(given, space))


def read(path: FilePath, max_bytes: int) -> bytes:
    try:
        with _as_path(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size:
                limits.require_bytes(size, max_bytes, str(path))
                content = file.read()
            else:
                max_bytes = min(max_bytes, _PIPE_BYTES)
                content = file.read(max_bytes + 1)
    except OSError as error:
        raise InvalidArgument(f"cannot read {path}: {error.strerror}") from None
    limits.require_bytes(len(content), max_bytes, str(path))
    return content


def format_of(path: FilePath, *allowed: str) -> str:
    """Only these endings, so that a slip cannot overwrite a database or a script."""
    ending = _as_path(path).suffix.lower().removeprefix(".")
    if ending not in allowed:
        endings = " or ".join(f".{each}" for each in allowed)
        raise InvalidArgument(f"{path} must end in {endings}")
    return ending


def require_new(path: FilePath, remedy: str) -> None:
    if require_writable(path).exists():
        raise InvalidArgument(f"{path} exists, and may hold results that are not imported yet; {remedy}")


def require_writable(path: FilePath) -> Path:
    """The file that the path leads to, through any links."""
    target = Path(os.path.realpath(_as_path(path)))
    if not os.path.isdir(target.parent) or not os.access(target.parent, os.W_OK):
        raise InvalidArgument(f"cannot write {path}: its folder is missing or read-only")
    if os.path.exists(target) and not (target.is_file() and os.access(target, os.W_OK)):
        raise InvalidArgument(f"cannot write {path}: it is read-only, or no regular file")
    return target


def write(path: FilePath, content: bytes) -> None:
    """Whole or not at all: the content goes into a draft beside the file, which then takes its place."""
    target = require_writable(path)
    draft = target.with_name(f".bayesopt-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            with suppress(OSError):  # there may be no file yet, and some shares keep no permissions
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        is_locked = isinstance(error, PermissionError) and os.path.exists(target)
        remedy = "; if it is open in Excel or another program, close it" if is_locked else ""
        raise InvalidArgument(f"cannot write {path}: {error.strerror}{remedy}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InvalidArgument(f"expected a file's path, got {shown(path)}")
    return Path(path).expanduser()
