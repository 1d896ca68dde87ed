"""One page about a study, for someone with no account. It has no script, and loads nothing."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from xml.etree.ElementTree import Element

from bayesopt.analysis.advice import advice
from bayesopt.analysis.checks import check_every_metric
from bayesopt.analysis.recommendation import recommend
from bayesopt.charts import model, results
from bayesopt.charts.markup import as_html, tag
from bayesopt.errors import Conflict
from bayesopt.study import Definition, Estimate, State, Trial
from bayesopt.study.wording import declarations, estimated, goal, measurement, setting
from bayesopt.surrogate.history import History

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_MOST_SLICES = 6


@dataclass(frozen=True)
class Subject:
    """What the report needs beyond the history."""

    name: str
    byline: str
    note: str
    leaders: list[Trial]  # the best trial, or the Pareto front
    trials: list[Trial]  # all of them or, in a long study, the latest


def report(history: History, subject: Subject) -> bytes:
    definition = history.definition
    styles = "".join((files(__package__) / name).read_text(encoding="utf-8") for name in ("charts.css", "report.css"))
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="generator", content="bayesopt"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("title", subject.name),
        tag("style", styles),
    )
    progress = [each for metric in definition.required_metrics for each in results.progress(history, metric)]
    best = subject.leaders[0].number if subject.leaders else None
    curves = results.curves(subject.trials, definition.targets[0], best, len(subject.trials) < len(history))
    sections = {
        "Possible typos": _typos(history),
        "Recommended settings": _recommendation(history),
        "Best observed": [_trials(definition, subject.leaders)] if subject.leaders else [],
        "Progress": _figures(progress + curves),
        "Trade-off": _figures(results.trade_off(history)),
        "What matters": _what_matters(history),
        "What was varied": [_pairs(declarations(definition).items())],
        "Trials": _all_trials(definition, subject.trials, len(history)),
    }
    main = tag("main", tag("h1", subject.name), tag("p", f"Goal: {goal(definition)}"), tag("p.quiet", subject.byline))
    main.append(tag("p", subject.note))
    main.extend(tag("section", tag("h2", title), *parts) for title, parts in sections.items() if parts)
    return f"<!doctype html>\n{as_html(tag('html', head, tag('body', main), lang='en'))}\n".encode()


def _typos(history: History) -> list[Element]:
    try:
        suspects = [each for each in check_every_metric(history) if each.suspect]
    except Conflict:  # too few results
        return []
    lines = []
    for each in suspects:
        measured = f"Trial {each.trial} has {each.metric} {measurement(each.measured)}"
        lines.append(tag("p", f"{measured}, where the others suggest {estimated(each.predicted)}."))
    return lines


def _recommendation(history: History) -> list[Element]:
    definition = history.definition
    if definition.explore is not None:
        return []
    found = recommend(history, definition.objectives, {})
    if found is None:
        why = "No settings are 95% sure to keep the limits yet." if definition.outcome_limits else "Too few results."
        return [tag("p", f"There is no recommendation. {why}")]
    intervals = found.mean_interval()
    expected = [
        (f"Expected {metric}", estimated(Estimate(found.mean[metric], *intervals[metric])))
        for metric in definition.metrics
        if metric in intervals
    ]
    verdict = advice(history)
    return [
        _pairs((name, setting(value)) for name, value in found.params.items()),
        _pairs(expected),
        tag("p.quiet", "The true value lies within the brackets with a probability of 95%."),
        tag("p", "Few trials are near these settings." if found.extrapolating else None),
        tag("p", tag("strong", "You can stop. " if verdict.stop else "Keep going. "), verdict.reason),
    ]


def _what_matters(history: History) -> list[Element]:
    figures = []
    for metric in history.definition.targets:
        with suppress(Conflict):  # too few results
            figures += model.importances(history, metric)
    if not figures:
        return []
    slices = model.slices(history, history.definition.targets[0], _MOST_SLICES)
    if not slices:
        return _figures(figures)
    exception = ", unless a rule makes them follow" if history.definition.constraints else ""
    lead = f"Below, one parameter varies at a time. The others stay as in the best trial{exception}."
    return [*_figures(figures), tag("p.quiet", lead), *_figures(slices)]


def _all_trials(definition: Definition, trials: list[Trial], count: int) -> list[Element]:
    sample = [tag("p.quiet", f"These are the latest {len(trials):,} of {count:,}.")] if len(trials) < count else []
    return [*sample, _trials(definition, trials)] if trials else [tag("p", "There are none yet.")]


def _trials(definition: Definition, trials: Sequence[Trial]) -> Element:
    titles = ["Trial", "State", *definition.space, *definition.metrics, "Remarks"]
    head = tag("thead", tag("tr", *(tag("th", title) for title in titles)))
    body = tag("tbody")
    for trial in trials:
        body.append(tag("tr", *(tag("td", cell) for cell in _cells(definition, trial))))
    return tag("div.scroll", tag("table", head, body), tabindex=0)


def _cells(definition: Definition, trial: Trial) -> list[str]:
    settings = [setting(trial.params[name]) if name in trial.params else "" for name in definition.space]
    metrics = [
        trial.bound(name) + measurement(trial.metrics[name]) if name in trial.metrics else ""
        for name in definition.metrics
    ]
    remarks = "; ".join(filter(None, [_standing(definition, trial), trial.reason, trial.note]))
    state = "skipped" if trial.skipped else trial.state.value
    return [str(trial.number), state, *settings, *metrics, remarks]


def _standing(definition: Definition, trial: Trial) -> str:
    """Why a result cannot be the best."""
    if trial.excluded:
        return "excluded"
    if trial.outside:
        return "outside the ranges or rules"
    if trial.feasible or trial.state is not State.COMPLETED:
        return ""
    return "not feasible" if definition.is_real(trial.params) else "lower fidelity"


def _pairs(pairs: Iterable[tuple[str, str]]) -> Element:
    listed = tag("dl")
    for name, value in pairs:
        listed.extend([tag("dt", name), tag("dd", value)])
    return listed


def _figures(figures: list[Element]) -> list[Element]:
    return [tag("div.figures", *figures)] if figures else []
