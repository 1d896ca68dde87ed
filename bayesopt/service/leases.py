"""Expiring trials whose leases have run out, and queueing their points again as retries."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from bayesopt.storage import Change, StoredStudy, Transaction
from bayesopt.study import Origin, State, Trial


def expire(transaction: Transaction, study: StoredStudy) -> None:
    overdue = transaction.overdue(study)
    expired = [Change(trial, trial.entering(State.EXPIRED)) for trial in overdue]
    transaction.save(study, expired + retries(study, overdue))


def revive(transaction: Transaction, study: StoredStudy, trial: Trial) -> Trial:
    """Let an expired trial run again. Its worker was only cut off, as when the server was down or a laptop slept."""
    running = Change(trial, replace(trial, state=State.RUNNING))
    return transaction.save(study, [running, *needless_retries(transaction, study, [trial])])[0]


def retries(study: StoredStudy, lost: list[Trial]) -> list[Change]:
    """Queue the points again. A retry gets no retry: if a point is lost twice, it may be what kills the worker."""
    retried = [trial for trial in lost if trial.origin not in (Origin.RETRY, Origin.ADDED) and not trial.outside]
    return [
        Change(None, Trial(number, State.QUEUED, trial.params, origin=Origin.RETRY))
        for number, trial in enumerate(retried, study.trial_count + 1)
    ]


def needless_retries(
    transaction: Transaction, study: StoredStudy, found: Sequence[Trial], spared: Collection[int] = ()
) -> list[Change]:
    """Cancel the queued retries of trials that were not lost after all, except those with a `spared` number."""
    if not found:
        return []
    points = [trial.params for trial in found]
    return [
        Change(queued, queued.entering(State.CANCELLED))
        for queued in transaction.every_trial(study, State.QUEUED)
        if queued.origin is Origin.RETRY and queued.params in points and queued.number not in spared
    ]
