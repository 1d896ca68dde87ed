"""Trials whose parameters the user chose: results from elsewhere, and points to try next."""

import math
from collections.abc import Iterator

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about
from bayesopt.service.context import InStudy
from bayesopt.storage import Change, StoredStudy, Transaction
from bayesopt.study import Definition, Origin, State, Trial
from bayesopt.v1 import service_pb2 as pb
from bayesopt.wire.space import read_params
from bayesopt.wire.study import read_result, trial_message

_FEW_ROWS = 20  # so many fit in one short transaction, however wide they are; more need a draft


def add_trials(context: InStudy, request: pb.AddTrialsRequest) -> pb.AddTrialsResponse:
    limits.require(len(request.rows), limits.ADDED_ROWS, "rows")
    add = _add_many if len(request.rows) > _FEW_ROWS else _add_few
    first_number = add(context, request)
    context.scheduler.refit_soon(context.study)
    return pb.AddTrialsResponse(first_number=first_number)


def enqueue(context: InStudy, request: pb.EnqueueRequest) -> pb.EnqueueResponse:
    def queue(transaction: Transaction, study: StoredStudy) -> int:
        params = study.definition.space.accept(read_params(request.params))
        trial = Trial(study.trial_count + 1, State.QUEUED, params, origin=Origin.ENQUEUED)
        transaction.save(study, [Change(None, trial)])
        return trial.number

    return pb.EnqueueResponse(trial=trial_message(context.create_trial_once(request, queue)))


def _add_few(context: InStudy, request: pb.AddTrialsRequest) -> int:
    def add(transaction: Transaction, study: StoredStudy) -> int:
        transaction.save(study, list(_additions(study, request)))
        return study.trial_count + 1

    return context.change_once(request, add)


def _add_many(context: InStudy, request: pb.AddTrialsRequest) -> int:
    with context.drafting(context.study.id) as draft:
        if receipt := context.receipt(request):
            return int(receipt.outcome)
        first_number = draft.study.trial_count + 1
        draft.stage(_additions(draft.study, request))

        def publish(transaction: Transaction) -> int:
            draft.publish(transaction)
            return first_number

        return context.commit_once(request, publish)


def _additions(study: StoredStudy, request: pb.AddTrialsRequest) -> Iterator[Change]:
    definition = study.definition
    for position, row in enumerate(request.rows, 1):
        with about("row", position):
            trial = _completed(definition, study.trial_count + position, row)
        yield Change(None, trial)


def _completed(definition: Definition, number: int, row: pb.AddTrialsRequest.Row) -> Trial:
    params = definition.space.accept(read_params(row.params))
    result = read_result(row.result, definition)
    for metric in row.result.metrics:
        value = row.result.metrics[metric]
        if not math.isfinite(value):
            raise InvalidArgument(f"{metric} was {value}; if that is a blank cell, give None or leave the row out")
    if result.failure:
        raise InvalidArgument(f"{result.failure}; leave the row out")
    trial = Trial(
        number,
        State.COMPLETED,
        params,
        result.metrics,
        stderr=result.stderr,
        gradient=result.gradient,
        residuals=result.residuals,
    )
    return trial.with_attrs(read_params(row.attrs)) if row.attrs else trial
