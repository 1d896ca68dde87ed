"""On POSIX: a program with all that it starts, which ends even if this process is killed.

This file is also the script of the watchdog that sees to that, so it imports nothing of the package.
"""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import psutil

assert sys.platform != "win32"

_GRACE_SECONDS = 5  # between SIGTERM and SIGKILL, to save a checkpoint
_POLL_SECONDS = 0.05


class ProcessTree:
    def __init__(self, arguments: Sequence[str], **options: Any) -> None:
        self._watchdog = subprocess.Popen(
            [sys.executable, "-P", __file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )
        try:
            self.root: subprocess.Popen[str] = subprocess.Popen(arguments, start_new_session=True, **options)
        except BaseException:
            self.close()
            raise
        assert self._watchdog.stdin is not None
        self._watchdog.stdin.write(b"%d" % self.root.pid)

    def end(self) -> None:
        _end(self.root.pid)

    def close(self) -> None:
        with self._watchdog:
            self._watchdog.kill()


def _end(leader: int) -> None:
    """Its process group, and any descendant that has left it."""
    family = _family(leader)
    _send(signal.SIGTERM, leader, family)
    deadline = time.monotonic() + _GRACE_SECONDS
    while any(map(_is_alive, family)) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    _send(signal.SIGKILL, leader, family)


def _family(leader: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        process = psutil.Process(leader)
        return [process, *process.children(recursive=True)]
    return []


def _send(number: signal.Signals, leader: int, family: list[psutil.Process]) -> None:
    with suppress(OSError):
        os.killpg(leader, number)
    for process in family:
        with suppress(OSError, psutil.Error):
            if os.getpgid(process.pid) != leader:
                process.send_signal(number)


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


if __name__ == "__main__":
    _end(int(sys.stdin.read()))  # the pipe closes only when its other end has died
