"""The statements on the path of an ask or a tell. Building one costs more than running it, so they are built once.

In an update, SQLAlchemy takes a parameter that is named like a column for that column's new value. So there, the
parameters that choose the row start with an underscore.
"""

from sqlalchemy import Double, and_, bindparam, func, insert, select, update

from bayesopt.storage.tables import events, receipts, studies, trials
from bayesopt.study import State

# Studies
STUDY = select(studies).where(studies.c.id == bindparam("study"))
STUDY_TO_WRITE = STUDY.with_for_update(key_share=True)  # FOR NO KEY UPDATE, which lets its trials be inserted
UPDATE_STUDY = update(studies).where(studies.c.key == bindparam("_key"))

# Trials. Those beyond the study's count belong to a draft.
_TRIAL_COUNT = select(studies.c.trial_count).where(studies.c.key == bindparam("study")).scalar_subquery()
_IS_PUBLISHED = and_(trials.c.study == bindparam("study"), trials.c.number <= _TRIAL_COUNT)
_PUBLISHED = select(trials).where(_IS_PUBLISHED)
WITH_DRAFTS = select(trials).where(trials.c.study == bindparam("study"))  # for queries that are bounded otherwise
TRIAL = _PUBLISHED.where(trials.c.number == bindparam("number"))
PAGE = _PUBLISHED.where(trials.c.number > bindparam("after")).order_by(trials.c.number).limit(bindparam("limit"))
CHANGED = (
    WITH_DRAFTS.where(trials.c.revision.between(bindparam("first"), bindparam("last")))
    .order_by(trials.c.revision)
    .limit(bindparam("limit"))
)

# Trials by state. Their numbers come from a subquery, or SQLite would pass over the index and read the whole study.
NUMBERS = select(trials.c.number).where(_IS_PUBLISHED).correlate(None)
_NEXT_IN_STATE = (
    NUMBERS.where(trials.c.state == bindparam("state"), trials.c.number > bindparam("after"))
    .order_by(trials.c.number)
    .limit(bindparam("limit"))
)
PAGE_IN_STATE = WITH_DRAFTS.where(trials.c.number.in_(_NEXT_IN_STATE)).order_by(trials.c.number)
_IS_RUNNING = trials.c.number.in_(NUMBERS.where(trials.c.state == State.RUNNING.value))
_RUNNING = WITH_DRAFTS.where(_IS_RUNNING).order_by(trials.c.number)
OVERDUE = _RUNNING.where(trials.c.deadline < bindparam("now"))
RUNNING_FOR_KEY = _RUNNING.where(trials.c.key == bindparam("key"))

# Writing trials
INSERT_TRIAL = insert(trials)
INSERT_EVENT = insert(events)
UPDATE_TRIAL = update(trials).where(trials.c.study == bindparam("_study"), trials.c.number == bindparam("_number"))
_LEASE = func.coalesce(bindparam("_study_lease", type_=Double), trials.c.lease)
RENEW_LEASE = UPDATE_TRIAL.values(deadline=bindparam("_now", type_=Double) + _LEASE).where(_LEASE.is_not(None))

# Receipts
RECEIPT = select(receipts.c.digest, receipts.c.outcome).where(receipts.c.request_id == bindparam("request_id"))
INSERT_RECEIPT = insert(receipts)
