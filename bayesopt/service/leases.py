"""Trials that were lost, and their points' second chance."""

from bayesopt.storage import Change, StoredStudy, Transaction
from bayesopt.study import Origin, State, Trial


def expire(transaction: Transaction, study: StoredStudy) -> None:
    overdue = transaction.overdue(study)
    expired = [Change(trial, trial.entering(State.EXPIRED)) for trial in overdue]
    transaction.save(study, expired + retries(study, overdue))


def retries(study: StoredStudy, lost: list[Trial]) -> list[Change]:
    """Only one for each point: if it is lost twice, the point itself may be what kills the worker."""
    owed = [trial for trial in lost if trial.origin is not Origin.RETRY and not trial.outside]
    return [
        Change(None, Trial(number, State.QUEUED, trial.params, origin=Origin.RETRY))
        for number, trial in enumerate(owed, study.trial_count + 1)
    ]


def needless_retries(transaction: Transaction, study: StoredStudy, late: Trial) -> list[Change]:
    """An expired trial has ended after all, so its point need not be run again."""
    queued = transaction.every_trial(study, State.QUEUED)
    twins = [trial for trial in queued if trial.origin is Origin.RETRY and trial.params == late.params]
    return [Change(trial, trial.entering(State.CANCELLED)) for trial in twins[:1]]
