"""A whole study as a JSON file, and on its way to a server."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TypeVar, cast

import orjson
from google.protobuf import json_format
from google.protobuf.message import Message

from bayesopt.client import files
from bayesopt.client.connection import Connection
from bayesopt.errors import InvalidArgument
from bayesopt.v1 import service_pb2 as pb
from bayesopt.v1.study_pb2 import Archive, Report, Study
from bayesopt.wire.bodies import JSON

Item = TypeVar("Item", bound=Message)
FILE_BYTES = 16 * 2**30  # more than any export that fits in memory
PART_BYTES = 16 * 2**20  # of trials or of events in one request, which bounds a server's memory
_REPORT_BYTES = 24  # about the size of one: a trial's number and two doubles
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")


def read(path: files.FilePath) -> Archive:
    content = files.read(path, FILE_BYTES)
    try:
        return parse(content)
    except InvalidArgument as error:
        raise InvalidArgument(f"{path} is not an exported study: {error}") from None


def parse(content: bytes) -> Archive:
    return cast(Archive, JSON.read(Archive, content))


def as_json(archive: Archive) -> bytes:
    """In ASCII, which a shell that recodes its output cannot garble."""
    fields = json_format.MessageToDict(archive, preserving_proto_field_name=True)
    content = orjson.dumps(fields, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    if content.isascii():
        return content
    return _BEYOND_ASCII.sub(_escaped, content.decode()).encode()


def _escaped(match: re.Match[str]) -> str:
    return json.dumps(match[0]).strip('"')


def send(connection: Connection, name: str, archive: Archive) -> Study:
    """Make a study from it, in as many requests as it takes."""
    if archive.ByteSize() <= PART_BYTES:
        return cast(Study, connection.call(pb.ImportStudyRequest(name=name, archive=archive)).study)
    draft = ""
    for part in _parts(archive):
        draft = connection.call(pb.ImportStudyRequest(name=name, archive=part, draft=draft, more_follows=True)).draft
    last = Archive(version=archive.version)
    return cast(Study, connection.call(pb.ImportStudyRequest(name=name, archive=last, draft=draft)).study)


def _parts(archive: Archive) -> Iterator[Archive]:
    """First the heading, then the trials with their reports, and then the events."""
    contents = ("trials", "events", "reports")
    yield Archive(**{field.name: value for field, value in archive.ListFields() if field.name not in contents})
    reports: dict[int, list[Report]] = defaultdict(list)
    for report in archive.reports:
        reports[report.trial].append(report)
    sizes = [trial.ByteSize() + _REPORT_BYTES * len(reports.get(trial.number, ())) for trial in archive.trials]
    for trials in _chunks(archive.trials, sizes):
        own = [report for trial in trials for report in reports.pop(trial.number, ())]
        yield Archive(version=archive.version, trials=trials, reports=own)
    if reports:
        raise InvalidArgument(f"reports: the archive has no trial {min(reports)}")
    for events in _chunks(archive.events, [event.ByteSize() for event in archive.events]):
        yield Archive(version=archive.version, events=events)


def _chunks(items: Sequence[Item], sizes: Sequence[int]) -> Iterator[Sequence[Item]]:
    """Consecutive slices of about PART_BYTES each."""
    start = 0
    total = 0
    for end, size in enumerate(sizes, 1):
        total += size
        if total >= PART_BYTES or end == len(sizes):
            yield items[start:end]
            start = end
            total = 0
