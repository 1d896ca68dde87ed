"""The ask-and-tell loop around a Python function."""

import logging
import os
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Executor, Future, wait
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from bayesopt import limits
from bayesopt.client.arguments import Result
from bayesopt.errors import Error, Exhausted, InvalidArgument, about, shown
from bayesopt.space.values import as_integer
from bayesopt.study import Trial

if TYPE_CHECKING:
    from bayesopt.client.study import Study

Objective = Callable[[dict[str, Any]], Result]
_BROKEN_AFTER = 3  # if so many first calls all raise, the function is at fault, not the settings
log = logging.getLogger(__name__)


def run(study: "Study", f: Objective, n: int, executor: Executor | None, workers: int | None) -> None:
    from tqdm.auto import tqdm  # slow to import, and most workers never loop

    if not callable(f):
        raise InvalidArgument(f"f: expected a function of the parameters, got {shown(f)}")
    with about("n"):
        n = as_integer(n, low=0)
    executor = executor or _Inline()
    with about("workers"):
        default = getattr(executor, "_max_workers", os.cpu_count() or 1)
        workers = as_integer(default if workers is None else workers, low=1)
    loop = _Loop(study, f, executor)
    try:
        with tqdm(total=n, desc=study.name, unit="trial") as bar:
            while True:
                n -= loop.start(min(n, workers - len(loop.running), limits.BATCH))
                if not loop.running:
                    break
                bar.update(loop.finish_some())
                bar.set_postfix_str(_best_so_far(study), refresh=False)
        loop.raise_if_nothing_worked()
    finally:
        loop.abandon()


class _Loop:
    def __init__(self, study: "Study", f: Objective, executor: Executor) -> None:
        self._study, self._f, self._executor = study, f, executor
        self.running: dict[Future[Result], Trial] = {}
        self._unsettled: set[int] = set()
        self._errors: list[tuple[Trial, BaseException]] = []  # held back until the function is known to work
        self._has_worked = False

    def start(self, count: int) -> int:
        try:
            trials = self._study.ask_many(count) if count else []
        except Exhausted:
            return 0
        self._unsettled.update(trial.number for trial in trials)
        for trial in trials:
            self.running[self._executor.submit(self._f, dict(trial.params))] = trial
        return len(trials)

    def finish_some(self) -> int:
        done, _ = wait(self.running, return_when=FIRST_COMPLETED)
        for future in sorted(done, key=lambda future: self.running[future].number):
            self._finish(future)
        if self._has_worked:
            self._record_errors()
        elif len(self._errors) >= _BROKEN_AFTER:
            self.raise_if_nothing_worked()
        return len(done)

    def raise_if_nothing_worked(self) -> None:
        if self._errors:
            error = self._errors[-1][1]
            error.add_note("No call of the function has succeeded, so its trials were cancelled, not failed.")
            raise error

    def abandon(self) -> None:
        """Keep every result that has arrived, and leave no trial running."""
        for future in list(self.running):
            if not future.cancel() and future.done():
                with suppress(Error, BrokenExecutor, CancelledError, KeyboardInterrupt, SystemExit):
                    self._finish(future)
        with suppress(Error):
            if self._has_worked:
                self._record_errors()
            for number in sorted(self._unsettled):
                self._study.cancel(number)

    def _finish(self, future: Future[Result]) -> None:
        trial = self.running.pop(future)
        try:
            result = future.result()
        except (BrokenExecutor, CancelledError):
            raise  # bad luck, which says nothing about the settings
        except Exception as error:
            self._errors.append((trial, error))
        else:
            with about(f"the function's result for trial {trial.number}"):
                self._study.tell(trial, result)
            self._unsettled.remove(trial.number)
            self._has_worked = True

    def _record_errors(self) -> None:
        while self._errors:
            trial, error = self._errors.pop(0)
            log.warning("trial %d failed: %r", trial.number, error)
            self._study.fail(trial, repr(error)[: limits.NOTE_LENGTH])
            self._unsettled.remove(trial.number)


class _Inline(Executor):
    """Runs each call at once in the caller's thread, where Ctrl-C and debuggers reach it."""

    _max_workers = 1

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(fn(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


def _best_so_far(study: "Study") -> str:
    best = study.best()
    return "" if best is None else "best " + ", ".join(f"{name} {value:.6g}" for name, value in best.metrics.items())
