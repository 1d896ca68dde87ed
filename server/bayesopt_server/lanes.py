"""Who may use a worker next.

A job starts in the first lane, and moves on when it has run for that lane's time. Each lane has seats of its own, so
short work never waits behind long work. No user may hold all of a lane's seats, and users who wait take turns.
"""

import os
import threading
from collections import Counter, OrderedDict, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf

from bayesopt.service import presence

_MOST_SEATS = 4  # of one user in one lane; the request process cannot keep more workers busy


@dataclass
class Lane:
    name: str
    seconds: float  # that a job may have run, and still be here
    niceness: int  # mild, since a worker may hold the database's lock
    seats: int
    seats_per_user: int
    _held: Counter[str] = field(default_factory=Counter)
    _waiting: OrderedDict[str, deque[threading.Event]] = field(default_factory=OrderedDict)  # the next user first
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def running(self) -> int:
        with self._lock:
            return self._held.total()

    @property
    def waiting(self) -> int:
        with self._lock:
            return sum(map(len, self._waiting.values()))

    def take_seat(self, user: str, require_wanted: Callable[[], None]) -> None:
        """Wait for one, unless `require_wanted` raises meanwhile."""
        seated = threading.Event()
        with self._lock:
            self._waiting.setdefault(user, deque()).append(seated)
            self._seat_those_waiting()
        try:
            while not seated.wait(presence.POLL_SECONDS):
                require_wanted()
        except BaseException:
            self._withdraw(user, seated)
            raise

    def try_seat(self, user: str) -> bool:
        """Nobody who waits could use a seat that is free."""
        with self._lock:
            is_free = self._has_seat_for(user)
            self._held[user] += is_free
            return is_free

    def leave_seat(self, user: str) -> None:
        with self._lock:
            self._held -= Counter([user])
            if user in self._waiting:
                self._waiting.move_to_end(user)
            self._seat_those_waiting()

    def _has_seat_for(self, user: str) -> bool:
        return self._held.total() < self.seats and self._held[user] < self.seats_per_user

    def _seat_those_waiting(self) -> None:
        while user := next(filter(self._has_seat_for, self._waiting), None):
            queue = self._waiting.pop(user)
            self._held[user] += 1
            queue.popleft().set()
            if queue:
                self._waiting[user] = queue

    def _withdraw(self, user: str, seated: threading.Event) -> None:
        with self._lock:
            if not seated.is_set():
                self._waiting[user].remove(seated)
                if not self._waiting[user]:
                    del self._waiting[user]
                return
        self.leave_seat(user)


def lanes() -> list[Lane]:
    """Short holds nearly every suggestion; medium, the answers and files of a large study; long, the rest."""
    per_user = min(max((os.cpu_count() or 1) - 1, 1), _MOST_SEATS)  # one core is left for requests
    long_seats = max(per_user, 2)
    return [
        Lane("short", seconds=0.2, niceness=0, seats=per_user + 2, seats_per_user=per_user),
        Lane("medium", seconds=5, niceness=5, seats=per_user + 1, seats_per_user=per_user),
        Lane("long", seconds=inf, niceness=10, seats=long_seats, seats_per_user=long_seats - 1),
    ]
