"""A study in one figure."""

from contextlib import suppress
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bayesopt.client.connection import Connection
from bayesopt.errors import Conflict
from bayesopt.space import Choice, Parameter
from bayesopt.study import Summary
from bayesopt.v1 import service_pb2 as pb
from bayesopt.v1.views_pb2 import Slice
from bayesopt.wire.space import read_value

_BLUE, _ORANGE = "#0072B2", "#D55E00"
_MOST_SLICES = 11


def overview(connection: Connection, study: Summary, metric: str) -> Figure:
    progress, slices = connection.call(pb.GetProgressRequest(study=study.id, metric=metric)), []
    with suppress(Conflict):  # too few results for a model
        slices = connection.call(pb.GetSlicesRequest(study=study.id, metric=metric)).slices[:_MOST_SLICES]
    columns = min(len(slices) + 1, 3)
    rows = -(-(len(slices) + 1) // columns)
    with plt.rc_context({"text.parse_math": False}):  # a name may hold dollar signs
        figure = plt.figure(figsize=(4 * columns, 3 * rows), layout="constrained")
        first = figure.add_subplot(rows, columns, 1, xlabel="trial", ylabel=metric, title=study.name)
        for series, marker in ((progress.feasible, "."), (progress.infeasible, "x")):
            first.plot(series.trials, series.values, marker, color="grey")
        first.step(progress.records.trials, progress.records.values, where="post", color=_ORANGE)
        for place, each in enumerate(slices, 2):
            axes = figure.add_subplot(rows, columns, place, xlabel=each.parameter, ylabel=metric, sharey=first)
            _draw(axes, each, study.definition.space[each.parameter])
    return figure


def _draw(axes: Axes, along: Slice, parameter: Parameter) -> None:
    def places(messages: Any) -> np.ndarray:
        values = map(read_value, messages)
        return np.array(list(map(parameter.position, values) if isinstance(parameter, Choice) else values), dtype=float)

    x = places(along.values)
    axes.plot(places(along.observed_values), list(along.observed), ".", color="grey", alpha=0.5)
    if isinstance(parameter, Choice):
        axes.vlines(x, list(along.low), list(along.high), color=_BLUE, alpha=0.4, linewidth=6)
        axes.plot(x, list(along.median), "o", color=_BLUE)
        axes.set_xticks(
            x, [str(read_value(each))[:16] for each in along.values], rotation=30, ha="right", parse_math=False
        )
    else:
        axes.fill_between(x, list(along.low), list(along.high), color=_BLUE, alpha=0.25, linewidth=0)
        axes.plot(x, list(along.median), color=_BLUE)
        if getattr(parameter, "log", False):
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:g}")
            axes.xaxis.set_minor_formatter("")
