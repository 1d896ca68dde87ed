"""Changing several trials at once, all or none."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about
from bayesopt.service import leases
from bayesopt.service.context import InStudy
from bayesopt.service.trials import params_run, remark
from bayesopt.storage import Change, StoredStudy, Transaction
from bayesopt.study import Definition, State, Trial
from bayesopt.v1 import service_pb2 as pb
from bayesopt.wire.study import read_result


def tell_many(context: InStudy, request: pb.TellManyRequest) -> pb.TellManyResponse:
    numbers = [row.trial for row in request.rows]
    _require_batch(numbers)
    with context.drafting(context.study.id) as draft:
        if context.receipt(request):
            return pb.TellManyResponse()
        study = draft.study
        with context.store.read() as transaction:
            trials = transaction.numbered(study, numbers)
            late = [trial for trial in trials if trial.state is State.EXPIRED]
            retries = leases.needless_retries(transaction, study, late, spared=numbers)
        draft.stage(_results(study.definition, trials, request.rows) + retries)

        def publish(transaction: Transaction) -> None:
            draft.publish(transaction)

        context.commit_once(request, publish)
    context.scheduler.refit_soon(study)
    return pb.TellManyResponse()


def reopen(context: InStudy, request: pb.ReopenRequest) -> pb.ReopenResponse:
    _require_batch(request.trials)
    with context.drafting(context.study.id) as draft:
        if context.receipt(request):
            return pb.ReopenResponse()
        study = draft.study
        with context.store.read() as transaction:
            changes = _reopenings(transaction, study, request.trials)
            cancelled = [change.old for change in changes if change.old and change.old.state is State.CANCELLED]
            retries = leases.needless_retries(transaction, study, cancelled)
        draft.stage(changes + retries)

        def publish(transaction: Transaction) -> None:
            draft.publish(transaction)
            transaction.reset_liveness(study, [change.new for change in changes])

        context.commit_once(request, publish)
    context.scheduler.refit_soon(study)
    return pb.ReopenResponse()


def _require_batch(numbers: Sequence[int]) -> None:
    limits.require(len(numbers), limits.BATCH, "trials")
    repeated = [number for number, times in Counter(numbers).items() if times > 1]
    if repeated:
        raise InvalidArgument(f"trial {repeated[0]} is given twice")


def _results(definition: Definition, trials: list[Trial], rows: Sequence[pb.TellManyRequest.Row]) -> list[Change]:
    changes = []
    for old, row in zip(trials, rows, strict=True):
        with about("trial", old.number):
            result = read_result(row.result, definition)
            new = old.told(result, params_run(definition, old, row), remark("note", row.note))
        if new is not old:
            changes.append(Change(old, new, "annotated" if new.state is old.state else ""))
    return changes


def _reopenings(transaction: Transaction, study: StoredStudy, numbers: Sequence[int]) -> list[Change]:
    """A key names one running trial, so a trial loses its key if its job has gone on to another."""
    keys_in_use = {trial.key for trial in transaction.every_trial(study, State.RUNNING)}
    changes = []
    for old in transaction.numbered(study, numbers):
        new = old.reopened()
        if new is old:
            continue
        if new.key in keys_in_use:
            new = replace(new, key="")
        keys_in_use.add(new.key)
        changes.append(Change(old, new, "reopened"))
    return changes
