"""Recording what became of trials, and reading them back."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, Protocol

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about
from bayesopt.service import leases
from bayesopt.service.context import InStudy, Write
from bayesopt.space import Params
from bayesopt.space.values import as_text
from bayesopt.storage import Change, StoredStudy
from bayesopt.storage.rows import time_of
from bayesopt.study import Definition, Origin, State, Trial
from bayesopt.v1 import service_pb2 as pb
from bayesopt.v1 import study_pb2
from bayesopt.wire.space import read_params
from bayesopt.wire.study import read_result, timestamp, trial_message

_FEW_ROWS = 20  # so many fit in one short transaction, however wide they are


class _AboutTrial(Write, Protocol):
    @property
    def study(self) -> str: ...

    @property
    def trial(self) -> int: ...


def tell(context: InStudy, request: pb.TellRequest) -> pb.TellResponse:
    note = remark("note", request.note)

    def told(definition: Definition, trial: Trial) -> Trial:
        result = read_result(request.result, definition)
        params = params_run(definition, trial, request)
        return trial.told(result, params, note).with_attrs(read_params(request.attrs))

    return pb.TellResponse(trial=_change(context, request, told))


def fail(context: InStudy, request: pb.FailRequest) -> pb.FailResponse:
    reason = remark("reason", request.reason)
    return pb.FailResponse(trial=_change(context, request, lambda _, trial: trial.failed(reason)))


def cancel(context: InStudy, request: pb.CancelRequest) -> pb.CancelResponse:
    reason = remark("reason", request.reason)
    if request.skip and request.retry:
        raise InvalidArgument("a point that is skipped cannot be retried")

    def cancelled(_: Definition, trial: Trial) -> Trial:
        if request.even_if_failed and trial.state is State.FAILED:
            return replace(trial, state=State.CANCELLED, reason=reason or trial.reason)
        new = trial.entering(State.CANCELLED)
        new = replace(new, skipped=True) if request.skip and not new.skipped else new
        return replace(new, reason=reason) if reason and new is not trial else new

    return pb.CancelResponse(trial=_change(context, request, cancelled, retry=request.retry))


def stop(context: InStudy, request: pb.StopRequest) -> pb.StopResponse:
    return pb.StopResponse(trial=_change(context, request, lambda _, trial: trial.entering(State.STOPPED)))


def correct(context: InStudy, request: pb.CorrectRequest) -> pb.CorrectResponse:
    reason = remark("reason", request.reason, is_required=True)

    def corrected(definition: Definition, trial: Trial) -> Trial:
        result = read_result(request.result, definition, trial.metrics)
        return trial.corrected(result, params_run(definition, trial, request), reason)

    return pb.CorrectResponse(trial=_change(context, request, corrected, "corrected"))


def exclude(context: InStudy, request: pb.ExcludeRequest) -> pb.ExcludeResponse:
    reason = remark("reason", request.reason, is_required=True)
    return pb.ExcludeResponse(trial=_change(context, request, lambda _, t: t.excluding(True, reason), "excluded"))


def include(context: InStudy, request: pb.IncludeRequest) -> pb.IncludeResponse:
    return pb.IncludeResponse(trial=_change(context, request, lambda _, t: t.excluding(False, ""), "included"))


def add_trials(context: InStudy, request: pb.AddTrialsRequest) -> pb.AddTrialsResponse:
    limits.require(len(request.rows), limits.ADDED_ROWS, "rows")
    first_number = _add_many(context, request) if len(request.rows) > _FEW_ROWS else _add_few(context, request)
    context.scheduler.refit_soon(context.study)
    return pb.AddTrialsResponse(first_number=first_number)


def _add_few(context: InStudy, request: pb.AddTrialsRequest) -> int:
    def add() -> int:
        transaction.save(study, list(_additions(study, request)))
        return study.trial_count + 1

    with context.writing() as (transaction, study):
        return context.once(transaction, request, add)


def _add_many(context: InStudy, request: pb.AddTrialsRequest) -> int:
    def publish() -> int:
        draft.publish(transaction)
        return study.trial_count + 1

    with context.drafting(context.study.id) as draft:
        if receipt := context.receipt(request):
            return int(receipt.outcome)
        study = draft.study
        draft.stage(_additions(study, request))
        with context.store.write(context.caller.who) as transaction:
            return context.once(transaction, request, publish)


def _additions(study: StoredStudy, request: pb.AddTrialsRequest) -> Iterator[Change]:
    definition = study.definition
    for position, row in enumerate(request.rows, 1):
        with about("row", position):
            trial = _added(definition, study.trial_count + position, row)
        yield Change(None, trial)


def enqueue(context: InStudy, request: pb.EnqueueRequest) -> pb.EnqueueResponse:
    def queue() -> int:
        params = study.definition.space.accept(read_params(request.params))
        trial = Trial(study.trial_count + 1, State.QUEUED, params, origin=Origin.ENQUEUED)
        return transaction.save(study, [Change(None, trial)])[0].number

    with context.writing() as (transaction, study):
        trial = transaction.trial(study, context.once(transaction, request, queue))
    return pb.EnqueueResponse(trial=trial_message(trial))


def get_trial(context: InStudy, request: pb.GetTrialRequest) -> pb.GetTrialResponse:
    with context.reading() as (transaction, study):
        (trial,) = transaction.reports.attach(study, [transaction.trial(study, request.trial)])
        deadline = transaction.liveness(study, trial).deadline if trial.state is State.RUNNING else None
    expire_time = None if deadline is None else timestamp(time_of(deadline))
    return pb.GetTrialResponse(trial=trial_message(trial), expire_time=expire_time)


def _change(
    context: InStudy,
    request: _AboutTrial,
    change: Callable[[Definition, Trial], Trial],
    kind: str = "",
    retry: bool = False,
) -> study_pb2.Trial:
    """Change one trial, commit, and only then think about the model."""

    def apply() -> Trial:
        new = change(study.definition, old)
        if new is old:
            return old
        if old.state is State.EXPIRED:
            others = [] if retry else leases.needless_retries(transaction, study, [old])
        else:
            others = leases.retries(study, [old] * retry)
        event = kind or ("annotated" if new.state is old.state else "")
        return transaction.save(study, [Change(old, new, event, getattr(request, "reason", "")), *others])[0]

    with context.writing() as (transaction, study):
        old = transaction.trial(study, request.trial)
        trial = context.once(transaction, request, apply, remember=lambda _: None, recall=lambda _: old)
        (whole,) = transaction.reports.attach(study, [trial])
    if trial is not old:
        context.scheduler.refit_soon(study)
    return trial_message(whole)


def params_run(
    definition: Definition, trial: Trial, request: pb.TellRequest | pb.TellManyRequest.Row | pb.CorrectRequest
) -> Params:
    return definition.space.accept(read_params(request.params), trial.params) if request.params else trial.params


def remark(field: str, text: str, is_required: bool = False) -> str:
    with about(field):
        if is_required and not text.strip():
            raise InvalidArgument("say why, for the history")
        return as_text(text, limits.NOTE_LENGTH)


def _added(definition: Definition, number: int, row: pb.AddTrialsRequest.Row) -> Trial:
    params, result = definition.space.accept(read_params(row.params)), read_result(row.result, definition)
    for metric in row.result.metrics:
        if not math.isfinite(value := row.result.metrics[metric]):
            raise InvalidArgument(f"{metric} was {value}; if that is a blank cell, give None or leave the row out")
    if result.failure:
        raise InvalidArgument(f"{result.failure}; leave the row out")
    extras: dict[str, Any] = {"stderr": result.stderr, "gradient": result.gradient, "residuals": result.residuals}
    trial = Trial(number, State.COMPLETED, params, result.metrics, **extras)
    return trial.with_attrs(read_params(row.attrs)) if row.attrs else trial
