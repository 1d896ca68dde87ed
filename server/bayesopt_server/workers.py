"""Processes that fit models, so that a fit never holds the interpreter that acknowledges results."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from typing import Any

from bayesopt.errors import Unavailable
from bayesopt.service.histories import Histories
from bayesopt.service.jobs import Answer, InProcess
from bayesopt.storage import Store

_MOST_WORKERS = 2  # each takes about 90 MB
log = logging.getLogger(__name__)


class Workers:
    def __init__(self, database: str) -> None:
        self._database = database
        self._replacing = threading.Lock()
        self._pool = self._start()

    def __call__(self, job: Callable[..., Answer], *arguments: Any) -> Answer:
        pool = self._pool
        try:
            return pool.submit(_run, self._database, job, *arguments).result()
        except BrokenProcessPool:
            with self._replacing:
                if self._pool is pool:
                    log.error("a fit worker died; starting new ones")
                    self._pool = self._start()
            raise Unavailable("a fit worker died; try again") from None

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        for worker in multiprocessing.active_children():
            worker.kill()  # they only read, and a long fit must not hold up the exit

    def _start(self) -> ProcessPoolExecutor:
        count = min(max((os.cpu_count() or 1) - 1, 1), _MOST_WORKERS)
        pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), initializer=_follow_parent)
        pool.submit(os.getpid)  # starts a worker now, so that the first ask need not wait
        return pool


def _follow_parent() -> None:
    """Leave Ctrl-C to the server, and end when it does, even by kill -9."""

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()


@cache
def _runner(database: str) -> InProcess:
    return InProcess(Histories(Store(database)))


def _run(database: str, job: Callable[..., Answer], *arguments: Any) -> Answer:
    return _runner(database)(job, *arguments)
