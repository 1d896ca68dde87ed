"""A study in one figure."""

import math
from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bayesopt.client.handle import Handle
from bayesopt.errors import Conflict
from bayesopt.gp.plots import BLUE, ORANGE
from bayesopt.space import Choice, Parameter
from bayesopt.study import Trial
from bayesopt.v1 import service_pb2 as pb
from bayesopt.v1.space_pb2 import Value
from bayesopt.v1.views_pb2 import Slice
from bayesopt.wire.space import read_value

_MOST_PANELS = 12
_MOST_COLUMNS = 3
_PANEL_WIDTH = 4  # inches
_PANEL_HEIGHT = 3
_LABEL_LENGTH = 16  # characters of a choice


def overview(study: Handle, metric: str) -> Figure:
    definition = study.definition
    metric = metric or definition.targets[0]
    progress = study._connection.call(pb.GetProgressRequest(study=study._id, metric=metric))
    has_front = len(definition.objectives) > 1
    before_slices = 2 if has_front else 1
    slices = _slices(study, metric)[: _MOST_PANELS - before_slices]
    panels = before_slices + len(slices)
    columns = min(panels, _MOST_COLUMNS)
    rows = math.ceil(panels / columns)
    with plt.rc_context({"text.parse_math": False}):  # a name may hold dollar signs
        figure = plt.figure(figsize=(_PANEL_WIDTH * columns, _PANEL_HEIGHT * rows), layout="constrained")
        first = figure.add_subplot(rows, columns, 1, xlabel="trial", ylabel=metric, title=study.name)
        _draw_progress(first, progress)
        if has_front:
            other = next(name for name in definition.objectives if name != metric)
            axes = figure.add_subplot(rows, columns, 2, xlabel=other, ylabel=metric, title="Pareto front", sharey=first)
            _draw_front(axes, study.pareto(), other, metric)
        for place, along in enumerate(slices, before_slices + 1):
            axes = figure.add_subplot(rows, columns, place, xlabel=along.parameter, ylabel=metric, sharey=first)
            _draw_slice(axes, along, definition.space[along.parameter])
    return figure


def _slices(study: Handle, metric: str) -> list[Slice]:
    try:
        return list(study._connection.call(pb.GetSlicesRequest(study=study._id, metric=metric)).slices)
    except Conflict:  # too few results for a model
        return []


def _draw_progress(axes: Axes, progress: pb.GetProgressResponse) -> None:
    axes.plot(progress.feasible.trials, progress.feasible.values, ".", color="grey")
    axes.plot(progress.infeasible.trials, progress.infeasible.values, "x", color="grey")
    axes.step(progress.records.trials, progress.records.values, where="post", color=ORANGE)


def _draw_front(axes: Axes, front: list[Trial], x_metric: str, y_metric: str) -> None:
    x = [trial.metrics[x_metric] for trial in front]
    y = [trial.metrics[y_metric] for trial in front]
    axes.plot(x, y, "o", color=ORANGE)


def _draw_slice(axes: Axes, along: Slice, parameter: Parameter) -> None:
    x = _positions(along.values, parameter)
    axes.plot(_positions(along.observed_values, parameter), list(along.observed), ".", color="grey", alpha=0.5)
    if isinstance(parameter, Choice):
        axes.vlines(x, list(along.low), list(along.high), color=BLUE, alpha=0.4, linewidth=6)
        axes.plot(x, list(along.median), "o", color=BLUE)
        labels = [str(read_value(each))[:_LABEL_LENGTH] for each in along.values]
        axes.set_xticks(x, labels, rotation=30, ha="right", parse_math=False)
    else:
        axes.fill_between(x, list(along.low), list(along.high), color=BLUE, alpha=0.25, linewidth=0)
        axes.plot(x, list(along.median), color=BLUE)
        if getattr(parameter, "log", False):
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:g}")
            axes.xaxis.set_minor_formatter("")


def _positions(messages: Sequence[Value], parameter: Parameter) -> np.ndarray:
    """Along the x axis, where a choice stands at its index."""
    values = [read_value(message) for message in messages]
    if isinstance(parameter, Choice):
        return np.array([parameter.position(value) for value in values], dtype=float)
    return np.array(values, dtype=float)
