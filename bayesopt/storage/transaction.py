"""Reading and writing records within one transaction."""

import json
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from bayesopt.errors import NotFound, shown
from bayesopt.storage import rows
from bayesopt.storage.rows import Change, Receipt, StoredStudy
from bayesopt.storage.tables import events, lessons, receipts, reports, studies, trials
from bayesopt.study import Definition, Event, State, Trial
from bayesopt.study.summary import ID_PREFIX

_ROWS_AT_ONCE = 2_000  # bounds the memory of a large read or write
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
_RUNNING = _OF_STUDY.where(trials.c.state == State.RUNNING.value).order_by(trials.c.number)
_OVERDUE = _RUNNING.where(trials.c.deadline < bindparam("now"))
_RUNNING_FOR_KEY = _RUNNING.where(trials.c.key == bindparam("key"))
_UPDATE_TRIAL = update(trials).where(trials.c.study == bindparam("_study"), trials.c.number == bindparam("_number"))
_RECEIPT = select(receipts.c.digest, receipts.c.outcome).where(receipts.c.request_id == bindparam("request_id"))
_INSERT_TRIAL, _INSERT_EVENT, _INSERT_RECEIPT = insert(trials), insert(events), insert(receipts)
_receipts_written = count()


class Transaction:
    def __init__(self, connection: Connection, who: str = "") -> None:
        self._execute, self._who = connection.execute, who
        self._time = round(time.time(), 3)

    def find_study(self, name_or_id: str) -> StoredStudy | None:
        query = _STUDY_BY_ID if name_or_id.startswith(ID_PREFIX) else _STUDY_BY_NAME
        row = self._execute(query, {"study": name_or_id}).first()
        return None if row is None else rows.study_of(row)

    def study(self, name_or_id: str) -> StoredStudy:
        if study := self.find_study(name_or_id):
            return study
        if name_or_id.startswith(ID_PREFIX):
            raise NotFound("this study has been deleted")
        raise NotFound(f"there is no study named {shown(name_or_id)}")

    def studies(self, after: int, limit: int) -> list[StoredStudy]:
        query = select(studies).where(studies.c.key > after).order_by(studies.c.key).limit(limit)
        return [rows.study_of(row) for row in self._execute(query)]

    def create_study(self, name: str, definition: Definition, older_results: list[Any]) -> StoredStudy:
        declared = rows.definition_json(definition)
        row = {"id": ID_PREFIX + uuid.uuid4().hex, "name": name, "definition": json.dumps(declared)}
        counts = {"revision": 1, "defined_at": 1, "trial_count": 0, "spent": 0}
        self._execute(insert(studies), {**row, **counts, "created": self._time, "optimizer_state": {}})
        study = self.study(row["id"])
        self._execute(_INSERT_EVENT, self._event(study, 1, "created", None, {"new": {"definition": declared}}))
        if older_results:
            self._execute(insert(lessons), {"study": study.key, "results": older_results})
        return study

    def redefine(self, study: StoredStudy, definition: Definition) -> StoredStudy:
        old, new, revision = (
            rows.definition_json(study.definition),
            rows.definition_json(definition),
            study.revision + 1,
        )
        change = {"old": {"definition": old}, "new": {"definition": new}}
        self._execute(_INSERT_EVENT, self._event(study, revision, "updated", None, change))
        columns = {"definition": json.dumps(new), "revision": revision, "defined_at": revision}
        self._execute(_UPDATE_STUDY, {"_key": study.key, **columns})
        if definition.lease != study.definition.lease:
            running = update(trials).where(trials.c.study == study.key, trials.c.state == State.RUNNING.value)
            self._execute(running, {"deadline": self._deadline(definition)})
        return self.study(study.id)

    def definitions(self, study: StoredStudy) -> Iterator[Definition]:
        """The present one, and then every one that it has had."""
        yield study.definition
        changes = self._execute(select(events.c.change).where(events.c.study == study.key, events.c.trial.is_(None)))
        for change in changes.scalars().all():
            if "definition" in change["new"]:
                yield rows.definition_of(json.dumps(change["new"]["definition"]))

    def older_results(self, study: StoredStudy) -> list[Any]:
        return self._execute(select(lessons.c.results).where(lessons.c.study == study.key)).scalar() or []

    def delete_study(self, study: StoredStudy) -> None:
        self._execute(delete(studies).where(studies.c.key == study.key))

    def events(self, study: StoredStudy, after: int, limit: int) -> list[Event]:
        query = select(events).where(events.c.study == study.key, events.c.revision > after)
        return [rows.event_of(row) for row in self._execute(query.order_by(events.c.revision).limit(limit))]

    def trial(self, study: StoredStudy, number: int) -> Trial:
        row = self._execute(_TRIAL, {"study": study.key, "number": number}).first()
        if row is None:
            raise NotFound(f"study {shown(study.name)} has no trial {number}")
        return rows.trial_of(row)

    def trials(self, study: StoredStudy, limit: int, after: int = 0, state: State | None = None) -> list[Trial]:
        arguments = {"study": study.key, "after": after, "limit": limit, "state": state and state.value}
        return [rows.trial_of(row) for row in self._execute(_PAGE_IN_STATE if state else _PAGE, arguments)]

    def every_trial(self, study: StoredStudy, state: State | None = None) -> Iterator[Trial]:
        after = 0
        while page := self.trials(study, _ROWS_AT_ONCE, after, state):
            yield from page
            after = page[-1].number

    def changed_trials(self, study: StoredStudy, since: int, limit: int) -> tuple[list[Trial], int]:
        """The first trials to have changed after a revision, and the revision that they bring a reader up to."""
        if since >= study.revision:
            return [], study.revision
        found = self._execute(_CHANGED, {"study": study.key, "after": since, "limit": limit}).all()
        return [rows.trial_of(row) for row in found], found[-1].revision if len(found) == limit else study.revision

    def overdue(self, study: StoredStudy) -> list[Trial]:
        if study.definition.lease is None:
            return []
        return [rows.trial_of(row) for row in self._execute(_OVERDUE, {"study": study.key, "now": self._time})]

    def running_for(self, study: StoredStudy, key: str) -> Trial | None:
        row = self._execute(_RUNNING_FOR_KEY, {"study": study.key, "key": key}).first()
        return None if row is None else rows.trial_of(row)

    def save(self, study: StoredStudy, changes: Sequence[Change], **columns: Any) -> list[Trial]:
        """Write trials with an event for each, and any of the study's own columns. `study` is then out of date."""
        saved: list[Trial] = []
        for start in range(0, len(changes), _ROWS_AT_ONCE):
            saved += self._save_rows(study, changes[start : start + _ROWS_AT_ONCE], study.revision + start)
        counts = {
            "revision": study.revision + len(changes),
            "trial_count": study.trial_count + sum(old is None for old, _, _ in changes),
            "spent": study.spent + sum(new.spends_budget - bool(old and old.spends_budget) for old, new, _ in changes),
        }
        self._execute(_UPDATE_STUDY, {"_key": study.key, **counts, **columns})
        return saved

    def renew(self, study: StoredStudy, trial: Trial) -> None:
        """Like a report, a sign of life is no event and causes no refit."""
        if trial.state is State.RUNNING and (deadline := self._deadline(study.definition)):
            self._execute(_UPDATE_TRIAL, {"_study": study.key, "_number": trial.number, "deadline": deadline})

    def report(self, study: StoredStudy, trial: Trial, step: float, value: float) -> None:
        place = {"study": study.key, "trial": trial.number, "step": step}
        self._execute(delete(reports).filter_by(**place))
        self._execute(insert(reports), {**place, "value": value})

    def curves(self, study: StoredStudy, numbers: Iterable[int]) -> dict[int, list[tuple[float, float]]]:
        """(step, value) pairs in order, for those of the trials that have reported."""
        query = select(reports).where(reports.c.study == study.key, reports.c.trial.in_(numbers))
        found: dict[int, list[tuple[float, float]]] = {}
        for _, number, step, value in self._execute(query.order_by(reports.c.trial, reports.c.step)):
            found.setdefault(number, []).append((step, value))
        return found

    def receipt(self, request_id: str) -> Receipt | None:
        row = self._execute(_RECEIPT, {"request_id": request_id}).first()
        return None if row is None else Receipt(*row)

    def keep_receipt(self, request_id: str, receipt: Receipt) -> None:
        self._execute(_INSERT_RECEIPT, {"request_id": request_id, **vars(receipt), "time": self._time})
        if next(_receipts_written) % 1000 == 0:
            self._execute(delete(receipts).where(receipts.c.time < self._time - _RECEIPT_SECONDS))

    def _save_rows(self, study: StoredStudy, changes: Sequence[Change], after: int) -> list[Trial]:
        now, deadline = rows.time_of(self._time), self._deadline(study.definition)
        saved, inserts, updates, log = [], [], [], []
        for revision, (old, unjudged, kind) in enumerate(changes, after + 1):
            ended = None if unjudged.state in (State.QUEUED, State.RUNNING) else unjudged.ended or now
            saved.append(
                new := study.definition.judged(replace(unjudged, created=unjudged.created or now, ended=ended))
            )
            row = rows.trial_row(new) | {"revision": revision, "deadline": None if ended else deadline}
            if old is None:
                inserts.append({"study": study.key, "number": new.number, **row})
            else:
                updates.append({"_study": study.key, "_number": new.number, **row})
            log.append(self._event(study, revision, kind or new.state.value, new.number, rows.difference(old, new)))
        for statement, batch in ((_INSERT_TRIAL, inserts), (_UPDATE_TRIAL, updates), (_INSERT_EVENT, log)):
            if batch:
                self._execute(statement, batch)
        return saved

    def _deadline(self, definition: Definition) -> float | None:
        return definition.lease and self._time + definition.lease

    def _event(self, study: StoredStudy, revision: int, kind: str, trial: int | None, change: object) -> dict[str, Any]:
        event = {"time": self._time, "who": self._who, "kind": kind, "trial": trial, "change": change}
        return {"study": study.key, "revision": revision, **event}
