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
from bayesopt.cli.output import safe
from bayesopt.cli.template import Template
from bayesopt.client.loop import Ending
from bayesopt.errors import shown
from bayesopt.study import Definition, Origin

_HANGUP, _INTERRUPT, _KILL, _TERMINATE = 1, 2, 9, 15
_GRACE_SECONDS = 5


class Program:
    def __init__(self, template: Template, definition: Definition, timeout: float | None, verbose: bool) -> None:
        self._template, self._definition, self._timeout, self._verbose = template, definition, timeout, verbose
        metrics = "|".join(map(re.escape, definition.metrics))
        self._pair = re.compile(rf"\s*({metrics}|[^\s=]+)\s*=\s*(\S*?)[,;]?(?:\s+|$)")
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
                result, last_line = self._read(child, trial)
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
        if not result.keys() & set(self._definition.targets):
            raise ChildProcessError(f"it printed no line such as {safe(target)}=1.5; its last was {shown(last_line)}")
        return dict.fromkeys(self._definition.steering) | result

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

    def _read(self, child: subprocess.Popen[str], trial: bo.Trial) -> tuple[dict[str, float | None], str]:
        """The last value of each metric, from the NAME=VALUE pairs that lines start with; and the last line."""
        result, line = dict[str, float | None](), ""
        for line in child.stdout or ():
            if self._verbose:
                print(f"[{trial.number}] {line}", end="", file=sys.stderr)
            place = 0
            while pair := self._pair.match(line, place):
                place = pair.end()
                result.pop(pair[1], None)  # an earlier value must not stand in for an unreadable last one
                if pair[1] in self._definition.metrics:
                    with suppress(ValueError):
                        result[pair[1]] = float(pair[2])
        return result, line.strip()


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
