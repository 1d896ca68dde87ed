"""Subcommands on whole studies."""

from contextlib import suppress
from typing import Any

import click

import bayesopt as bo
from bayesopt.cli import output, parsing
from bayesopt.cli.commands import ATTRS, client, command, wants_json
from bayesopt.cli.definitions import described
from bayesopt.cli.output import Answer, moment, safe, table
from bayesopt.client.display import best_trials
from bayesopt.study import Event
from bayesopt.wire.changes import changes_of

_FAILURES_IN_A_ROW = 5  # after which `status` says to look into them
_MOST_BEST = 10  # trials of a Pareto front that `status` shows
_MOST_RUNNING = 12  # running trials that it names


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
    summary = study.opened
    definition = summary.definition
    running = study.trials("running")
    advice = study.advice()
    best = best_trials(study, definition)
    suspects = _suspects(study)
    step = _next_step(study, running, suspects, advice)
    headline = f"{safe(summary.name)}: {summary.trial_count} trials, {len(running)} of them running"
    if definition.budget:
        headline += f"; {summary.spent} of a budget of {definition.budget}"
    lines = [headline, described(definition), ""]
    if best:
        lines += ["Best so far:", output.trials(best[:_MOST_BEST], definition).text, ""]
    lines += [safe(advice.reason), f"Next: {step}."]
    data = {"study": summary, "running": running, "best": best, "advice": advice, "suspects": suspects, "next": step}
    return Answer(data, "\n".join(lines))


def _next_step(study: bo.Study, running: list[bo.Trial], suspects: list[int], advice: bo.Advice) -> str:
    latest = study.trials(order_by="-number", limit=len(running) + _FAILURES_IN_A_ROW)
    failures = [trial for trial in latest if trial.state == "failed" and not trial.excluded]
    if len(failures) >= _FAILURES_IN_A_ROW:
        return "see why the latest trials all failed; if their settings were not at fault, exclude them"
    if suspects:
        return f"look at trials {suspects}, which may be typos; then correct or exclude them"
    if running:
        numbers = ", ".join(str(trial.number) for trial in running[:_MOST_RUNNING])
        return f"tell the results of trials {numbers}, or cancel them"
    if advice.stop:
        return "see `recommend`"
    if not study.opened.definition.budget_left(study.opened.spent):
        return "see `recommend`, or raise the budget with `update`"
    return "ask for more trials"


def _suspects(study: bo.Study) -> list[int]:
    with suppress(bo.Conflict):  # too few results for a model
        return sorted({each.trial for each in study.check() if each.suspect})
    return []


@command("annotate coating --trial 7 --tag 'plate 2' --note 'stirrer stuck'")
@click.option("--trial", type=int, help="Without one, the study itself.")
@click.option("--tag", "tags", multiple=True, help="Replaces them all; repeat it for several, or give ''.")
@click.option("--note")
@ATTRS
def annotate(
    study: bo.Study, trial: int | None, tags: tuple[str, ...], note: str | None, attrs: tuple[str, ...]
) -> Answer:
    """Set the tags or the note of a study or a trial, or a trial's attrs."""
    new_tags = [tag for tag in tags if tag] if tags else None
    study.annotate(trial, new_tags, note, parsing.attrs(attrs))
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
        output.show(Answer(event, table([_event_row(event)])), wants_json())


def _event_row(event: Event) -> list[object]:
    when = f"{event.time.astimezone():%Y-%m-%d %H:%M:%S}"
    return [when, event.who, event.kind, event.trial or "", "; ".join(changes_of(event)), event.reason]
