"""The ask-and-tell loop, around a Python function or a program."""

import inspect
import logging
import os
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Executor, Future, wait
from contextlib import contextmanager, suppress
from enum import Enum, auto
from functools import partial
from typing import TYPE_CHECKING, Any

from bayesopt import limits
from bayesopt.client.arguments import Result
from bayesopt.client.display import brief
from bayesopt.client.leases import keeping_alive, waited_for_others
from bayesopt.errors import Conflict, Error, Exhausted, InvalidArgument, about, shown
from bayesopt.space.values import as_integer
from bayesopt.study import State, Trial

if TYPE_CHECKING:
    from bayesopt.client.study import Study


class Ending(Enum):
    """Of a trial with no result and no fault."""

    STOPPED = auto()
    CANCELLED = auto()
    WORTH_RETRYING = auto()


Objective = Callable[..., Result]  # of the params, and perhaps of `report`
Evaluator = Callable[[Trial], Result | Ending]  # an exception fails the trial
_PROBATION = 3  # if so many first trials all fail, the function is at fault, not the settings
log = logging.getLogger(__name__)


def evaluator(study: "Study", f: Objective) -> Evaluator:
    if not callable(f):
        raise InvalidArgument(f"f: expected a function of the parameters, got {shown(f)}")
    with suppress(ValueError):  # some built-in functions have no signature
        if "report" in inspect.signature(f).parameters:
            return partial(_reporting, f, study)
    return partial(_plainly, f)


def run(study: "Study", evaluate: Evaluator, n: int, executor: Executor | None, workers: int | None) -> Counter[State]:
    """Make `n` starts, unless the budget or the space runs out. Returns how the trials ended."""
    from tqdm.auto import tqdm  # slow to import, and most workers never loop

    executor, summary = executor or _Inline(), study.summary()
    with about("workers"):
        default = getattr(executor, "_max_workers", os.cpu_count() or 1)
        workers = as_integer(default if workers is None else workers, low=1)
    loop, left = _Loop(study, evaluate, executor), n
    total = min(left, summary.definition.budget_left(summary.spent))
    try:
        with keeping_alive(study, loop.unsettled), tqdm(total=total, desc=study.name, unit="trial") as bar:
            while True:
                left -= loop.start(min(left, workers - len(loop.running), limits.BATCH))
                if loop.running:
                    bar.update(loop.finish_some())
                    if len(summary.definition.objectives) == 1 and (best := study.best()):
                        bar.set_postfix({f"best {name}": brief(v) for name, v in best.metrics.items()}, refresh=False)
                    continue
                loop.record_failures()
                if not (left and waited_for_others(study, loop.unsettled)):
                    return loop.ended
    finally:
        loop.abandon()


class _Loop:
    def __init__(self, study: "Study", evaluate: Evaluator, executor: Executor) -> None:
        self._study, self._evaluate, self._executor = study, evaluate, executor
        self.running: dict[Future[Any], Trial] = {}
        self.unsettled: set[int] = set()
        self.ended: Counter[State] = Counter()
        self._failures: dict[int, Exception] = {}  # held back while the function is on probation
        self._first: list[int] = []
        self._is_on_probation = True

    def start(self, count: int) -> int:
        try:
            trials = self._study.ask_many(count) if count else []
        except Exhausted:
            return 0
        self.unsettled.update(trial.number for trial in trials)
        self._first = [*self._first, *(trial.number for trial in trials)][:_PROBATION]
        for trial in trials:
            self.running[self._executor.submit(self._evaluate, trial)] = trial
        return len(trials)

    def finish_some(self) -> int:
        done, _ = wait(self.running, return_when=FIRST_COMPLETED)
        for future in sorted(done, key=lambda future: self.running[future].number):
            self._finish(future)
        if not self._is_on_probation:
            self.record_failures()
        elif len(self._first) == _PROBATION and self._failures.keys() >= set(self._first):
            error = self._failures[self._first[-1]]
            error.add_note(f"The first {_PROBATION} trials all failed, so they were cancelled and the loop stopped.")
            error.add_note("If only those settings fail, optimize this study again: it will start elsewhere.")
            raise error
        return len(done)

    def record_failures(self) -> None:
        for number in sorted(self._failures):
            error = self._failures.pop(number)
            reason = str(error) if isinstance(error, ChildProcessError) else repr(error)
            log.warning("trial %d failed: %s", number, reason)
            with _unless_settled_by_others(reason):
                self._study.fail(number, reason[: limits.NOTE_LENGTH].encode(errors="replace").decode())
                self.ended[State.FAILED] += 1
            self.unsettled.remove(number)

    def abandon(self) -> None:
        """Keep every result that has arrived, and leave no trial running."""
        for future in list(self.running):
            if not future.cancel() and future.done():
                with suppress(Error, BrokenExecutor, CancelledError, KeyboardInterrupt, SystemExit):
                    self._finish(future)
        with suppress(Error):
            if not self._is_on_probation:
                self.record_failures()
            for number in sorted(self.unsettled):
                with suppress(Conflict):
                    self._study.cancel(number)

    def _finish(self, future: Future[Any]) -> None:
        trial = self.running.pop(future)
        try:
            outcome = future.result()
        except (BrokenExecutor, CancelledError):
            raise  # bad luck, which says nothing about the settings
        except Exception as error:
            self._failures[trial.number] = error
            return
        with _unless_settled_by_others(outcome):
            if outcome is Ending.STOPPED:
                trial = self._study.stop(trial)
            elif isinstance(outcome, Ending):
                trial = self._study.cancel(trial, retry=outcome is Ending.WORTH_RETRYING)
            else:
                with about("the function's result for trial", trial.number):
                    trial = self._study.tell(trial, outcome)
            self.ended[trial.state] += 1
        self.unsettled.remove(trial.number)
        self._is_on_probation = False


@contextmanager
def _unless_settled_by_others(outcome: object) -> Iterator[None]:
    try:
        yield
    except Conflict as conflict:
        log.warning("%s. Not recorded: %s", conflict, outcome)


class _Stop(BaseException):
    """Not an Exception, so that it passes through the function's own handlers."""


def _plainly(f: Objective, trial: Trial) -> Result:
    return f(dict(trial.params))


def _reporting(f: Objective, study: "Study", trial: Trial) -> Result | Ending:
    def report(step: float, value: float) -> None:
        if study.report(trial, step, value):
            raise _Stop

    try:
        return f(dict(trial.params), report=report)
    except _Stop:
        return Ending.STOPPED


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
