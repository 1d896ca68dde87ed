"""Whether the server can store a result, answered at once however slow the database is."""

import logging
import threading
import time
from concurrent.futures import Future, wait

from bayesopt.errors import Unavailable
from bayesopt.storage import Store

_ANSWER_SECONDS = 0.03  # for which a check waits for its trial write; after that, the one before counts
_FRESH_SECONDS = 2  # for which a trial write, or a call's failure, counts
_STUCK_SECONDS = 5  # a trial write that has taken so long counts as failed
log = logging.getLogger(__name__)


class Readiness:
    """It makes a trial write only when asked, so that a server that nobody watches leaves its file still."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._trial: Future[None] | None = None
        self._tried_at = self._failed_at = -float("inf")
        self._trials_fault = self._calls_fault = ""

    def fault(self) -> str:
        """Why it is not ready, or nothing."""
        with self._lock:
            if self._trial is None or (self._trial.done() and time.monotonic() > self._tried_at + _FRESH_SECONDS):
                self._trial, self._tried_at = Future(), time.monotonic()
                threading.Thread(target=self._try_write, args=(self._trial,), name="readiness", daemon=True).start()
            trial = self._trial
        if not wait([trial], _ANSWER_SECONDS).done and time.monotonic() > self._tried_at + _STUCK_SECONDS:
            return f"the database has taken no write for {_STUCK_SECONDS} s"
        is_recent = time.monotonic() < self._failed_at + _FRESH_SECONDS
        return self._trials_fault or (self._calls_fault if is_recent else "")

    def note_failure(self, error: Unavailable) -> None:
        """Of a call. On a full disk, a trial write may still fit where a real one does not."""
        self._calls_fault, self._failed_at = str(error), time.monotonic()

    def _try_write(self, trial: Future[None]) -> None:
        try:
            with self._store.write(who="readiness") as transaction:
                transaction.touch()
            self._trials_fault = ""
        except Exception as error:
            if str(error) != self._trials_fault:
                log.error("not ready", extra={"cause": str(error)})
            self._trials_fault = str(error)
        trial.set_result(None)
