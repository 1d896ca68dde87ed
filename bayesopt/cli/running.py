"""`bayesopt run`: tuning any program."""

import signal
from concurrent.futures import ThreadPoolExecutor

import click

import bayesopt as bo
from bayesopt.cli import output
from bayesopt.cli.base import command
from bayesopt.cli.output import Answer
from bayesopt.cli.program import Program
from bayesopt.cli.template import Template
from bayesopt.client import loop
from bayesopt.client.display import leading
from bayesopt.errors import shown

_STARTS = 40
_BROKEN = """\
The first three runs all failed, so they were cancelled. Mend the command.
If only those settings fail, run it again: it will start elsewhere."""


@command("run network -n 40 -j 4 -- python train.py --rate={rate}")
@click.option("-n", "count", type=click.IntRange(0), help=f"The most starts. Default: twice the budget, or {_STARTS}.")
@click.option("-j", "jobs", type=click.IntRange(1), default=1, help="How many copies run at once.")
@click.option("--timeout", type=click.FloatRange(0, 1e9, True), metavar="SECONDS", help="A longer run fails.")
@click.option("-v", "--verbose", is_flag=True, help="Show the program's output.")
@click.argument("words", nargs=-1, required=True, metavar="-- PROGRAM [ARGUMENT]...")
def run(
    study: bo.Study, count: int | None, jobs: int, timeout: float | None, verbose: bool, words: tuple[str, ...]
) -> Answer:
    """Tune a program that prints METRIC=VALUE lines.

    It is started without a shell. In its arguments {NAME} stands for a parameter and {trial} for the trial's number;
    an argument that names an inactive parameter is dropped. SIGTERM, SIGINT or SIGHUP cancels its trial. SIGKILL
    cancels it and offers the point once more. Any other failure fails it, unless the first three all do.
    """
    definition = study.opened.definition
    template = Template(words, definition.space)
    if template.unused:
        output.warn(f"the command has no place for {shown(template.unused)}, so the program will not get their values")
    program = Program(template, definition, timeout, verbose)
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:  # nohup ignores one
            signal.signal(getattr(signal, name), signal.default_int_handler)
    starts = (2 * (definition.budget or 0) or _STARTS) if count is None else count  # lost runs are made up for
    with ThreadPoolExecutor(jobs) as pool:
        try:
            ended = loop.run(study, program, starts, pool, jobs)
        except ChildProcessError as error:
            raise bo.Error(f"{error}\n{_BROKEN}") from None
        finally:
            program.end_children()
    tally = ", ".join(f"{times} {state}" for state, times in ended.most_common())
    click.echo(
        f"Runs: {tally}." if ended or starts == 0 else "Nothing ran: no budget or no untried point is left.", err=True
    )
    return output.trials(leading(study, definition), definition, "No feasible result yet.")
