"""Whether the server can store a result, answered at once however slow the database is."""

import logging
import math
import threading
import time
from concurrent.futures import Future, wait

from bayesopt.errors import Unavailable
from bayesopt.storage import Store

_ANSWER_SECONDS = 0.03  # for which a check waits for its probe; after that, the previous probe counts
_FRESH_SECONDS = 2  # for which a probe, or a call's failure, counts
_STUCK_SECONDS = 5  # a probe that has taken so long counts as failed
log = logging.getLogger(__name__)


class Readiness:
    """A *probe* is a small write. It is made only on demand, so an unwatched server leaves its file alone."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._probe: Future[None] | None = None
        self._probed_at = -math.inf
        self._probe_fault = ""
        self._call_failed_at = -math.inf
        self._call_fault = ""

    def fault(self) -> str:
        """Why it is not ready, or nothing."""
        has_answered = wait([self._fresh_probe()], _ANSWER_SECONDS).done
        if not has_answered and time.monotonic() > self._probed_at + _STUCK_SECONDS:
            return f"the database has taken no write for {_STUCK_SECONDS} s"
        if self._probe_fault:
            return self._probe_fault
        return self._call_fault if time.monotonic() < self._call_failed_at + _FRESH_SECONDS else ""

    def note_failure(self, error: Unavailable) -> None:
        """A call's failure counts too: on a full disk, a probe may still fit where a real write does not."""
        self._call_fault = str(error)
        self._call_failed_at = time.monotonic()

    def _fresh_probe(self) -> Future[None]:
        with self._lock:
            if self._probe is None or (self._probe.done() and time.monotonic() > self._probed_at + _FRESH_SECONDS):
                self._probe = Future()
                self._probed_at = time.monotonic()
                threading.Thread(target=self._try_write, args=(self._probe,), name="readiness", daemon=True).start()
            return self._probe

    def _try_write(self, probe: Future[None]) -> None:
        try:
            with self._store.write(who="readiness") as transaction:
                transaction.touch()
            self._probe_fault = ""
        except Exception as error:
            if str(error) != self._probe_fault:
                log.error("not ready", extra={"cause": str(error)})
            self._probe_fault = str(error)
        probe.set_result(None)
