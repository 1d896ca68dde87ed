"""A whole study as one message. It may come from anywhere, so reading checks all of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import orjson
from google.protobuf import json_format

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about
from bayesopt.space.values import as_finite, as_integer, as_label, as_mapping, as_text, as_value
from bayesopt.study import Definition, Event, Result, State, Trial
from bayesopt.study.trial import Curves
from bayesopt.v1 import study_pb2 as pb
from bayesopt.wire import study as wire
from bayesopt.wire.candidates import with_candidates
from bayesopt.wire.space import optional, read_params, write_params

VERSION = 1


@dataclass(frozen=True)
class Archive:
    name: str
    definition: Definition
    tags: tuple[str, ...] = ()
    note: str = ""
    trials: list[Trial] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    curves: Curves = field(default_factory=dict)
    lessons: list[Any] = field(default_factory=list)  # for each older study, (params, metrics) pairs
    candidates: bytes = b""  # as they are stored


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
    if archive.candidates:
        message.candidates.ParseFromString(archive.candidates)
    for pairs in archive.lessons:
        lesson = message.lessons.add()
        for params, metrics in pairs:
            write_params(lesson.trials.add(metrics=metrics).params, params)
    return message


def read_archive(message: pb.Archive) -> Archive:
    if message.version != VERSION:
        raise InvalidArgument(f"the archive has format {message.version}, and this bayesopt reads {VERSION}")
    limits.require(len(message.lessons), limits.OLDER_STUDIES, "lessons")
    limits.require(len(message.tags), limits.TAGS, "tags")
    definition, trials, events = wire.read_definition(message.definition), [], list[Event]()
    definition, candidates = with_candidates(definition, optional(message, "candidates"), may_lie_outside=True)
    for number, trial in enumerate(message.trials, 1):
        with about("trial", number):
            trials.append(_trial(trial, number, definition))
    for event in message.events:
        with about("event", event.revision):
            as_integer(event.revision, events[-1].revision + 1 if events else 1, 2**53)
            events.append(_event(event))
    with about("reports"):
        curves = _curves(message.reports, len(trials))
    with about("lessons"):
        lessons = [[_pair(each, definition) for each in lesson.trials[:200]] for lesson in message.lessons]
    with about("tags and note"):
        tags, note = tuple(map(as_label, message.tags)), as_text(message.note, limits.NOTE_LENGTH)
    return Archive(message.name, definition, tags, note, trials, events, curves, lessons, candidates)


def _curves(reports: Iterable[pb.Report], trials: int) -> Curves:
    by_trial: dict[int, dict[float, float]] = {}
    for report in reports:
        by_step = by_trial.setdefault(as_integer(report.trial, 1, trials), {})
        by_step[as_finite(report.step)] = as_finite(report.value)
    return {number: sorted(by_step.items()) for number, by_step in by_trial.items()}


def _trial(message: pb.Trial, number: int, definition: Definition) -> Trial:
    if message.number != number:
        raise InvalidArgument(f"is numbered {message.number}; numbers run from 1 without a gap")
    try:
        trial = wire.read_trial(message, definition)
    except (KeyError, ValueError, OverflowError, OSError):
        raise InvalidArgument("lacks a state or an origin, or has a time out of range") from None
    for label in (*trial.tags, *filter(None, [trial.key])):
        as_label(label)
    for value in chain((trial.planned or {}).values(), trial.gradient.values(), *trial.expected.values()):
        as_value(value)
    result = Result({})
    if trial.state is State.COMPLETED:
        result = Result.of(
            definition, dict.fromkeys(definition.required_metrics) | trial.metrics, trial.stderr, {}, trial.residuals
        )
    if result.failure:
        raise InvalidArgument(result.failure)
    params = definition.space.accept(trial.params)
    checked = replace(
        trial, params=params, metrics=result.metrics, stderr=result.stderr, residuals=result.residuals, attrs={}
    )
    return checked.with_attrs(trial.attrs)


def _event(message: pb.Event) -> Event:
    try:
        event = wire.read_event(message)
        sides = [as_mapping(event.old, "fields"), as_mapping(event.new, "fields")]
        if orjson.loads(orjson.dumps(sides)) != sides:  # as with NaN
            raise ValueError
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
    space, given = definition.space, read_params(message.params)
    params = {name: space[name].accept(value) for name, value in given.items() if name in space}
    return params, {metric: as_finite(value) for metric, value in message.metrics.items()}
