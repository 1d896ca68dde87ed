"""Subcommands on trials."""

from typing import Any

import click

import bayesopt as bo
from bayesopt.cli import output, parsing
from bayesopt.cli.commands import ATTRS, command
from bayesopt.cli.output import Answer
from bayesopt.client import files
from bayesopt.study import Origin

_NUMBER = click.argument("number", type=int)
_RESULT = click.argument("result", nargs=-1, required=True, metavar="METRIC=VALUE...")
_REASON = click.option("--reason", required=True, help="Why, for the history.")
_STDERR = click.option("--stderr", multiple=True, metavar="METRIC=VALUE", help="A standard error.")
_ACTUAL = click.option("--param", "actual", multiple=True, metavar="NAME=VALUE", help="What was really run.")


def _answer(study: bo.Study, found: list[bo.Trial] | bo.Trial) -> Answer:
    return output.trials(found, study.opened.definition)


@command("ask coating -n 8 --same temperature --csv > plate.csv")
@click.option("-n", "count", type=int, help="A batch of so many. Its JSON is a list.")
@click.option("--fixed", multiple=True, metavar="NAME=VALUE", help="Pin a parameter.")
@click.option("--same", multiple=True, metavar="NAME", help="A parameter that the batch must share.")
@click.option("--key", help="A job's id: asking again with it gives the same running trial.")
@click.option("--csv", "as_csv", is_flag=True, help="Print a sheet to fill in and import.")
@click.option("-o", "--output", "file", type=click.Path(dir_okay=False), help="Write it to a new .csv or .xlsx file.")
def ask(
    study: bo.Study,
    count: int | None,
    fixed: tuple[str, ...],
    same: tuple[str, ...],
    key: str | None,
    as_csv: bool,
    file: str | None,
) -> Answer | None:
    """Get the next settings to try."""
    if key and (same or count not in (None, 1)):
        raise bo.InvalidArgument("--key names one trial, so leave -n and --same out")
    if file:
        files.format_of(file, "csv", "xlsx")
        files.require_new(file, "name a new file")  # before any trial is handed out
    pins = parsing.params(fixed, study.opened.definition.space)
    size = 1 if count is None else count
    trials = [study.ask(pins, key)] if key else study.ask_many(size, pins, same)
    try:
        if file:
            study.export_table(file, trials)
        elif as_csv:
            output.show_file(study.to_bytes("csv", trials))
    except BaseException:
        if not key:  # with one, asking again gives the same trial
            _take_back(study, trials)
        raise
    if file and as_csv:
        output.show_file(study.to_bytes("csv", trials))
    if as_csv:
        return None
    return _answer(study, trials[0] if count is None else trials)


def _take_back(study: bo.Study, trials: list[bo.Trial]) -> None:
    """Nobody has seen them, so they would run for ever. A point that was queued goes back into the queue."""
    for each in trials:
        study.cancel(each, retry=each.origin in (Origin.ENQUEUED, Origin.RETRY))
    click.echo(f"The sheet was not written, so its {len(trials)} trials were cancelled.", err=True)


@command("tell coating 7 yield=71.2 haze=1.9 --param ratio=0.47", ignore_unknown_options=True)
@_NUMBER
@_RESULT
@_STDERR
@_ACTUAL
@click.option("--gradient", multiple=True, metavar="NAME=VALUE", help="The objective's derivative by a parameter.")
@click.option("--note")
@ATTRS
def tell(
    study: bo.Study,
    number: int,
    result: tuple[str, ...],
    stderr: tuple[str, ...],
    actual: tuple[str, ...],
    gradient: tuple[str, ...],
    note: str | None,
    attrs: tuple[str, ...],
) -> Answer:
    """Record a trial's result. METRIC= with no value means not measured. A fit gives residuals=0.1,-0.3,..."""
    definition = study.opened.definition
    told = study.tell(
        number,
        parsing.result(result, definition.metrics),
        stderr=parsing.measurements(stderr, definition.metrics),
        params=parsing.params(actual, definition.space),
        note=note,
        gradient=parsing.measurements(gradient, definition.space, "parameter"),
        attrs=parsing.attrs(attrs),
    )
    return _answer(study, told)


@command("fail coating 7 --reason 'boiled over'")
@_NUMBER
@click.argument("why", required=False, metavar="[REASON]")
@click.option("--reason", help="What went wrong.")
def fail(study: bo.Study, number: int, why: str | None, reason: str | None) -> Answer:
    """Record that a trial's settings do not work."""
    return _answer(study, study.fail(number, reason or why or ""))


@command("cancel coating 7")
@_NUMBER
@click.option("--retry", is_flag=True, help="Offer the same point once more.")
def cancel(study: bo.Study, number: int, retry: bool) -> Answer:
    """Drop a trial that was not run, or was lost to bad luck."""
    return _answer(study, study.cancel(number, retry))


@command("skip coating 7 --reason 'out of stock'")
@_NUMBER
@click.option("--reason", default="")
def skip(study: bo.Study, number: int, reason: str) -> Answer:
    """Drop a trial that cannot be run, and never offer its point again."""
    return _answer(study, study.skip(number, reason))


@command("heartbeat coating 7")
@_NUMBER
def heartbeat(study: bo.Study, number: int) -> Answer:
    """Renew a running trial's lease."""
    return _answer(study, study.heartbeat(number))


@command("report network 7 12 0.431", ignore_unknown_options=True)
@_NUMBER
@click.argument("step", type=float)
@click.argument("value", type=float)
def report(study: bo.Study, number: int, step: float, value: float) -> Answer:
    """Record a running trial's progress. Prints stop or continue."""
    should_stop = study.report(number, step, value)
    return Answer({"stop": should_stop}, "stop" if should_stop else "continue")


@command("stop network 7")
@_NUMBER
def stop(study: bo.Study, number: int) -> Answer:
    """End a trial early, with no result."""
    return _answer(study, study.stop(number))


@command("add coating ratio=0.5 layers=3 yield=64.1")
@click.argument("pairs", nargs=-1, required=True, metavar="NAME=VALUE...")
@_STDERR
@ATTRS
def add(study: bo.Study, pairs: tuple[str, ...], stderr: tuple[str, ...], attrs: tuple[str, ...]) -> Answer:
    """Record a result from elsewhere: its parameters and its metrics."""
    definition = study.opened.definition
    given = parsing.assignments(pairs, [*definition.space, *definition.metrics], "name")
    settings = [f"{name}={text}" for name, text in given.items() if name in definition.space]
    result = [f"{name}={text}" for name, text in given.items() if name in definition.metrics]
    added = study.add(
        parsing.params(settings, definition.space),
        parsing.measurements(result, definition.metrics),
        stderr=parsing.measurements(stderr, definition.metrics),
        attrs=parsing.attrs(attrs),
    )
    return _answer(study, added)


@command("enqueue coating ratio=0.5 layers=3")
@click.argument("pairs", nargs=-1, required=True, metavar="NAME=VALUE...")
def enqueue(study: bo.Study, pairs: tuple[str, ...]) -> Answer:
    """Queue settings for a coming ask to hand out."""
    params = parsing.params(pairs, study.opened.definition.space)
    return _answer(study, study.enqueue(params))


@command("correct coating 7 yield=78.95 --reason 'slipped decimal point'", ignore_unknown_options=True)
@_NUMBER
@_RESULT
@_REASON
@_STDERR
@_ACTUAL
def correct(
    study: bo.Study, number: int, result: tuple[str, ...], reason: str, stderr: tuple[str, ...], actual: tuple[str, ...]
) -> Answer:
    """Replace metrics of a finished trial."""
    definition = study.opened.definition
    corrected = study.correct(
        number,
        parsing.result(result, definition.metrics),
        reason,
        stderr=parsing.measurements(stderr, definition.metrics),
        params=parsing.params(actual, definition.space),
    )
    return _answer(study, corrected)


@command("reopen coating 7")
@_NUMBER
def reopen(study: bo.Study, number: int) -> Answer:
    """Undo a tell, fail, cancel, skip or stop."""
    return _answer(study, study.reopen(number))


@command("exclude coating 7 --reason contaminated")
@_NUMBER
@_REASON
def exclude(study: bo.Study, number: int, reason: str) -> Answer:
    """Set a finished trial aside."""
    return _answer(study, study.exclude(number, reason))


@command("include coating 7")
@_NUMBER
def include(study: bo.Study, number: int) -> Answer:
    """Take an excluded trial back."""
    return _answer(study, study.include(number))


@command("trials coating --order-by -yield --limit 5")
@click.option("--state")
@click.option("--tag")
@click.option("--order-by", default="number", help="number or a metric; a leading - reverses it.")
@click.option("--limit", type=int)
@click.option("--attr", "attrs", multiple=True, metavar="NAME=VALUE", help="Only those with this attr.")
def trials(study: bo.Study, attrs: tuple[str, ...], **filters: Any) -> Answer:
    """List trials."""
    with output.working("Listing"):
        return _answer(study, study.trials(attrs=parsing.attrs(attrs), **filters))


@command("trial coating 7")
@_NUMBER
def trial(study: bo.Study, number: int) -> Answer:
    """Show one trial, with its attrs."""
    found = study.trial(number)
    text = _answer(study, found).text
    if found.attrs:
        rows = [[name, str(value)] for name, value in found.attrs.items()]
        text += "\n\n" + output.table([["attr", "value"], *rows])
    return Answer(found, text)
