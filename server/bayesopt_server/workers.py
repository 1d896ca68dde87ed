"""Running costly work in other processes: fairly, within bounds, and only while someone wants it."""

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import Any, NamedTuple

from bayesopt.errors import InvalidArgument, Unavailable
from bayesopt.service import presence
from bayesopt.service.work import TOO_MUCH_WORK, Answer, Cache, Pool, Ticket
from bayesopt.storage import Store
from bayesopt_server import jobs
from bayesopt_server.lanes import Displaced, Slot, lanes
from bayesopt_server.metrics import Metrics
from bayesopt_server.worker import Settings, Worker
from bayesopt_server.worker_pool import PooledWorker, WorkerPool

_STUDY_CHECK_SECONDS = 0.5  # at which a job looks whether its study has been deleted
_SLOW_CACHES_REMEMBERED = 1_000  # the latest; forgetting one costs at most a restarted job
_WAITING_WEIGHT = 0.2  # of a job's elapsed time counts as work, so that one that is blocked moves on too
log = logging.getLogger(__name__)


class Bounds(NamedTuple):
    """The most time and memory that one job may take."""

    seconds: float
    megabytes: int


class Workers:
    """The service's `Runner` on a server. A job waits for its cache and for a slot, and then takes a worker."""

    def __init__(self, store: Store, dashboard: str, bounds: Bounds, metrics: Metrics) -> None:
        self._store = store
        self._bounds = bounds
        self._metrics = metrics
        self._lanes = lanes()
        self._pool = WorkerPool(lambda: Worker(Settings(store.address, dashboard)))
        self._is_open = True
        self._changed = threading.Condition()
        self._in_use: set[Cache] = set()
        self._slow: OrderedDict[Cache, None] = OrderedDict()  # those whose latest job outran the first lane
        metrics.watch_workers(self._lanes, self._pool)

    def __call__(self, ticket: Ticket, job: Callable[..., Answer], *arguments: Any) -> Answer:
        answer: Answer = self.run(ticket, jobs.with_histories, job, *arguments)
        return answer

    def run(self, ticket: Ticket, job: Callable[..., Any], *arguments: Any) -> Any:
        """Call `job(service, *arguments)` in a worker."""
        require_wanted = self._wanted_check(ticket)
        with self._alone_with_cache(ticket, require_wanted):
            is_slow = ticket.is_long or ticket.cache in self._slow
            slot = Slot(self._lanes, ticket.user, index=1 if is_slow else 0)
            while True:
                with slot.taken(require_wanted):
                    try:
                        return self._attempt(ticket, slot, require_wanted, job, arguments)
                    except Displaced:
                        pass
                slot.index += 1  # and run it again from the start

    def close(self) -> None:
        self._is_open = False
        self._pool.close()

    def _attempt(
        self,
        ticket: Ticket,
        slot: Slot,
        require_wanted: Callable[[], None],
        job: Callable[..., Any],
        arguments: tuple[Any, ...],
    ) -> Any:
        pooled = self._pool.take(ticket, slot.lane.niceness)
        try:
            if pooled.client is None:  # its first job, so it may still be starting
                self._watch(pooled, pooled.worker.started, require_wanted)
            pooled.lower_priority(slot.lane.niceness)
            outcome = pooled.worker.submit(job, *arguments)
            seconds = self._watch(pooled, outcome, require_wanted, slot)
        except BaseException as cause:
            self._pool.kill(pooled)
            self._metrics.workers_ended.labels(_reason(cause)).inc()
            raise
        self._remember_pace(ticket, seconds)
        self._pool.give_back(pooled, ticket)
        return outcome.result()

    def _watch(
        self, pooled: PooledWorker, outcome: Future[Any], require_wanted: Callable[[], None], slot: Slot | None = None
    ) -> float:
        """Wait for the outcome, and return the seconds of work that it took. If this raises, kill the worker."""
        start = time.monotonic()
        cpu_before = pooled.worker.cpu_seconds

        def work() -> float:
            """Processor time, so that a short job on a busy machine is not taken for a long one."""
            return max(pooled.worker.cpu_seconds - cpu_before, _WAITING_WEIGHT * (time.monotonic() - start))

        while not wait([outcome], presence.POLL_SECONDS).done:
            seconds = time.monotonic() - start
            require_wanted()
            if pooled.worker.is_frozen:
                raise Unavailable("a worker froze, and was replaced; try again", reason="worker_froze")
            if seconds > self._bounds.seconds:
                raise self._too_much(f"{self._bounds.seconds:g} s")
            if pooled.worker.memory > self._bounds.megabytes * 2**20:
                raise self._too_much(f"{self._bounds.megabytes} MB of memory")
            if slot and work() > slot.lane.seconds:
                slot.move_on()
                pooled.lower_priority(slot.lane.niceness)
        if isinstance(outcome.exception(), MemoryError):
            raise self._too_much("the memory that is free")
        if isinstance(outcome.exception(), EOFError | OSError):
            self._require_open()
            raise Unavailable("a worker died, and was replaced; try again", reason="worker_died")
        return work()

    def _too_much(self, bound: str) -> InvalidArgument:
        remedy = "ask for less at once, or have the operator raise the bound"
        return InvalidArgument(f"this call needs more than {bound} on the server; {remedy}", reason=TOO_MUCH_WORK)

    def _require_open(self) -> None:
        if not self._is_open:
            raise Unavailable("the server is stopping", reason="stopping")

    def _wanted_check(self, ticket: Ticket) -> Callable[[], None]:
        """A check that raises once the caller has left, the study is deleted or the server stops."""
        checked = time.monotonic()

        def require_wanted() -> None:
            nonlocal checked
            self._require_open()
            presence.require_caller()
            if ticket.study_id and time.monotonic() > checked + _STUDY_CHECK_SECONDS:
                checked = time.monotonic()
                with self._store.read() as transaction:
                    transaction.study(ticket.study_id)

        return require_wanted

    @contextmanager
    def _alone_with_cache(self, ticket: Ticket, require_wanted: Callable[[], None]) -> Iterator[None]:
        """Jobs of one kind on one study wait for each other, or a second worker would load and fit it afresh."""
        if ticket.pool is Pool.BULK or not ticket.study_id:
            yield
            return
        while not self._try_cache(ticket.cache):
            require_wanted()
        try:
            yield
        finally:
            with self._changed:
                self._in_use.remove(ticket.cache)
                self._changed.notify_all()

    def _try_cache(self, cache: Cache) -> bool:
        with self._changed:
            is_free = self._changed.wait_for(lambda: cache not in self._in_use, presence.POLL_SECONDS)
            if is_free:
                self._in_use.add(cache)
            return is_free

    def _remember_pace(self, ticket: Ticket, seconds: float) -> None:
        """After a slow job, the next one like it skips the first lane, from which it might be displaced."""
        with self._changed:
            self._slow.pop(ticket.cache, None)
            if ticket.study_id and seconds > self._lanes[0].seconds:
                self._slow[ticket.cache] = None
            if len(self._slow) > _SLOW_CACHES_REMEMBERED:
                self._slow.popitem(last=False)


def _reason(cause: BaseException) -> str:
    """Why a worker was killed, as a label for the metrics."""
    if isinstance(cause, Displaced):
        return "displaced"
    return getattr(cause, "reason", "") or "unwanted"
