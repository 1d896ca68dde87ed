"""Where worker processes come from.

On Linux, a fork server starts a worker in milliseconds, with the libraries loaded and their memory shared.
"""

import multiprocessing
import sys
import time
from contextlib import suppress
from typing import Any

import psutil

FROZEN_STATUSES = (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP)
PROCESSES: Any = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
_POLL_SECONDS = 0.001  # while a killed process dies


def start() -> None:
    """Returns at once, so the fork server loads its libraries while this process loads its own."""
    if sys.platform == "linux":
        from multiprocessing import forkserver

        forkserver.set_forkserver_preload(["bayesopt_server.worker", "bayesopt_server.jobs"])
        forkserver.ensure_running()


def kill_if_frozen() -> None:
    """A frozen fork server would never answer, but `multiprocessing` replaces a dead one."""
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if child.status() in FROZEN_STATUSES:
                child.kill()
                while child.status() != psutil.STATUS_ZOMBIE:
                    time.sleep(_POLL_SECONDS)
