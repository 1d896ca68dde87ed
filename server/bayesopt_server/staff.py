"""The worker processes that exist, and which of them suits a job."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from bayesopt.errors import Unavailable
from bayesopt.service.work import Pool, Ticket
from bayesopt_server.worker import Worker

_MOST_IDLE = 6
_MOST_IDLE_BYTES = 800 * 2**20  # beyond this they are retired, the least recently used first
_STUDIES_REMEMBERED = 256  # as many as a worker caches

Cache = tuple[Pool, str]  # what a worker keeps of one study


@dataclass(eq=False)
class Member:
    worker: Worker
    niceness: int = 0
    client: tuple[str, Pool] | None = None  # the user and pool of its latest job
    caches: dict[Cache, None] = field(default_factory=dict)  # the oldest first

    def lower_priority(self, niceness: int) -> None:
        """Its other studies should not stay with a slower worker."""
        if niceness > self.niceness:
            self.worker.lower_priority(niceness)
            self.niceness = niceness
            self.caches.clear()


class Staff:
    """One spare is always started, so that a new user need not wait for it."""

    def __init__(self, start: Callable[[], Worker]) -> None:
        self._start = start
        self._lock = threading.Lock()
        self._hiring = threading.Lock()
        self._idle: list[Member] = []  # the least recently used first
        self._spare: Member | None = Member(start())
        self._everyone = {self._spare}

    def __len__(self) -> int:
        return len(self._everyone)

    def take(self, ticket: Ticket, niceness: int) -> Member:
        while member := self._take_idle(ticket, niceness):
            if member.worker.is_alive:
                return member
            self.dismiss(member)
        with self._hiring:
            member = self._spare
            if member is None:
                raise Unavailable("the server is stopping", reason="stopping")
            try:
                self._spare = Member(self._start())
            except (OSError, EOFError) as error:  # as when the fork server has just been killed
                raise Unavailable(f"could not start a worker ({error}); try again", reason="worker_died") from None
            with self._lock:
                self._everyone.add(self._spare)
        return member

    def give_back(self, member: Member, ticket: Ticket) -> None:
        if ticket.pool is Pool.BULK and member.niceness:  # to free the memory of a large job
            self._retire(member)
            return
        is_growing = member.niceness > 0 or member.client is None
        member.client = ticket.user, ticket.pool
        member.caches.pop((ticket.pool, ticket.study_id), None)
        member.caches[ticket.pool, ticket.study_id] = None
        if len(member.caches) > _STUDIES_REMEMBERED:
            del member.caches[next(iter(member.caches))]
        with self._lock:
            self._idle.append(member)
            surplus = self._take_surplus() if is_growing else []
        for each in surplus:
            self._retire(each)

    def dismiss(self, member: Member) -> None:
        member.worker.kill()
        self._retire(member)

    def close(self) -> None:
        with self._hiring, self._lock:
            self._spare = None
            self._idle.clear()
            for member in self._everyone:
                member.worker.kill()

    def _take_idle(self, ticket: Ticket, niceness: int) -> Member | None:
        """One that has the study cached; else one that does this user's like work; else, if there are many, any."""
        with self._lock:
            fast_enough = [member for member in self._idle if member.niceness <= niceness]
            cached = [member for member in self._idle if (ticket.pool, ticket.study_id) in member.caches]
            own = [member for member in fast_enough if member.client == (ticket.user, ticket.pool)]
            others = fast_enough[:1] if len(self._idle) >= _MOST_IDLE else []
            suited = (cached if ticket.study_id else []) or own or others
            if not suited:
                return None
            self._idle.remove(suited[-1])
            return suited[-1]

    def _take_surplus(self) -> list[Member]:
        sizes = [member.worker.memory for member in self._idle]
        surplus = []
        while len(self._idle) > _MOST_IDLE or (len(self._idle) > 1 and sum(sizes) > _MOST_IDLE_BYTES):
            surplus.append(self._idle.pop(0))
            sizes.pop(0)
        return surplus

    def _retire(self, member: Member) -> None:
        member.worker.retire()
        with self._lock:
            self._everyone.discard(member)
