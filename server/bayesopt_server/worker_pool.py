"""The worker processes that exist, and which of them suits a job."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from bayesopt.errors import Unavailable
from bayesopt.service.histories import STUDIES_KEPT
from bayesopt.service.work import Cache, Pool, Ticket
from bayesopt_server.worker import Worker

_MOST_IDLE = 6  # workers
_MOST_IDLE_BYTES = 800 * 2**20  # beyond either bound they are retired, the least recently used first


@dataclass(eq=False)
class PooledWorker:
    """A worker, with what the pool knows of its past jobs."""

    worker: Worker
    niceness: int = 0
    client: tuple[str, Pool] | None = None  # the user and pool of its latest job
    caches: dict[Cache, None] = field(default_factory=dict)  # an ordered set, the oldest first

    def record(self, ticket: Ticket) -> None:
        """Note a job that it has finished."""
        self.client = ticket.user, ticket.pool
        self.caches.pop(ticket.cache, None)
        self.caches[ticket.cache] = None
        if len(self.caches) > STUDIES_KEPT:
            del self.caches[next(iter(self.caches))]

    def lower_priority(self, niceness: int) -> None:
        """Its caches are then forgotten, so that jobs on its other studies do not come back to a slower worker."""
        if niceness > self.niceness:
            self.worker.lower_priority(niceness)
            self.niceness = niceness
            self.caches.clear()


class WorkerPool:
    """One spare is always started, so that a new user need not wait for it."""

    def __init__(self, start: Callable[[], Worker]) -> None:
        self._start = start
        self._lock = threading.Lock()
        self._starting = threading.Lock()  # guards the spare; starting a worker is too slow to do under `_lock`
        self._idle: list[PooledWorker] = []  # the least recently used first
        self._spare: PooledWorker | None = PooledWorker(start())
        self._all = {self._spare}

    def __len__(self) -> int:
        return len(self._all)

    def take(self, ticket: Ticket, niceness: int) -> PooledWorker:
        while pooled := self._take_idle(ticket, niceness):
            if pooled.worker.is_alive:
                return pooled
            self.kill(pooled)
        return self._take_spare()

    def give_back(self, pooled: PooledWorker, ticket: Ticket) -> None:
        if ticket.pool is Pool.BULK and pooled.niceness:  # to free the memory of a large job
            self._retire(pooled)
            return
        may_have_grown = pooled.niceness > 0 or pooled.client is None  # only then is the pool's memory measured
        pooled.record(ticket)
        with self._lock:
            self._idle.append(pooled)
            surplus = self._take_surplus() if may_have_grown else []
        for each in surplus:
            self._retire(each)

    def kill(self, pooled: PooledWorker) -> None:
        pooled.worker.kill()
        self._retire(pooled)

    def close(self) -> None:
        with self._starting, self._lock:
            self._spare = None
            self._idle.clear()
            for pooled in self._all:
                pooled.worker.kill()

    def _take_spare(self) -> PooledWorker:
        with self._starting:
            pooled = self._spare
            if pooled is None:
                raise Unavailable("the server is stopping", reason="stopping")
            try:
                self._spare = PooledWorker(self._start())
            except (OSError, EOFError) as error:  # as when the fork server has just been killed
                raise Unavailable(f"could not start a worker ({error}); try again", reason="worker_died") from None
            with self._lock:
                self._all.add(self._spare)
        return pooled

    def _take_idle(self, ticket: Ticket, niceness: int) -> PooledWorker | None:
        with self._lock:
            pooled = self._best_idle(ticket, niceness)
            if pooled:
                self._idle.remove(pooled)
            return pooled

    def _best_idle(self, ticket: Ticket, niceness: int) -> PooledWorker | None:
        """One that has the study cached, or else one whose last job was like this one. Any other only if many idle."""
        if ticket.study_id:
            for pooled in reversed(self._idle):
                if ticket.cache in pooled.caches:
                    return pooled
        fast_enough = [pooled for pooled in self._idle if pooled.niceness <= niceness]
        for pooled in reversed(fast_enough):
            if pooled.client == (ticket.user, ticket.pool):
                return pooled
        if fast_enough and len(self._idle) >= _MOST_IDLE:
            return fast_enough[0]
        return None

    def _take_surplus(self) -> list[PooledWorker]:
        sizes = [pooled.worker.memory for pooled in self._idle]
        surplus = []
        while len(self._idle) > _MOST_IDLE or (len(self._idle) > 1 and sum(sizes) > _MOST_IDLE_BYTES):
            surplus.append(self._idle.pop(0))
            sizes.pop(0)
        return surplus

    def _retire(self, pooled: PooledWorker) -> None:
        pooled.worker.retire()
        with self._lock:
            self._all.discard(pooled)
