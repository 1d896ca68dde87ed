"""Records as rows, and back."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, NamedTuple

from google.protobuf import json_format
from sqlalchemy import Row

from bayesopt.study import Definition, Estimate, Event, Origin, State, Summary, Trial
from bayesopt.v1 import study_pb2
from bayesopt.wire.study import definition_message, read_definition

_DETAILS = ("planned", "note", "reason", "stderr", "gradient", "expected", "excluded", "outside", "feasible")
_LOGGED = ("state", "params", "metrics", "stderr", "gradient", "note", "excluded", "outside")


@dataclass(frozen=True, kw_only=True)
class StoredStudy(Summary):
    key: int
    revision: int
    defined_at: int
    optimizer_state: dict[str, Any]


class Change(NamedTuple):
    old: Trial | None
    new: Trial
    kind: str = ""  # of its event; by default the state that the trial enters


@dataclass(frozen=True)
class Receipt:
    """Proof that a request took effect."""

    digest: str
    outcome: Any


def definition_json(definition: Definition) -> dict[str, Any]:
    return json_format.MessageToDict(definition_message(definition), preserving_proto_field_name=True)


@lru_cache(maxsize=256)
def definition_of(text: str) -> Definition:
    return read_definition(json_format.Parse(text, study_pb2.Definition()))


def study_of(row: Row[Any]) -> StoredStudy:
    return StoredStudy(**{**row._mapping, "definition": definition_of(row.definition), "created": time_of(row.created)})


def trial_row(trial: Trial) -> dict[str, Any]:
    return {
        "state": trial.state.value,
        "origin": trial.origin.value,
        "params": trial.params,
        "metrics": trial.metrics,
        "details": {field: value for field in _DETAILS if (value := getattr(trial, field))},
        "created": trial.created and trial.created.timestamp(),
        "ended": trial.ended and trial.ended.timestamp(),
        "key": trial.key or None,
    }


def trial_of(row: Sequence[Any]) -> Trial:
    _, number, _, state, origin, params, metrics, details, created, ended, key, _ = row
    if "expected" in details:
        details["expected"] = {metric: Estimate(*numbers) for metric, numbers in details["expected"].items()}
    details.update(key=key or "", created=time_of(created), ended=ended and time_of(ended))
    return Trial(number, State(state), params, metrics, Origin(origin), **details)


def difference(old: Trial | None, new: Trial) -> dict[str, Any]:
    if old is None:  # its first parameters are in its row or, should they change, in that change's "old"
        return {"new": {"state": new.state, "metrics": new.metrics}}
    changed = [field for field in _LOGGED if getattr(old, field) != getattr(new, field)]
    sides = {side: {field: getattr(trial, field) for field in changed} for side, trial in (("old", old), ("new", new))}
    return {**sides, "reason": new.reason} if new.reason else sides


def event_of(row: Row[Any]) -> Event:
    old, new, reason = row.change.get("old", {}), row.change.get("new", {}), row.change.get("reason", "")
    return Event(row.revision, time_of(row.time), row.who, row.kind, row.trial, old, new, reason)


def time_of(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
