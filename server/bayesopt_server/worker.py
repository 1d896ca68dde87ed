"""One worker process: the server's handle on it, and the loop that runs inside."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import psutil

from bayesopt.errors import Error
from bayesopt.service import Service
from bayesopt.storage import Store
from bayesopt_server import fork_server, logs

_OBJECTS_PER_COLLECTION = 50_000  # at Python's own 700, a large job spends a fifth of its time collecting


class Settings(NamedTuple):
    database: str
    dashboard: str


class Worker:
    """Runs `job(service, *arguments)`, one at a time."""

    def __init__(self, settings: Settings) -> None:
        fork_server.kill_if_frozen()
        self._pipe, theirs = fork_server.PROCESSES.Pipe()
        self._process = fork_server.PROCESSES.Process(target=_serve, args=(theirs, settings), daemon=True)
        with closing(theirs):
            self._process.start()
        self._niceness = 0
        self._pipe_thread = ThreadPoolExecutor(1, "pipe")  # the pipe can block, and a caller must be able to give up
        self.started = self._pipe_thread.submit(self._pipe.recv)

    def submit(self, job: Callable[..., Any], *arguments: Any) -> Future[Any]:
        """The future raises the job's error or, if the worker has died, EOFError or an OSError."""
        return self._pipe_thread.submit(self._exchange, job, arguments)

    @property
    def is_alive(self) -> bool:
        return bool(self._process.is_alive())

    @property
    def is_frozen(self) -> bool:
        with suppress(psutil.Error):
            return psutil.Process(self._process.pid).status() in fork_server.FROZEN_STATUSES
        return False

    @property
    def memory(self) -> int:
        """Resident bytes."""
        with suppress(psutil.Error):
            return int(psutil.Process(self._process.pid).memory_info().rss)
        return 0

    @property
    def cpu_seconds(self) -> float:
        with suppress(psutil.Error):
            times = psutil.Process(self._process.pid).cpu_times()
            return float(times.user + times.system)
        return 0

    def lower_priority(self, niceness: int) -> None:
        """It cannot be raised again."""
        with suppress(psutil.Error):
            process = psutil.Process(self._process.pid)
            if sys.platform == "win32":
                process.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
            else:
                process.nice(process.nice() + niceness - self._niceness)
        self._niceness = niceness

    def retire(self) -> None:
        """Have an idle worker close the database and end."""
        self._pipe_thread.submit(self._pipe.close)
        self._pipe_thread.shutdown(wait=False)

    def kill(self) -> None:
        """A transaction that it had open is rolled back, and its locks are let go."""
        self._process.kill()

    def _exchange(self, job: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        self._pipe.send((job, arguments))
        answer, error = self._pipe.recv()
        if error:
            raise error
        return answer


def _serve(pipe: Connection, settings: Settings) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server
    threading.Thread(target=_exit_with_server, daemon=True).start()
    logs.configure(log_calls=False)
    gc.freeze()  # or collections would copy the libraries' memory, which all workers share
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    service = Service(Store(settings.database, defer_checkpoints=True), dashboard=settings.dashboard)
    with closing(service), suppress(EOFError, OSError):
        pipe.send("started")
        while True:
            pipe.send(_outcome(service, *pipe.recv()))  # no local keeps a large request alive while it idles


def _outcome(service: Service, job: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[Any, Exception | None]:
    """The answer or the error. An unexpected error is sent as text, since it may not survive pickling."""
    try:
        return job(service, *arguments), None
    except Error as error:
        return None, error
    except MemoryError:
        return None, MemoryError()
    except Exception:
        return None, RuntimeError(f"in a worker:\n{traceback.format_exc()}")


def _exit_with_server() -> None:
    """End this worker when the server ends, even by kill -9, and even in the middle of a job."""
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(0)
