"""An export may replace a file only if the study holds everything that the file does."""

from itertools import count
from pathlib import Path

from bayesopt.client import archives, files
from bayesopt.client.files import FilePath
from bayesopt.client.handle import Handle
from bayesopt.errors import Conflict, InvalidArgument
from bayesopt.study.event import CORRECTING_KINDS
from bayesopt.v1 import study_pb2


class ForeignFile(Conflict):
    """The file holds something that no import could bring into the study."""


def export(study: Handle, path: FilePath, content: bytes, keep_copy: bool = False) -> Path | None:
    """Write the content, unless that would erase anything.

    With `keep_copy`, a foreign file is replaced all the same, and the path of its copy is returned.
    """
    target = files.require_writable(path)
    copy = None
    try:
        if target.exists() and target.stat().st_size:
            _require_nothing_new(study, path, content)
    except ForeignFile:
        if not keep_copy:
            raise
        copy = _free_name(target)
        files.write(copy, files.read(target, archives.FILE_BYTES))
    files.write(path, content)
    return copy


def _free_name(target: Path) -> Path:
    """For plate.csv, the first of plate.old1.csv, plate.old2.csv and so on that does not exist."""
    names = (target.with_stem(f"{target.stem}.old{number}") for number in count(1))
    return next(name for name in names if not name.exists())


def _require_nothing_new(study: Handle, path: FilePath, content: bytes) -> None:
    old = files.read(path, archives.FILE_BYTES)
    if old == content:
        return
    try:
        match files.format_of(path, "csv", "xlsx", "json", "html"):
            case "json":
                _require_earlier_archive(archives.parse(old), archives.parse(content))
            case "html":
                _require_report(old)
            case _:
                _require_imported(study, old)
    except InvalidArgument as error:
        remedy = "Name a new file, or move that one away"
        raise ForeignFile(
            f"{path} was left as it is, since it may hold results of its own ({error}). {remedy}"
        ) from None
    except Conflict as error:
        remedy = "Import it first, or name a new file"
        raise Conflict(
            f"{path} was left as it is, since it holds what the study does not ({error}). {remedy}"
        ) from None


def _require_earlier_archive(old: study_pb2.Archive, new: study_pb2.Archive) -> None:
    """The old archive must be of the same study, or else of one whose results this one has too."""
    if old.events and old.events[:] == new.events[: len(old.events)]:
        return
    if old.version != new.version:
        raise InvalidArgument("it is no exported study")
    present = {trial.number: trial for trial in new.trials}
    for trial in old.trials:
        twin = present.get(trial.number, study_pb2.Trial())
        if any(getattr(trial, field) != getattr(twin, field) for field in ("params", "metrics", "note", "attrs")):
            raise InvalidArgument(f"its trial {trial.number} is not this study's")


def _require_report(content: bytes) -> None:
    if b'<meta name="generator" content="bayesopt">' not in content:
        raise InvalidArgument("it is no report of a study")


def _require_imported(study: Handle, content: bytes) -> None:
    """This is a dry run of an import. It is worked out here, since a viewer may export but not import."""
    from bayesopt.tables import entries, reconciling, table  # they load much that a remote client seldom needs
    from bayesopt.tables.outdated import Past
    from bayesopt.tables.sheet import Options, Sheet

    definition = study.definition
    trials = study.trials()
    history = study.history()
    sheet = Sheet(table.read(content, entries.names(definition)), Options())
    read = entries.read(sheet, definition, len(trials))
    corrections = [event for event in history if event.kind in CORRECTING_KINDS]
    past = Past(lambda: history, corrections)
    changes, _ = reconciling.changes(definition, read, trials, corrections, past, reason="")
    if changes:
        raise Conflict(f"{len(changes)} of its rows would change it")
    unread = sheet.table.unread + [f"row {entry.line}" for entry in read.rows if entry.is_waiting]
    if unread:
        raise InvalidArgument(f"an import passes over its {unread[0]}")
