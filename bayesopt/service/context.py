"""What every use case works with."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.service import leases
from bayesopt.service.histories import Histories
from bayesopt.service.scheduler import Scheduler
from bayesopt.space.values import as_label
from bayesopt.storage import Receipt, Store, StoredStudy, Transaction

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
    who: str

    def study(self, name_or_id: str) -> StoredStudy:
        with self.reading(name_or_id) as (_, study):
            return study

    @contextmanager
    def reading(self, name_or_id: str) -> Iterator[tuple[Transaction, StoredStudy]]:
        """No timer watches the leases. Whoever looks at a study first expires its overdue trials."""
        with self.store.read() as transaction:
            study = transaction.study(name_or_id)
            if not transaction.overdue(study):
                yield transaction, study
                return
        with self.store.write(who="lease") as transaction:
            leases.expire(transaction, transaction.study(study.id))
        with self.store.read() as transaction:
            yield transaction, transaction.study(study.id)

    @contextmanager
    def writing(self, name_or_id: str) -> Iterator[tuple[Transaction, StoredStudy]]:
        with self.store.write(self.who) as transaction:
            yield transaction, transaction.study(name_or_id)


def once(
    transaction: Transaction,
    request: Write,
    apply: Callable[[], Outcome],
    remember: Callable[[Outcome], Any] = lambda outcome: outcome,
    recall: Callable[[Any], Outcome] = lambda remembered: remembered,
) -> Outcome:
    """Apply a write, unless it is a retry: then answer from what its receipt remembers."""
    request_id = request.request_id
    if not request_id:
        return apply()
    with about("request_id"):
        as_label(request_id)
    body = type(request).__name__.encode() + request.SerializeToString(deterministic=True)
    digest = hashlib.blake2b(body, digest_size=16).hexdigest()
    if receipt := transaction.receipt(request_id):
        if receipt.digest != digest:
            raise InvalidArgument(f"request_id {shown(request_id)} was already used for another request")
        return recall(receipt.outcome)
    outcome = apply()
    transaction.keep_receipt(request_id, Receipt(digest, remember(outcome)))
    return outcome
