"""The ask-and-tell loop, around a Python function or a program."""

import logging
import os
import shlex
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Executor, Future, wait
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from bayesopt import limits
from bayesopt.client import outages, recording, unsent, worker_calls
from bayesopt.client.display import brief
from bayesopt.client.evaluation import Evaluator, InlineExecutor
from bayesopt.client.leases import HeldTrials, keeping_alive, wait_for_freed_trials
from bayesopt.client.outages import STREAK, Failure, Suspects
from bayesopt.client.outcomes import Outcome, outcome_of
from bayesopt.client.trial_calls import TrialCalls
from bayesopt.errors import Conflict, Error, Exhausted, InvalidArgument, Unavailable, about
from bayesopt.space.values import as_integer
from bayesopt.study import State, Trial

_WAKE_SECONDS = 0.5  # on Windows, Ctrl-C cannot interrupt a wait
_BROKEN = f"""\
The first {STREAK} trials all failed, so they were cancelled and the loop stopped.
If only those settings fail, run this study again: it will start elsewhere."""
_OUTAGE = """\
This is an outage: settings that worked before now fail too, so the loop stopped.
The trials that it hit were cancelled, and used no budget. Mend the cause, and run this study again."""
log = logging.getLogger(__name__)


def run(
    study: TrialCalls, evaluate: Evaluator, n: int, executor: Executor | None, workers: int | None
) -> Counter[State]:
    """Make `n` starts, unless the budget or the space runs out. Returns how the trials ended."""
    from tqdm.auto import tqdm  # slow to import, and most workers never loop

    executor = executor or InlineExecutor()
    with about("workers"):
        default = getattr(executor, "_max_workers", os.cpu_count() or 1)
        workers = as_integer(default if workers is None else workers, low=1)
    unsent.deliver(study)
    summary = study.summary()
    total = min(n, summary.definition.budget_left(summary.spent))
    with keeping_alive(study) as held, tqdm(total=total, desc=study.name, unit="trial", disable=not total) as bar:
        loop = _Loop(study, evaluate, executor, workers, held, n)
        try:
            for finished in loop.steps():
                bar.update(finished)
                bar.set_postfix(_best_so_far(study), refresh=False)
        except Exception as error:
            loop.wind_down(error)
            raise
        finally:
            loop.abandon()
    if n and not loop.ended:
        log.warning("%s", _why_nothing_ran(study, n))
    return loop.ended


class _Run(NamedTuple):
    trial: Trial
    earlier_failures: frozenset[int]  # the suspects when it started


class _Loop:
    """Keeps the executor full, records each outcome, and watches for an outage."""

    def __init__(
        self, study: TrialCalls, evaluate: Evaluator, executor: Executor, workers: int, held: HeldTrials, n: int
    ):
        self._study = study
        self._evaluate = evaluate
        self._executor = executor
        self._workers = workers
        self._held = held
        self._starts_left = n
        self._running: dict[Future[Any], _Run] = {}
        self._suspects = Suspects(study, workers)
        self._control: Trial | None = None  # the one under way
        self._verdict = ""  # why the suspects were not at fault, once that is known
        self._is_server_away = False
        self._is_winding_down = False
        self._is_abandoning = False
        self.ended: Counter[State] = Counter()

    def steps(self) -> Iterator[int]:
        """Runs the loop, and yields how many trials have just finished."""
        while True:
            if self._suspects.need_a_control:
                self._start_control()
            self._start_trials()
            if self._suspects.failures and not self._running:
                self._start_control()
            if self._running:
                yield self._finish_some()
            elif not (self._starts_left and wait_for_freed_trials(self._study)):
                self._suspects.failures.clear()  # with nothing to compare them to, they stand
                return

    def wind_down(self, error: Exception) -> None:
        """The loop cannot go on, but the runs under way may yet give results."""
        self._is_server_away = isinstance(error, Unavailable)
        self._is_winding_down = True
        for future in list(self._running):
            if future.cancel():  # it had not started
                del self._running[future]
        if self._running:
            log.warning("stopping once the runs under way have ended: %s", error)
        while self._running:
            with suppress(Error, BrokenExecutor, CancelledError):
                self._finish_some()

    def abandon(self) -> None:
        """Keep every result that has arrived or still does, and leave no trial running."""
        self._is_abandoning = True
        for future in self._running:
            future.cancel()
        arrived = [future for future in self._running if future.done() and not future.cancelled()]
        for future in arrived:
            self._finish_quietly(future)
        if not self._is_server_away:  # or else their leases will run out
            with suppress(Error):
                self._give_back()
        for future, run in self._running.items():
            future.add_done_callback(partial(self._keep_late_result, run.trial))

    def _finish_quietly(self, future: Future[Any]) -> None:
        if future.exception() is None:
            outcome = self._outcome_of(future)
            with suppress(Error):
                self._record(future, outcome)

    def _give_back(self) -> None:
        """Cancel the trials still held, and the suspects too unless they were likely at fault."""
        is_in_doubt = self._suspects.failures and (self._control or not self._suspects.trial_to_repeat())
        if self._verdict or is_in_doubt:
            self._suspects.take_back(self._verdict or "perhaps an outage")
        for number in sorted(self._held.numbers):
            with suppress(Conflict):
                self._study.cancel(number)

    def _start_trials(self) -> None:
        count = min(self._starts_left, self._workers - len(self._running), limits.BATCH)
        if not count:
            return
        try:
            trials = worker_calls.ask(self._study, count)
        except Exhausted:
            return
        self._starts_left -= len(trials)
        self._submit(trials)

    def _start_control(self) -> None:
        if self._control:
            return
        working = self._suspects.trial_to_repeat()
        if working is not None:
            log.warning("running the settings of trial %d again, to tell an outage from bad settings", working)
            self._control = worker_calls.ask_control(self._study, working)
            self._submit([self._control])

    def _submit(self, trials: list[Trial]) -> None:
        self._held.add(trial.number for trial in trials)
        earlier_failures = frozenset(self._suspects.failures)
        for trial in trials:
            self._running[self._executor.submit(self._evaluate, trial)] = _Run(trial, earlier_failures)

    def _finish_some(self) -> int:
        """Wait for at least one run. Returns how many have finished, without any control."""
        done: set[Future[Any]] = set()
        while not done:
            done, _ = wait(self._running, _WAKE_SECONDS, FIRST_COMPLETED)
        count = sum(self._running[future].trial is not self._control for future in done)
        for future in sorted(done, key=lambda future: self._running[future].trial.number):
            self._finish(future)
        return count

    def _finish(self, future: Future[Any]) -> None:
        run = self._running[future]
        error = None
        try:
            outcome = self._outcome_of(future)
        except (BrokenExecutor, CancelledError):
            del self._running[future]
            raise  # bad luck, which says nothing about the settings
        except Exception as raised:
            error = raised
            outcome = Outcome(State.FAILED, reason=repr(error))
        trial, by_others, fault = self._record(future, outcome)
        self.ended[trial.state] += 1
        failure = Failure(error or Error(trial.reason or trial.state), is_crash=outcome.state is State.FAILED)
        if outages.has_worked(trial):
            self._suspects.worked(trial, run.earlier_failures)
        if fault:
            kept = f"The trial is {trial.state}, and keeps what was returned."
            raise InvalidArgument(f"the function's result for trial {trial.number}: {fault}. {kept}")
        if run.trial is self._control:
            self._judge_control(trial, failure)
        elif trial.state is State.FAILED and not by_others:
            self._suspect(trial, failure)

    def _outcome_of(self, future: Future[Any]) -> Outcome:
        return outcome_of(future.result(), self._study.opened.definition)

    def _record(self, future: Future[Any], outcome: Outcome) -> recording.Recorded:
        number = self._running[future].trial.number
        try:
            recorded = recording.record(self._study, number, outcome)
        except Error:
            self._keep_unsent(future, outcome)
            raise
        except KeyboardInterrupt:
            if self._is_abandoning:
                self._keep_unsent(future, outcome)
            raise  # the first time, `abandon` tries again
        self._release(future)
        return recorded

    def _keep_unsent(self, future: Future[Any], outcome: Outcome) -> None:
        log.warning("%s", unsent.keep(self._study, self._running[future].trial.number, outcome))
        self._release(future)

    def _release(self, future: Future[Any]) -> None:
        run = self._running.pop(future)
        self._held.remove(run.trial.number)

    def _suspect(self, trial: Trial, failure: Failure) -> None:
        reason = trial.reason if trial.reason.isprintable() else repr(trial.reason)  # it may hold escape codes
        log.warning("trial %d failed: %s", trial.number, reason)
        self._suspects.add(trial, failure)
        running = [run.trial.number for run in self._running.values()]
        if self._suspects.show_a_broken_function(running):
            self._stop(failure.error, "nothing had worked yet", _BROKEN)

    def _judge_control(self, control: Trial, failure: Failure) -> None:
        self._control = None
        if outages.has_worked(control):
            self._suspects.control_passed()
            return
        outages.cancel_failure(self._study, control.number, "a control")
        self.ended -= Counter([control.state])
        self.ended[State.CANCELLED] += 1
        if self._suspects.control_failed():
            self._stop(failure.error, "an outage", _OUTAGE)

    def _stop(self, error: Exception, verdict: str, advice: str) -> None:
        self._verdict = verdict
        self._suspects.take_back(verdict)
        if not self._is_winding_down:
            error.add_note(advice)
            raise error

    def _keep_late_result(self, trial: Trial, future: Future[Any]) -> None:
        if not future.cancelled() and future.exception() is None:
            with suppress(Error, ValueError):  # the client may be closed by now
                recording.record(self._study, trial.number, self._outcome_of(future))


def _best_so_far(study: TrialCalls) -> dict[str, str]:
    if len(study.opened.definition.objectives) != 1:
        return {}
    best = study.best()
    return {f"best {name}": brief(value) for name, value in best.metrics.items()} if best else {}


def _why_nothing_ran(study: TrialCalls, n: int) -> str:
    summary = study.summary()
    if summary.definition.budget_left(summary.spent):
        return f"nothing ran: every point of study {study.name!r} has been tried or is running"
    more = summary.spent + n
    return (
        f"nothing ran: study {study.name!r} has used its budget of {summary.definition.budget} trials. To raise it: "
        f"study.update(budget={more}), or: bayesopt update {shlex.quote(study.name)} --budget {more}"
    )
