"""A lock that threads and processes share, and that dies with its holder."""

import threading
import time
from pathlib import Path

from filelock import FileLock, Timeout

_POLL_SECONDS = 0.001  # at which the file is tried


class ProcessLock:
    """Threads queue on a plain lock, so that only processes have to poll the file."""

    def __init__(self, path: Path, timeout: float) -> None:
        self._threads = threading.Lock()
        self._file = FileLock(path, thread_local=False)
        self._timeout = timeout

    def __enter__(self) -> None:
        deadline = time.monotonic() + self._timeout
        self._threads.acquire()  # whoever is ahead gives up no later than this thread would
        try:
            self._file.acquire(timeout=max(deadline - time.monotonic(), 0), poll_interval=_POLL_SECONDS)
        except BaseException as error:
            self._threads.release()
            if isinstance(error, Timeout):
                problem = f"another process has held its lock for {self._timeout} s, and may be frozen"
                raise TimeoutError(problem) from None
            raise

    def __exit__(self, *_: object) -> None:
        self._file.release()
        self._threads.release()
