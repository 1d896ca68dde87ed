"""A large write to one study, made in transactions so short that no other study waits for it.

The study's row has two *counts*, `trial_count` and `revision`, and readers ignore the trials and events beyond them.
A draft stores its new rows there, a portion at a time. One last transaction raises the counts and updates any existing
trials. So the write appears whole or not at all.

Meanwhile it holds a *claim* on the study, for which the study's other writers wait. A claim that is not renewed runs
out, and the next writer clears away what its holder left.
"""

import secrets
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, Self, TypeVar

from sqlalchemy import Column, ColumnElement, Connection, Table, and_, delete, func, insert, select, update

from bayesopt.errors import NotFound, Unavailable
from bayesopt.storage import rows
from bayesopt.storage.bulk import insert_rows
from bayesopt.storage.changes import PreparedChanges, Row
from bayesopt.storage.rows import Change, Declaration, StoredStudy
from bayesopt.storage.store import Store
from bayesopt.storage.tables import NOBODY, events, reports, studies, trials
from bayesopt.storage.transaction import Transaction
from bayesopt.study import Definition, Event, Trial
from bayesopt.study.trial import Curves

Item = TypeVar("Item")
CLAIM_SECONDS = 5  # for which a writer that died holds up its study
_RENEWAL_SECONDS = 1  # between renewals of a claim
_PORTION_VALUES = 20_000  # in one transaction, which then takes about 10 ms
_ROW_WEIGHT = 15  # a row costs as much as so many values
_PORTION_ROWS = _PORTION_VALUES // _ROW_WEIGHT
_PAUSE_SECONDS = 0.0015  # between portions; longer than the interval at which other processes try SQLite's lock


class Draft:
    """Use it as a context manager. What has not been published by the end is discarded."""

    def __init__(self, store: Store, who: str, study: StoredStudy, token: str, now: float) -> None:
        self.study = study  # as it will be, once what has been staged is published
        self._claimed = study  # as it was
        self._declarations: tuple[Declaration, Declaration] | None = None  # the old and the new
        self._store = store
        self._who = who
        self._token = token
        self._now = now
        self._unstored: list[PreparedChanges] = []  # updates of existing trials, and the latest portion
        self._has_ended = threading.Event()
        self._renewer = threading.Thread(target=self._keep_claim, name="claim", daemon=True)

    @classmethod
    def claim(cls, store: Store, study_id: str, who: str) -> Self | None:
        """None while another draft holds the study."""
        with store.write(who) as transaction:
            study = transaction.study(study_id)
            if transaction.is_claimed(study):
                return None
            token = secrets.token_hex(8)
            transaction.set_columns(study, claim=token, claimed_until=transaction.time + CLAIM_SECONDS)
            return cls(store, who, study, token, transaction.time)

    def __enter__(self) -> Self:
        if self._claimed.claim:  # of an earlier draft, which died
            self._discard_unpublished()
        self._renewer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._has_ended.set()
        self._renewer.join()
        with suppress(Unavailable):  # the claim has been lost already, or will run out
            if self._is_held():
                self._discard_unpublished()
                with self._holding() as transaction:
                    transaction.set_columns(self.study, claim=None, claimed_until=None)

    def trials(self) -> Iterator[Trial]:
        """Those that the study had when it was claimed. It cannot change meanwhile, so each page is a short read."""
        for after in range(0, self._claimed.trial_count, _PORTION_ROWS):
            with self._store.read() as transaction:
                page = transaction.trials(self._claimed, _PORTION_ROWS, after)
            yield from page

    def redefine(self, definition: Definition) -> None:
        """Change the definition. Call it before staging anything, since its event comes first."""
        new = Declaration.of(definition)
        self._declarations = Declaration.of(self.study.definition), new
        self.study = self.study._replace(declared=new.content, revision=self.study.revision + 1)

    def stage(self, changes: Iterable[Change], is_logged: bool = True) -> None:
        """The last portion stays in memory until it is published, so a small draft needs no transaction here."""
        for portion in _portions(changes, _weight):
            self._store_latest_portion()
            prepared = PreparedChanges.of(self.study, portion, self._who, self._now)
            self.study = prepared.study
            self._unstored.append(prepared if is_logged else replace(prepared, events=[]))

    def stage_curves(self, curves: Curves) -> None:
        """Only for trials that this draft adds, since reports are visible at once."""
        reported = (
            {"study": self.study.key, "trial": number, "step": step, "value": value}
            for number, curve in curves.items()
            for step, value in curve
        )
        self._insert(reports, reported)

    def stage_history(self, history: Iterable[Event]) -> None:
        """For a hidden study: these events take the place of any from the first one's revision on."""
        for index, portion in enumerate(_portions(history, lambda _: _ROW_WEIGHT)):
            if index == 0:
                self._trim(events.c.revision, portion[0].revision - 1)
            self._insert(events, [{"study": self.study.key, **rows.event_row(event)} for event in portion])
            self.study = self.study._replace(revision=max(self.study.revision, portion[-1].revision))

    def publish(self, transaction: Transaction) -> StoredStudy:
        """Make the draft visible, if the caller's transaction commits."""
        self._renew(transaction)
        if self._declarations:
            transaction.redefine(self._claimed, *self._declarations)
        for prepared in self._unstored:
            transaction.write_rows(prepared)
        transaction.store_counts(self.study, claim=None, claimed_until=None)
        return transaction.study(self.study.id)

    def purge(self) -> None:
        """Remove a hidden study with all that it has."""
        self._trim_to(trial_count=0, revision=0)
        with self._holding() as transaction:
            transaction.connection.execute(delete(studies).where(studies.c.key == self.study.key))

    def _store_latest_portion(self) -> None:
        """Only its new rows. Its updates wait for `publish`, since readers would see them at once."""
        if not self._unstored:
            return
        prepared = self._unstored.pop()
        with self._portion() as connection:
            insert_rows(connection, insert(trials), prepared.inserts)
            insert_rows(connection, insert(events), prepared.events)
        if prepared.updates:
            self._unstored.append(PreparedChanges(prepared.study, updates=prepared.updates))

    def _insert(self, table: Table, new: Iterable[Row]) -> None:
        for portion in _portions(new, lambda _: _ROW_WEIGHT):
            with self._portion() as connection:
                insert_rows(connection, insert(table), portion)

    def _discard_unpublished(self) -> None:
        with self._store.read() as transaction:
            study = transaction.study(self.study.id)
        self._trim_to(study.trial_count, study.revision)

    def _trim_to(self, trial_count: int, revision: int) -> None:
        self._trim(reports.c.trial, trial_count)
        self._trim(trials.c.number, trial_count)
        self._trim(events.c.revision, revision)

    def _trim(self, position: Column[Any], last_kept: int) -> None:
        """Delete the study's rows whose position is beyond `last_kept`, a portion at a time and the last first."""
        is_own = position.table.c.study == self.study.key
        while True:
            with self._store.read() as transaction:
                last = transaction.connection.execute(select(func.max(position)).where(is_own)).scalar() or 0
            if last <= last_kept:
                return
            with self._portion() as connection:
                cut = max(last - _PORTION_ROWS, last_kept)
                connection.execute(delete(position.table).where(is_own, position > cut))

    @contextmanager
    def _portion(self) -> Iterator[Connection]:
        with self._holding() as transaction:
            yield transaction.connection
        time.sleep(_PAUSE_SECONDS)

    @contextmanager
    def _holding(self) -> Iterator[Transaction]:
        """A write that begins by renewing the claim, and so fails if the claim has been lost."""
        with self._store.write(self._who) as transaction:
            self._renew(transaction)
            yield transaction

    def _is_held(self) -> bool:
        with self._store.read() as transaction:
            return transaction.connection.execute(select(1).where(self._is_ours)).first() is not None

    def _renew(self, transaction: Transaction) -> None:
        renewal = update(studies).where(self._is_ours).values(claimed_until=transaction.time + CLAIM_SECONDS)
        if not transaction.connection.execute(renewal).rowcount:
            raise Unavailable("a large write stalled, and another call took its study over; try again")

    def _keep_claim(self) -> None:
        while not self._has_ended.wait(_RENEWAL_SECONDS):
            with suppress(Unavailable), self._store.write(self._who) as transaction:
                self._renew(transaction)

    @property
    def _is_ours(self) -> ColumnElement[bool]:
        return and_(studies.c.key == self.study.key, studies.c.claim == self._token)


def purge_abandoned(store: Store) -> None:
    """Remove deleted studies and abandoned imports. Whatever a failure leaves, the next call finds."""
    with suppress(Unavailable):
        with store.read() as transaction:
            abandoned = transaction.abandoned_studies()
        for study_id in abandoned:
            with suppress(NotFound):  # another process has purged it
                _purge(store, study_id)


def _purge(store: Store, study_id: str) -> None:
    draft = Draft.claim(store, study_id, who="")
    if draft is None:
        return
    with draft:
        if draft.study.owner == NOBODY:  # unless its import has ended since it was listed
            draft.purge()


def _weight(change: Change) -> int:
    trial = change.new
    return _ROW_WEIGHT + len(trial.params) + len(trial.residuals) + len(trial.attrs)


def _portions(items: Iterable[Item], weight: Callable[[Item], int]) -> Iterator[list[Item]]:
    portion: list[Item] = []
    total = 0
    for item in items:
        portion.append(item)
        total += weight(item)
        if total >= _PORTION_VALUES:
            yield portion
            portion = []
            total = 0
    if portion:
        yield portion
