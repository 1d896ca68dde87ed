"""What every use case works with."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.service import jobs, leases
from bayesopt.service.access import Caller
from bayesopt.service.histories import Histories
from bayesopt.service.scheduler import Scheduler
from bayesopt.space.values import as_label
from bayesopt.storage import Receipt, Store, StoredStudy, Transaction
from bayesopt.storage.rows import time_of
from bayesopt.study import Role
from bayesopt.v1 import study_pb2
from bayesopt.wire.study import ROLE_NUMBERS, STUDY_FIELDS, timestamp

Outcome = TypeVar("Outcome")


class Write(Protocol):
    """Any request that changes something."""

    @property
    def request_id(self) -> str: ...

    def SerializeToString(self, *, deterministic: bool = ...) -> bytes: ...  # noqa: N802


@dataclass(frozen=True)
class Context:
    store: Store
    histories: Histories
    scheduler: Scheduler
    dashboard: str
    caller: Caller

    def once(
        self,
        transaction: Transaction,
        request: Write,
        apply: Callable[[], Outcome],
        remember: Callable[[Outcome], Any] = lambda outcome: outcome,
        recall: Callable[[Any], Outcome] = lambda remembered: remembered,
    ) -> Outcome:
        """Apply a write, unless it is a retry: then answer from what its receipt remembers."""
        if not request.request_id:
            return apply()
        with about("request_id"):
            key = f"{self.caller.user}/{as_label(request.request_id)}"
        body = type(request).__name__.encode() + request.SerializeToString(deterministic=True)
        digest = hashlib.blake2b(body, digest_size=16).hexdigest()
        if receipt := transaction.receipt(key):
            if receipt.digest != digest:
                raise InvalidArgument(f"request_id {shown(request.request_id)} was already used for another request")
            return recall(receipt.outcome)
        outcome = apply()
        transaction.keep_receipt(key, Receipt(digest, remember(outcome)))
        return outcome

    def message(self, study: StoredStudy, role: Role) -> study_pb2.Study:
        return study_pb2.Study(
            role=ROLE_NUMBERS[role],
            definition=study_pb2.Definition.FromString(study.declared),
            create_time=timestamp(time_of(study.created)),
            update_time=timestamp(time_of(study.updated)),
            url=self.dashboard and f"{self.dashboard}/#/{study.id}",
            tags=study.tags,
            **{name: getattr(study, name) for name in STUDY_FIELDS},
        )


@dataclass(frozen=True)
class InStudy(Context):
    """The context of a call that names a study, once the caller has been allowed in."""

    study: StoredStudy  # as it was when the call arrived
    role: Role

    @contextmanager
    def reading(self) -> Iterator[tuple[Transaction, StoredStudy]]:
        """No timer watches the leases. Whoever looks at a study first expires its overdue trials."""
        with self.store.read() as transaction:
            study = transaction.study(self.study.id)
            if not transaction.overdue(study):
                yield transaction, study
                return
        with self.store.write(who="lease") as transaction:
            leases.expire(transaction, transaction.study(study.id))
        with self.store.read() as transaction:
            yield transaction, transaction.study(study.id)

    @contextmanager
    def writing(self) -> Iterator[tuple[Transaction, StoredStudy]]:
        with self.store.write(self.caller.who) as transaction:
            yield transaction, transaction.study(self.study.id)

    def current(self) -> StoredStudy:
        with self.reading() as (_, study):
            return study

    def analysis(self, question: Callable[..., Outcome], *arguments: Any) -> Outcome:
        """question(history, *arguments), wherever models are fitted."""
        answer: Outcome = self.scheduler.run(jobs.analyse, self.study.id, question, *arguments)
        return answer
