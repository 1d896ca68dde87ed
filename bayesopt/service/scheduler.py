"""Deciding when each study is refitted.

A study has one fit at a time, and the asks that wait for it are served as one batch. A server also refits
after each result, when no ask is waiting. That is only a cache: an ask would compute the same plan itself.
"""

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

from bayesopt import limits
from bayesopt.errors import Error, NotFound
from bayesopt.optimizer import Wanted
from bayesopt.service import jobs, presence
from bayesopt.service.jobs import Plan
from bayesopt.service.work import TOO_MUCH_WORK, Pool, Runner, Ticket
from bayesopt.storage import Store, StoredStudy
from bayesopt.storage.draft import purge_abandoned

_LINES_KEPT = 1_000
_REPLY_SECONDS = 0.002  # lets the acknowledgement of a result go out before its refit competes with it
log = logging.getLogger(__name__)


@dataclass
class Line:
    """The asks of one study. Only the holder of the lock touches the plan."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    wanted: int = 0
    plan: Plan | None = None


class Scheduler:
    def __init__(self, store: Store, run: Runner, background: bool) -> None:
        self.run = run
        self._store = store
        self._lines: OrderedDict[str, Line] = OrderedDict()
        self._due: OrderedDict[str, str] = OrderedDict()  # each study's owner
        self._asking = 0
        self._background, self.is_open = background, True
        self._changed = threading.Condition()
        if background:
            threading.Thread(target=self._refit_when_idle, name="refit", daemon=True).start()

    @contextmanager
    def line(self, study: StoredStudy, count: int) -> Iterator[Line]:
        """Wait for this ask's turn."""
        with self._changed:
            line = self._line(study.id)
            line.wanted += count
            self._asking += 1
            self._due.pop(study.id, None)
        try:
            while not line.lock.acquire(timeout=presence.POLL_SECONDS):
                presence.require_caller()
            try:
                yield line
            finally:
                line.lock.release()
        finally:
            with self._changed:
                line.wanted -= count
                self._asking -= 1
                if self._due:
                    self._changed.notify()

    def plan(self, line: Line, study: StoredStudy, wanted: Wanted, user: str) -> Plan:
        """A plan that knows all that `study` knows. One with pins is of no use to other asks."""
        if wanted.fixed or wanted.same:
            line.plan = None
            return self._planned(user, study.id, wanted)
        if line.plan is None or line.plan.revision < study.revision or len(line.plan.suggestions) < wanted.count:
            line.plan = self._planned(user, study.id, Wanted(min(line.wanted, limits.BATCH)))
        return line.plan

    def refit_soon(self, study: StoredStudy) -> None:
        with self._changed:
            if self._background:
                self._due[study.id] = study.owner
                self._changed.notify()

    def purge_soon(self) -> None:
        """Remove the rows of hidden studies, which may be many, and which nobody waits for."""
        if self._background:
            threading.Thread(target=purge_abandoned, args=(self._store,), name="purge", daemon=True).start()
        else:
            purge_abandoned(self._store)

    def close(self) -> None:
        with self._changed:
            self._background = self.is_open = False
            self._changed.notify()

    def _planned(self, user: str, study_id: str, wanted: Wanted) -> Plan:
        """Without the model, if that is more work than the server allows."""
        ticket = Ticket(user, Pool.SUGGESTING, study_id)
        try:
            return self.run(ticket, jobs.plan, study_id, wanted)
        except Error as error:
            if error.reason != TOO_MUCH_WORK:
                raise
        return self.run(ticket, jobs.plan, study_id, replace(wanted, is_model_too_costly=True))

    def _line(self, study_id: str) -> Line:
        line = self._lines.setdefault(study_id, Line())
        self._lines.move_to_end(study_id)
        if len(self._lines) > _LINES_KEPT and not next(iter(self._lines.values())).wanted:
            self._lines.popitem(last=False)
        return line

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
                line = self._line(study_id)
                line.lock.acquire()  # free, since nobody is asking
            try:
                with suppress(NotFound):
                    line.plan = self._planned(owner, study_id, Wanted(1))
            except Exception:
                if self._background:
                    log.exception("the background refit of %s failed; the next ask will try again", study_id)
            finally:
                line.lock.release()
