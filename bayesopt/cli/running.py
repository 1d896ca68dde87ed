"""`bayesopt run`: tuning any program."""

import difflib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import click

import bayesopt as bo
from bayesopt.cli import output
from bayesopt.cli.base import command
from bayesopt.cli.output import Answer, safe
from bayesopt.client import loop
from bayesopt.client.display import leading
from bayesopt.client.loop import Ending
from bayesopt.errors import shown
from bayesopt.study import Definition, Origin

_HANGUP, _INTERRUPT, _KILL, _TERMINATE = 1, 2, 9, 15
_GRACE_SECONDS = 5


@command("run network -n 40 -j 4 -- python train.py --rate={rate}")
@click.option(
    "-n", "count", type=click.IntRange(0), help="How many times to start it. Default: the budget, or else 40."
)
@click.option("-j", "jobs", type=click.IntRange(1), default=1, help="How many copies run at once.")
@click.option("-v", "--verbose", is_flag=True, help="Show the program's output.")
@click.argument("program", nargs=-1, required=True, metavar="-- PROGRAM [ARGUMENT]...")
def run(study: bo.Study, count: int | None, jobs: int, verbose: bool, program: tuple[str, ...]) -> Answer:
    """Tune a program that prints METRIC=VALUE lines.

    It is started without a shell. In its arguments {NAME} stands for a parameter and {trial} for the trial's number;
    an argument that names an inactive parameter is dropped. SIGTERM, SIGINT or SIGHUP cancels its trial. SIGKILL
    cancels it and offers the point once more. Any other failure fails it, unless the first three all do.
    """
    definition = study.opened.definition
    runner = _Runner(definition, program, verbose)
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:  # nohup ignores one
            signal.signal(getattr(signal, name), signal.default_int_handler)
    with ThreadPoolExecutor(jobs) as pool:
        try:
            loop.run(study, runner, (definition.budget or 40) if count is None else count, pool, jobs)
        except ChildProcessError as error:
            raise bo.Error(
                f"{error}\nThe first three runs all failed, so they were cancelled; mend the command."
            ) from None
        finally:
            runner.end_children()
    return output.trials(leading(study, definition), definition, "No feasible result yet.")


class _Runner:
    def __init__(self, definition: Definition, program: tuple[str, ...], verbose: bool) -> None:
        self._definition, self._program, self._verbose = definition, program, verbose
        names = ["trial", *definition.space]
        self._placeholder = re.compile("|".join(re.escape(f"{{{name}}}") for name in names))
        self._line = re.compile(rf"\s*({'|'.join(map(re.escape, definition.metrics))})\s*=\s*(\S+)\s*")
        self._children: set[subprocess.Popen[str]] = set()
        self._lock, self._is_ending = threading.Lock(), False
        for word in re.findall(r"\{(\w+)\}", " ".join(program)):
            if word not in names and (close := difflib.get_close_matches(word, names, 1, cutoff=0.75)):
                raise bo.InvalidArgument(f"the command has {{{word}}}; did you mean {{{close[0]}}}?")
        if not self._placeholder.search(program[0]) and not shutil.which(program[0]):
            raise bo.InvalidArgument(f"cannot find or run the program {shown(program[0])}")

    def __call__(self, trial: bo.Trial) -> dict[str, float | None] | Ending:
        with tempfile.TemporaryFile() as errors:
            with self._lock:
                if self._is_ending:
                    return Ending.CANCELLED
                self._children.add(child := self._start(trial, None if self._verbose else errors.fileno()))
            # Whatever it leaves running would hold its output open.
            threading.Thread(target=_end_leftovers, args=(child,), daemon=True).start()
            with child:
                result = self._read(child, trial)
            with self._lock:
                self._children.discard(child)
            errors.seek(max(errors.seek(0, os.SEEK_END) - 500, 0))
            last_words = errors.read().decode(errors="replace").strip().splitlines()[-1:]
        code = child.returncode
        killer = -code if code < 0 else code - 128  # a shell in between reports a signal as 128 more
        if killer in (_HANGUP, _INTERRUPT, _TERMINATE) or (self._is_ending and code):
            return Ending.CANCELLED
        if killer == _KILL and trial.origin is not Origin.RETRY:
            return Ending.WORTH_RETRYING
        if code:
            raise ChildProcessError(
                safe(": ".join([f"signal {-code}" if code < 0 else f"exit status {code}", *last_words]))
            )
        if not result.keys() & set(self._definition.targets):
            raise ChildProcessError(f"the program printed no line such as {safe(self._definition.targets[0])}=1.5")
        return dict.fromkeys(self._definition.steering) | result

    def end_children(self) -> None:
        with self._lock:
            self._is_ending, children = True, list(self._children)
        for number in (_TERMINATE, _KILL):
            for child in children:
                _signal(child, number)
            for child in children:
                with suppress(subprocess.TimeoutExpired):
                    child.wait(_GRACE_SECONDS / len(children))

    def _start(self, trial: bo.Trial, errors: int | None) -> subprocess.Popen[str]:
        values = ({} if "trial" in self._definition.space else {"trial": trial.number}) | trial.params
        arguments = [
            self._placeholder.sub(lambda found: str(values[found[0][1:-1]]), argument)
            for argument in self._program
            if all(found[1:-1] in values for found in self._placeholder.findall(argument))
        ]
        # A session of its own, so that ending it ends whatever it has started.
        return subprocess.Popen(
            arguments,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            errors="replace",
            start_new_session=True,
        )

    def _read(self, child: subprocess.Popen[str], trial: bo.Trial) -> dict[str, float | None]:
        result: dict[str, float | None] = {}
        for line in child.stdout or ():
            if self._verbose:
                print(f"[{trial.number}] {line}", end="", file=sys.stderr)
            if found := self._line.fullmatch(line):
                try:
                    result[found[1]] = float(found[2])
                except ValueError:  # an earlier value must not stand in for the last
                    result.pop(found[1], None)
        return result


def _end_leftovers(child: subprocess.Popen[str]) -> None:
    child.wait()
    time.sleep(1)  # for a `tee` or the like to pass on the last lines
    if child.stdout and not child.stdout.closed:
        _signal(child, _KILL)


def _signal(child: subprocess.Popen[str], number: int) -> None:
    """To it and all that it has started."""
    with suppress(OSError):
        if hasattr(os, "killpg"):
            os.killpg(child.pid, number)
        else:
            child.kill()
