"""Subcommands that move data in and out."""

from dataclasses import replace
from typing import Any

import click

import bayesopt as bo
from bayesopt.cli import output
from bayesopt.cli.commands import client, command, wants_json
from bayesopt.cli.definitions import described
from bayesopt.cli.output import Answer, safe
from bayesopt.client import files, replacing
from bayesopt.errors import worded


@command("import coating plate.xlsx\n  bayesopt import blends old.csv --maximize strength", "import", on_study=False)
@click.argument("study")
@click.argument("file", type=click.Path(dir_okay=False))
@click.option("--minimize", multiple=True, metavar="COLUMN", help="For a new study: a result to make small.")
@click.option("--maximize", multiple=True, metavar="COLUMN", help="For a new study: a result to make large.")
@click.option("--track", multiple=True, metavar="COLUMN", help="For a new study: a result that is only recorded.")
@click.option("--vary", multiple=True, metavar="COLUMN", help="For a new study: a setting. Name all of them, or none.")
@click.option("--ignore", multiple=True, metavar="COLUMN", help="Leave a column out.")
@click.option("--sheet", help="The worksheet, if several would do.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, if the numbers leave it open.")
@click.option("--percent", type=click.Choice(["number", "fraction"]), help="Whether 45% is 45 or 0.45.")
@click.option("--encoding", help="Of a text file that is not UTF-8 or UTF-16, such as cp1252.")
@click.option("--correct", metavar="REASON", help="Allow changes to results that are already stored.")
@click.option("--optuna", metavar="NAME", help="FILE is an Optuna storage, a path or a URL; take this study from it.")
@click.option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")
def import_(study: str, file: str, optuna: str | None, dry_run: bool, **options: Any) -> Answer:
    """Take in a CSV or xlsx sheet, an exported .json, or an Optuna study.

    Numbered rows are told and the others added, all or nothing. A new study is inferred from the columns:
    those before the first result are its settings, unless --vary names them.
    """
    with output.working("Importing"):
        if optuna or file.lower().endswith(".json"):
            return _import_whole(study, file, optuna, dry_run)
        try:
            done = client().import_table(study, file, dry_run, **options)
        except bo.Error as error:
            if error.reason == "needs_option":
                error.args = (worded(str(error), _as_flag),)
            raise
    done = replace(done, notices=tuple(worded(notice, _as_flag) for notice in done.notices))
    counts = f"{done.added} added, {done.told} told, {done.corrected} corrected, {done.unchanged} unchanged"
    lines = ["Inferred from the columns:", described(done.study.definition)] if done.created else []
    lines.extend(map(safe, done.notices))
    lines.append(f"Dry run, nothing stored: {counts}." if dry_run else f"Rows: {counts}.")
    return Answer(done, "\n".join(lines))


def _as_flag(option: str, value: str) -> str:
    return f"--{option} {value}".rstrip()


def _import_whole(name: str, file: str, optuna: str | None, dry_run: bool) -> Answer:
    _require_free(name)
    target = bo.connect(":memory:") if dry_run else client()
    if optuna:
        from bayesopt.integrations.optuna import import_study

        summary = import_study(target, file, optuna, name).opened
    else:
        summary = target.import_study(name, file).opened
    verb = "Would import" if dry_run else "Imported"
    return Answer(summary, f"{verb} {summary.trial_count} trials.\n{described(summary.definition)}")


def _require_free(name: str) -> None:
    try:
        study = client().study(name)
    except bo.NotFound:
        return
    raise bo.AlreadyExists(f"study {study.name!r} exists; import under another name")


@command("export coating --csv > coating.csv\n  bayesopt export coating -o report.html")
@click.option("--csv", "as_csv", is_flag=True, help="Print the trials as a sheet, the default.")
@click.option("-o", "--output", "file", type=click.Path(dir_okay=False), help="A .csv, .xlsx, .json or .html file.")
@click.option("--force", is_flag=True, help="Replace that file, unless it holds results that are not imported.")
def export(study: bo.Study, as_csv: bool, file: str | None, force: bool) -> None:
    """Write the trials as a sheet, the whole study as JSON, or a report as HTML."""
    file_format = "json" if wants_json() and not as_csv else "csv"
    if file:
        file_format = files.format_of(file, "csv", "xlsx", "json", "html")
        if not force:
            files.require_new(file, "name a new file, or give --force")
    with output.working("Exporting"):
        content = study.to_bytes(file_format)
        copy = replacing.export(study, file, content, keep_copy=force) if file else None
    if copy:
        click.echo(safe(f"{file} held something that is not in the study, and was kept as {copy.name}."), err=True)
    if not file:
        output.show_file(content)
