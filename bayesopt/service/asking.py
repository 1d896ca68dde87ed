"""Handing out trials: plan outside any transaction, then write briefly."""

import logging

from bayesopt import limits
from bayesopt.errors import Exhausted, about, shown
from bayesopt.service.context import Context, once
from bayesopt.service.jobs import Plan
from bayesopt.service.scheduler import Line
from bayesopt.space.values import as_integer, identity
from bayesopt.storage import StoredStudy, Transaction
from bayesopt.study import Origin, State, Trial
from bayesopt.v1 import service_pb2 as pb
from bayesopt.wire.study import trial_message

log = logging.getLogger(__name__)


class _Outdated(Exception):
    """The study changed in a way that the plan cannot survive."""


def ask(context: Context, request: pb.AskRequest) -> pb.AskResponse:
    with about("count"):
        count = as_integer(request.count, 1, limits.BATCH) if request.HasField("count") else 1
    study = context.study(request.study)
    with context.scheduler.line(study, count) as line, context.store.turn(study):
        while True:
            plan = context.scheduler.plan(line, study, count)
            try:
                trials = _commit(context, request, study.id, count, plan, line)
            except _Outdated:
                line.plan = None
            else:
                return pb.AskResponse(trials=map(trial_message, trials))


def _commit(context: Context, request: pb.AskRequest, study_id: str, count: int, plan: Plan, line: Line) -> list[Trial]:
    with context.store.write() as transaction:
        study = transaction.study(study_id)
        trials = once(
            transaction,
            request,
            lambda: _hand_out(transaction, study, count, plan),
            remember=lambda trials: [trial.number for trial in trials],
            recall=lambda numbers: [transaction.trial(study, number) for number in numbers],
        )
    line.hand_out(len(trials), suggestions=sum(trial.number > study.trial_count for trial in trials))
    if any(trial.origin is Origin.FALLBACK for trial in trials):
        log.warning("study %s, trial %d: %s", shown(study.name), trials[-1].number, trials[-1].reason)
    return trials


def _hand_out(transaction: Transaction, study: StoredStudy, count: int, plan: Plan) -> list[Trial]:
    count = int(min(count, study.budget_left))
    if count == 0:
        raise Exhausted(f"study {shown(study.name)} has used its budget of {study.definition.budget} trials")
    queued = transaction.trials(study, count, state=State.QUEUED)
    fresh = [
        Trial(number, State.RUNNING, suggestion.params, origin=suggestion.origin, reason=suggestion.reason)
        for number, suggestion in enumerate(plan.suggestions[: count - len(queued)], study.trial_count + 1)
    ]
    if len(queued) + len(fresh) < count and not plan.exhausts_space:
        raise _Outdated
    if not queued and not fresh:
        raise Exhausted(f"every point of study {shown(study.name)} has been tried or is running")
    if _taken_meanwhile(transaction, study, plan, fresh):
        raise _Outdated
    changes = [*((trial, trial.started()) for trial in queued), *((None, trial) for trial in fresh)]
    return transaction.save(study, changes, optimizer_state=plan.optimizer_state)


def _taken_meanwhile(transaction: Transaction, study: StoredStudy, plan: Plan, fresh: list[Trial]) -> bool:
    """Only duplicates outdate a plan. Demanding an unchanged study would starve the asks of a busy one."""
    changed, _ = transaction.changed_trials(study, plan.revision, limit=study.revision)
    taken = {_point(trial) for trial in changed if trial.state is not State.CANCELLED}
    return bool(taken) and any(_point(trial) in taken for trial in fresh)


def _point(trial: Trial) -> frozenset[object]:
    return frozenset((name, identity(value)) for name, value in trial.params.items())
