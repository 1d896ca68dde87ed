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
from bayesopt.service.work import TOO_MUCH_WORK, Answer, Pool, Ticket
from bayesopt.storage import Store
from bayesopt_server import jobs
from bayesopt_server.lanes import Lane, lanes
from bayesopt_server.metrics import Metrics
from bayesopt_server.staff import Cache, Member, Staff
from bayesopt_server.worker import Settings, Worker

_STUDY_CHECK_SECONDS = 0.5  # at which a job looks whether its study has been deleted
_SLOW_CACHES_REMEMBERED = 1_000
log = logging.getLogger(__name__)


class Bounds(NamedTuple):
    """Of one job."""

    seconds: float
    megabytes: int


class _Displaced(Exception):
    """The job has outrun its lane, and no later one has a seat for it."""


class Workers:
    def __init__(self, store: Store, dashboard: str, bounds: Bounds, metrics: Metrics) -> None:
        self._store = store
        self._bounds = bounds
        self._metrics = metrics
        self._lanes = lanes()
        self._staff = Staff(lambda: Worker(Settings(store.address, dashboard)))
        self._is_open = True
        self._changed = threading.Condition()
        self._in_use: set[Cache] = set()
        self._slow: OrderedDict[Cache, None] = OrderedDict()  # those whose latest job outran the first lane
        metrics.watch_workers(self._lanes, self._staff)

    def __call__(self, ticket: Ticket, job: Callable[..., Answer], *arguments: Any) -> Answer:
        answer: Answer = self.run(ticket, jobs.with_histories, job, *arguments)
        return answer

    def run(self, ticket: Ticket, job: Callable[..., Any], *arguments: Any) -> Any:
        """job(service, *arguments) in a worker."""
        require_wanted = self._wanting(ticket)
        with self._alone_with_cache(ticket, require_wanted):
            seat = _Seat(self._lanes, ticket.user, int(ticket.is_long or (ticket.pool, ticket.study_id) in self._slow))
            while True:
                with seat.taken(require_wanted):
                    try:
                        return self._attempt(ticket, seat, require_wanted, job, arguments)
                    except _Displaced:
                        pass
                seat.place += 1

    def close(self) -> None:
        self._is_open = False
        self._staff.close()

    def _attempt(
        self,
        ticket: Ticket,
        seat: "_Seat",
        require_wanted: Callable[[], None],
        job: Callable[..., Any],
        arguments: tuple[Any, ...],
    ) -> Any:
        member = self._staff.take(ticket, seat.lane.niceness)
        try:
            self._watch(member, member.worker.started, require_wanted)
            member.lower_priority(seat.lane.niceness)
            outcome = member.worker.submit(job, *arguments)
            seconds = self._watch(member, outcome, require_wanted, seat)
        except BaseException as cause:
            self._staff.dismiss(member)
            reason = "displaced" if isinstance(cause, _Displaced) else getattr(cause, "reason", "") or "unwanted"
            self._metrics.workers_ended.labels(reason).inc()
            raise
        self._remember_pace(ticket, seconds)
        self._staff.give_back(member, ticket)
        return outcome.result()

    def _watch(
        self, member: Member, outcome: Future[Any], require_wanted: Callable[[], None], seat: "_Seat | None" = None
    ) -> float:
        """Wait for it, and return the seconds that it took. An error means that the worker must go."""
        start = time.monotonic()
        while not wait([outcome], presence.POLL_SECONDS).done:
            seconds = time.monotonic() - start
            require_wanted()
            if member.worker.is_frozen:
                raise Unavailable("a worker froze, and was replaced; try again", reason="worker_froze")
            if seconds > self._bounds.seconds:
                raise self._too_much(f"{self._bounds.seconds:g} s")
            if member.worker.memory > self._bounds.megabytes * 2**20:
                raise self._too_much(f"{self._bounds.megabytes} MB of memory")
            if seat and seconds > seat.lane.seconds:
                seat.move_on()
                member.lower_priority(seat.lane.niceness)
        if isinstance(outcome.exception(), MemoryError):
            raise self._too_much("the memory that is free")
        if isinstance(outcome.exception(), EOFError | OSError):
            self._require_open()
            raise Unavailable("a worker died, and was replaced; try again", reason="worker_died")
        return time.monotonic() - start

    def _too_much(self, bound: str) -> InvalidArgument:
        remedy = "ask for less at once, or have the operator raise the bound"
        return InvalidArgument(f"this call needs more than {bound} on the server; {remedy}", reason=TOO_MUCH_WORK)

    def _require_open(self) -> None:
        if not self._is_open:
            raise Unavailable("the server is stopping", reason="stopping")

    def _wanting(self, ticket: Ticket) -> Callable[[], None]:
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
        """Like jobs on one study wait for each other, since a second worker would have to load and fit it afresh."""
        cache = ticket.pool, ticket.study_id
        if ticket.pool is Pool.BULK or not ticket.study_id:
            yield
            return
        while not self._try_cache(cache):
            require_wanted()
        try:
            yield
        finally:
            with self._changed:
                self._in_use.remove(cache)
                self._changed.notify_all()

    def _try_cache(self, cache: Cache) -> bool:
        with self._changed:
            is_free = self._changed.wait_for(lambda: cache not in self._in_use, presence.POLL_SECONDS)
            self._in_use.add(cache)
            return is_free

    def _remember_pace(self, ticket: Ticket, seconds: float) -> None:
        """So that the next such job need not be displaced from the first lane."""
        cache = ticket.pool, ticket.study_id
        with self._changed:
            self._slow.pop(cache, None)
            if ticket.study_id and seconds > self._lanes[0].seconds:
                self._slow[cache] = None
            if len(self._slow) > _SLOW_CACHES_REMEMBERED:
                self._slow.popitem(last=False)


class _Seat:
    """One job's place in the lanes."""

    def __init__(self, all_lanes: list[Lane], user: str, place: int) -> None:
        self.place = place
        self._lanes = all_lanes
        self._user = user

    @property
    def lane(self) -> Lane:
        return self._lanes[self.place]

    @contextmanager
    def taken(self, require_wanted: Callable[[], None]) -> Iterator[None]:
        self.lane.take_seat(self._user, require_wanted)
        try:
            yield
        finally:
            self.lane.leave_seat(self._user)

    def move_on(self) -> None:
        for place in range(self.place + 1, len(self._lanes)):
            if self._lanes[place].try_seat(self._user):
                self.lane.leave_seat(self._user)
                self.place = place
                return
        raise _Displaced
