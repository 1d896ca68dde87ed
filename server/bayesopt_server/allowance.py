"""Something that the request process has only so much of, such as threads or memory."""

import threading
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from bayesopt.errors import Unavailable


class Allowance:
    """A share is refused if its holder would then have more than is free now.

    So a holder of many small shares gets about half of what the others leave, and a newcomer still finds room.
    """

    def __init__(self, total: int, refusal: str) -> None:
        self._free = total
        self._refusal = refusal
        self._held: Counter[Hashable] = Counter()
        self._lock = threading.Lock()

    @contextmanager
    def share(self, holder: Hashable, amount: int = 1) -> Iterator[None]:
        with self._lock:
            if self._held[holder] + amount > self._free:
                raise Unavailable(self._refusal, reason="busy")
            self._held[holder] += amount
            self._free -= amount
        try:
            yield
        finally:
            with self._lock:
                self._held -= Counter({holder: amount})
                self._free += amount
