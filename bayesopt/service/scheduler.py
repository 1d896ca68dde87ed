"""Deciding when each study is refitted.

A study has one fit at a time, and the asks that wait for it are served as one batch. A server also refits
after each result, when no ask is waiting. That is only a cache: an ask would compute the same plan itself.
"""

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from bayesopt import limits
from bayesopt.errors import Error, NotFound
from bayesopt.optimizer import Wanted
from bayesopt.service import jobs, presence
from bayesopt.service.jobs import Plan
from bayesopt.service.work import TOO_MUCH_WORK, Pool, Runner, Ticket
from bayesopt.storage import Store, StoredStudy
from bayesopt.storage.draft import purge_abandoned

_QUEUES_KEPT = 1_000  # each holds its study's latest plan
_REPLY_SECONDS = 0.002  # lets the acknowledgement of a result go out before its refit competes with it
log = logging.getLogger(__name__)


@dataclass
class AskQueue:
    """The asks of one study. Only the holder of the lock touches the plan."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    wanted: int = 0  # trials, by all the asks in the queue
    plan: Plan | None = None


class Scheduler:
    def __init__(self, store: Store, run: Runner, background: bool) -> None:
        self.run = run
        self.is_open = True
        self._store = store
        self._queues: OrderedDict[str, AskQueue] = OrderedDict()
        self._due: OrderedDict[str, str] = OrderedDict()  # the ids of the studies to refit, with their owners
        self._asking = 0  # asks in progress, on any study
        self._background = background
        self._changed = threading.Condition()
        if background:
            threading.Thread(target=self._refit_when_idle, name="refit", daemon=True).start()

    @contextmanager
    def queued(self, study: StoredStudy, count: int) -> Iterator[AskQueue]:
        """Wait for this ask's turn."""
        with self._changed:
            queue = self._queue(study.id)
            queue.wanted += count
            self._asking += 1
            self._due.pop(study.id, None)
        try:
            while not queue.lock.acquire(timeout=presence.POLL_SECONDS):
                presence.require_caller()
            try:
                yield queue
            finally:
                queue.lock.release()
        finally:
            with self._changed:
                queue.wanted -= count
                self._asking -= 1
                if self._due:
                    self._changed.notify()

    def plan(self, queue: AskQueue, study: StoredStudy, wanted: Wanted, user: str) -> Plan:
        """A plan at least as recent as `study`. It is made for the whole queue, unless this ask fixes some values."""
        if wanted.fixed or wanted.same:
            queue.plan = None
            return self._run_plan(user, study.id, wanted)
        if queue.plan is None or queue.plan.revision < study.revision or len(queue.plan.suggestions) < wanted.count:
            queue.plan = self._run_plan(user, study.id, Wanted(min(queue.wanted, limits.BATCH)))
        return queue.plan

    def refit_soon(self, study: StoredStudy) -> None:
        with self._changed:
            if self._background:
                self._due[study.id] = study.owner
                self._changed.notify()

    def purge_soon(self) -> None:
        """Remove the rows of deleted studies. They may be many, so a server does it in the background."""
        if self._background:
            threading.Thread(target=purge_abandoned, args=(self._store,), name="purge", daemon=True).start()
        else:
            purge_abandoned(self._store)

    def close(self) -> None:
        with self._changed:
            self.is_open = False
            self._background = False
            self._changed.notify()

    def _run_plan(self, user: str, study_id: str, wanted: Wanted) -> Plan:
        """If fitting the model is more work than the server allows, plan without it."""
        ticket = Ticket(user, Pool.SUGGESTING, study_id)
        try:
            return self.run(ticket, jobs.plan, study_id, wanted)
        except Error as error:
            if error.reason != TOO_MUCH_WORK:
                raise
        return self.run(ticket, jobs.plan, study_id, replace(wanted, is_model_too_costly=True))

    def _queue(self, study_id: str) -> AskQueue:
        queue = self._queues.setdefault(study_id, AskQueue())
        self._queues.move_to_end(study_id)
        oldest = next(iter(self._queues.values()))
        if len(self._queues) > _QUEUES_KEPT and not oldest.wanted:
            self._queues.popitem(last=False)
        return queue

    def _refit_when_idle(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: not self._background or (self._due and not self._asking))
                if not self._background:
                    return
            time.sleep(_REPLY_SECONDS)
            with self._changed:
                if self._asking or not self._due:
                    continue
                study_id, owner = self._due.popitem(last=False)
                queue = self._queue(study_id)
                queue.lock.acquire()  # free, since nobody is asking
            try:
                queue.plan = self._run_plan(owner, study_id, Wanted(1))
            except NotFound:  # it has been deleted
                pass
            except Exception:
                if self.is_open:
                    log.exception("the background refit of %s failed; the next ask will try again", study_id)
            finally:
                queue.lock.release()
