"""Handing out trials: plan outside any transaction, then write briefly."""

import logging
from dataclasses import replace
from functools import partial

from bayesopt import limits
from bayesopt.errors import Conflict, Exhausted, InvalidArgument, about, shown
from bayesopt.optimizer import Wanted
from bayesopt.service import presence
from bayesopt.service.context import InStudy
from bayesopt.service.feasibility import fixed_values
from bayesopt.service.jobs import Plan
from bayesopt.space.values import as_integer, as_label, identity, require_known
from bayesopt.storage import Change, StoredStudy, Transaction
from bayesopt.study import Origin, State, Trial
from bayesopt.v1 import service_pb2 as pb
from bayesopt.wire.study import trial_message

log = logging.getLogger(__name__)


class _Outdated(Exception):
    """The study changed in a way that the plan cannot survive."""


def ask(context: InStudy, request: pb.AskRequest) -> pb.AskResponse:
    if request.HasField("lease"):
        replace(context.study.definition, lease=request.lease)  # refuses what a study's lease could not be
    if request.HasField("repeat"):
        return pb.AskResponse(trials=[trial_message(_control(context, request))])
    study = context.current()
    while True:
        wanted = _wanted(request, study)
        try:
            trials = _plan_and_commit(context, request, study, wanted)
            break
        except _Outdated:
            study = context.current()
    for trial in trials:
        if trial.origin is Origin.FALLBACK:
            log.warning("study %s, trial %d: %s", shown(study.name), trial.number, trial.reason)
    return pb.AskResponse(trials=map(trial_message, trials))


def _plan_and_commit(context: InStudy, request: pb.AskRequest, study: StoredStudy, wanted: Wanted) -> list[Trial]:
    """Take this ask's share of the plan, and leave the rest for the asks that wait behind it."""
    with context.scheduler.queued(study, wanted.count) as queue, context.store.turn(study):
        plan = context.scheduler.plan(queue, study, wanted, context.caller.user)
        presence.require_caller()  # or its trials would hold the budget, and nobody would run them
        shared = queue.plan
        queue.plan = None  # so that a plan whose commit fails is not used again
        trials, used = _commit(context, request, wanted, plan)
        if shared:
            queue.plan = replace(shared, suggestions=shared.suggestions[used:])
        return trials


def _control(context: InStudy, request: pb.AskRequest) -> Trial:
    """Hand out the settings of a completed trial again, so that a loop can tell an outage from bad settings."""
    if request.count > 1 or request.fixed or request.same or request.key:
        raise InvalidArgument("repeat: names one trial's settings, so leave count, fixed, same and key out")

    def hand_out(transaction: Transaction, study: StoredStudy) -> int:
        original = transaction.trial(study, request.repeat)
        if original.state is not State.COMPLETED:
            raise Conflict(f"trial {original.number} is {original.state}; a control repeats a completed trial")
        control = Trial(
            study.trial_count + 1,
            State.RUNNING,
            original.params,
            origin=Origin.ADDED,
            reason=f"a control, which repeats trial {original.number}",
            excluded=True,  # so that checking for an outage changes no suggestion
        )
        transaction.save(study, [Change(None, control)])
        if request.lease:
            transaction.grant_lease(study, [control], request.lease)
        return control.number

    return context.create_trial_once(request, hand_out)


def _wanted(request: pb.AskRequest, study: StoredStudy) -> Wanted:
    space = study.definition.space
    with about("count"):
        count = as_integer(request.count, 1, limits.BATCH) if request.HasField("count") else 1
    if request.key:
        with about("key"):
            as_label(request.key)
            if count > 1:
                raise InvalidArgument("names one trial, so count must be 1")
    if not request.fixed and not request.same:
        return Wanted(count)
    with about("same"):
        require_known(request.same, space, "parameter")
    fixed = fixed_values(study.definition, request.fixed)
    same = tuple(name for name in dict.fromkeys(request.same) if name not in fixed)
    return Wanted(count, fixed, same)


def _commit(context: InStudy, request: pb.AskRequest, wanted: Wanted, plan: Plan) -> tuple[list[Trial], int]:
    """The trials, and how many of the plan's suggestions they used: none, if they were handed out before."""
    started: list[Trial] = []

    def hand_out(transaction: Transaction, study: StoredStudy) -> list[Trial]:
        running = transaction.running_for(study, request.key) if request.key else None
        if running:
            transaction.renew(study, running)
            return [running]
        changes = _starts(transaction, study, wanted, plan)
        if request.key:
            changes = [Change(change.old, replace(change.new, key=request.key)) for change in changes]
        started.extend(transaction.save(study, changes, optimizer_state=plan.optimizer_state.to_json()))
        if request.lease:
            transaction.grant_lease(study, started, request.lease)
        return started

    with context.writing() as (transaction, study):
        context.require_access(transaction)
        trials = context.once(
            transaction,
            request,
            partial(hand_out, transaction, study),
            remember=lambda trials: [trial.number for trial in trials],
            recall=lambda numbers: [transaction.trial(study, number) for number in numbers],
        )
    return trials, len(started)


def _starts(transaction: Transaction, study: StoredStudy, wanted: Wanted, plan: Plan) -> list[Change]:
    """The changes that start the planned trials, if the study as it is now still allows them."""
    count = int(min(wanted.count, study.budget_left))
    if count == 0:
        raise Exhausted(f"study {shown(study.name)} has used its budget of {study.definition.budget} trials")
    suggestions = plan.suggestions[:count]
    if study.defined_at > plan.revision or (len(suggestions) < count and not plan.is_all_there_is):
        raise _Outdated
    if not suggestions:
        raise Exhausted(_why_none_is_left(study, wanted, plan))
    queued = [transaction.trial(study, each.queued) for each in suggestions if each.queued]
    new_points = [each for each in suggestions if not each.queued]
    fresh = [
        Trial(number, State.RUNNING, each.params, origin=each.origin, reason=each.reason, expected=each.expected)
        for number, each in enumerate(new_points, study.trial_count + 1)
    ]
    if any(trial.state is not State.QUEUED for trial in queued) or _taken_meanwhile(transaction, study, plan, fresh):
        raise _Outdated
    return [Change(trial, trial.entering(State.RUNNING)) for trial in queued] + [Change(None, trial) for trial in fresh]


def _why_none_is_left(study: StoredStudy, wanted: Wanted, plan: Plan) -> str:
    which = f"study {shown(study.name)}"
    if wanted.fixed:
        which += " with these fixed values"
    if plan.has_given_up:
        return (
            f"found no untried point of {which} that meets the constraints. There are too many points to check them "
            "all, so some may be left; enqueue any that you know"
        )
    kind = "candidate" if study.definition.candidate_count else "point"
    return f"every {kind} of {which} has been tried or is running"


def _taken_meanwhile(transaction: Transaction, study: StoredStudy, plan: Plan, fresh: list[Trial]) -> bool:
    """Whether one of these points has been taken since the plan was made.

    Other changes are ignored, since demanding an unchanged study would starve the asks of a busy one.
    """
    changed, _ = transaction.changed_trials(study, plan.revision, limit=study.revision)
    taken = {_point(trial) for trial in changed if trial.skipped or trial.state not in (State.CANCELLED, State.EXPIRED)}
    return bool(taken) and any(_point(trial) in taken for trial in fresh)


def _point(trial: Trial) -> frozenset[object]:
    return frozenset((name, identity(value)) for name, value in trial.params.items())
