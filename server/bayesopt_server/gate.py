"""What every call passes on its way to the service, whatever the transport: identity, limits, metrics and the log."""

import logging
import threading
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from bayesopt import limits
from bayesopt.errors import Error, Unavailable
from bayesopt.service import Service, access
from bayesopt.service.access import Caller
from bayesopt.service.handlers import HANDLERS
from bayesopt.service.work import TOO_MUCH_WORK, Pool, Ticket
from bayesopt.wire.bodies import Format
from bayesopt.wire.calls import Call
from bayesopt.wire.status import STATUSES
from bayesopt_server import jobs
from bayesopt_server.allowance import Allowance
from bayesopt_server.metrics import Metrics
from bayesopt_server.readiness import Readiness
from bayesopt_server.workers import Workers

CALLS_IN_PROGRESS = 1_000  # each holds a thread
THREADS = CALLS_IN_PROGRESS + 50  # of each transport, made only when needed; the rest refuse calls and check health
CALLS_PER_SECOND = 2_000  # of each user
_SMALL_BODY = 256 * 2**10  # bytes; a larger one is not even parsed in this process
_SLOW_SECONDS = 5  # a call that takes longer is logged
_STRANGERS_LOGGED = 10  # each second, so that they cannot fill the log
_NOTABLE = ("UNAVAILABLE", "PERMISSION_DENIED")  # the refusals that are always logged
log = logging.getLogger(__name__)


class Gate:
    def __init__(self, service: Service, workers: Workers, readiness: Readiness, metrics: Metrics) -> None:
        self.metrics = metrics
        self._service = service
        self._workers = workers
        self._readiness = readiness
        self._rates = _Rates()
        self._calls = Allowance(CALLS_IN_PROGRESS, "too many of your calls are waiting; try again")
        self._bodies = Allowance(2 * limits.MESSAGE_BYTES, "the server is busy with other large requests; try again")

    def admit(self, authorization: str, peer: str) -> Caller:
        """Identify the caller. This comes before the body is read, so that a stranger costs little."""
        scheme, _, secret = authorization.partition(" ")
        try:
            caller = self._service.identify(secret.strip() if scheme.lower() == "bearer" else "")
        except Error as error:
            status = STATUSES[type(error)].name
            self.metrics.call_seconds.labels("", status).observe(0)
            if self._rates.count("") <= _STRANGERS_LOGGED:  # all strangers count as one user
                log.warning("call", extra={"status": status, "peer": peer, "cause": str(error)})
            raise
        if self._rates.count(caller.user) > CALLS_PER_SECOND:
            raise Unavailable(f"over the limit of {CALLS_PER_SECOND} calls a second; slow down", reason="busy")
        return caller

    @contextmanager
    def calling(self, call: Call, caller: Caller, size: int) -> Iterator[None]:
        """Wraps the whole call, from before its body of `size` bytes is read. It raises only our own errors."""
        handler = HANDLERS[call.request]
        with self._accounted(call, caller), self.metrics.calls_in_progress.labels(call.name).track_inprogress():
            access.require_kind(caller, call.request, handler.need)
            limits.require_bytes(size, limits.MESSAGE_BYTES, "the request")
            with self._calls.share((caller.user, handler.pool)), self._room_for_body(caller, size):
                yield

    def answer(self, call: Call, caller: Caller, body: bytes, form: Format) -> bytes:
        """The reply's bytes, from this thread or from a worker."""
        if len(body) > _SMALL_BODY:
            return self._answer_in_worker(Ticket(caller.user, Pool.BULK, is_long=True), call, caller, body, form)
        request = form.read(call.request, body)
        ticket = self._service.ticket(request, caller)
        if ticket:
            return self._answer_in_worker(ticket, call, caller, body, form)
        return form.write(self._service.call(request, caller))

    def _answer_in_worker(self, ticket: Ticket, call: Call, caller: Caller, body: bytes, form: Format) -> bytes:
        spare_id = uuid.uuid4().hex
        reply: bytes = self._workers.run(ticket, jobs.answer, call.name, caller, body, form.media_type, spare_id)
        return reply

    def _room_for_body(self, caller: Caller, size: int) -> AbstractContextManager[None]:
        return nullcontext() if size <= _SMALL_BODY else self._bodies.share(caller.user, size)

    @contextmanager
    def _accounted(self, call: Call, caller: Caller) -> Iterator[None]:
        start = time.perf_counter()
        refusal: Error | None = None
        try:
            yield
        except Error as error:
            refusal = error
            raise
        except Exception:
            log.exception("a call failed", extra={"call": call.name, "user": caller.user})
            refusal = Error("internal error; the server's log has the cause")
            raise refusal from None
        finally:
            self._record(call, caller, time.perf_counter() - start, refusal)

    def _record(self, call: Call, caller: Caller, seconds: float, refusal: Error | None) -> None:
        status = "OK" if refusal is None else STATUSES[type(refusal)].name
        self.metrics.call_seconds.labels(call.name, status).observe(seconds)
        fields = {"call": call.name, "user": caller.user, "status": status, "seconds": round(seconds, 4)}
        is_watching = call.name == "ListEvents"  # which is meant to wait, and ends whenever a page is closed
        is_slow = seconds > _SLOW_SECONDS and not is_watching
        reason = refusal.reason if refusal else ""
        has_stopped_watching = is_watching and reason == "caller_left"
        is_notable = (status in _NOTABLE or reason == TOO_MUCH_WORK) and not has_stopped_watching
        if is_notable:  # other refusals may echo the request, which is never logged
            fields["cause"] = str(refusal)
        if isinstance(refusal, Unavailable) and refusal.reason == "database":
            self._readiness.note_failure(refusal)
        log.log(logging.WARNING if is_slow or is_notable else logging.INFO, "call", extra=fields)


class _Rates:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._second = 0
        self._counts: Counter[str] = Counter()

    def count(self, user: str) -> int:
        """The user's calls in this second, with this one."""
        second = int(time.monotonic())
        with self._lock:
            if second != self._second:
                self._second = second
                self._counts.clear()
            self._counts[user] += 1
            return self._counts[user]
