"""Reading and writing records within one transaction."""

import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count
from typing import Any

from sqlalchemy import Connection, Double, and_, bindparam, delete, func, insert, select, update

from bayesopt.errors import NotFound, shown
from bayesopt.storage import rows
from bayesopt.storage.bulk import insert_rows
from bayesopt.storage.changes import Prepared
from bayesopt.storage.directory import Directory, has_tag
from bayesopt.storage.rows import Change, Declaration, Receipt, StoredStudy, Vitals
from bayesopt.storage.tables import (
    NOBODY,
    candidates,
    events,
    lessons,
    receipts,
    reports,
    shares,
    studies,
    tokens,
    trials,
)
from bayesopt.study import Definition, Event, State, Trial
from bayesopt.study.summary import ID_PREFIX
from bayesopt.study.trial import Curves
from bayesopt.wire.study import definition_from_json

_ROWS_AT_ONCE = 2_000  # bounds the memory of a large read
_RECEIPT_SECONDS = 7 * 24 * 3600  # for which a retry is recognized
_RECEIPTS_PER_SWEEP = 1_000  # a process deletes old receipts each time that it has written so many
_MOST_SWEPT = 2_000  # more than are written meanwhile, yet few enough not to hold the write lock for long
_ABANDONED_SECONDS = 3600  # after which the next part of an archive is no longer awaited

# Building a statement costs more than running it, so those on the path of an ask or a tell are built once.
_STUDY = select(studies).where(studies.c.id == bindparam("study"))
_STUDY_TO_WRITE = _STUDY.with_for_update(key_share=True)  # FOR NO KEY UPDATE, which lets its trials be inserted
_UPDATE_STUDY = update(studies).where(studies.c.key == bindparam("_key"))
# Trials beyond the study's count belong to a draft.
_COUNT = select(studies.c.trial_count).where(studies.c.key == bindparam("study")).scalar_subquery()
_IS_OF_STUDY = and_(trials.c.study == bindparam("study"), trials.c.number <= _COUNT)
_OF_STUDY = select(trials).where(_IS_OF_STUDY)
_WITH_DRAFTS = select(trials).where(trials.c.study == bindparam("study"))  # for queries that are bounded otherwise
_TRIAL = _OF_STUDY.where(trials.c.number == bindparam("number"))
_PAGE = _OF_STUDY.where(trials.c.number > bindparam("after")).order_by(trials.c.number).limit(bindparam("limit"))
# Numbers by state come from a query of their own, or SQLite would pass over their index and read the whole study.
_NUMBERS = select(trials.c.number).where(_IS_OF_STUDY).correlate(None)
_NEXT_IN_STATE = _NUMBERS.where(trials.c.state == bindparam("state"), trials.c.number > bindparam("after"))
_NEXT_IN_STATE = _NEXT_IN_STATE.order_by(trials.c.number).limit(bindparam("limit"))
_PAGE_IN_STATE = _WITH_DRAFTS.where(trials.c.number.in_(_NEXT_IN_STATE)).order_by(trials.c.number)
_IN_REVISIONS = trials.c.revision.between(bindparam("first"), bindparam("last"))
_CHANGED = _WITH_DRAFTS.where(_IN_REVISIONS).order_by(trials.c.revision).limit(bindparam("limit"))
_IS_RUNNING = trials.c.number.in_(_NUMBERS.where(trials.c.state == State.RUNNING.value))
_RUNNING = _WITH_DRAFTS.where(_IS_RUNNING).order_by(trials.c.number)
_OVERDUE = _RUNNING.where(trials.c.deadline < bindparam("now"))
_RUNNING_FOR_KEY = _RUNNING.where(trials.c.key == bindparam("key"))
_UPDATE_TRIAL = update(trials).where(trials.c.study == bindparam("_study"), trials.c.number == bindparam("_number"))
_LEASE = func.coalesce(bindparam("_study_lease", type_=Double), trials.c.lease)
_RENEW = _UPDATE_TRIAL.values(deadline=bindparam("_now", type_=Double) + _LEASE).where(_LEASE.is_not(None))
_IN_SPAN = reports.c.trial.between(bindparam("first"), bindparam("last"))
_ANY_REPORT = select(reports.c.trial).where(reports.c.study == bindparam("study"), _IN_SPAN).limit(1)
_RECEIPT = select(receipts.c.digest, receipts.c.outcome).where(receipts.c.request_id == bindparam("request_id"))
_INSERT_TRIAL, _INSERT_EVENT, _INSERT_RECEIPT = insert(trials), insert(events), insert(receipts)
_receipts_written = count()


class Transaction:
    """`clock` is the database's. A writer holds a study's row from when it first reads it."""

    def __init__(self, connection: Connection, clock: Callable[[Connection], float], who: str | None = None) -> None:
        self.connection = connection
        self._clock = clock
        self._who = who
        self._execute = connection.execute

    @cached_property
    def time(self) -> float:
        return round(self._clock(self.connection), 3)

    @cached_property
    def directory(self) -> Directory:
        return Directory(self.connection)

    def study(self, study_id: str) -> StoredStudy:
        row = self._execute(_STUDY if self._who is None else _STUDY_TO_WRITE, {"study": study_id}).first()
        if row is None:
            raise NotFound("this study has been deleted, or is no longer shared with you")
        return StoredStudy(*row)

    def create_study(self, declaration: Declaration, older_results: list[Any]) -> StoredStudy:
        """It is hidden until `name_study` gives it an owner."""
        row = {**_hidden(), "tags": "", "note": ""}
        counts = {"revision": 0, "defined_at": 1, "trial_count": 0, "spent": 0, "created": self.time, "updated": 0}
        contents = {"definition": declaration.content, "optimizer_state": {}}
        self._execute(insert(studies), row | counts | contents)
        study = self.amend(self.study(row["id"]), "created", {}, declaration.logged)
        if older_results:
            self._execute(insert(lessons), {"study": study.key, "results": older_results})
        return study

    def name_study(self, study: StoredStudy, owner: str, name: str) -> StoredStudy:
        self.set_columns(study, owner=owner, name=name)
        return self.study(study.id)

    def amend(self, study: StoredStudy, kind: str, old: object, new: object, **columns: Any) -> StoredStudy:
        """Log a change to the study itself, and write the columns that it touches."""
        revision = study.revision + 1
        event = {"time": self.time, "who": self._who, "kind": kind, "trial": None, "change": {"old": old, "new": new}}
        self._execute(_INSERT_EVENT, {"study": study.key, "revision": revision, **event})
        self.set_columns(study, revision=revision, updated=self.time, **columns)
        return self.study(study.id)

    def redefine(self, study: StoredStudy, old: Declaration, new: Declaration) -> StoredStudy:
        definition = study._replace(declared=new.content).definition
        if definition.lease != study.definition.lease:
            running = update(trials).where(trials.c.study == study.key, trials.c.state == State.RUNNING.value)
            self._execute(running.values(deadline=self._deadline(definition) or trials.c.lease + self.time))
        columns = {"definition": new.content, "defined_at": study.revision + 1}
        return self.amend(study, "updated", old.logged, new.logged, **columns)

    def definitions(self, study: StoredStudy) -> Iterator[Definition]:
        """The present one, and then every earlier one."""
        yield study.definition
        changes = self._execute(select(events.c.change).where(events.c.study == study.key, events.c.kind == "updated"))
        yield from (definition_from_json(change["old"]["definition"]) for change in changes.scalars().all())

    def older_results(self, study: StoredStudy) -> list[Any]:
        return self._execute(select(lessons.c.results).where(lessons.c.study == study.key)).scalar() or []

    def candidates(self, study: StoredStudy) -> bytes:
        """The Candidates message, or nothing."""
        if study.definition.candidate_count is None:
            return b""
        return bytes(self._execute(select(candidates.c.content).filter_by(study=study.key)).scalar_one())

    def keep_candidates(self, study: StoredStudy, content: bytes) -> None:
        self._execute(delete(candidates).filter_by(study=study.key))
        if content:
            self._execute(insert(candidates), {"study": study.key, "content": content})

    def hide_study(self, study: StoredStudy) -> None:
        """Nobody can reach it any more, and it is ready to be purged. A draft that holds it fails."""
        for table in (shares, tokens):
            self._execute(delete(table).filter_by(study=study.key))
        self.set_columns(study, **_hidden(), updated=0, claim=None, claimed_until=None)

    def abandoned_studies(self) -> list[str]:
        """The ids of the hidden ones that have been deleted, or that nobody goes on filling."""
        is_stale = studies.c.updated < self.time - _ABANDONED_SECONDS
        return list(self._execute(select(studies.c.id).where(studies.c.owner == NOBODY, is_stale)).scalars())

    def events(self, study: StoredStudy, after: int, limit: int) -> list[Event]:
        query = select(events).where(events.c.study == study.key, events.c.revision.between(after + 1, study.revision))
        return [rows.event_of(row) for row in self._execute(query.order_by(events.c.revision).limit(limit))]

    def latest_events(
        self, study: StoredStudy, before: int, limit: int, trial: int, kinds: Sequence[str]
    ) -> list[Event]:
        """Newest first. A `trial` or `kinds` keep only such events."""
        query = select(events).where(events.c.study == study.key, events.c.revision < min(before, study.revision + 1))
        query = query.where(events.c.trial == trial) if trial else query
        query = query.where(events.c.kind.in_(kinds)) if kinds else query
        return [rows.event_of(row) for row in self._execute(query.order_by(events.c.revision.desc()).limit(limit))]

    def every_event(self, study: StoredStudy) -> Iterator[Event]:
        after = 0
        while page := self.events(study, after, _ROWS_AT_ONCE):
            yield from page
            after = page[-1].revision

    def corrections(self, study: StoredStudy) -> list[Event]:
        query = select(events).where(events.c.study == study.key, events.c.kind == "corrected")
        query = query.where(events.c.revision <= study.revision)
        return [rows.event_of(row) for row in self._execute(query.order_by(events.c.revision))]

    def trial(self, study: StoredStudy, number: int) -> Trial:
        row = self._execute(_TRIAL, {"study": study.key, "number": number}).first()
        if row is None:
            raise NotFound(f"study {shown(study.name)} has no trial {number}")
        return rows.trial_of(row)

    def trials(self, study: StoredStudy, limit: int, after: int = 0, state: State | None = None) -> list[Trial]:
        arguments = {"study": study.key, "after": after, "limit": limit, "state": state and state.value}
        return [rows.trial_of(row) for row in self._execute(_PAGE_IN_STATE if state else _PAGE, arguments)]

    def numbers(self, study: StoredStudy, after: int, state: State | None, tag: str) -> list[int]:
        query = _NUMBERS.where(trials.c.number > after)
        query = query.where(trials.c.state == state.value) if state else query
        query = query.where(has_tag(trials.c.tags, tag)) if tag else query
        return list(self._execute(query.order_by(trials.c.number), {"study": study.key}).scalars())

    def numbered(self, study: StoredStudy, numbers: Sequence[int]) -> list[Trial]:
        """In the order given."""
        found: dict[int, Trial] = {}
        for start in range(0, len(numbers), _ROWS_AT_ONCE):
            wanted = [number for number in numbers[start : start + _ROWS_AT_ONCE] if number <= study.trial_count]
            query = _WITH_DRAFTS.where(trials.c.number.in_(wanted))
            found |= {row.number: rows.trial_of(row) for row in self._execute(query, {"study": study.key})}
        return [found.get(number) or self.trial(study, number) for number in numbers]

    def every_trial(self, study: StoredStudy, state: State | None = None) -> Iterator[Trial]:
        after = 0
        while page := self.trials(study, _ROWS_AT_ONCE, after, state):
            yield from page
            after = page[-1].number

    def changed_trials(self, study: StoredStudy, since: int, limit: int) -> tuple[list[Trial], int]:
        """The first trials to have changed after a revision, and the revision that they bring a reader up to."""
        if since >= study.revision:
            return [], study.revision
        span = {"study": study.key, "first": since + 1, "last": study.revision, "limit": limit}
        found = self._execute(_CHANGED, span).all()
        return [rows.trial_of(row) for row in found], found[-1].revision if len(found) == limit else study.revision

    def overdue(self, study: StoredStudy) -> list[Trial]:
        return [rows.trial_of(row) for row in self._execute(_OVERDUE, {"study": study.key, "now": self.time})]

    def running_for(self, study: StoredStudy, key: str) -> Trial | None:
        row = self._execute(_RUNNING_FOR_KEY, {"study": study.key, "key": key}).first()
        return None if row is None else rows.trial_of(row)

    def save(self, study: StoredStudy, changes: Sequence[Change], **columns: Any) -> list[Trial]:
        """Write trials with an event for each, and any of the study's own columns. `study` is then out of date."""
        prepared = Prepared.of(study, changes, self._who, self.time)
        self.write_rows(prepared)
        self.move_ends(prepared.study, **columns)
        return prepared.trials

    def write_rows(self, prepared: Prepared) -> None:
        insert_rows(self.connection, _INSERT_TRIAL, prepared.inserts)
        insert_rows(self.connection, _INSERT_EVENT, prepared.events)
        if prepared.updates:
            self._execute(_UPDATE_TRIAL, prepared.updates)
        for row in prepared.updates:
            if row["state"] == State.RUNNING.value and row["deadline"] is None:  # it may have a lease of its own
                self._renew(prepared.study, row["_number"])

    def move_ends(self, study: StoredStudy, **columns: Any) -> None:
        """Store the counts that `study` has, which say how far its trials and events reach."""
        counts = {name: getattr(study, name) for name in ("revision", "trial_count", "spent", "residual_count")}
        self.set_columns(study, updated=self.time, **counts, **columns)

    def set_columns(self, study: StoredStudy, **columns: Any) -> None:
        self._execute(_UPDATE_STUDY, {"_key": study.key, **columns})

    def is_claimed(self, study: StoredStudy) -> bool:
        """By a draft that is still under way."""
        return study.claimed_until is not None and study.claimed_until > self.time

    def renew(self, study: StoredStudy, trial: Trial) -> None:
        """Like a report, a sign of life is no event and causes no refit."""
        if trial.state is State.RUNNING:
            self._renew(study, trial.number)

    def _renew(self, study: StoredStudy, number: int) -> None:
        place = {"_study": study.key, "_number": number}
        self._execute(_RENEW, {**place, "_study_lease": study.definition.lease, "_now": self.time})

    def grant_lease(self, study: StoredStudy, running: Sequence[Trial], seconds: float) -> None:
        """A lease of the trials' own, which applies while the study has none."""
        columns = {"lease": seconds, "deadline": self._deadline(study.definition) or self.time + seconds}
        self._update_trials(study, running, columns)

    def vitals(self, study: StoredStudy, trial: Trial) -> Vitals:
        row = self._execute(_TRIAL, {"study": study.key, "number": trial.number}).one()
        return Vitals(row.lease, row.deadline, row.stops_advised or 0)

    def reset_vitals(self, study: StoredStudy, running: Sequence[Trial]) -> None:
        """Forget the trials' own leases and any advice to stop. The study's lease, if it has one, starts afresh."""
        columns = {"lease": None, "stops_advised": None, "deadline": self._deadline(study.definition)}
        self._update_trials(study, running, columns)

    def _update_trials(self, study: StoredStudy, chosen: Sequence[Trial], columns: dict[str, Any]) -> None:
        updates = [{"_study": study.key, "_number": trial.number, **columns} for trial in chosen]
        if updates:
            self._execute(_UPDATE_TRIAL, updates)

    def count_stops_advised(self, study: StoredStudy, trial: Trial, count: int) -> None:
        self._update_trials(study, [trial], {"stops_advised": count})

    def last_steps(self, study: StoredStudy) -> set[float]:
        """The steps at which the curves of completed trials end."""
        is_its_own = and_(reports.c.study == trials.c.study, reports.c.trial == trials.c.number)
        last_step = select(func.max(reports.c.step)).where(is_its_own).scalar_subquery()  # one seek for each trial
        query = select(last_step).where(trials.c.study == study.key, trials.c.state == State.COMPLETED.value)
        return {step for step in self._execute(query.distinct()).scalars() if step is not None}

    def report(self, study: StoredStudy, trial: Trial, step: float, value: float) -> None:
        place = {"study": study.key, "trial": trial.number, "step": step}
        self._execute(delete(reports).filter_by(**place))
        self._execute(insert(reports), {**place, "value": value})

    def curves(self, study: StoredStudy, numbers: Iterable[int] | None) -> Curves:
        """(step, value) pairs in order, for those of the trials that have reported."""
        query = select(reports).where(reports.c.study == study.key)
        query = query if numbers is None else query.where(reports.c.trial.in_(numbers))
        found: Curves = {}
        for _, number, step, value in self._execute(query.order_by(reports.c.trial, reports.c.step)):
            found.setdefault(number, []).append((step, value))
        return found

    def with_curves(self, study: StoredStudy, found: Sequence[Trial]) -> list[Trial]:
        """A trial is read without its reports, which few callers need."""
        if not found:
            return []
        numbers = [trial.number for trial in found]
        span = {"study": study.key, "first": min(numbers), "last": max(numbers)}
        if self._execute(_ANY_REPORT, span).first() is None:
            return list(found)
        curves: Curves = {}
        for start in range(0, len(numbers), _ROWS_AT_ONCE):
            curves |= self.curves(study, numbers[start : start + _ROWS_AT_ONCE])
        return [replace(trial, curve=curves[trial.number]) if trial.number in curves else trial for trial in found]

    def touch(self) -> None:
        """The least write that must reach the disk: a receipt that is made and taken back."""
        request_id = uuid.uuid4().hex
        self.keep_receipt(request_id, Receipt("", None))
        self._execute(delete(receipts).filter_by(request_id=request_id))

    def receipt(self, request_id: str) -> Receipt | None:
        row = self._execute(_RECEIPT, {"request_id": request_id}).first()
        return None if row is None else Receipt(*row)

    def keep_receipt(self, request_id: str, receipt: Receipt) -> None:
        self._execute(_INSERT_RECEIPT, {"request_id": request_id, **vars(receipt), "time": self.time})
        if next(_receipts_written) % _RECEIPTS_PER_SWEEP == 0:
            self._sweep_receipts()

    def _sweep_receipts(self) -> None:
        old = select(receipts.c.request_id).where(receipts.c.time < self.time - _RECEIPT_SECONDS).limit(_MOST_SWEPT)
        self._execute(delete(receipts).where(receipts.c.request_id.in_(old)))

    def _deadline(self, definition: Definition) -> float | None:
        return definition.lease and self.time + definition.lease


def _hidden() -> dict[str, str]:
    """The columns of a study that nobody can find."""
    study_id = ID_PREFIX + uuid.uuid4().hex
    return {"id": study_id, "owner": NOBODY, "name": study_id}
