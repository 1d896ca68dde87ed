"""Subcommands on whole studies."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import click

import bayesopt as bo
from bayesopt.cli import base, output, spec
from bayesopt.cli.base import client, command
from bayesopt.cli.output import Answer, moment, safe, table
from bayesopt.client import files
from bayesopt.client.display import best_trials
from bayesopt.study import Definition, Event
from bayesopt.wire.changes import changes_of

_FAILURES_IN_A_ROW = 5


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


@command("studies --tag draft --order-by -updated", on_study=False)
@click.option("--search", help="Part of a name.")
@click.option("--tag")
@click.option("--owner")
@click.option("--order-by", default="created", help="created, updated or name; a leading - reverses it.")
def studies(**filters: Any) -> Answer:
    """List the studies that you can see."""
    found = [study.opened for study in client().studies(**filters)]
    rows = [[each.name, each.owner, each.trial_count, moment(each.updated), ", ".join(each.tags)] for each in found]
    header = ["study", "owner", "trials", "changed", "tags"]
    return Answer(found, table([header, *rows], "No studies. Start with: bayesopt init"))


@command("related coating")
def related(study: bo.Study) -> Answer:
    """List the studies that share most parameters with this one."""
    names = study.related()
    return Answer(names, "\n".join(map(safe, names)) or "No related studies.")


@command("rename coating coating-2026")
@click.argument("name")
def rename(study: bo.Study, name: str) -> Answer:
    """Give a study another name."""
    study.rename(name)
    return Answer({"name": name}, f"Renamed to {safe(name)}.")


@command("delete coating --yes", on_study=False)
@click.argument("study")
@click.confirmation_option(prompt="Delete the study with all its results?")
def delete(study: str) -> Answer:
    """Remove a study with its history."""
    client().delete_study(study)
    return Answer({"deleted": study}, f"Deleted {safe(study)}.")


@command("status coating")
def status(study: bo.Study) -> Answer:
    """Say where a study stands, and what to do next."""
    summary, running, advice = study.opened, study.trials("running"), study.advice()
    definition, latest = summary.definition, study.trials(order_by="-number", limit=len(running) + _FAILURES_IN_A_ROW)
    best, suspects = best_trials(study, definition), _suspects(study)
    step = "ask for more trials"
    if sum(trial.state == "failed" and not trial.excluded for trial in latest) >= _FAILURES_IN_A_ROW:
        step = "see why the latest trials all failed; if their settings were not at fault, exclude them"
    elif suspects:
        step = f"look at trials {suspects}, which may be typos; then correct or exclude them"
    elif running:
        step = f"tell the results of trials {', '.join(str(trial.number) for trial in running[:12])}, or cancel them"
    elif advice.stop or not definition.budget_left(summary.spent):
        step = "see `recommend`" + ("" if advice.stop else ", or raise the budget with `update`")
    spent = f"; {summary.spent} of a budget of {definition.budget}" * bool(definition.budget)
    lines = [f"{safe(summary.name)}: {summary.trial_count} trials, {len(running)} of them running{spent}"]
    lines += [described(definition), ""]
    lines += ["Best so far:", output.trials(best[:10], definition).text, ""] if best else []
    data = {"study": summary, "running": running, "best": best, "advice": advice, "suspects": suspects, "next": step}
    return Answer(data, "\n".join([*lines, safe(advice.reason), f"Next: {step}."]))


def _suspects(study: bo.Study) -> list[int]:
    with suppress(bo.Conflict):  # too few results for a model
        return sorted({each.trial for each in study.check() if each.suspect})
    return []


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
    readers: dict[str, Any] = {"budget": base.number, "lease": base.number, "target": _targets, "bounds": _bounds}
    rules: dict[str, Any] = {}
    for name, text in given.items():
        if text in ("none", ("none",)):
            rules[name] = None
        elif text:
            rules[name] = readers[name](text) if name in readers else text
    study.update(**rules)
    return _redefined(study)


def _targets(pairs: tuple[str, ...]) -> dict[str, float]:
    return {name: base.number(text) for name, _, text in (pair.rpartition("=") for pair in pairs)}


def _bounds(pairs: tuple[str, ...]) -> dict[str, list[float | None]]:
    split = (pair.rpartition("=") for pair in pairs)
    return {name: [base.number(end) if end else None for end in text.split(":")] for name, _, text in split}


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
        if present.get(name) not in (value, (value,), tuple(value) if isinstance(value, list) else value):
            raise bo.InvalidArgument(f"{file} also changes {name}; leave that out here, and see `bayesopt update`")
    space = study.opened.definition.space.changed(changes)
    texts = base.assignments(backfill, space, "parameter")
    study.update_space(changes, {name: base.value(name, space[name], text) for name, text in texts.items()})
    return _redefined(study)


@command("annotate coating --trial 7 --tag 'plate 2' --note 'stirrer stuck'")
@click.option("--trial", type=int, help="Without one, the study itself.")
@click.option("--tag", "tags", multiple=True, help="Replaces them all; repeat it for several, or give ''.")
@click.option("--note")
@base.ATTRS
def annotate(
    study: bo.Study, trial: int | None, tags: tuple[str, ...], note: str | None, attrs: tuple[str, ...]
) -> Answer:
    """Set the tags or the note of a study or a trial, or a trial's attrs."""
    study.annotate(trial, list(filter(None, tags)) if tags else None, note, base.attrs(attrs))
    return Answer({}, "Saved.")


@command("history coating")
def history(study: bo.Study) -> Answer:
    """List every change: who, when, old, new and why."""
    events = study.history()
    return Answer(events, table([["time", "who", "what", "trial", "change", "reason"], *map(_event_row, events)]))


@command("watch coating")
def watch(study: bo.Study) -> None:
    """Print changes as they happen."""
    for event in study.watch():
        output.show(Answer(event, table([_event_row(event)])), base.wants_json())


def described(definition: Definition) -> str:
    return table(list(_declarations(definition).items()))


def _declarations(definition: Definition) -> dict[str, object]:
    rules = {name: value for name in spec.OPTIONS if name != "seed" and (value := getattr(definition, name))}
    rules |= {"candidates": definition.candidate_count} if definition.candidate_count else {}
    lines: dict[str, object] = {f"  {name}": repr(parameter) for name, parameter in definition.space.items()}
    return lines | {name: "; ".join(value) if isinstance(value, tuple) else value for name, value in rules.items()}


def _redefined(study: bo.Study) -> Answer:
    """With what each line was before, so that nothing is dropped unseen."""
    old, new = _declarations(study.opened.definition), _declarations(definition := study.definition)
    was = {name: f"(was {old.get(name, 'none')})" * (old.get(name) != new.get(name)) for name in new | old}
    return Answer(definition, table([[name, new.get(name, "none"), change] for name, change in was.items()]))


def _event_row(event: Event) -> list[object]:
    when = f"{event.time.astimezone():%Y-%m-%d %H:%M:%S}"
    return [when, event.who, event.kind, event.trial or "", "; ".join(changes_of(event)), event.reason]
