"""Recording what became of one trial, and reading it back."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Protocol

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about
from bayesopt.service import leases
from bayesopt.service.context import InStudy, Write
from bayesopt.space import Params
from bayesopt.space.values import as_text
from bayesopt.storage import Change, StoredStudy, Transaction
from bayesopt.storage.rows import time_of
from bayesopt.study import Definition, State, Trial
from bayesopt.v1 import service_pb2 as pb
from bayesopt.v1 import study_pb2
from bayesopt.wire.space import read_params
from bayesopt.wire.study import read_result, timestamp, trial_message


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
        if request.skip and not new.skipped:
            new = replace(new, skipped=True)
        if reason and new is not trial:
            new = replace(new, reason=reason)
        return new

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
    excluded = _change(context, request, lambda _, trial: trial.excluding(True, reason), "excluded")
    return pb.ExcludeResponse(trial=excluded)


def include(context: InStudy, request: pb.IncludeRequest) -> pb.IncludeResponse:
    included = _change(context, request, lambda _, trial: trial.excluding(False, ""), "included")
    return pb.IncludeResponse(trial=included)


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
    """Change one trial and commit. Only then is a refit scheduled. With `retry`, its point is queued again."""

    def apply(transaction: Transaction, study: StoredStudy, old: Trial) -> Trial:
        new = change(study.definition, old)
        if new is old:
            return old
        default_kind = "annotated" if new.state is old.state else ""
        own = Change(old, new, kind or default_kind, getattr(request, "reason", ""))
        return transaction.save(study, [own, *_retry_changes(transaction, study, old, retry)])[0]

    with context.writing() as (transaction, study):
        old = transaction.trial(study, request.trial)
        write = partial(apply, transaction, study, old)
        # A retried request is answered with the trial as it is now.
        trial = context.once(transaction, request, write, remember=lambda _: None, recall=lambda _: old)
        (with_curve,) = transaction.reports.attach(study, [trial])
    if trial is not old:
        context.scheduler.refit_soon(study)
    return trial_message(with_curve)


def _retry_changes(transaction: Transaction, study: StoredStudy, old: Trial, is_wanted: bool) -> list[Change]:
    """Queue or cancel the retry of a trial that ends. An expired trial had one queued when it expired."""
    has_retry = old.state is State.EXPIRED
    if is_wanted and not has_retry:
        return leases.retries(study, [old])
    if has_retry and not is_wanted:
        return leases.needless_retries(transaction, study, [old])
    return []


def params_run(
    definition: Definition, trial: Trial, request: pb.TellRequest | pb.TellManyRequest.Row | pb.CorrectRequest
) -> Params:
    """The trial's parameters, with any that the request says were set differently."""
    if not request.params:
        return trial.params
    return definition.space.accept(read_params(request.params), trial.params)


def remark(field: str, text: str, is_required: bool = False) -> str:
    with about(field):
        if is_required and not text.strip():
            raise InvalidArgument("say why, for the history")
        return as_text(text, limits.NOTE_LENGTH)
