"""Recording what became of trials, and reading them back."""

import math
from collections.abc import Callable

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.service import pages
from bayesopt.service.context import Context, once
from bayesopt.space.values import as_text
from bayesopt.storage import StoredStudy
from bayesopt.study import Definition, Origin, State, Trial
from bayesopt.v1 import service_pb2 as pb
from bayesopt.v1 import study_pb2
from bayesopt.wire.space import read_params
from bayesopt.wire.study import STATES, read_result, trial_message


def tell(context: Context, request: pb.TellRequest) -> pb.TellResponse:
    with about("note"):
        note = as_text(request.note, limits.NOTE_LENGTH)

    def told(definition: Definition, trial: Trial) -> Trial:
        params = definition.space.accept(trial.params | read_params(request.params)) if request.params else trial.params
        return trial.told(definition.accept(read_result(request.result)), params, note)

    return pb.TellResponse(trial=_change(context, request, told))


def fail(context: Context, request: pb.FailRequest) -> pb.FailResponse:
    with about("reason"):
        reason = as_text(request.reason, limits.NOTE_LENGTH)
    return pb.FailResponse(trial=_change(context, request, lambda _, trial: trial.failed(reason)))


def cancel(context: Context, request: pb.CancelRequest) -> pb.CancelResponse:
    return pb.CancelResponse(trial=_change(context, request, lambda _, trial: trial.cancelled()))


def add_trials(context: Context, request: pb.AddTrialsRequest) -> pb.AddTrialsResponse:
    if len(request.rows) > limits.ADDED_ROWS:
        raise InvalidArgument(f"{len(request.rows)} rows is over the limit of {limits.ADDED_ROWS} at once")

    def add() -> int:
        first = study.trial_count + 1
        trials = []
        for offset, row in enumerate(request.rows):
            with about(f"row {offset + 1}"):
                trials.append(_added(study.definition, first + offset, row))
        transaction.save(study, [(None, trial) for trial in trials])
        return first

    with context.store.write() as transaction:
        study = transaction.study(request.study)
        first_number = once(transaction, request, add)
    context.scheduler.refit_soon(study)
    return pb.AddTrialsResponse(first_number=first_number)


def enqueue(context: Context, request: pb.EnqueueRequest) -> pb.EnqueueResponse:
    def queue() -> int:
        params = study.definition.space.accept(read_params(request.params))
        trial = Trial(study.trial_count + 1, State.QUEUED, params, origin=Origin.ENQUEUED)
        return transaction.save(study, [(None, trial)])[0].number

    with context.store.write() as transaction:
        study = transaction.study(request.study)
        trial = transaction.trial(study, once(transaction, request, queue))
    return pb.EnqueueResponse(trial=trial_message(trial))


def get_trial(context: Context, request: pb.GetTrialRequest) -> pb.GetTrialResponse:
    with context.store.read() as transaction:
        trial = transaction.trial(transaction.study(request.study), request.trial)
    return pb.GetTrialResponse(trial=trial_message(trial))


def list_trials(context: Context, request: pb.ListTrialsRequest) -> pb.ListTrialsResponse:
    if request.state and request.state not in STATES:
        raise InvalidArgument(f"state {request.state} is unknown")
    size, after = pages.page_size(request.page_size), max(request.after, pages.position(request.page_token))
    with context.store.read() as transaction:
        found = transaction.trials(transaction.study(request.study), size + 1, after, STATES.get(request.state))
    page, token = pages.page(((trial.number, trial_message(trial)) for trial in found), size)
    return pb.ListTrialsResponse(trials=page, next_page_token=token)


def _change(
    context: Context,
    request: pb.TellRequest | pb.FailRequest | pb.CancelRequest,
    change: Callable[[Definition, Trial], Trial],
) -> study_pb2.Trial:
    """Change one trial, commit, and only then think about the model."""

    def apply(study: StoredStudy, old: Trial) -> Trial:
        new = change(study.definition, old)
        return old if new is old else transaction.save(study, [(old, new)])[0]

    with context.store.write() as transaction:
        study = transaction.study(request.study)
        old = transaction.trial(study, request.trial)
        new = once(transaction, request, lambda: apply(study, old), lambda _: None, lambda _: old)
    if new is not old:
        context.scheduler.refit_soon(study)
    return trial_message(new)


def _added(definition: Definition, number: int, row: pb.AddTrialsRequest.Row) -> Trial:
    params, metrics = definition.space.accept(read_params(row.params)), definition.accept(read_result(row.result))
    for metric, value in metrics.items():
        if not math.isfinite(value):
            raise InvalidArgument(f"metric {shown(metric)} is {value}; if it is a blank cell, leave the row out")
    return Trial(number, State.COMPLETED, params, metrics, Origin.ADDED)
