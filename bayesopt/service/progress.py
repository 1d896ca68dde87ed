"""Signs of life from running trials."""

import math

from bayesopt import limits
from bayesopt.analysis import ranking, stopping
from bayesopt.errors import InvalidArgument, about
from bayesopt.service.context import InStudy
from bayesopt.space.values import as_finite, as_float
from bayesopt.study import State
from bayesopt.v1 import service_pb2 as pb
from bayesopt.wire.space import optional
from bayesopt.wire.study import report_messages, trial_message

_CURVES = 100


def heartbeat(context: InStudy, request: pb.HeartbeatRequest) -> pb.HeartbeatResponse:
    with context.writing() as (transaction, study):
        trial = transaction.trial(study, request.trial)
        transaction.renew(study, trial)
    return pb.HeartbeatResponse(trial=trial_message(trial))


def report(context: InStudy, request: pb.ReportRequest) -> pb.ReportResponse:
    with about("step"):
        if (step := as_finite(optional(request, "step"))) < 0:
            raise InvalidArgument(f"cannot be negative, got {step}")
    with about("value"):
        value = as_float(optional(request, "value"))
    has_diverged = math.isnan(value) or abs(value) > limits.MAGNITUDE
    with context.writing() as (transaction, study):
        trial = transaction.trial(study, request.trial)
        if has_diverged or trial.state not in (State.RUNNING, State.EXPIRED):
            return pb.ReportResponse(stop=True)
        transaction.renew(study, trial)
        transaction.report(study, trial, step, value)
    # With several objectives, a trial that is poor on the first may still belong on the front.
    if len(study.definition.objectives) != 1:
        return pb.ReportResponse(stop=False)
    (metric,) = study.definition.objectives
    with context.histories.current(study.id) as (_, history):
        best = ranking.best(history, metric, 3 * stopping.LEADERS)  # spares, for those that never reported
    with context.store.read() as transaction:
        reported = transaction.curves(study, [trial.number, *best])
    sign = study.definition.sign(metric)
    curves = {number: [(step, sign * value) for step, value in curve] for number, curve in reported.items()}
    leaders = [curves[number] for number in best if number in curves][: stopping.LEADERS]
    return pb.ReportResponse(stop=stopping.is_hopeless(curves.get(trial.number, []), leaders))


def list_reports(context: InStudy, request: pb.ListReportsRequest) -> pb.ListReportsResponse:
    limits.require(len(request.trials), _CURVES, "trials")
    with context.reading() as (transaction, study):
        return pb.ListReportsResponse(reports=report_messages(transaction.curves(study, list(request.trials))))
