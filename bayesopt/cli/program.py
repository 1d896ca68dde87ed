"""One run of a user's program for each trial, and what its ending means."""

import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress

import bayesopt as bo
from bayesopt.cli.output import safe, warn
from bayesopt.cli.template import Template
from bayesopt.client.loop import Ending
from bayesopt.errors import shown
from bayesopt.study import Definition, Origin

_HANGUP, _INTERRUPT, _KILL, _TERMINATE = 1, 2, 9, 15
_GRACE_SECONDS = 5


class Program:
    def __init__(self, template: Template, definition: Definition, timeout: float | None, verbose: bool) -> None:
        self._template, self._definition, self._timeout, self._verbose = template, definition, timeout, verbose
        self._children: set[subprocess.Popen[str]] = set()
        self._lock, self._is_ending = threading.Lock(), False

    def __call__(self, trial: bo.Trial) -> dict[str, float | None] | Ending:
        with tempfile.TemporaryFile() as errors:
            with self._lock:
                if self._is_ending:
                    return Ending.CANCELLED
                self._children.add(child := self._start(trial, None if self._verbose else errors.fileno()))
            is_overdue = threading.Event()
            threading.Thread(target=self._watch, args=(child, is_overdue), daemon=True).start()
            with child:
                printed = self._read(child, trial)
            with self._lock:
                self._children.discard(child)
            errors.seek(max(errors.seek(0, os.SEEK_END) - 500, 0))
            last_words = errors.read().decode(errors="replace").strip().splitlines()[-1:]
        if is_overdue.is_set():
            raise ChildProcessError(f"it ran for over {self._timeout:g} s")
        code, target = child.returncode, self._definition.targets[0]
        killer = -code if code < 0 else code - 128  # a shell in between reports a signal as 128 more
        if killer in (_HANGUP, _INTERRUPT, _TERMINATE) or (self._is_ending and code):
            return Ending.CANCELLED
        if killer == _KILL and trial.origin is not Origin.RETRY:
            return Ending.WORTH_RETRYING
        if code:
            cause = f"signal {-code}" if code < 0 else f"exit status {code}"
            raise ChildProcessError(safe(": ".join([cause, *last_words])))
        if not printed.result.keys() & set(self._definition.targets):
            last = shown(printed.last_line)
            raise ChildProcessError(f"it printed no line such as {safe(target)}=1.5; its last was {last}")
        if printed.passed_over:
            warn(
                f"trial {trial.number}: an earlier line counts, since {shown(printed.passed_over)} has other words too"
            )
        return dict.fromkeys(self._definition.steering) | printed.result

    def end_children(self) -> None:
        with self._lock:
            self._is_ending, children = True, list(self._children)
        _end(children)

    def _start(self, trial: bo.Trial, errors: int | None) -> subprocess.Popen[str]:
        return subprocess.Popen(
            self._template.filled(trial),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            errors="replace",
            start_new_session=True,  # so that ending it ends whatever it has started
        )

    def _watch(self, child: subprocess.Popen[str], is_overdue: threading.Event) -> None:
        """Ends it when its time is up, and then whatever it leaves running, which would hold its output open."""
        try:
            child.wait(self._timeout)
        except subprocess.TimeoutExpired:
            is_overdue.set()
            _end([child])
        time.sleep(1)  # for a `tee` or the like to pass on the last lines
        if child.stdout and not child.stdout.closed:
            _signal(child, _KILL)

    def _read(self, child: subprocess.Popen[str], trial: bo.Trial) -> "_Printed":
        printed = _Printed(self._definition.metrics)
        for line in child.stdout or ():
            if self._verbose:
                print(f"[{trial.number}] {line}", end="", file=sys.stderr)
            printed.take(line.strip())
        return printed


class _Printed:
    """The last value of each metric, from the lines that hold nothing but NAME=VALUE pairs."""

    def __init__(self, metrics: tuple[str, ...]) -> None:
        names = "|".join(map(re.escape, metrics))
        self._metrics, self._mention = metrics, re.compile(rf"(?<!\w)({names})\s*=")
        self._pair = re.compile(rf"({names}|[^\s=]+)\s*=\s*(\S+?)[,;]?(?:\s+|$)")
        self.result: dict[str, float | None] = {}
        self.last_line = self.passed_over = ""

    def take(self, line: str) -> None:
        self.last_line = line or self.last_line
        if not self._mention.search(line):
            return
        pairs, place = {}, 0
        while pair := self._pair.match(line, place):
            pairs[pair[1]], place = pair[2], pair.end()
        self.passed_over = line if place < len(line) else ""
        for metric in () if self.passed_over else pairs.keys() & self._metrics:
            try:
                self.result[metric] = float(pairs[metric])
            except ValueError:
                if len(pairs) == 1:  # an earlier value must not stand in for an unreadable last one
                    self.result.pop(metric, None)


def _end(children: list[subprocess.Popen[str]]) -> None:
    for number in (_TERMINATE, _KILL):
        for child in children:
            _signal(child, number)
        for child in children:
            with suppress(subprocess.TimeoutExpired):
                child.wait(_GRACE_SECONDS / len(children))


def _signal(child: subprocess.Popen[str], number: int) -> None:
    """To it and all that it has started."""
    with suppress(OSError):
        if hasattr(os, "killpg"):
            os.killpg(child.pid, number)
        else:
            child.kill()
