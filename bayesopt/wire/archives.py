"""A whole study as one message. It may come from anywhere, so reading checks all of it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import orjson
from google.protobuf import json_format

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about
from bayesopt.space import Params
from bayesopt.space.values import as_finite, as_integer, as_label, as_mapping, as_text, as_value
from bayesopt.study import Definition, Event, Result, State, Trial
from bayesopt.study.result_checks import checked_result
from bayesopt.study.trial import Curves
from bayesopt.v1 import study_pb2 as pb
from bayesopt.wire import study as wire
from bayesopt.wire.candidates import with_candidates
from bayesopt.wire.space import optional, read_params, write_params

VERSION = 1
_LESSON_ROWS = 200  # more than any version has kept of one older study
_LAST_REVISION = 2**53  # JSON's numbers are exact up to here


@dataclass(frozen=True)
class Heading:
    """All of an archive but its trials, their reports and the events."""

    name: str
    definition: Definition
    tags: tuple[str, ...]
    note: str
    lessons: list[Any]  # for each older study, (params, metrics) pairs
    candidates: bytes  # as they are stored


def write_heading(message: pb.Archive, heading: Heading) -> None:
    definition = wire.definition_message(heading.definition)
    message.MergeFrom(
        pb.Archive(version=VERSION, name=heading.name, definition=definition, tags=heading.tags, note=heading.note)
    )
    if heading.candidates:
        message.candidates.ParseFromString(heading.candidates)
    for pairs in heading.lessons:
        lesson = message.lessons.add()
        for params, metrics in pairs:
            write_params(lesson.trials.add(metrics=metrics).params, params)


def write_contents(message: pb.Archive, trials: Iterable[Trial], events: Iterable[Event], curves: Curves) -> None:
    message.trials.extend(map(wire.trial_message, trials))
    message.events.extend(map(wire.event_message, events))
    message.reports.extend(wire.report_messages(curves))


def require_version(message: pb.Archive) -> None:
    if message.version != VERSION:
        raise InvalidArgument(f"the archive has format {message.version}, and this bayesopt reads {VERSION}")


def read_heading(message: pb.Archive) -> Heading:
    limits.require(len(message.lessons), limits.OLDER_STUDIES, "lessons")
    limits.require(len(message.tags), limits.TAGS, "tags")
    definition = wire.read_definition(message.definition)
    definition, candidates = with_candidates(definition, optional(message, "candidates"), may_lie_outside=True)
    with about("lessons"):
        lessons = [_lesson(lesson.trials[:_LESSON_ROWS], definition) for lesson in message.lessons]
    with about("tags and note"):
        tags = tuple(map(as_label, message.tags))
        note = as_text(message.note, limits.NOTE_LENGTH)
    return Heading(message.name, definition, tags, note, lessons, candidates)


def read_trials(messages: Iterable[pb.Trial], first: int, definition: Definition) -> Iterator[Trial]:
    for number, message in enumerate(messages, first):
        with about("trial", number):
            trial = _trial(message, number, definition)
        yield trial


def read_events(messages: Iterable[pb.Event]) -> Iterator[Event]:
    previous = 0
    for message in messages:
        with about("event", message.revision):
            previous = as_integer(message.revision, previous + 1, _LAST_REVISION)
            event = _event(message)
        yield event


def read_curves(reports: Iterable[pb.Report], first: int, last: int) -> Curves:
    """Each report must belong to a trial numbered from `first` to `last`."""
    by_trial: dict[int, dict[float, float]] = {}
    with about("reports"):
        for report in reports:
            by_step = by_trial.setdefault(as_integer(report.trial, first, last), {})
            by_step[as_finite(report.step)] = as_finite(report.value)
    return {number: sorted(by_step.items()) for number, by_step in by_trial.items()}


def _trial(message: pb.Trial, number: int, definition: Definition) -> Trial:
    if message.number != number:
        raise InvalidArgument(f"is numbered {message.number}; numbers run from 1 without a gap")
    try:
        fields = wire.read_trial_fields(message, definition)
    except (KeyError, ValueError, OverflowError, OSError):
        raise InvalidArgument("lacks a state or an origin, or has a time out of range") from None
    _require_storable(fields)
    result = _result(fields, definition)
    fields["metrics"] = result.metrics
    fields["stderr"] = result.stderr
    fields["residuals"] = result.residuals
    fields["params"] = definition.space.accept(fields["params"])
    attrs = fields.pop("attrs", None)
    trial = Trial(**fields)
    return trial.with_attrs(attrs) if attrs else trial


def _require_storable(fields: dict[str, Any]) -> None:
    """Check the fields of a trial that are kept as they come."""
    for tag in fields.get("tags", ()):
        as_label(tag)
    if "key" in fields:
        as_label(fields["key"])
    for name in ("planned", "gradient"):
        for value in fields.get(name, {}).values():
            as_value(value)
    for estimate in fields.get("expected", {}).values():
        for value in estimate:
            as_value(value)


def _result(fields: dict[str, Any], definition: Definition) -> Result:
    """Only a completed trial keeps its measurements."""
    if fields["state"] is not State.COMPLETED:
        return Result({})
    values = dict.fromkeys(definition.required_metrics) | fields.get("metrics", {})
    result = checked_result(definition, values, fields.get("stderr", {}), {}, fields.get("residuals", ()))
    if result.failure:
        raise InvalidArgument(result.failure)
    return result


def _event(message: pb.Event) -> Event:
    try:
        event = wire.read_event(message)
        sides = [as_mapping(event.old, "fields"), as_mapping(event.new, "fields")]
        if orjson.loads(orjson.dumps(sides)) != sides:
            raise ValueError("storage would not give it back the same, as with NaN")
        if event.kind == "updated":  # create_study and the history read these
            for side in (event.old, event.new):
                wire.definition_from_json(side["definition"])
    except (KeyError, ValueError, TypeError, OverflowError, OSError, RecursionError, json_format.ParseError):
        raise InvalidArgument("is damaged") from None
    as_label(event.kind)
    if "\0" in event.who:
        raise InvalidArgument("is damaged")
    return event


def _lesson(trials: Iterable[pb.Trial], definition: Definition) -> list[tuple[Params, dict[str, float]]]:
    """The results kept of an older study. They may predate a parameter, and then lack it."""
    space = definition.space
    pairs = []
    for trial in trials:
        given = read_params(trial.params)
        params = {name: space[name].accept(value) for name, value in given.items() if name in space}
        metrics = {metric: as_finite(value) for metric, value in trial.metrics.items()}
        pairs.append((params, metrics))
    return pairs
