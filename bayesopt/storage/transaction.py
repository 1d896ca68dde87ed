"""Reading and writing records within one transaction."""

import uuid
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from bayesopt.errors import NotFound, shown
from bayesopt.storage import rows, statements
from bayesopt.storage.bulk import insert_rows
from bayesopt.storage.changes import PreparedChanges
from bayesopt.storage.directory import Directory, has_tag
from bayesopt.storage.event_log import EventLog
from bayesopt.storage.reports import Reports
from bayesopt.storage.rows import Change, Declaration, Liveness, Receipt, StoredStudy
from bayesopt.storage.tables import (
    NOBODY,
    candidates,
    lessons,
    receipts,
    shares,
    studies,
    tokens,
    trials,
)
from bayesopt.study import Definition, State, Trial
from bayesopt.study.summary import ID_PREFIX

_RECEIPT_SECONDS = 7 * 24 * 3600  # for which a retry is recognized
_RECEIPTS_PER_SWEEP = 1_000  # a process deletes old receipts each time that it has written so many
_MOST_SWEPT = 2_000  # more than are written meanwhile, yet few enough not to hold the write lock for long
_ABANDONED_SECONDS = 3600  # after which the next part of an archive is no longer awaited

_receipts_written = count()


class Transaction:
    """`clock` is the database's. A writer, which has a `who` for its events, locks a study's row when it reads it."""

    def __init__(self, connection: Connection, clock: Callable[[Connection], float], who: str | None = None) -> None:
        self.connection = connection
        self._clock = clock
        self._who = who
        self._execute = connection.execute

    @cached_property
    def time(self) -> float:
        """One moment for the whole transaction, to the millisecond."""
        return round(self._clock(self.connection), 3)

    @cached_property
    def directory(self) -> Directory:
        return Directory(self.connection)

    @cached_property
    def events(self) -> EventLog:
        return EventLog(self.connection)

    @cached_property
    def reports(self) -> Reports:
        return Reports(self.connection)

    # Studies

    def study(self, study_id: str) -> StoredStudy:
        query = statements.STUDY if self._who is None else statements.STUDY_TO_WRITE
        row = self._execute(query, {"study": study_id}).first()
        if row is None:
            raise NotFound("this study has been deleted, or is no longer shared with you")
        return StoredStudy(*row)

    def create_study(self, declaration: Declaration, older_results: list[Any]) -> StoredStudy:
        """It is hidden until `name_study` gives it an owner."""
        row: dict[str, Any] = {
            **_hidden(),
            "tags": "",
            "note": "",
            "definition": declaration.content,
            "created": self.time,
            "updated": self.time,
            "revision": 0,
            "defined_at": 1,  # the revision of the event below
            "trial_count": 0,
            "spent": 0,
            "optimizer_state": {},
        }
        self._execute(insert(studies), row)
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
        self._execute(statements.INSERT_EVENT, {"study": study.key, "revision": revision, **event})
        self.set_columns(study, revision=revision, updated=self.time, **columns)
        return self.study(study.id)

    def redefine(self, study: StoredStudy, old: Declaration, new: Declaration) -> StoredStudy:
        definition = study._replace(declared=new.content).definition
        if definition.lease != study.definition.lease:
            running = update(trials).where(trials.c.study == study.key, trials.c.state == State.RUNNING.value)
            own_deadline = trials.c.lease + self.time  # null for a trial with no lease of its own
            self._execute(running.values(deadline=self._deadline(definition) or own_deadline))
        columns = {"definition": new.content, "defined_at": study.revision + 1}
        return self.amend(study, "updated", old.logged, new.logged, **columns)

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

    def set_columns(self, study: StoredStudy, **columns: Any) -> None:
        self._execute(statements.UPDATE_STUDY, {"_key": study.key, **columns})

    def is_claimed(self, study: StoredStudy) -> bool:
        """Whether a draft that is still under way holds the study."""
        return study.claimed_until is not None and study.claimed_until > self.time

    # Reading trials

    def trial(self, study: StoredStudy, number: int) -> Trial:
        row = self._execute(statements.TRIAL, {"study": study.key, "number": number}).first()
        if row is None:
            raise NotFound(f"study {shown(study.name)} has no trial {number}")
        return rows.trial_of(row)

    def trials(self, study: StoredStudy, limit: int, after: int = 0, state: State | None = None) -> list[Trial]:
        arguments = {"study": study.key, "after": after, "limit": limit, "state": state and state.value}
        query = statements.PAGE_IN_STATE if state else statements.PAGE
        return [rows.trial_of(row) for row in self._execute(query, arguments)]

    def numbers(self, study: StoredStudy, after: int, state: State | None, tag: str) -> list[int]:
        query = statements.NUMBERS.where(trials.c.number > after)
        if state:
            query = query.where(trials.c.state == state.value)
        if tag:
            query = query.where(has_tag(trials.c.tags, tag))
        return list(self._execute(query.order_by(trials.c.number), {"study": study.key}).scalars())

    def numbered(self, study: StoredStudy, numbers: Sequence[int]) -> list[Trial]:
        """The trials with these numbers, in the order given."""
        found: dict[int, Trial] = {}
        for start in range(0, len(numbers), rows.ROWS_PER_READ):
            wanted = [number for number in numbers[start : start + rows.ROWS_PER_READ] if number <= study.trial_count]
            query = statements.WITH_DRAFTS.where(trials.c.number.in_(wanted))
            found |= {row.number: rows.trial_of(row) for row in self._execute(query, {"study": study.key})}
        return [found.get(number) or self.trial(study, number) for number in numbers]  # `trial` refuses a missing one

    def every_trial(self, study: StoredStudy, state: State | None = None) -> Iterator[Trial]:
        after = 0
        while page := self.trials(study, rows.ROWS_PER_READ, after, state):
            yield from page
            after = page[-1].number

    def changed_trials(self, study: StoredStudy, since: int, limit: int) -> tuple[list[Trial], int]:
        """The first trials to have changed after a revision, and the revision that they bring a reader up to."""
        if since >= study.revision:
            return [], study.revision
        span = {"study": study.key, "first": since + 1, "last": study.revision, "limit": limit}
        found = self._execute(statements.CHANGED, span).all()
        reached = found[-1].revision if len(found) == limit else study.revision
        return [rows.trial_of(row) for row in found], reached

    def overdue(self, study: StoredStudy) -> list[Trial]:
        return [rows.trial_of(row) for row in self._execute(statements.OVERDUE, {"study": study.key, "now": self.time})]

    def running_for(self, study: StoredStudy, key: str) -> Trial | None:
        row = self._execute(statements.RUNNING_FOR_KEY, {"study": study.key, "key": key}).first()
        return None if row is None else rows.trial_of(row)

    # Writing trials

    def save(self, study: StoredStudy, changes: Sequence[Change], **columns: Any) -> list[Trial]:
        """Write trials with an event for each, and any of the study's own columns. `study` is then out of date."""
        prepared = PreparedChanges.of(study, changes, self._who, self.time)
        self.write_rows(prepared)
        self.store_counts(prepared.study, **columns)
        return prepared.trials

    def write_rows(self, prepared: PreparedChanges) -> None:
        insert_rows(self.connection, statements.INSERT_TRIAL, prepared.inserts)
        insert_rows(self.connection, statements.INSERT_EVENT, prepared.events)
        if prepared.updates:
            self._execute(statements.UPDATE_TRIAL, prepared.updates)
        for row in prepared.updates:
            if row["state"] == State.RUNNING.value and row["deadline"] is None:  # it may have a lease of its own
                self._renew(prepared.study, row["_number"])

    def store_counts(self, study: StoredStudy, **columns: Any) -> None:
        """Store the counts that `study` has, which makes the trials and events up to them visible."""
        counts = {name: getattr(study, name) for name in ("revision", "trial_count", "spent", "residual_count")}
        self.set_columns(study, updated=self.time, **counts, **columns)

    # Leases, and advice to stop

    def renew(self, study: StoredStudy, trial: Trial) -> None:
        """Extend its lease, if it is running under one. This is no event, and causes no refit."""
        if trial.state is State.RUNNING:
            self._renew(study, trial.number)

    def _renew(self, study: StoredStudy, number: int) -> None:
        place = {"_study": study.key, "_number": number}
        self._execute(statements.RENEW_LEASE, {**place, "_study_lease": study.definition.lease, "_now": self.time})

    def grant_lease(self, study: StoredStudy, running: Sequence[Trial], seconds: float) -> None:
        """Give the trials a lease of their own, which applies while the study has none."""
        columns = {"lease": seconds, "deadline": self._deadline(study.definition) or self.time + seconds}
        self._update_trials(study, running, columns)

    def liveness(self, study: StoredStudy, trial: Trial) -> Liveness:
        row = self._execute(statements.TRIAL, {"study": study.key, "number": trial.number}).one()
        return Liveness(row.lease, row.deadline, row.stops_advised or 0)

    def reset_liveness(self, study: StoredStudy, running: Sequence[Trial]) -> None:
        """Forget the trials' own leases and any advice to stop. The study's lease, if it has one, starts afresh."""
        columns = {"lease": None, "stops_advised": None, "deadline": self._deadline(study.definition)}
        self._update_trials(study, running, columns)

    def _update_trials(self, study: StoredStudy, chosen: Sequence[Trial], columns: dict[str, Any]) -> None:
        updates = [{"_study": study.key, "_number": trial.number, **columns} for trial in chosen]
        if updates:
            self._execute(statements.UPDATE_TRIAL, updates)

    def count_stops_advised(self, study: StoredStudy, trial: Trial, count: int) -> None:
        self._update_trials(study, [trial], {"stops_advised": count})

    # Receipts

    def touch(self) -> None:
        """Test that the disk takes writes, by storing a receipt and deleting it."""
        request_id = uuid.uuid4().hex
        self.keep_receipt(request_id, Receipt("", None))
        self._execute(delete(receipts).filter_by(request_id=request_id))

    def receipt(self, request_id: str) -> Receipt | None:
        row = self._execute(statements.RECEIPT, {"request_id": request_id}).first()
        return None if row is None else Receipt(*row)

    def keep_receipt(self, request_id: str, receipt: Receipt) -> None:
        self._execute(statements.INSERT_RECEIPT, {"request_id": request_id, **vars(receipt), "time": self.time})
        if next(_receipts_written) % _RECEIPTS_PER_SWEEP == 0:
            self._sweep_receipts()

    def _sweep_receipts(self) -> None:
        old = select(receipts.c.request_id).where(receipts.c.time < self.time - _RECEIPT_SECONDS).limit(_MOST_SWEPT)
        self._execute(delete(receipts).where(receipts.c.request_id.in_(old)))

    def _deadline(self, definition: Definition) -> float | None:
        return self.time + definition.lease if definition.lease else None


def _hidden() -> dict[str, str]:
    """The columns of a study that nobody can find."""
    study_id = ID_PREFIX + uuid.uuid4().hex
    return {"id": study_id, "owner": NOBODY, "name": study_id}
