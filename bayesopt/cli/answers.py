"""Subcommands that ask about a study."""

import click

import bayesopt as bo
from bayesopt.cli import output
from bayesopt.cli.base import command, params
from bayesopt.cli.output import Answer, safe, table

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
    if (front := study.pareto()) and as_csv:
        click.echo(study.to_bytes("csv", front), nl=False)
        return None
    return output.trials(front, study.opened.definition, "No feasible result yet.")


@command("recommend coating")
@_METRIC
def recommend(study: bo.Study, metric: str | None) -> Answer:
    """Show the settings that the model trusts most."""
    found = study.recommend(metric)
    return Answer(found, output.prediction(found) if found else "Nothing to recommend yet; tell more results.")


@command("predict coating ratio=0.5 layers=3")
@click.argument("pairs", nargs=-1, required=True, metavar="NAME=VALUE...")
def predict(study: bo.Study, pairs: tuple[str, ...]) -> Answer:
    """Show what the model expects of some settings."""
    (found,) = study.predict([params(study, pairs)])
    return Answer(found, output.prediction(found))


@command("importances coating")
@_METRIC
def importances(study: bo.Study, metric: str | None) -> Answer:
    """Show each parameter's share of the variation."""
    shares = study.importances(metric)
    return Answer(shares, table([[name, f"{share:4.0%}", "#" * round(40 * share)] for name, share in shares.items()]))


@command("advice coating")
def advice(study: bo.Study) -> Answer:
    """Say whether more trials are likely to pay."""
    found = study.advice()
    return Answer(found, f"{'Stop' if found.stop else 'Go on'}. {safe(found.reason)}")


@command("check coating")
@_METRIC
def check(study: bo.Study, metric: str | None) -> Answer:
    """Predict each result from the others, and flag likely typos."""
    checks = study.check(metric)
    rows = [[each.trial, each.measured, *each.predicted, "typo?" * each.suspect] for each in checks]
    return Answer(checks, table([["trial", "measured", "predicted", "95% from", "to", ""], *rows]))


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
