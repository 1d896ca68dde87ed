"""Subcommands that make and change a study's definition."""

from pathlib import Path
from typing import Any

import click

import bayesopt as bo
from bayesopt.cli import parsing, spec
from bayesopt.cli.commands import client, command
from bayesopt.cli.output import Answer, safe, table
from bayesopt.client import files
from bayesopt.study import Definition


@command("init coating.toml", on_study=False)
@click.argument("file", default="study.toml", type=click.Path(dir_okay=False))
def init(file: str) -> Answer:
    """Write a commented definition to edit."""
    if Path(file).exists():
        raise bo.AlreadyExists(f"{file} exists; name another file")
    files.write(file, spec.TEMPLATE.encode())
    return Answer({"file": file}, f"Wrote {file}. Edit it, then: bayesopt create NAME --spec {file}")


@command("create coating --spec coating.toml", on_study=False)
@click.argument("study")
@click.option("--spec", "file", required=True, type=click.Path(dir_okay=False), help="The definition, in TOML.")
def create(study: str, file: str) -> Answer:
    """Make a study, or find that it is made already."""
    space, options = spec.read(file)
    summary = client().create_study(study, space, **options).summary()
    return Answer(summary, f"Study {safe(study)} has {summary.trial_count} trials.\n{described(summary.definition)}")


@command("update coating --budget 100 --constraint 'ratio * layers <= 5'")
@click.option("--budget", help="A number of trials, or none.")
@click.option("--lease", help="Seconds, or none.")
@click.option("--constraint", "constraints", multiple=True, help="Replaces them all; repeat it, or give none.")
@click.option("--outcome-constraint", "outcome_constraints", multiple=True, help="Likewise.")
@click.option("--track", multiple=True, help="Metrics that are only recorded. Likewise.")
@click.option("--target", multiple=True, metavar="METRIC=VALUE", help="Objectives that are best at a value. Likewise.")
@click.option("--bounds", multiple=True, metavar="METRIC=LOW:HIGH", help="Leave an end out to leave it open. Likewise.")
@click.option("--candidates", metavar="SHEET", help="The only points to suggest, or none.")
def update(study: bo.Study, **given: Any) -> Answer:
    """Change a study's rules and keep its data."""
    readers: dict[str, Any] = {"budget": parsing.number, "lease": parsing.number, "target": _targets, "bounds": _bounds}
    rules: dict[str, Any] = {}
    for name, text in given.items():
        if text in ("none", ("none",)):
            rules[name] = None
        elif text:
            rules[name] = readers[name](text) if name in readers else text
    study.update(**rules)
    return _redefined(study)


def _targets(pairs: tuple[str, ...]) -> dict[str, float]:
    targets = {}
    for pair in pairs:
        metric, _, text = pair.rpartition("=")
        targets[metric] = parsing.number(text)
    return targets


def _bounds(pairs: tuple[str, ...]) -> dict[str, list[float | None]]:
    bounds = {}
    for pair in pairs:
        metric, _, text = pair.rpartition("=")
        bounds[metric] = [parsing.number(end) if end else None for end in text.split(":")]
    return bounds


@command("update-space coating --spec changes.toml --backfill humidity=40")
@click.option("--spec", "file", required=True, type=click.Path(dir_okay=False), help="The [parameters] to change.")
@click.option("--backfill", multiple=True, metavar="NAME=VALUE", help="What past trials had for a new parameter.")
def update_space(study: bo.Study, file: str, backfill: tuple[str, ...]) -> Answer:
    """Replace or add parameters.

    A choice that is left out is retired. A parameter given in part, as in { high = 3 }, keeps the rest.
    """
    present = spec.as_dict(study.opened.definition)
    changes, options = spec.read(file, present["parameters"])
    for name, value in options.items():
        if not _is_unchanged(present.get(name), value):
            raise bo.InvalidArgument(f"{file} also changes {name}; leave that out here, and see `bayesopt update`")
    space = study.opened.definition.space.changed(changes)
    study.update_space(changes, parsing.params(backfill, space))
    return _redefined(study)


def _is_unchanged(stored: object, given: object) -> bool:
    """Where a definition holds a tuple of names, a spec has a list or a single name."""
    if isinstance(given, list):
        return stored == tuple(given)
    return stored in (given, (given,))


def described(definition: Definition) -> str:
    return table(list(_declarations(definition).items()))


def _declarations(definition: Definition) -> dict[str, object]:
    """A title and a value for each parameter, and for each rule that is set."""
    lines: dict[str, object] = {f"  {name}": repr(parameter) for name, parameter in definition.space.items()}
    for name in spec.OPTIONS:
        value = getattr(definition, name)
        if value and name != "seed":
            lines[name] = "; ".join(value) if isinstance(value, tuple) else value
    if definition.candidate_count:
        lines["candidates"] = definition.candidate_count
    return lines


def _redefined(study: bo.Study) -> Answer:
    """The new definition, with what each changed line was before, so that nothing is dropped unseen."""
    definition = study.definition
    old = _declarations(study.opened.definition)
    new = _declarations(definition)
    rows = []
    for name in new | old:
        before = old.get(name, "none")
        after = new.get(name, "none")
        has_changed = old.get(name) != new.get(name)
        rows.append([name, after, f"(was {before})" if has_changed else ""])
    return Answer(definition, table(rows))
