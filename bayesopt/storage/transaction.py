"""Reading and writing records within one transaction."""

import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import lru_cache
from itertools import count
from typing import Any

from google.protobuf import json_format
from sqlalchemy import Connection, Row, bindparam, delete, insert, select, update

from bayesopt.errors import NotFound, shown
from bayesopt.storage.tables import events, receipts, studies, trials
from bayesopt.study import Definition, Origin, State, Summary, Trial
from bayesopt.study.summary import ID_PREFIX
from bayesopt.v1 import study_pb2
from bayesopt.wire.study import definition_message, read_definition

_DETAILS = ("planned", "note", "reason")
_LOGGED = ("state", "params", "metrics", *_DETAILS)
_ROWS_AT_ONCE = 2_000  # bounds the memory of a large write
_RECEIPT_SECONDS = 7 * 24 * 3600

# Building a statement costs more than running it, so those on the path of an ask or a tell are built once.
_STUDY_BY_ID = select(studies).where(studies.c.id == bindparam("study"))
_STUDY_BY_NAME = select(studies).where(studies.c.name == bindparam("study"))
_UPDATE_STUDY = update(studies).where(studies.c.key == bindparam("_key"))
_OF_STUDY = select(trials).where(trials.c.study == bindparam("study"))
_TRIAL = _OF_STUDY.where(trials.c.number == bindparam("number"))
_PAGE = _OF_STUDY.where(trials.c.number > bindparam("after")).order_by(trials.c.number).limit(bindparam("limit"))
_PAGE_IN_STATE = _PAGE.where(trials.c.state == bindparam("state"))
_CHANGED = _OF_STUDY.where(trials.c.revision > bindparam("after")).order_by(trials.c.revision).limit(bindparam("limit"))
_UPDATE_TRIAL = update(trials).where(trials.c.study == bindparam("_study"), trials.c.number == bindparam("_number"))
_RECEIPT = select(receipts.c.digest, receipts.c.outcome).where(receipts.c.request_id == bindparam("request_id"))
_EXPIRE_RECEIPTS = delete(receipts).where(receipts.c.time < bindparam("before"))
_INSERT_TRIAL, _INSERT_EVENT, _INSERT_RECEIPT = insert(trials), insert(events), insert(receipts)
_receipts_written = count()


@dataclass(frozen=True, kw_only=True)
class StoredStudy(Summary):
    key: int
    revision: int
    optimizer_state: dict[str, Any]


@dataclass(frozen=True)
class Receipt:
    """Proof that a request took effect."""

    digest: str
    outcome: Any


class Transaction:
    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute
        self._time = round(time.time(), 3)

    def find_study(self, name_or_id: str) -> StoredStudy | None:
        query = _STUDY_BY_ID if name_or_id.startswith(ID_PREFIX) else _STUDY_BY_NAME
        row = self._execute(query, {"study": name_or_id}).first()
        return None if row is None else _study(row)

    def study(self, name_or_id: str) -> StoredStudy:
        if study := self.find_study(name_or_id):
            return study
        if name_or_id.startswith(ID_PREFIX):
            raise NotFound("this study has been deleted")
        raise NotFound(f"there is no study named {shown(name_or_id)}")

    def studies(self, after: int, limit: int) -> list[StoredStudy]:
        query = select(studies).where(studies.c.key > after).order_by(studies.c.key).limit(limit)
        return [_study(row) for row in self._execute(query)]

    def create_study(self, name: str, definition: Definition) -> StoredStudy:
        message = definition_message(definition)
        row = {"id": ID_PREFIX + uuid.uuid4().hex, "name": name, "definition": json_format.MessageToJson(message)}
        counts = {"revision": 1, "trial_count": 0, "spent": 0}
        self._execute(insert(studies), {**row, **counts, "created": self._time, "optimizer_state": {}})
        study = self.study(row["id"])
        change = {"new": {"definition": json_format.MessageToDict(message)}}
        self._execute(_INSERT_EVENT, self._event(study, 1, "created", None, change))
        return study

    def delete_study(self, study: StoredStudy) -> None:
        self._execute(delete(studies).where(studies.c.key == study.key))

    def trial(self, study: StoredStudy, number: int) -> Trial:
        row = self._execute(_TRIAL, {"study": study.key, "number": number}).first()
        if row is None:
            raise NotFound(f"study {shown(study.name)} has no trial {number}")
        return _trial(row)

    def trials(self, study: StoredStudy, limit: int, after: int = 0, state: State | None = None) -> list[Trial]:
        arguments = {"study": study.key, "after": after, "limit": limit, "state": state}
        return [_trial(row) for row in self._execute(_PAGE_IN_STATE if state else _PAGE, arguments)]

    def changed_trials(self, study: StoredStudy, since: int, limit: int) -> tuple[list[Trial], int]:
        """The first trials to have changed after a revision, and the revision that they bring a reader up to."""
        if since >= study.revision:
            return [], study.revision
        rows = self._execute(_CHANGED, {"study": study.key, "after": since, "limit": limit}).all()
        return [_trial(row) for row in rows], rows[-1].revision if len(rows) == limit else study.revision

    def save(self, study: StoredStudy, changes: Sequence[tuple[Trial | None, Trial]], **columns: Any) -> list[Trial]:
        """Write (old, new) pairs of trials with an event for each, and any of the study's own columns."""
        saved: list[Trial] = []
        for start in range(0, len(changes), _ROWS_AT_ONCE):
            saved += self._save_rows(study, changes[start : start + _ROWS_AT_ONCE], study.revision + start)
        counts = {
            "revision": study.revision + len(changes),
            "trial_count": study.trial_count + sum(old is None for old, _ in changes),
            "spent": study.spent + sum(new.spends_budget - bool(old and old.spends_budget) for old, new in changes),
        }
        self._execute(_UPDATE_STUDY, {"_key": study.key, **counts, **columns})
        return saved

    def receipt(self, request_id: str) -> Receipt | None:
        row = self._execute(_RECEIPT, {"request_id": request_id}).first()
        return None if row is None else Receipt(*row)

    def keep_receipt(self, request_id: str, receipt: Receipt) -> None:
        self._execute(_INSERT_RECEIPT, {"request_id": request_id, **vars(receipt), "time": self._time})
        if next(_receipts_written) % 1000 == 0:
            self._execute(_EXPIRE_RECEIPTS, {"before": self._time - _RECEIPT_SECONDS})

    def _save_rows(self, study: StoredStudy, changes: Sequence[tuple[Trial | None, Trial]], after: int) -> list[Trial]:
        now = _time(self._time)
        saved, inserts, updates, log = [], [], [], []
        for revision, (old, new) in enumerate(changes, after + 1):
            ended = None if new.state in (State.QUEUED, State.RUNNING) else new.ended or now
            saved.append(replace(new, created=new.created or now, ended=ended))
            row = _trial_row(saved[-1], revision)
            if old is None:
                inserts.append({"study": study.key, "number": new.number, **row})
            else:
                updates.append({"_study": study.key, "_number": new.number, **row})
            log.append(self._event(study, revision, new.state, new.number, _change(old, new)))
        for statement, rows in ((_INSERT_TRIAL, inserts), (_UPDATE_TRIAL, updates), (_INSERT_EVENT, log)):
            if rows:
                self._execute(statement, rows)
        return saved

    def _event(self, study: StoredStudy, revision: int, kind: str, trial: int | None, change: object) -> dict[str, Any]:
        event = {"time": self._time, "kind": kind, "trial": trial, "change": change}
        return {"study": study.key, "revision": revision, **event}


def _change(old: Trial | None, new: Trial) -> dict[str, dict[str, Any]]:
    if old is None:  # its first parameters are in its row or, should they change, in that change's "old"
        return {"new": {"state": new.state, "metrics": new.metrics}}
    changed = [field for field in _LOGGED if getattr(old, field) != getattr(new, field)]
    return {side: {field: getattr(trial, field) for field in changed} for side, trial in (("old", old), ("new", new))}


def _trial_row(trial: Trial, revision: int) -> dict[str, Any]:
    return {
        "revision": revision,
        "state": trial.state,
        "origin": trial.origin,
        "params": trial.params,
        "metrics": trial.metrics,
        "details": {field: value for field in _DETAILS if (value := getattr(trial, field))},
        "created": trial.created and trial.created.timestamp(),
        "ended": trial.ended and trial.ended.timestamp(),
    }


def _trial(row: Sequence[Any]) -> Trial:
    _, number, _, state, origin, params, metrics, details, created, ended = row
    return Trial(
        number,
        State(state),
        params,
        metrics,
        Origin(origin),
        **details,
        created=_time(created),
        ended=ended and _time(ended),
    )


def _study(row: Row[Any]) -> StoredStudy:
    return StoredStudy(**{**row._mapping, "definition": _definition(row.definition), "created": _time(row.created)})


@lru_cache(maxsize=256)
def _definition(text: str) -> Definition:
    return read_definition(json_format.Parse(text, study_pb2.Definition()))


def _time(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
