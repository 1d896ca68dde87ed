"""Records as rows, and back."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, NamedTuple, Self

import orjson
from google.protobuf import json_format

from bayesopt.study import Definition, Estimate, Event, Origin, State, Trial
from bayesopt.v1 import study_pb2
from bayesopt.wire.study import definition_message, read_definition

ROWS_PER_READ = 2_000  # bounds the memory of a large read
_DEFINITIONS_KEPT = 256  # parsed ones, since every call reads its study's

_FLAGS = ("excluded", "skipped", "outside")
# The fields of a trial that are kept in its `details` column, where they are not empty.
_DETAILS = ("planned", "note", "reason", "stderr", "gradient", "residuals", "expected", "attrs", "feasible", *_FLAGS)
# The fields of a trial whose old and new values go into its events.
_LOGGED = ("state", "params", "metrics", "stderr", "gradient", "note", "tags", "attrs", *_FLAGS)


class StoredStudy(NamedTuple):
    """A row of `studies`. Its definition is parsed on demand, which a list of studies never needs."""

    key: int
    id: str
    owner: str
    name: str
    tag_lines: str
    note: str
    declared: bytes  # the Definition message
    updated: float
    created: float
    revision: int
    defined_at: int
    trial_count: int
    spent: int
    optimizer_state: dict[str, Any]
    residual_count: int | None
    claim: str | None
    claimed_until: float | None

    @property
    def definition(self) -> Definition:
        return _definition(self.declared)

    @property
    def problem(self) -> bytes:
        """The definition, less budget and lease, which change neither a trial nor a model."""
        return _problem(self.declared)

    @property
    def tags(self) -> tuple[str, ...]:
        return tags_of(self.tag_lines)

    @property
    def budget_left(self) -> float:
        return self.definition.budget_left(self.spent)


class Declaration(NamedTuple):
    """A definition in the forms that are stored. A large one takes a second to write, so it is made before any lock."""

    content: bytes  # for the study's row
    logged: dict[str, Any]  # for its history

    @classmethod
    def of(cls, definition: Definition) -> Self:
        message = definition_message(definition)
        logged = {"definition": json_format.MessageToDict(message, preserving_proto_field_name=True)}
        content = message.SerializeToString(deterministic=True)
        _definition(content)  # now cached for the transaction
        return cls(content, logged)


class Change(NamedTuple):
    old: Trial | None
    new: Trial
    kind: str = ""  # of its event; by default the state that the trial enters
    reason: str = ""  # for its event; by default any new one of the trial's


class Liveness(NamedTuple):
    """The columns of a trial that its signs of life change, with no event and no refit."""

    lease: float | None
    deadline: float | None
    stops_advised: int


@dataclass(frozen=True)
class Receipt:
    """Proof that a request took effect."""

    digest: str
    outcome: Any


def _to_json(value: object) -> str:
    return orjson.dumps(value, default=list).decode()


def _from_json(stored: str | bytes | int) -> Any:
    return stored if isinstance(stored, int) else orjson.loads(stored)  # SQLite keeps a bare number as one


JSON_CODEC: dict[str, Any] = {"json_serializer": _to_json, "json_deserializer": _from_json}


@lru_cache(maxsize=_DEFINITIONS_KEPT)
def _definition(declared: bytes) -> Definition:
    return read_definition(study_pb2.Definition.FromString(declared))


@lru_cache(maxsize=_DEFINITIONS_KEPT)
def _problem(declared: bytes) -> bytes:
    message = study_pb2.Definition.FromString(declared)
    message.ClearField("budget")
    message.ClearField("lease")
    return message.SerializeToString(deterministic=True)


def tag_lines(tags: Sequence[str]) -> str:
    """With a line break on both sides of each, so that a search for one cannot match part of another."""
    return "".join(f"\n{tag}\n" for tag in tags)


def tags_of(lines: str) -> tuple[str, ...]:
    return tuple(filter(None, lines.split("\n"))) if lines else ()


def trial_row(trial: Trial) -> dict[str, Any]:
    return {
        "state": trial.state.value,
        "origin": trial.origin.value,
        "params": trial.params,
        "metrics": trial.metrics,
        "details": {field: getattr(trial, field) for field in _DETAILS if getattr(trial, field)},
        "created": trial.created and trial.created.timestamp(),
        "ended": trial.ended and trial.ended.timestamp(),
        "key": trial.key or None,
        "tags": tag_lines(trial.tags),
    }


def trial_of(row: Sequence[Any]) -> Trial:
    """The columns are unpacked by position, which is faster than by name."""
    _, number, _, state, origin, params, metrics, details, created, ended, key, _, tags, _, _ = row
    if "expected" in details:
        details["expected"] = {metric: Estimate(*numbers) for metric, numbers in details["expected"].items()}
    if "residuals" in details:
        details["residuals"] = tuple(details["residuals"])
    details.update(key=key or "", tags=tags_of(tags), created=time_of(created), ended=ended and time_of(ended))
    return Trial(number, State(state), params, metrics, Origin(origin), **details)


def difference(old: Trial | None, new: Trial, reason: str) -> dict[str, Any]:
    """The `change` column of a trial's event."""
    if old is None:  # its first parameters are in its row or, should they change, in that change's "old"
        return {"new": {"state": new.state, "metrics": new.metrics}}
    changed = [field for field in _LOGGED if getattr(old, field) != getattr(new, field)]
    sides = {
        "old": {field: getattr(old, field) for field in changed},
        "new": {field: getattr(new, field) for field in changed},
    }
    if not reason and new.reason != old.reason:
        reason = new.reason
    return {**sides, "reason": reason} if reason else sides


def event_row(event: Event) -> dict[str, Any]:
    return {
        "revision": event.revision,
        "time": event.time.timestamp(),
        "who": event.who,
        "kind": event.kind,
        "trial": event.trial,
        "change": {"old": event.old, "new": event.new, "reason": event.reason},
    }


def event_of(row: Sequence[Any]) -> Event:
    _, revision, time, who, kind, trial, change = row
    old = change.get("old", {})
    new = change.get("new", {})
    return Event(revision, time_of(time), who, kind, trial, old, new, change.get("reason", ""))


def time_of(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
