"""Processes that fit models, so that a fit never holds the interpreter that acknowledges results."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from typing import Any

import psutil

from bayesopt.errors import Unavailable
from bayesopt.service import jobs
from bayesopt.service.histories import Histories
from bayesopt.service.jobs import Answer, InProcess
from bayesopt.storage import Store

_MOST_WORKERS = 4  # each is started only when the others are busy
log = logging.getLogger(__name__)


class Workers:
    """Analyses get a worker of their own at low priority, started when first needed, so they never delay an ask."""

    def __init__(self, database: str) -> None:
        self._database, self._is_open = database, True
        self._replacing = threading.Lock()
        self._pools = {is_urgent: _pool(is_urgent) for is_urgent in (True, False)}
        self._pools[True].submit(os.getpid)  # starts a worker now, so that the first ask need not wait

    def __call__(self, job: Callable[..., Answer], *arguments: Any) -> Answer:
        pool = self._pools[is_urgent := job is not jobs.analyse]
        try:
            return pool.submit(_run, self._database, job, *arguments).result()
        except BrokenProcessPool:
            with self._replacing:
                if self._is_open and self._pools[is_urgent] is pool:
                    log.error("a fit worker died; starting new ones")
                    self._pools[is_urgent] = _pool(is_urgent)
            raise Unavailable("a fit worker died; try again") from None

    def close(self) -> None:
        with self._replacing:
            self._is_open = False
        for worker in multiprocessing.active_children():
            worker.kill()  # they only read, and a long fit must not hold up the exit
        for pool in self._pools.values():
            pool.shutdown(cancel_futures=True)  # left to the interpreter's exit, it can end in a traceback


def _pool(is_urgent: bool) -> ProcessPoolExecutor:
    count = min(max((os.cpu_count() or 1) - 1, 1), _MOST_WORKERS) if is_urgent else 1
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _follow_parent, (is_urgent,))


def _follow_parent(is_urgent: bool) -> None:
    """Leave Ctrl-C to the server, and end when it does, even by kill -9."""

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    if not is_urgent:
        _lower_priority()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()


def _lower_priority() -> None:
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(15)


@cache
def _runner(database: str) -> InProcess:
    return InProcess(Histories(Store(database)))


def _run(database: str, job: Callable[..., Answer], *arguments: Any) -> Answer:
    return _runner(database)(job, *arguments)
