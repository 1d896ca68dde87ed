"""The numbers behind a study's charts, for clients that draw their own."""

import numpy as np

from bayesopt.analysis import landscape, ranking
from bayesopt.errors import InvalidArgument
from bayesopt.gp.arrays import Rows
from bayesopt.gp.local import thinned
from bayesopt.service.context import InStudy
from bayesopt.space.values import require_known
from bayesopt.study import Definition, State
from bayesopt.v1 import service_pb2 as pb
from bayesopt.v1.views_pb2 import Series
from bayesopt.wire.space import value_messages, write_params

_POINTS = 500  # of one series; a chart cannot show more


def get_progress(context: InStudy, request: pb.GetProgressRequest) -> pb.GetProgressResponse:
    definition = context.study.definition
    metric = shown_metric(definition, request.metric)
    with context.histories.current(context.study.id) as (_, history):
        values = history.values(metric)

        def series(rows: Rows) -> Series:
            shown = thinned(rows, _POINTS)
            return Series(trials=(shown + 1).tolist(), values=values[shown].tolist())

        has_value = ~np.isnan(values)
        records = ranking.records(history, metric) if metric in definition.objectives else np.zeros(0, int)
        return pb.GetProgressResponse(
            counts={state.value: len(history.rows(state)) for state in State},
            feasible=series(np.flatnonzero(history.feasible & has_value)),
            infeasible=series(np.flatnonzero(~history.feasible & has_value)),
            records=series(records),
        )


def get_slices(context: InStudy, request: pb.GetSlicesRequest) -> pb.GetSlicesResponse:
    definition = context.study.definition
    metric = definition.metric(request.metric)
    centre, slices = context.analysis(landscape.slices, metric, list(definition.space))
    response = pb.GetSlicesResponse()
    write_params(response.centre, centre)
    largest = max((each.improvement.max(initial=0) for each in slices), default=0) or 1
    for each in slices:
        median, low, high = each.quantiles.tolist()
        response.slices.add(
            parameter=each.parameter,
            values=value_messages(each.values),
            median=median,
            low=low,
            high=high,
            improvement=(each.improvement / largest).tolist() if metric in definition.objectives else [],
            observed_values=value_messages(each.observed_values),
            observed=each.observed.tolist(),
        )
    return response


def get_map(context: InStudy, request: pb.GetMapRequest) -> pb.GetMapResponse:
    definition = context.study.definition
    require_pair(definition, request.x, request.y)
    found = context.analysis(landscape.surface, definition.metric(request.metric), request.x, request.y)
    return pb.GetMapResponse(
        x=value_messages(found.x), y=value_messages(found.y), median=found.median.tolist(), doubt=found.std.tolist()
    )


def shown_metric(definition: Definition, name: str) -> str:
    """The one that is named, or else the first."""
    return definition.metric(name or definition.targets[0])


def require_pair(definition: Definition, x: str, y: str) -> None:
    require_known([x, y], definition.space, "parameter")
    if x == y:
        raise InvalidArgument("x and y must be two different parameters")
