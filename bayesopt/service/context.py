"""What every use case works with."""

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol, TypeVar

from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.service import access, jobs, leases, presence
from bayesopt.service.access import Caller, Need
from bayesopt.service.histories import Histories
from bayesopt.service.scheduler import Scheduler
from bayesopt.service.work import Pool, Ticket
from bayesopt.space.values import as_label
from bayesopt.storage import Draft, Receipt, Store, StoredStudy, Transaction
from bayesopt.storage.rows import time_of
from bayesopt.study import Role, Trial
from bayesopt.v1 import study_pb2
from bayesopt.wire.study import ROLE_NUMBERS, STUDY_FIELDS, timestamp

Outcome = TypeVar("Outcome")
_CLAIM_POLL_SECONDS = 0.02  # at which a writer looks whether a draft has ended


class Write(Protocol):
    """Any request that changes something."""

    @property
    def request_id(self) -> str: ...

    def SerializeToString(self, *, deterministic: bool = ...) -> bytes: ...  # noqa: N802


@dataclass(frozen=True)
class Context:
    """The context of one call."""

    store: Store
    histories: Histories
    scheduler: Scheduler
    dashboard: str  # its URL, if there is one
    caller: Caller
    _digests: dict[int, str] = field(default_factory=dict, init=False)  # by the request's identity

    def once(
        self,
        transaction: Transaction,
        request: Write,
        apply: Callable[[], Outcome],
        remember: Callable[[Outcome], Any] = lambda outcome: outcome,
        recall: Callable[[Any], Outcome] = lambda remembered: remembered,
    ) -> Outcome:
        """Apply a write and store a receipt for it. On a retry, answer from that receipt instead.

        A receipt holds JSON. If the outcome is something else, `remember` converts it and `recall` converts it back.
        """
        if not request.request_id:
            return apply()
        if receipt := self._stored_receipt(transaction, request):
            return recall(receipt.outcome)
        outcome = apply()
        transaction.keep_receipt(self._key(request), Receipt(self._digest(request), remember(outcome)))
        return outcome

    def commit_once(self, request: Write, apply: Callable[[Transaction], Outcome], alone: bool = False) -> Outcome:
        """`once`, in a transaction of its own."""
        with self.store.write(self.caller.who, alone) as transaction:
            return self.once(transaction, request, partial(apply, transaction))

    def receipt(self, request: Write) -> Receipt | None:
        """That of an earlier attempt, if this is a retry.

        A large write calls this before it takes the write lock, which also caches the request's digest.
        """
        if not request.request_id:
            return None
        self._digest(request)
        with self.store.read() as transaction:
            return self._stored_receipt(transaction, request)

    @contextmanager
    def drafting(self, study_id: str) -> Iterator[Draft]:
        """Claim the study for a write that may be large, once no other draft holds it."""
        draft = Draft.claim(self.store, study_id, self.caller.who)
        while draft is None:
            self._wait_for_draft(study_id)
            draft = Draft.claim(self.store, study_id, self.caller.who)
        with draft:
            yield draft

    def _wait_for_draft(self, study_id: str) -> None:
        while True:
            with self.store.read() as transaction:
                if not transaction.is_claimed(transaction.study(study_id)):
                    return
            presence.require_caller()
            time.sleep(_CLAIM_POLL_SECONDS)

    def _stored_receipt(self, transaction: Transaction, request: Write) -> Receipt | None:
        receipt = transaction.receipt(self._key(request))
        if receipt and receipt.digest != self._digest(request):
            raise InvalidArgument(f"request_id {shown(request.request_id)} was already used for another request")
        return receipt

    def _key(self, request: Write) -> str:
        with about("request_id"):
            return f"{self.caller.user}/{as_label(request.request_id)}"

    def _digest(self, request: Write) -> str:
        if id(request) not in self._digests:
            digest = hashlib.blake2b(type(request).__name__.encode(), digest_size=16)
            digest.update(request.SerializeToString(deterministic=True))
            self._digests[id(request)] = digest.hexdigest()
        return self._digests[id(request)]

    def message(self, study: StoredStudy, role: Role) -> study_pb2.Study:
        return study_pb2.Study(
            role=ROLE_NUMBERS[role],
            definition=study_pb2.Definition.FromString(study.declared),
            create_time=timestamp(time_of(study.created)),
            update_time=timestamp(time_of(study.updated)),
            url=f"{self.dashboard}/#/{study.id}" if self.dashboard else "",
            tags=study.tags,
            **{name: getattr(study, name) for name in STUDY_FIELDS},
        )


@dataclass(frozen=True)
class InStudy(Context):
    """The context of a call that names a study, once the caller has been allowed in."""

    study: StoredStudy  # as it was when the call arrived
    role: Role
    need: Need

    @contextmanager
    def reading(self) -> Iterator[tuple[Transaction, StoredStudy]]:
        """A snapshot of the study. No timer watches the leases, so this first expires any overdue trials."""
        with self.store.read() as transaction:
            study = transaction.study(self.study.id)
            if study.claim or not transaction.overdue(study):
                yield transaction, study
                return
        with self.store.write(who="lease") as transaction:
            study = transaction.study(study.id)
            if not study.claim:
                leases.expire(transaction, study)
        with self.store.read() as transaction:
            yield transaction, transaction.study(study.id)

    @contextmanager
    def writing(self, alone: bool = False) -> Iterator[tuple[Transaction, StoredStudy]]:
        """A write to the study, once no draft holds it."""
        _ = self.study.definition  # a large one is slow to parse, so have it cached before taking the lock
        while True:
            with self.store.write(self.caller.who, alone) as transaction:
                study = transaction.study(self.study.id)
                if not study.claim:
                    yield transaction, study
                    return
                is_abandoned = not transaction.is_claimed(study)
            if is_abandoned:
                with self.drafting(study.id):  # claiming the study discards what the dead draft left
                    pass
            self._wait_for_draft(study.id)

    def change_once(
        self, request: Write, apply: Callable[[Transaction, StoredStudy], Outcome], alone: bool = False
    ) -> Outcome:
        """`once`, within `writing`."""
        with self.writing(alone) as (transaction, study):
            return self.once(transaction, request, partial(apply, transaction, study))

    def create_trial_once(self, request: Write, create: Callable[[Transaction, StoredStudy], int]) -> Trial:
        """`change_once` for a write that makes a trial and returns its number. Returns the trial as it is stored."""
        with self.writing() as (transaction, study):
            number = self.once(transaction, request, partial(create, transaction, study))
            return transaction.trial(study, number)

    def require_access(self, transaction: Transaction) -> None:
        """Check again after a wait, during which the token may have been revoked or the share ended."""
        access.require_token(transaction, self.caller)
        access.require_study(transaction, self.caller, self.study.id, self.need)

    def current(self) -> StoredStudy:
        with self.reading() as (_, study):
            return study

    def run(self, pool: Pool, job: Callable[..., Outcome], *arguments: Any) -> Outcome:
        """Call `job(histories, study_id, *arguments)` in a worker, or here if there are none."""
        return self.scheduler.run(Ticket(self.caller.user, pool, self.study.id), job, self.study.id, *arguments)

    def analysis(self, question: Callable[..., Outcome], *arguments: Any) -> Outcome:
        """Call `question(history, *arguments)` in the same way."""
        answer: Outcome = self.run(Pool.ANALYSIS, jobs.analyse, question, *arguments)
        return answer
