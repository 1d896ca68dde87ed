"""A study in one figure."""

from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bayesopt.space import Choice, Int, Parameter, Range
from bayesopt.study import Prediction, Trial

if TYPE_CHECKING:
    from bayesopt.client.study import Study

_BLUE, _ORANGE = "#0072B2", "#D55E00"
_MOST_SLICES = 11


def overview(study: "Study", metric: str | None) -> Figure:
    definition = study.definition
    metric = definition.chosen(metric or definition.targets[0], definition.metrics)
    trials = [trial for trial in study.trials("completed") if metric in trial.metrics and not trial.excluded]
    sign, inside = definition.sign(metric), [trial for trial in trials if trial.feasible]
    centre = min(inside or trials, key=lambda trial: sign * trial.metrics[metric]).params if len(trials) > 1 else {}
    names = [name for name in study.importances(metric) if name in centre][:_MOST_SLICES] if centre else []
    slices = {name: _levels(definition.space[name]) for name in names}
    defaults = {name: _levels(parameter)[0] for name, parameter in definition.space.items()} | centre
    points = [definition.space.accept({name: value}, defaults) for name in names for value in slices[name]]
    predictions = iter(study.predict(points))

    with plt.rc_context({"text.parse_math": False}):  # a name may hold dollar signs
        columns = min(len(names) + 1, 3)
        rows = -(-(len(names) + 1) // columns)
        figure = plt.figure(figsize=(4 * columns, 3 * rows), layout="constrained")
        progress = figure.add_subplot(rows, columns, 1, xlabel="trial", ylabel=metric, title=study.name)
        progress.plot([t.number for t in trials], [t.metrics[metric] for t in trials], ".", color="grey")
        if metric in definition.objectives:
            best = sign * np.minimum.accumulate([sign * trial.metrics[metric] for trial in inside])
            progress.step([trial.number for trial in inside], best, where="post", color=_ORANGE)
        for place, name in enumerate(names, 2):
            axes = figure.add_subplot(rows, columns, place, xlabel=name, ylabel=metric, sharey=progress)
            _slice(axes, name, definition.space[name], [next(predictions) for _ in slices[name]], trials, metric)
    return figure


def _levels(parameter: Parameter) -> list[Any]:
    if isinstance(parameter, Choice):
        return list(parameter.values)
    assert isinstance(parameter, Range)
    spaced = (np.geomspace if parameter.log else np.linspace)(float(parameter.low), float(parameter.high), 50).tolist()
    whole = (min(max(round(value), parameter.low), parameter.high) for value in spaced)
    return sorted(set(whole)) if isinstance(parameter, Int) else spaced


def _slice(
    axes: Axes, name: str, parameter: Parameter, along: list[Prediction], trials: list[Trial], metric: str
) -> None:
    place = parameter.position if isinstance(parameter, Choice) else lambda value: value
    x, seen = np.array([place(each.params[name]) for each in along], float), [t for t in trials if name in t.params]
    mean, (low, high) = (
        [each.mean[metric] for each in along],
        np.array([each.mean_interval(0.95)[metric] for each in along]).T,
    )
    axes.plot(
        np.array([place(t.params[name]) for t in seen], float),
        [t.metrics[metric] for t in seen],
        ".",
        color="grey",
        alpha=0.5,
    )
    if isinstance(parameter, Choice):
        axes.vlines(x, low, high, color=_BLUE, alpha=0.4, linewidth=6)
        axes.plot(x, mean, "o", color=_BLUE)
        axes.set_xticks(x, [str(value)[:16] for value in parameter.values], rotation=30, ha="right", parse_math=False)
    else:
        axes.fill_between(x, low, high, color=_BLUE, alpha=0.25, linewidth=0)
        axes.plot(x, mean, color=_BLUE)
        if getattr(parameter, "log", False):
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:g}")
            axes.xaxis.set_minor_formatter("")
