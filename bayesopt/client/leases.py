"""A worker's side of leases."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from bayesopt.errors import Error

if TYPE_CHECKING:
    from bayesopt.client.study import Study

_LONGEST_PAUSE = 10.0  # seconds; a lease may be set or shortened while a worker runs


@contextmanager
def keeping_alive(study: "Study", numbers: set[int]) -> Iterator[None]:
    """Renews the lease of every trial in the set, as the set changes, until the block ends."""
    done = threading.Event()

    def renew(lease: float | None) -> None:
        while not done.wait(min((lease or 3 * _LONGEST_PAUSE) / 3, _LONGEST_PAUSE)):
            with suppress(Error, ValueError):  # the worker's next call will report it, unless it has closed the channel
                lease = study.definition.lease
                for number in list(numbers) if lease else ():
                    study.heartbeat(number)

    threading.Thread(target=renew, args=[study.definition.lease], name="heartbeat", daemon=True).start()
    try:
        yield
    finally:
        done.set()


def waited_for_others(study: "Study", own: set[int]) -> bool:
    """After an ask found nothing left: pause if others' leased trials may yet free some, and say if so."""
    summary = study.summary()
    lease = summary.definition.lease
    if lease is None:
        return False
    if any(trial.number not in own for trial in study.trials("running")):
        time.sleep(min(lease / 4, 1))
        return True
    has_just_expired = bool(study.trials("queued"))
    return has_just_expired and summary.definition.budget_left(study.summary().spent) > 0
