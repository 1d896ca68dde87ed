"""A whole study as one message. It may come from anywhere, so reading checks all of it."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

from google.protobuf import json_format

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about
from bayesopt.space.values import as_finite, as_integer, as_label, as_mapping, as_text
from bayesopt.study import Definition, Event, Result, State, Trial
from bayesopt.v1 import study_pb2 as pb
from bayesopt.wire import study as wire
from bayesopt.wire.space import read_params, write_params

VERSION = 1


@dataclass(frozen=True)
class Archive:
    name: str
    definition: Definition
    tags: tuple[str, ...] = ()
    note: str = ""
    trials: list[Trial] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    curves: dict[int, list[tuple[float, float]]] = field(default_factory=dict)
    lessons: list[Any] = field(default_factory=list)  # for each older study, (params, metrics) pairs


def archive_message(archive: Archive) -> pb.Archive:
    message = pb.Archive(
        version=VERSION,
        name=archive.name,
        definition=wire.definition_message(archive.definition),
        tags=archive.tags,
        note=archive.note,
        trials=map(wire.trial_message, archive.trials),
        events=map(wire.event_message, archive.events),
        reports=wire.report_messages(archive.curves),
    )
    for pairs in archive.lessons:
        lesson = message.lessons.add()
        for params, metrics in pairs:
            write_params(lesson.trials.add(metrics=metrics).params, params)
    return message


def read_archive(message: pb.Archive) -> Archive:
    if message.version != VERSION:
        raise InvalidArgument(f"the archive has format {message.version}, and this bayesopt reads {VERSION}")
    if len(message.lessons) > limits.OLDER_STUDIES or len(message.tags) > limits.TAGS:
        raise InvalidArgument("the archive has more lessons or tags than a study can")
    definition, trials, events = wire.read_definition(message.definition), [], list[Event]()
    for number, trial in enumerate(message.trials, 1):
        with about(f"trial {number}"):
            trials.append(_trial(trial, number, definition))
    for event in message.events:
        with about(f"event {event.revision}"):
            as_integer(event.revision, events[-1].revision + 1 if events else 1, 2**53)
            events.append(_event(event))
    curves: dict[int, dict[float, float]] = {}
    with about("reports"):
        for report in message.reports:
            curves.setdefault(as_integer(report.trial, 1, len(trials)), {})[as_finite(report.step)] = as_finite(
                report.value
            )
    with about("lessons"):
        lessons = [[_pair(each, definition) for each in lesson.trials[:200]] for lesson in message.lessons]
    with about("tags and note"):
        tags, note = tuple(map(as_label, message.tags)), as_text(message.note, limits.NOTE_LENGTH)
    return Archive(
        message.name, definition, tags, note, trials, events, {n: sorted(c.items()) for n, c in curves.items()}, lessons
    )


def _trial(message: pb.Trial, number: int, definition: Definition) -> Trial:
    if message.number != number:
        raise InvalidArgument(f"is numbered {message.number}; numbers run from 1 without a gap")
    try:
        trial = wire.read_trial(message, definition)
    except (KeyError, ValueError, OverflowError, OSError):
        raise InvalidArgument("lacks a state or an origin, or has a time out of range") from None
    for label in (*trial.tags, *filter(None, [trial.key])):
        as_label(label)
    for value in (
        *(trial.planned or {}).values(),
        *(number for estimate in trial.expected.values() for number in estimate),
    ):
        if isinstance(value, float):
            as_finite(value)
    result = Result({})
    if trial.state is State.COMPLETED:
        result = Result.of(definition, dict.fromkeys(definition.steering) | trial.metrics, trial.stderr, {})
    if result.failure:
        raise InvalidArgument(result.failure)
    gradient = {name: as_finite(value) for name, value in trial.gradient.items()}
    return replace(
        trial,
        params=definition.space.accept(trial.params),
        metrics=result.metrics,
        stderr=result.stderr,
        gradient=gradient,
    )


def _event(message: pb.Event) -> Event:
    try:
        event = wire.read_event(message)
        json.dumps([as_mapping(event.old, "fields"), as_mapping(event.new, "fields")], allow_nan=False)
        if event.kind == "updated":  # create_study reads these
            wire.read_definition(json_format.ParseDict(event.old["definition"], pb.Definition()))
    except (KeyError, ValueError, TypeError, OverflowError, OSError, RecursionError, json_format.ParseError):
        raise InvalidArgument("is damaged") from None
    as_label(event.kind)
    if "\0" in event.who:
        raise InvalidArgument("is damaged")
    return event


def _pair(message: pb.Trial, definition: Definition) -> tuple[dict[str, Any], dict[str, float]]:
    """A lesson may predate a parameter, and then lacks it."""
    params = {
        name: definition.space[name].accept(v)
        for name, v in read_params(message.params).items()
        if name in definition.space
    }
    return params, {metric: as_finite(value) for metric, value in message.metrics.items()}
