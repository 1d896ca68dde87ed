"""A small process that looks after a loop's trials when the loop cannot.

It sends the heartbeats while a function holds the GIL, and gives the trials back if the loop is killed. It runs this
file as a script, and imports the package only once it has to act, which is seldom.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import psutil

Status = tuple[frozenset[int], float]  # the trials held, and the seconds between the loop's heartbeats
_LATE = 1.5  # of that interval: a loop that is silent for so long has missed a heartbeat
_POLL_SECONDS = 0.2  # between looks at the loop's process


class StandIn:
    """Starts that process and writes to it. Where none can run, as for a study in memory, it does nothing."""

    def __init__(self, study: object) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        if not sys.executable or getattr(sys, "frozen", False):  # no interpreter to start
            return
        with suppress(OSError, ValueError):  # a study in memory refuses to be pickled
            pickled = pickle.dumps(study)
            self._process = subprocess.Popen(
                [sys.executable, "-P", __file__, str(os.getpid())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                # Out of reach of what is aimed at the loop, such as Ctrl-C.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
            self._send((sys.path, pickled))

    def update(self, latest: Callable[[], Status]) -> None:
        """Tell it which trials the loop holds, and so that the loop is still at work."""
        with self._lock:  # read inside it, so that an old status cannot overtake a new one
            self._send(latest())

    def close(self) -> None:
        with self._lock:
            if self._process is not None:
                with self._process:
                    self._process.kill()
                self._process = None

    def _send(self, message: object) -> None:
        if self._process is not None and self._process.stdin is not None:
            with suppress(OSError):  # without it, the leases still run out
                self._process.stdin.write(pickle.dumps(message))


def _stand_in(pid: int) -> None:
    loop = None
    with suppress(psutil.NoSuchProcess):  # it may have died while this process was starting
        loop = psutil.Process(pid)
    sys.path[:], pickled = pickle.load(sys.stdin.buffer)
    study: Callable[[], Any] = cache(lambda: pickle.loads(pickled))
    statuses: queue.SimpleQueue[Status] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[statuses], daemon=True).start()
    numbers: frozenset[int] = frozenset()
    interval = float("inf")
    due = float("inf")
    while True:
        try:
            numbers, interval = statuses.get(timeout=_POLL_SECONDS)
            due = time.monotonic() + _LATE * interval
        except queue.Empty:
            if loop is None or not _is_alive(loop):
                break
            if time.monotonic() > due:
                due = time.monotonic() + interval
                for number in numbers:
                    with suppress(Exception):  # it has nobody to tell, and the next try may work
                        study().heartbeat(number)
    for number in sorted(numbers):
        with suppress(Exception):  # as when the loop had just settled it
            study().cancel(number, retry=True)


def _listen(statuses: "queue.SimpleQueue[Status]") -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            statuses.put(pickle.load(sys.stdin.buffer))


def _is_alive(process: psutil.Process) -> bool:
    """The pipe cannot show the loop's death, since the workers of a forked pool hold it open."""
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


if __name__ == "__main__":
    _stand_in(int(sys.argv[1]))
    os._exit(0)  # the listener may still hold stdin
