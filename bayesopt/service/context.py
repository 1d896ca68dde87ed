"""What every use case works with."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from bayesopt import limits
from bayesopt.errors import InvalidArgument, shown
from bayesopt.service.histories import Histories
from bayesopt.service.scheduler import Scheduler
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

    def study(self, name_or_id: str) -> StoredStudy:
        with self.store.read() as transaction:
            return transaction.study(name_or_id)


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
    if len(request_id) > limits.NAME_LENGTH or not request_id.isprintable():
        raise InvalidArgument(f"request_id must be at most {limits.NAME_LENGTH} printable characters")
    body = type(request).__name__.encode() + request.SerializeToString(deterministic=True)
    digest = hashlib.blake2b(body, digest_size=16).hexdigest()
    if receipt := transaction.receipt(request_id):
        if receipt.digest != digest:
            raise InvalidArgument(f"request_id {shown(request_id)} was already used for another request")
        return recall(receipt.outcome)
    outcome = apply()
    transaction.keep_receipt(request_id, Receipt(digest, remember(outcome)))
    return outcome
