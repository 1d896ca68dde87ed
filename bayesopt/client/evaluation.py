"""Calling a user's function for a trial."""

import inspect
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from functools import partial
from typing import Any

from bayesopt.client.outcomes import Outcome
from bayesopt.client.trial_calls import TrialCalls
from bayesopt.errors import InvalidArgument, Unavailable, shown
from bayesopt.study import State, Trial

Objective = Callable[..., object]  # of the params, and perhaps of `report` and `trial`; it returns a number or a dict
Evaluator = Callable[[Trial], object]  # it returns the same, or an Outcome; an exception fails the trial


def evaluator(study: TrialCalls, f: Objective) -> Evaluator:
    """Wraps `f`, so that it gets `trial` and `report` if it has parameters of those names."""
    if not callable(f):
        raise InvalidArgument(f"f: expected a function of the parameters, got {shown(f)}")
    further: list[str] = []
    with suppress(ValueError):  # some built-in functions have no signature
        further = list(inspect.signature(f).parameters)[1:]
    call = partial(_call, f, "trial" in further)
    return partial(_call_with_report, call, study) if "report" in further else call


class _Stop(BaseException):
    """Not an Exception, so that it passes through the function's own handlers."""


def _call(f: Objective, wants_trial: bool, trial: Trial, **extras: object) -> object:
    if wants_trial:
        extras["trial"] = trial
    return f(dict(trial.params), **extras)


def _call_with_report(call: Callable[..., object], study: TrialCalls, trial: Trial) -> object:
    is_server_away = False

    def report(step: float, value: float) -> None:
        nonlocal is_server_away
        try:
            if not is_server_away and study.report(trial, step, value):
                raise _Stop
        except Unavailable:
            is_server_away = True  # the run goes on without advice, rather than wait at every step or die

    try:
        return call(trial, report=report)
    except _Stop:
        return Outcome(State.STOPPED)


class InlineExecutor(Executor):
    """Runs each call at once in the caller's thread, where Ctrl-C and debuggers reach it."""

    _max_workers = 1  # as the standard library's executors name their size

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(fn(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future
