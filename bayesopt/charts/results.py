"""Charts of what was measured. They need no model."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from bayesopt.analysis import ranking
from bayesopt.charts.plot import Plot
from bayesopt.charts.scales import Scale
from bayesopt.gp.arrays import Array, Rows
from bayesopt.gp.local import thinned
from bayesopt.study import Definition, State, Trial
from bayesopt.study.wording import measurement
from bayesopt.surrogate.history import History

_MOST_DOTS = 600  # of one kind in one chart
_MOST_STEPS = 100  # drawn of one curve
_TRIAL_MARGIN = 0.02  # of the trial axis, on each side
_COLOURS = 6  # that charts.css has for series


class Course(NamedTuple):
    """One study's best so far."""

    metric: str
    trials: Rows
    values: Array
    end: int


def landmarks(definition: Definition, metric: str) -> list[float]:
    """A metric's limits and target, which its axis always takes in."""
    target = [definition.target[metric]] if metric in definition.target else []
    return [*definition.outcome_limits.get(metric, ()), *target]


def progress(history: History, metric: str) -> list[Element]:
    definition = history.definition
    values = history.values(metric)
    measured = np.flatnonzero(~np.isnan(values))
    if not len(measured):
        return []
    records = ranking.records(history, metric) if metric in definition.objectives else measured[:0]
    scale = Scale.around(metric, values, always=landmarks(definition, metric))
    plot = Plot(f"{metric} by trial", _trial_axis(len(history)), scale)
    plot.shade_beyond(definition.outcome_limits.get(metric))
    plot.mark_target(definition.target.get(metric))
    sample = np.union1d(thinned(measured, _MOST_DOTS), thinned(records, _MOST_DOTS))
    _draw_results(plot, history, sample, np.arange(1, len(history) + 1), values, [metric])
    for state in (State.FAILED, State.STOPPED):
        numbers = thinned(history.rows(state), _MOST_DOTS) + 1
        plot.rug(state.value, numbers, state.value, numbers.tolist())
    if len(records):
        shown = thinned(records, _MOST_DOTS)
        plot.steps("best", shown + 1, values[shown], len(history), "best so far")
    _note_sample(plot, len(sample), len(measured), "the best")
    return [plot.figure()]


def trade_off(history: History) -> list[Element]:
    """A figure for each pair of objectives."""
    definition = history.definition
    if len(definition.objectives) < 2:
        return []
    values = {metric: history.values(metric) for metric in definition.objectives}
    measured = np.flatnonzero(~np.isnan(list(values.values())).any(axis=0))
    if not len(measured):
        return []
    front = np.array(ranking.pareto(history), dtype=int) - 1
    extremes = [front[history.losses(metric)[front].argmin()] for metric in values] if len(front) else []
    leaders = np.union1d(thinned(front, _MOST_DOTS), np.array(extremes, dtype=int))
    others = thinned(np.setdiff1d(measured, front), _MOST_DOTS)
    hints = [_hint(history, row, list(values)) for row in leaders]

    def scale(metric: str) -> Scale:
        always = [*values[metric][leaders], *landmarks(definition, metric)]
        return Scale.around(metric, values[metric][measured], always)

    figures = []
    for up, across in combinations(values, 2):
        plot = Plot(f"{up} against {across}", scale(across), scale(up))
        plot.shade_beyond(definition.outcome_limits.get(up))
        plot.shade_beyond(definition.outcome_limits.get(across), is_across=True)
        _draw_results(plot, history, others, values[across], values[up], list(values))
        plot.dots("front", values[across][leaders], values[up][leaders], "Pareto front", hints, (leaders + 1).tolist())
        _note_sample(plot, len(leaders) + len(others), len(measured), "the best on each objective")
        figures.append(plot.figure())
    return figures


def curves(trials: list[Trial], metric: str, best: int | None, is_sample: bool) -> list[Element]:
    reported = {trial.number: np.array(trial.curve) for trial in trials if trial.curve}
    if not reported:
        return []
    steps, values = np.vstack(list(reported.values())).T
    ends = [curve[-1, 1] for number, curve in reported.items() if number == best]
    across = Scale.covering("step", [steps.min(), steps.max()])
    across = replace(across, is_whole=bool(np.all(steps == steps.round())))
    plot = Plot(f"Learning curves of {metric}", across, Scale.around(metric, values, always=ends))
    # The best is drawn last, and so on top; below it come the running ones.
    for trial in sorted(trials, key=lambda trial: (trial.number == best, trial.state is State.RUNNING)):
        if trial.number not in reported:
            continue
        curve = reported[trial.number]
        xs, ys = curve[thinned(np.arange(len(curve)), _MOST_STEPS)].T
        kind = "best" if trial.number == best else trial.state.value
        hint = f"Trial {trial.number}, {trial.state}: {measurement(ys[-1])} at step {measurement(xs[-1])}"
        plot.line(f"curve.{kind}", xs, ys, kind, hint, trial.number)
        if len(curve) == 1 or trial.state is State.STOPPED:
            plot.dots(f"end.{kind}", xs[-1:], ys[-1:], "", [hint], [trial.number])
    if is_sample:
        plot.notes.append(f"This shows {len(reported):,} curves: the latest, and the best trial's.")
    return [plot.figure()]


def course(history: History) -> Course | None:
    """Of its first objective, if it has one with a feasible result."""
    if not history.definition.objectives:
        return None
    metric = history.definition.objectives[0]
    rows = thinned(ranking.records(history, metric), _MOST_DOTS)
    return Course(metric, rows + 1, history.values(metric)[rows], len(history)) if len(rows) else None


def comparison(courses: Mapping[str, Course]) -> list[Element]:
    """A figure for each metric, since different ones share no scale."""
    figures = []
    for metric in dict.fromkeys(each.metric for each in courses.values()):
        alike = {name: each for name, each in courses.items() if each.metric == metric}
        values = np.concatenate([each.values for each in alike.values()])
        scale = Scale.around(metric, values, always=[each.values[-1] for each in alike.values()])
        plot = Plot(f"Best {metric} so far", _trial_axis(max(each.end for each in alike.values())), scale)
        for place, (name, each) in enumerate(alike.items()):
            kind = f"series.series-{place % _COLOURS}"
            if place >= _COLOURS:
                kind += ".dashed"
            plot.steps(kind, each.trials, each.values, each.end + 0.5, name)
        figures.append(plot.figure())
    return figures


def _trial_axis(count: int) -> Scale:
    margin = max(0.5, _TRIAL_MARGIN * count)
    return Scale("trial", 1 - margin, count + margin, is_whole=True)


def _draw_results(plot: Plot, history: History, rows: Rows, xs: Array | Rows, ys: Array, metrics: list[str]) -> None:
    is_feasible = history.feasible[rows]
    is_cheap = history.encoding.shortfalls(history.units[rows]) > 0
    groups = [
        ("cheap", "lower fidelity", rows[is_cheap]),
        ("infeasible", "not feasible", rows[~is_feasible & ~is_cheap]),
        ("result", "result", rows[is_feasible]),
    ]
    for kind, legend, own in groups:
        remark = "" if kind == "result" else f", {legend}"
        hints = [_hint(history, row, metrics) + remark for row in own]
        plot.dots(kind, xs[own], ys[own], legend, hints, (own + 1).tolist())


def _hint(history: History, row: int, metrics: list[str]) -> str:
    values = {metric: history.values(metric)[row] for metric in (*metrics, *history.definition.outcome_limits)}
    parts = [f"{metric} {measurement(value)}" for metric, value in values.items() if not math.isnan(value)]
    return f"Trial {row + 1}: {', '.join(parts)}"


def _note_sample(plot: Plot, shown: int, total: int, kept: str) -> None:
    if shown < total:
        plot.notes.append(f"This shows a sample: {shown:,} of {total:,} results, with {kept}.")
