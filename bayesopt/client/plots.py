"""A study in one figure."""

from contextlib import suppress
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bayesopt.client.handle import Handle
from bayesopt.errors import Conflict
from bayesopt.gp.plots import BLUE, ORANGE
from bayesopt.space import Choice, Parameter
from bayesopt.v1 import service_pb2 as pb
from bayesopt.v1.views_pb2 import Slice
from bayesopt.wire.space import read_value

_MOST_PANELS = 12


def overview(study: Handle, metric: str) -> Figure:
    definition, study_id = study.definition, study.opened.id
    metric, has_front = metric or definition.targets[0], len(definition.objectives) > 1
    progress, slices = study._connection.call(pb.GetProgressRequest(study=study_id, metric=metric)), []
    with suppress(Conflict):  # too few results for a model
        slices = study._connection.call(pb.GetSlicesRequest(study=study_id, metric=metric)).slices
    panels = min(1 + has_front + len(slices), _MOST_PANELS)
    columns = min(panels, 3)
    rows = -(-panels // columns)
    with plt.rc_context({"text.parse_math": False}):  # a name may hold dollar signs
        figure = plt.figure(figsize=(4 * columns, 3 * rows), layout="constrained")
        first = figure.add_subplot(rows, columns, 1, xlabel="trial", ylabel=metric, title=study.name)
        for series, marker in ((progress.feasible, "."), (progress.infeasible, "x")):
            first.plot(series.trials, series.values, marker, color="grey")
        first.step(progress.records.trials, progress.records.values, where="post", color=ORANGE)
        if has_front:
            other = next(name for name in definition.objectives if name != metric)
            axes = figure.add_subplot(rows, columns, 2, xlabel=other, ylabel=metric, title="Pareto front", sharey=first)
            front = study.pareto()
            axes.plot(*([trial.metrics[name] for trial in front] for name in (other, metric)), "o", color=ORANGE)
        for place, each in zip(range(2 + has_front, panels + 1), slices, strict=False):
            axes = figure.add_subplot(rows, columns, place, xlabel=each.parameter, ylabel=metric, sharey=first)
            _draw(axes, each, definition.space[each.parameter])
    return figure


def _draw(axes: Axes, along: Slice, parameter: Parameter) -> None:
    def places(messages: Any) -> np.ndarray:
        values = map(read_value, messages)
        return np.array(list(map(parameter.position, values) if isinstance(parameter, Choice) else values), dtype=float)

    x = places(along.values)
    axes.plot(places(along.observed_values), list(along.observed), ".", color="grey", alpha=0.5)
    if isinstance(parameter, Choice):
        axes.vlines(x, list(along.low), list(along.high), color=BLUE, alpha=0.4, linewidth=6)
        axes.plot(x, list(along.median), "o", color=BLUE)
        labels = [str(read_value(each))[:16] for each in along.values]
        axes.set_xticks(x, labels, rotation=30, ha="right", parse_math=False)
    else:
        axes.fill_between(x, list(along.low), list(along.high), color=BLUE, alpha=0.25, linewidth=0)
        axes.plot(x, list(along.median), color=BLUE)
        if getattr(parameter, "log", False):
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:g}")
            axes.xaxis.set_minor_formatter("")
