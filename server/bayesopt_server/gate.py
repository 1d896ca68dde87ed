"""What every call passes on its way to the service, whatever the transport: identity, limits, metrics and the log."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import prometheus_client as prometheus

from bayesopt.errors import Error, Unavailable
from bayesopt.service import Service
from bayesopt.service.access import Caller
from bayesopt.wire.bodies import Format
from bayesopt.wire.calls import Call
from bayesopt.wire.status import STATUSES

THREADS = 600  # of each transport; made only when needed
CALLS_PER_SECOND = 2_000  # of each user
# Calls that may wait long have seats, fewer in all than the threads, so tells and health checks always find one.
_SEATS = {"Ask": 320, "ListEvents": 160, "Predict Recommend GetImportances GetAdvice CheckModel GetSlices GetMap": 64}
_SLOW_SECONDS = 5
log = logging.getLogger(__name__)


class Gate:
    def __init__(self, service: Service) -> None:
        self._service, self._lock = service, threading.Lock()
        self._second, self._calls = 0, dict[str, int]()
        self._seats: dict[str, threading.Semaphore] = {}
        for names, count in _SEATS.items():
            self._seats |= dict.fromkeys(names.split(), threading.Semaphore(count))
        self.registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=self.registry)
        labels = ["call", "status"]
        self._seconds = prometheus.Histogram("bayesopt_call_seconds", "Time to answer", labels, registry=self.registry)

    def admit(self, authorization: str) -> Caller:
        """Before the body is parsed, so that a stranger costs little."""
        scheme, _, secret = authorization.partition(" ")
        try:
            caller = self._service.identify(secret.strip() if scheme.lower() == "bearer" else "")
        except Error as error:
            self._seconds.labels("", STATUSES[type(error)].name).observe(0)
            raise
        with self._lock:
            if (second := int(time.monotonic())) != self._second:
                self._second, self._calls = second, {}
            calls = self._calls[caller.user] = self._calls.get(caller.user, 0) + 1
        if calls > CALLS_PER_SECOND:
            raise Unavailable(f"over the limit of {CALLS_PER_SECOND} calls a second; slow down")
        return caller

    def answer(self, call: Call, caller: Caller, body: bytes, form: Format) -> bytes:
        """Raises only our own errors."""
        start, status = time.perf_counter(), "OK"
        try:
            with self._seat(call):
                return form.write(self._service.call(form.read(call.request, body), caller))
        except Error as error:
            status = STATUSES[type(error)].name
            raise
        except Exception:
            status = "INTERNAL"
            log.exception("a call failed", extra={"call": call.name, "user": caller.user})
            raise Error("internal error; the server's log has the cause") from None
        finally:
            self._seconds.labels(call.name, status).observe(seconds := time.perf_counter() - start)
            is_slow = seconds > _SLOW_SECONDS and call.name != "ListEvents"
            is_notable = is_slow or status in ("UNAVAILABLE", "PERMISSION_DENIED")
            facts = {"call": call.name, "user": caller.user, "status": status, "seconds": round(seconds, 4)}
            log.log(logging.WARNING if is_notable else logging.INFO, "call", extra=facts)

    @contextmanager
    def _seat(self, call: Call) -> Iterator[None]:
        seats = self._seats.get(call.name)
        if seats and not seats.acquire(blocking=False):
            raise Unavailable(f"too many {call.name} calls are waiting; try again")
        try:
            yield
        finally:
            if seats:
                seats.release()
