"""Subcommands that ask about a study."""

from collections.abc import Iterator

import click

import bayesopt as bo
from bayesopt.cli import output, parsing
from bayesopt.cli.commands import client, command
from bayesopt.cli.output import Answer, safe, table
from bayesopt.client.comparing import Compared
from bayesopt.study import wording

_MILESTONES = [factor * 10**power for power in range(6) for factor in (5, 10, 20)]  # 5, 10, 20, 50, 100, ...
_BAR_WIDTH = 40  # characters, for a share of 100%
_METRIC = click.option("--metric", help="Needed if there are several objectives.")


@command("best coating")
@_METRIC
def best(study: bo.Study, metric: str | None) -> Answer:
    """Show the best feasible trial."""
    return output.trials(study.best(metric), study.opened.definition, "No feasible result yet.")


@command("pareto coating")
@click.option("--csv", "as_csv", is_flag=True, help="Print them as a sheet.")
def pareto(study: bo.Study, as_csv: bool) -> Answer | None:
    """List the feasible trials that no other beats on every objective."""
    front = study.pareto()
    if front and as_csv:
        output.show_file(study.to_bytes("csv", front))
        return None
    return output.trials(front, study.opened.definition, "No feasible result yet.")


@command("recommend coating")
@click.option("--metric", help="Default: a balance of all the objectives.")
@click.option("--fixed", multiple=True, metavar="NAME=VALUE", help="A setting that cannot be chosen.")
def recommend(study: bo.Study, metric: str | None, fixed: tuple[str, ...]) -> Answer:
    """Show the settings that the model trusts most."""
    found = study.recommend(metric, parsing.params(fixed, study.opened.definition.space))
    if found:
        return Answer(found, output.prediction(found))
    has_limits = bool(study.opened.definition.outcome_limits)
    why = "No settings are 95% sure to keep the limits yet" if has_limits else "Nothing to recommend yet"
    return Answer(None, f"{why}; tell more results.")


@command("predict coating ratio=0.5 layers=3")
@click.argument("pairs", nargs=-1, required=True, metavar="NAME=VALUE...")
def predict(study: bo.Study, pairs: tuple[str, ...]) -> Answer:
    """Show what the model expects of some settings."""
    (found,) = study.predict([parsing.params(pairs, study.opened.definition.space)])
    return Answer(found, output.prediction(found))


@command("importances coating")
@_METRIC
def importances(study: bo.Study, metric: str | None) -> Answer:
    """Show each parameter's share of the variation."""
    shares = study.importances(metric)
    rows = [["parameter", "share", "95% interval", ""]]
    for name, share in shares.items():
        low, high = shares.intervals[name]
        rows.append([name, f"{share:4.0%}", f"{low:.0%} to {high:.0%}", "#" * round(_BAR_WIDTH * share)])
    return Answer(shares, table(rows))


@command("advice coating")
def advice(study: bo.Study) -> Answer:
    """Say whether more trials are likely to pay."""
    found = study.advice()
    verdict = "Stop" if found.stop else "Go on"
    return Answer(found, f"{verdict}. {safe(found.reason)}")


@command("check coating")
@click.option("--metric", help="Default: the first objective, and the likely typos in every other metric.")
def check(study: bo.Study, metric: str | None) -> Answer:
    """Predict each result from the others, and flag likely typos."""
    checks = study.check(metric)
    rows: list[list[object]] = [["trial", "metric", "measured", "predicted", "95% from", "to", ""]]
    for each in checks:
        rows.append([each.trial, each.metric, each.measured, *each.predicted, "typo?" if each.suspect else ""])
    return Answer(checks, table(rows))


@command("compare coating coating-2", on_study=False)
@click.argument("names", nargs=-1, required=True, metavar="STUDY...")
@click.option("--metric", help="Default: each study's first objective.")
def compare(names: tuple[str, ...], metric: str | None) -> Answer:
    """Show studies side by side: the best, its settings, and the progress."""
    found = client().compare(names, metric)
    studies = list(found.values())
    rows: list[list[object]] = [
        ["", *found],
        ["metric", *(each.metric for each in studies)],
        ["trials", *(each.trial_count for each in studies)],
        ["best", *map(_best_value, studies)],
        ["in trial", *(each.best.number if each.best else "" for each in studies)],
        *_setting_rows(studies),
        *_progress_rows(studies),
    ]
    return Answer(found, table(rows))


def _best_value(study: Compared) -> str:
    return _measured(study.best.metrics.get(study.metric)) if study.best else ""


def _setting_rows(studies: list[Compared]) -> Iterator[list[object]]:
    """One for each parameter that any of the best trials has."""
    points = [each.best.params if each.best else {} for each in studies]
    names = dict.fromkeys(name for point in points for name in point)
    for name in names:
        cells = [wording.setting(point[name]) if name in point else "" for point in points]
        yield [f"  {name}", *cells]


def _progress_rows(studies: list[Compared]) -> Iterator[list[object]]:
    longest = max(each.trial_count for each in studies)
    for count in _MILESTONES:
        if count < longest:
            cells = [_measured(each.best_after(count)) if count <= each.trial_count else "" for each in studies]
            yield [f"best after {count}", *cells]


def _measured(value: float | None) -> str:
    return "" if value is None else wording.measurement(value)


@command("plot coating coating.png")
@click.argument("file", type=click.Path(dir_okay=False))
@click.option("--metric", help="Default: the first objective.")
def plot(study: bo.Study, file: str, metric: str | None) -> Answer:
    """Draw progress, any Pareto front and the model's slices. Needs the plot extra."""
    try:
        study.plot(metric).savefig(file)
    except ValueError as error:  # such as a file ending that matplotlib cannot write
        raise bo.InvalidArgument(str(error)) from None
    return Answer({"file": file}, f"Wrote {file}.")
