"""`bayesopt run`: tuning any program."""

import signal
from concurrent.futures import ThreadPoolExecutor

import click

import bayesopt as bo
from bayesopt.cli import output, parsing
from bayesopt.cli.commands import command
from bayesopt.cli.output import Answer
from bayesopt.cli.program import Program
from bayesopt.cli.template import Template
from bayesopt.client import loop
from bayesopt.client.display import best_trials

_STARTS = 40  # for a study with no budget
_ENDING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")  # each platform lacks one


@command("run network -n 40 -j 4 -- python train.py --rate={rate}")
@click.option("-n", "count", type=click.IntRange(0), help=f"The most starts. Default: twice the budget, or {_STARTS}.")
@click.option("-j", "jobs", type=click.IntRange(1), default=1, help="How many copies run at once.")
@click.option("--timeout", type=click.FloatRange(0, 1e9, True), metavar="SECONDS", help="A longer run fails.")
@click.option("--env", multiple=True, metavar="NAME=TEXT", help="A variable for the program, such as RATE={rate}.")
@click.option("-v", "--verbose", is_flag=True, help="Show the program's output.")
@click.argument("words", nargs=-1, required=True, metavar="-- PROGRAM [ARGUMENT]...")
def run(
    study: bo.Study,
    count: int | None,
    jobs: int,
    timeout: float | None,
    env: tuple[str, ...],
    verbose: bool,
    words: tuple[str, ...],
) -> Answer:
    """Tune a program that prints METRIC=VALUE.

    It is started without a shell. In its arguments and in --env, {NAME} stands for a parameter, {params} for all of
    them as JSON, and {trial} for the trial's number. Every parameter needs a place. An argument that names an inactive
    parameter is dropped. The last value printed for each metric counts, and other names are kept as attrs.

    A program that is interrupted or killed has its trial cancelled. Any other failure fails it, unless settings that
    worked before fail too: that is an outage, which uses no budget and stops the loop.
    """
    definition = study.opened.definition
    variables = parsing.free_assignments(env, "variable")
    template = Template(words, variables, _given_variables(study), definition.space)
    program = Program(template, definition, timeout, verbose)
    _interrupt_on_signals(program)
    if count is None:
        count = 2 * definition.budget if definition.budget else _STARTS  # twice, to make up for lost runs
    with ThreadPoolExecutor(jobs) as pool:
        try:
            ended = loop.run(study, program, count, pool, jobs)
        finally:
            program.end_children()
    if ended:
        tally = ", ".join(f"{times} {state}" for state, times in ended.most_common())
        click.echo(f"Runs: {tally}.", err=True)
    return output.trials(best_trials(study, definition), definition, "No feasible result yet.")


def _given_variables(study: bo.Study) -> dict[str, str]:
    """What the program needs to call `bayesopt report`, and to print any metric's name."""
    variables = {"BAYESOPT_STUDY": study.opened.id, "PYTHONIOENCODING": "utf-8"}
    if click.get_current_context().find_root().params["url"]:
        variables["BAYESOPT_URL"] = study._connection.address
    return variables


def _interrupt_on_signals(program: Program) -> None:
    def interrupt(*_: object) -> None:
        program.end_children()  # at once: a scheduler signals them too, and they may exit with 0 and a partial value
        raise KeyboardInterrupt

    for name in _ENDING_SIGNALS:
        number = getattr(signal, name, None)
        if number is not None and signal.getsignal(number) != signal.SIG_IGN:  # nohup ignores one
            signal.signal(number, interrupt)
