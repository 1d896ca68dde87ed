"""Who may use a worker next.

A job starts in the first lane, and moves on when it has run for that lane's time. Each lane has slots of its own, so
short work never waits behind long work. No user may hold all of a lane's slots, and users who wait take turns.
"""

import os
import threading
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import inf

from bayesopt.service import presence

_MOST_SLOTS = 4  # of one user in one lane; the request process cannot keep more workers busy


@dataclass
class Lane:
    name: str
    seconds: float  # a job that has run for longer moves on
    niceness: int  # mild, since a worker may hold the database's lock
    slots: int
    slots_per_user: int
    _held: Counter[str] = field(default_factory=Counter)
    _waiting: OrderedDict[str, deque[threading.Event]] = field(default_factory=OrderedDict)  # in turn order
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def running(self) -> int:
        with self._lock:
            return self._held.total()

    @property
    def waiting(self) -> int:
        with self._lock:
            return sum(map(len, self._waiting.values()))

    def acquire(self, user: str, require_wanted: Callable[[], None]) -> None:
        """Wait for a slot, unless `require_wanted` raises meanwhile."""
        admitted = threading.Event()
        with self._lock:
            self._waiting.setdefault(user, deque()).append(admitted)
            self._admit_waiting()
        try:
            while not admitted.wait(presence.POLL_SECONDS):
                require_wanted()
        except BaseException:
            self._withdraw(user, admitted)
            raise

    def try_acquire(self, user: str) -> bool:
        """Take a slot if one is free. That jumps no queue: any waiting job that could use it would have it by now."""
        with self._lock:
            if not self._has_slot_for(user):
                return False
            self._held[user] += 1
            return True

    def release(self, user: str) -> None:
        with self._lock:
            self._held -= Counter([user])  # which also drops a count of 0
            if user in self._waiting:
                self._waiting.move_to_end(user)
            self._admit_waiting()

    def _has_slot_for(self, user: str) -> bool:
        return self._held.total() < self.slots and self._held[user] < self.slots_per_user

    def _admit_waiting(self) -> None:
        """Give the free slots to the waiting users in turn. A user who gets one goes to the back."""
        while True:
            user = next(filter(self._has_slot_for, self._waiting), None)
            if user is None:
                return
            queue = self._waiting.pop(user)
            self._held[user] += 1
            queue.popleft().set()
            if queue:
                self._waiting[user] = queue

    def _withdraw(self, user: str, admitted: threading.Event) -> None:
        """Leave the queue, or release the slot if it has come meanwhile."""
        with self._lock:
            if not admitted.is_set():
                self._waiting[user].remove(admitted)
                if not self._waiting[user]:
                    del self._waiting[user]
                return
        self.release(user)


class Displaced(Exception):
    """The job has outrun its lane, and no later lane has a slot for it. It must be ended, and wait to run again."""


class Slot:
    """One job's place in the lanes."""

    def __init__(self, all_lanes: list[Lane], user: str, index: int) -> None:
        self.index = index
        self._lanes = all_lanes
        self._user = user

    @property
    def lane(self) -> Lane:
        return self._lanes[self.index]

    @contextmanager
    def taken(self, require_wanted: Callable[[], None]) -> Iterator[None]:
        self.lane.acquire(self._user, require_wanted)
        try:
            yield
        finally:
            self.lane.release(self._user)

    def move_on(self) -> None:
        """Change this slot for one in a later lane, without waiting."""
        for index in range(self.index + 1, len(self._lanes)):
            if self._lanes[index].try_acquire(self._user):
                self.lane.release(self._user)
                self.index = index
                return
        raise Displaced


def lanes() -> list[Lane]:
    """Short holds nearly every suggestion; medium, the answers and files of a large study; long, the rest."""
    cores = os.cpu_count() or 1
    per_user = min(max(cores - 1, 1), _MOST_SLOTS)  # one core is left for requests
    long_slots = max(per_user, 2)  # so that one is left for a second user
    return [
        Lane("short", seconds=0.2, niceness=0, slots=per_user + 2, slots_per_user=per_user),
        Lane("medium", seconds=5, niceness=5, slots=per_user + 1, slots_per_user=per_user),
        Lane("long", seconds=inf, niceness=10, slots=long_slots, slots_per_user=long_slots - 1),
    ]
