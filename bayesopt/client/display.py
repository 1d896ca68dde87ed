"""A study as a data frame, and as a notebook shows it."""

from html import escape
from typing import TYPE_CHECKING

from bayesopt.client.handle import Handle
from bayesopt.study import Definition, Trial, wording

if TYPE_CHECKING:
    import pandas

_MOST_ROWS = 10  # of a Pareto front in a notebook


def brief(value: object) -> str:
    """Floats are rounded, so the text is only for reading."""
    return f"{value:.5g}" if isinstance(value, float) else str(value)


def cells_of(trial: Trial, names: list[str]) -> list[object]:
    """Settings come with every digit, since what a person reads is what they will run."""
    values = {name: _in_full(value) for name, value in trial.params.items()} | trial.metrics
    return [values.get(name, "") for name in names]


def _in_full(value: object) -> object:
    return repr(value).removesuffix(".0") if isinstance(value, float) else value


def best_trials(study: Handle, definition: Definition) -> list[Trial]:
    """The best trial, or the Pareto front."""
    if definition.explore is not None:
        return []
    if len(definition.objectives) > 1:
        return study.pareto()
    best = study.best()
    return [best] if best else []


def dataframe(study: Handle) -> "pandas.DataFrame":
    import pandas

    definition = study.definition
    trials = study.trials()
    declared = [*definition.space, *definition.metrics]

    def title(name: str) -> str:
        """A parameter or a metric keeps its name if one of our columns has it too."""
        return f"_{name}" if name in declared else name

    frame = pandas.DataFrame([trial.params | trial.metrics for trial in trials], columns=declared)
    frame.insert(0, title("trial"), [trial.number for trial in trials])
    frame[title("state")] = [trial.state.value for trial in trials]
    for name in ("feasible", "note", "created", "ended"):
        frame[title(name)] = [getattr(trial, name) for trial in trials]
    for name in ("tags", "curve"):
        column = [getattr(trial, name) for trial in trials]
        if any(column):
            frame[title(name)] = column
    attrs = pandas.DataFrame([trial.attrs for trial in trials])
    return frame.join(attrs.rename(columns={name: f"{name} (attr)" for name in frame.columns}))


def html(study: Handle) -> str:
    summary = study.summary()
    definition = summary.definition
    budget = f", {summary.spent} of a budget of {definition.budget}" if definition.budget else ""
    facts = f"{wording.goal(definition)}; {summary.trial_count} trials{budget}"
    link = f' <a href="{escape(summary.url)}">dashboard</a>' if summary.url.startswith("http") else ""
    heading = f"<p><b>{escape(study.name)}</b>: {escape(facts)}{link}</p>"
    best = best_trials(study, definition)[:_MOST_ROWS]
    if not best:
        return heading
    names = [*definition.metrics, *definition.space]
    header = _html_row("best trial", *names)
    body = "".join(_html_row(trial.number, *cells_of(trial, names)) for trial in best)
    return f"{heading}<table>{header}{body}</table>"


def _html_row(*cells: object) -> str:
    content = "".join(f"<td>{escape(brief(cell))}</td>" for cell in cells)
    return f"<tr>{content}</tr>"
