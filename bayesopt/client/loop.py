"""The ask-and-tell loop around a Python function."""

import inspect
import logging
import os
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Executor, Future, wait
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from bayesopt import limits
from bayesopt.client.arguments import Result
from bayesopt.client.leases import keeping_alive, waited_for_others
from bayesopt.errors import Error, Exhausted, InvalidArgument, about, shown
from bayesopt.space.values import as_integer
from bayesopt.study import State, Trial

if TYPE_CHECKING:
    from bayesopt.client.study import Study

Objective = Callable[..., Result]  # of the params, and perhaps of `report`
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
        with keeping_alive(study, loop.unsettled), tqdm(total=n, desc=study.name, unit="trial") as bar:
            while True:
                n -= loop.start(min(n, workers - len(loop.running), limits.BATCH))
                if loop.running:
                    bar.update(loop.finish_some())
                    bar.set_postfix_str(_best_so_far(study), refresh=False)
                elif not (n and waited_for_others(study, loop.unsettled)):
                    break
        loop.raise_if_nothing_worked()
    finally:
        loop.abandon()


class _Loop:
    def __init__(self, study: "Study", f: Objective, executor: Executor) -> None:
        self._study, self._f, self._executor = study, f, executor
        self.running: dict[Future[Any], Trial] = {}
        self.unsettled: set[int] = set()
        self._errors: list[tuple[Trial, BaseException]] = []  # held back until the function is known to work
        self._has_worked = False
        self._takes_report = _takes_report(f)

    def start(self, count: int) -> int:
        try:
            trials = self._study.ask_many(count) if count else []
        except Exhausted:
            return 0
        self.unsettled.update(trial.number for trial in trials)
        for trial in trials:
            self.running[self._submit(trial)] = trial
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
            for number in sorted(self.unsettled):
                self._study.cancel(number)

    def _submit(self, trial: Trial) -> Future[Any]:
        if self._takes_report:
            return self._executor.submit(_reporting, self._f, self._study, trial)
        return self._executor.submit(self._f, dict(trial.params))

    def _finish(self, future: Future[Any]) -> None:
        trial = self.running.pop(future)
        try:
            result = future.result()
        except (BrokenExecutor, CancelledError):
            raise  # bad luck, which says nothing about the settings
        except Exception as error:
            self._errors.append((trial, error))
        else:
            if result is State.STOPPED:
                self._study.stop(trial)
            else:
                with about(f"the function's result for trial {trial.number}"):
                    self._study.tell(trial, result)
            self.unsettled.remove(trial.number)
            self._has_worked = True

    def _record_errors(self) -> None:
        while self._errors:
            trial, error = self._errors.pop(0)
            log.warning("trial %d failed: %r", trial.number, error)
            self._study.fail(trial, repr(error)[: limits.NOTE_LENGTH])
            self.unsettled.remove(trial.number)


class _Stop(BaseException):
    """Not an Exception, so that it passes through the function's own handlers."""


def _reporting(f: Objective, study: "Study", trial: Trial) -> Result | State:
    def report(step: float, value: float) -> None:
        if study.report(trial, step, value):
            raise _Stop

    try:
        return f(dict(trial.params), report=report)
    except _Stop:
        return State.STOPPED


def _takes_report(f: Objective) -> bool:
    with suppress(ValueError):  # some built-in functions have no signature
        return "report" in inspect.signature(f).parameters
    return False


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
    best = study.best() if len(study._definition.objectives) == 1 else None
    return "" if best is None else "best " + ", ".join(f"{name} {value:.6g}" for name, value in best.metrics.items())
