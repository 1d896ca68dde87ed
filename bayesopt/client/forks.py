"""Keeping a fork and calls apart.

A forked child has only the thread that forked, so a lock that another thread held stays held in it for ever. A call
takes many: ours, those of SQLite, BLAS and gRPC, and Python's own, on imports and on cached properties.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from google.protobuf.message import Message

from bayesopt.v1 import service_pb2 as pb

_LONGEST_WAIT = 1.0  # seconds; a watcher that has had no event by then calls again


def shorten_wait(request: Message) -> None:
    """So that a call that only waits for events does not hold up a fork for long."""
    if isinstance(request, pb.ListEventsRequest):
        request.wait = min(request.wait, _LONGEST_WAIT)


class ForkGate:
    """Calls run side by side. A fork waits for those in progress, and new ones wait for the fork."""

    _calling: list[int]  # a thread's id for each call in progress
    _forking: int | None  # the id of the thread that forks

    def __init__(self) -> None:
        self._reset()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(before=self._close, after_in_parent=self._open, after_in_child=self._reset)

    @contextmanager
    def no_fork(self) -> Iterator[None]:
        thread = threading.get_ident()
        with self._changed:
            # A signal handler may call in the middle of its thread's call, which the fork is waiting for.
            self._changed.wait_for(lambda: self._forking is None or thread in self._calling)
            self._calling.append(thread)
        try:
            yield
        finally:
            with self._changed:
                self._calling.remove(thread)
                self._changed.notify_all()

    def _close(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._forking is None)
            self._forking = threading.get_ident()
            self._changed.wait_for(lambda: set(self._calling) <= {self._forking})

    def _open(self) -> None:
        with self._changed:
            self._forking = None
            self._changed.notify_all()

    def _reset(self) -> None:
        self._changed = threading.Condition()
        self._calling = []
        self._forking = None
