"""Heartbeats and intermediate reports from running trials."""

import math

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about
from bayesopt.service import jobs, leases
from bayesopt.service.context import InStudy
from bayesopt.service.work import Pool
from bayesopt.space.values import as_finite, as_float
from bayesopt.storage import Change, StoredStudy
from bayesopt.study import State, Trial
from bayesopt.v1 import service_pb2 as pb
from bayesopt.wire.space import optional, read_params
from bayesopt.wire.study import report_messages, trial_message

_MOST_CURVES = 100  # in one reply, which has no pages
_SLOW_TO_STOP = 3  # reports; a run may want to hear the advice again, or reach a checkpoint, before it stops


def heartbeat(context: InStudy, request: pb.HeartbeatRequest) -> pb.HeartbeatResponse:
    with context.writing() as (transaction, study):
        trial = transaction.trial(study, request.trial)
        liveness = transaction.liveness(study, trial)
        if trial.state is State.EXPIRED and liveness.lease:
            trial = leases.revive(transaction, study, trial)
            study = transaction.study(study.id)
        annotated = trial.with_attrs(read_params(request.attrs))
        if annotated is not trial:
            (trial,) = transaction.save(study, [Change(trial, annotated, "annotated")])
        transaction.renew(study, trial)
    cut_short = _is_cut_short(context, liveness.stops_advised)
    return pb.HeartbeatResponse(trial=trial_message(trial), cut_short=cut_short)


def report(context: InStudy, request: pb.ReportRequest) -> pb.ReportResponse:
    with about("step"):
        step = as_finite(optional(request, "step"))
        if step < 0:
            raise InvalidArgument(f"cannot be negative, got {step}")
    with about("value"):
        value = as_float(optional(request, "value"))
    has_diverged = math.isnan(value) or abs(value) > limits.MAGNITUDE
    with context.writing() as (transaction, study):
        trial = transaction.trial(study, request.trial)
        if trial.state not in (State.RUNNING, State.EXPIRED):
            return pb.ReportResponse(stop=True)
        transaction.renew(study, trial)
        if not has_diverged:
            transaction.reports.add(study, trial, step, value)
        stops_advised = transaction.liveness(study, trial).stops_advised
    stop = has_diverged or _is_hopeless(context, study, trial, step)
    if stop or stops_advised:
        with context.writing() as (transaction, study):
            transaction.count_stops_advised(study, trial, stops_advised + 1 if stop else 0)
    return pb.ReportResponse(stop=stop)


def list_reports(context: InStudy, request: pb.ListReportsRequest) -> pb.ListReportsResponse:
    limits.require(len(request.trials), _MOST_CURVES, "trials")
    with context.reading() as (transaction, study):
        return pb.ListReportsResponse(reports=report_messages(transaction.reports.curves(study, list(request.trials))))


def _is_hopeless(context: InStudy, study: StoredStudy, trial: Trial, step: float) -> bool:
    """Judged by its curve up to this step. Any later steps are from an earlier run of the trial."""
    if not study.definition.learns_from_curves:
        return False
    with context.store.read() as transaction:
        curve = transaction.reports.curves(study, [trial.number]).get(trial.number, [])
    so_far = [(reached, value) for reached, value in curve if reached <= step]
    return context.run(Pool.SUGGESTING, jobs.is_hopeless, trial.params, so_far)


def _is_cut_short(context: InStudy, stops_advised: int) -> bool:
    """Whether a run that ends now is ending early, on the advice to stop.

    No run is advised to stop once it is as long as the best runs, so recent advice means that it is. But if full runs
    differ in length, a run that has long ignored the advice has more likely reached its own end.
    """
    if stops_advised <= _SLOW_TO_STOP:
        return stops_advised > 0
    with context.store.read() as transaction:
        return len(transaction.reports.last_steps(context.study)) <= 1
