"""A study as a data frame, and as a notebook shows it."""

from html import escape
from typing import TYPE_CHECKING, Any

from bayesopt.client.handle import Handle
from bayesopt.study import Definition, Trial, wording

if TYPE_CHECKING:
    import pandas


def brief(value: object) -> str:
    """For reading, not for taking back."""
    return f"{value:.5g}" if isinstance(value, float) else str(value)


def cells_of(trial: Trial, names: list[str]) -> list[object]:
    """Settings come with every digit, since what a person reads is what they will run."""
    values = {name: _in_full(value) for name, value in trial.params.items()} | trial.metrics
    return [values.get(name, "") for name in names]


def _in_full(value: object) -> object:
    return repr(value).removesuffix(".0") if isinstance(value, float) else value


def leading(study: Handle, definition: Definition) -> list[Trial]:
    """The best trial, or the Pareto front."""
    if len(definition.objectives) != 1:
        return study.pareto() if definition.explore is None else []
    return [trial for trial in [study.best()] if trial]


def dataframe(study: Handle) -> "pandas.DataFrame":
    import pandas

    definition, trials = study.definition, study.trials()
    declared = [*definition.space, *definition.metrics]
    frame = pandas.DataFrame([trial.params | trial.metrics for trial in trials], columns=declared)
    ours: dict[str, list[Any]] = {"state": [trial.state.value for trial in trials]}
    ours |= {name: [getattr(trial, name) for trial in trials] for name in ("feasible", "note", "created", "ended")}
    ours |= {
        name: [getattr(trial, name) for trial in trials]
        for name in ("tags", "curve")
        if any(getattr(trial, name) for trial in trials)
    }
    frame.insert(0, "_trial" if "trial" in declared else "trial", [trial.number for trial in trials])
    frame = frame.assign(**{f"_{name}" if name in declared else name: column for name, column in ours.items()})
    attrs = pandas.DataFrame([trial.attrs for trial in trials])
    return frame.join(attrs.rename(columns={name: f"{name} (attr)" for name in frame.columns}))


def html(study: Handle) -> str:
    summary = study.summary()
    definition, best = summary.definition, leading(study, summary.definition)[:10]
    names = [*definition.metrics, *definition.space]
    budget = f", {summary.spent} of a budget of {definition.budget}" if definition.budget else ""
    facts = f"{wording.goal(definition)}; {summary.trial_count} trials{budget}"
    rows = [["best trial", *names], *([trial.number, *cells_of(trial, names)] for trial in best)]
    cells = "".join("<tr>" + "".join(f"<td>{escape(brief(cell))}</td>" for cell in row) + "</tr>" for row in rows)
    link = f' <a href="{escape(summary.url)}">dashboard</a>' if summary.url.startswith("http") else ""
    return f"<p><b>{escape(study.name)}</b>: {escape(facts)}{link}</p>" + (f"<table>{cells}</table>" if best else "")
