"""One run of a user's program for each trial, and what its ending means."""

import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import replace
from typing import IO

import bayesopt as bo
from bayesopt import limits
from bayesopt.cli import exits
from bayesopt.cli.exits import Exit
from bayesopt.cli.output import safe, warn
from bayesopt.cli.printed import Printed
from bayesopt.cli.template import Template
from bayesopt.client.outcomes import Outcome, is_measurement, outcome_with_residuals, storable
from bayesopt.errors import shown
from bayesopt.study import Definition, Origin, State

if sys.platform == "win32":
    from bayesopt.cli.job_object import ProcessTree
else:
    from bayesopt.cli.process_group import ProcessTree

_TAIL = "output"  # the attr that keeps the end of what it printed
_POLL_SECONDS = 0.1  # between looks at the clock and at whether to end
_LAST_LINES_SECONDS = 1  # for a `tee` or the like to pass them on
_DRAIN_SECONDS = 30  # to read what is left in a pipe, which a daemon of the program's may hold open for ever
_JUST_BEFORE_SECONDS = 5  # a crash's message may come so long before its exit


class Program:
    """The loop calls it for each trial, as it would a Python function."""

    def __init__(self, template: Template, definition: Definition, timeout: float | None, verbose: bool) -> None:
        self._template = template
        self._definition = definition
        self._timeout = timeout or float("inf")
        self._verbose = verbose
        self._is_ending = False

    def __call__(self, trial: bo.Trial) -> Outcome:
        if self._is_ending:
            return Outcome(State.CANCELLED)
        printed = Printed(self._definition.metrics)
        stderr = _LastErrorLine()
        with closing(self._start(trial)) as tree:
            readers = [
                self._reader(trial, tree.root.stdout, printed.take),
                self._reader(trial, tree.root.stderr, stderr.take),
            ]
            status = self._wait(tree.root)
            if status is not None:
                _join(readers, _LAST_LINES_SECONDS)
            if status is None or any(reader.is_alive() for reader in readers):
                tree.end()  # the program, or else a child that it left running with its output open
            tree.root.wait()
            _join(readers, _DRAIN_SECONDS)
        if "\n" in printed.tail and _TAIL not in self._definition.metrics:  # a lone line is the result itself
            printed.values.setdefault(_TAIL, storable(printed.tail, limits.CHOICE_LENGTH))
        if status is not None:
            return self._outcome(trial, status, printed, stderr)
        if self._is_ending:
            return Outcome(State.CANCELLED, printed.values)
        return Outcome(State.FAILED, printed.values, f"it ran for over {self._timeout:g} s")

    def end_children(self) -> None:
        """This only sets a flag. The thread that waits for each child then ends it."""
        self._is_ending = True

    def _start(self, trial: bo.Trial) -> ProcessTree:
        return ProcessTree(
            self._template.arguments(trial),
            env=self._template.environment(trial),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )

    def _reader(self, trial: bo.Trial, lines: IO[str] | None, take: Callable[[str], None]) -> threading.Thread:
        assert lines is not None

        def read() -> None:
            with lines:
                for line in lines:
                    take(line)
                    if self._verbose:
                        with suppress(OSError):  # as when the terminal has gone
                            print(f"[{trial.number}] {line}", end="", file=sys.stderr)

        thread = threading.Thread(target=read, daemon=True)
        thread.start()
        return thread

    def _wait(self, child: subprocess.Popen[str]) -> int | None:
        """Its exit status, or None if its time is up or `run` is ending."""
        deadline = time.monotonic() + self._timeout
        while not self._is_ending and time.monotonic() < deadline:
            with suppress(subprocess.TimeoutExpired):
                status = child.wait(_POLL_SECONDS)
                return None if self._is_ending else status
        return None

    def _outcome(self, trial: bo.Trial, status: int, printed: Printed, stderr: "_LastErrorLine") -> Outcome:
        ending = exits.meaning(status, sys.platform == "win32", stderr.is_recent)
        cause = f"signal {-status}" if status < 0 else f"exit status {status}"
        if ending is Exit.SUCCESS:
            return self._result(trial, printed)
        if ending is Exit.INTERRUPTED:
            return Outcome(State.CANCELLED, printed.values, cause)
        if ending is Exit.KILLED and trial.origin is not Origin.RETRY:
            return Outcome(State.CANCELLED, printed.values, cause, retry=True)
        reason = f"{cause}: {stderr.line}" if stderr.line else cause
        return Outcome(State.FAILED, printed.values, safe(reason))

    def _result(self, trial: bo.Trial, printed: Printed) -> Outcome:
        given = Outcome(State.COMPLETED, printed.values)
        if printed.residuals:
            given = outcome_with_residuals(printed.values, printed.residuals, self._definition)
        values = given.values
        for metric in self._definition.required_metrics:
            if isinstance(values.get(metric), str):
                return Outcome(State.FAILED, values, safe(f"its last {metric}, {shown(values[metric])}, is no number"))
        if not any(is_measurement(values.get(metric)) for metric in self._definition.targets):
            example = f"{safe(self._definition.targets[0])}=1.5"
            reason = f"it printed nothing such as {example}; its last line was {shown(printed.last_line)}"
            return Outcome(State.FAILED, values, reason)
        missing = [metric for metric in self._definition.required_metrics if metric not in values]
        if missing:
            warn(f"trial {trial.number} printed no value for {shown(missing)}, which counts as not measured")
        return replace(given, values=dict.fromkeys(missing) | values)


class _LastErrorLine:
    def __init__(self) -> None:
        self.line = ""
        self._time = -float("inf")

    def take(self, line: str) -> None:
        if line.strip():
            self.line = storable(line.strip(), limits.CHOICE_LENGTH)
            self._time = time.monotonic()

    @property
    def is_recent(self) -> bool:
        return time.monotonic() - self._time < _JUST_BEFORE_SECONDS


def _join(readers: Iterable[threading.Thread], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    for reader in readers:
        reader.join(max(deadline - time.monotonic(), 0))
