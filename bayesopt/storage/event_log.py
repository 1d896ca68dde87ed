"""Reading a study's history. Events beyond the study's revision belong to a draft, and are never returned."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, Select, select

from bayesopt.storage import rows
from bayesopt.storage.rows import StoredStudy
from bayesopt.storage.tables import events
from bayesopt.study import Definition, Event
from bayesopt.study.event import CORRECTING_KINDS
from bayesopt.wire.study import definition_from_json


class EventLog:
    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute

    def after(self, study: StoredStudy, revision: int, limit: int) -> list[Event]:
        """Oldest first."""
        query = _published(study).where(events.c.revision > revision)
        return self._read(query.order_by(events.c.revision).limit(limit))

    def before(self, study: StoredStudy, revision: int, limit: int, trial: int, kinds: Sequence[str]) -> list[Event]:
        """Newest first. A `trial` or `kinds` keep only such events."""
        query = select(events).where(events.c.study == study.key, events.c.revision < min(revision, study.revision + 1))
        if trial:
            query = query.where(events.c.trial == trial)
        if kinds:
            query = query.where(events.c.kind.in_(kinds))
        return self._read(query.order_by(events.c.revision.desc()).limit(limit))

    def every(self, study: StoredStudy) -> Iterator[Event]:
        revision = 0
        while page := self.after(study, revision, rows.ROWS_PER_READ):
            yield from page
            revision = page[-1].revision

    def corrections(self, study: StoredStudy) -> list[Event]:
        """The events that replaced an outcome or took it back."""
        return self._read(_published(study).where(events.c.kind.in_(CORRECTING_KINDS)).order_by(events.c.revision))

    def definitions(self, study: StoredStudy) -> Iterator[Definition]:
        """The present one, and then every earlier one."""
        yield study.definition
        for update in self._read(_published(study).where(events.c.kind == "updated")):
            yield definition_from_json(update.old["definition"])

    def _read(self, query: Select[Any]) -> list[Event]:
        return [rows.event_of(row) for row in self._execute(query)]


def _published(study: StoredStudy) -> Select[Any]:
    return select(events).where(events.c.study == study.key, events.c.revision <= study.revision)
