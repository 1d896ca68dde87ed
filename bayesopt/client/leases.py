"""A worker's side of leases."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

from bayesopt.client import credentials, worker_calls
from bayesopt.client.stand_in import StandIn
from bayesopt.client.trial_calls import TrialCalls
from bayesopt.errors import Error

_LONGEST_PAUSE = 10.0  # seconds; a lease may be set or shortened while a worker runs
_BEATS_PER_LEASE = 3  # so that one may be lost
_POLL_SECONDS = 0.5  # between looks at other workers' trials


class Held:
    """The trials that a loop has been handed and has not settled."""

    def __init__(self, study: TrialCalls) -> None:
        self._study = study
        self._pause = _pause(study)
        self._stand_in = StandIn(_ForStandIn(study))
        self._stand_in_since = time.time()
        self._done = threading.Event()
        self._replacing = threading.Lock()  # so that no stand-in is left behind by `close`
        self.numbers: frozenset[int] = frozenset()

    def add(self, numbers: Iterable[int]) -> None:
        self.numbers = self.numbers.union(numbers)
        self._brief_stand_in()

    def remove(self, number: int) -> None:
        self.numbers -= {number}
        self._brief_stand_in()

    def renew_until_closed(self) -> None:
        while not self._done.wait(self._pause):
            with suppress(Error, ValueError):  # the worker's next call will report it, unless it has closed the channel
                self._pause = _pause(self._study)
                for number in self.numbers:
                    self._study.heartbeat(number)
                if time.time() - self._stand_in_since > credentials.RENEWAL_SECONDS:
                    self._replace_stand_in()
            self._brief_stand_in()

    def close(self) -> None:
        with self._replacing:
            self._done.set()
            self._stand_in.close()

    def _replace_stand_in(self) -> None:
        """Before its token expires."""
        successor = StandIn(_ForStandIn(self._study))
        with self._replacing:
            self._stand_in.close()
            self._stand_in = successor
            self._stand_in_since = time.time()
            if self._done.is_set():
                successor.close()

    def _brief_stand_in(self) -> None:
        self._stand_in.brief(lambda: (self.numbers, self._pause))


class _ForStandIn:
    """Unpickles as the study. The pickle goes only through a pipe, to a child that has this process's environment."""

    def __init__(self, study: TrialCalls) -> None:
        self._study = study

    def __reduce__(self) -> tuple[Any, ...]:
        connection = self._study._connection
        if not connection.is_server:
            parcel = replace(connection.parcel(), address=connection.address)  # a database has no lesser login
        elif connection.has_token_of_environment:
            parcel = connection.parcel()  # or every loop would leave a token behind
        else:
            parcel = connection.parcel(connection.worker_token(self._study.opened))
        return type(self._study), (parcel, self._study.opened)


@contextmanager
def keeping_alive(study: TrialCalls) -> Iterator[Held]:
    """Renews the lease of every trial held, until the block ends."""
    with closing(Held(study)) as held:
        threading.Thread(target=held.renew_until_closed, name="heartbeat", daemon=True).start()
        yield held


def waited_for_others(study: TrialCalls) -> bool:
    """After an ask found nothing left: wait while others' leased trials may yet free some, and say if any may have."""
    before = study.summary()
    lease = before.definition.lease
    if lease is None:
        _wait_for_signs_of_life(study)
    elif study.trials("running", limit=1):
        time.sleep(min(lease / 4, _POLL_SECONDS))
        return True
    after = study.summary()
    has_freed_some = after.spent < before.spent or bool(study.trials("queued", limit=1))
    return has_freed_some and after.definition.budget_left(after.spent) > 0


def _wait_for_signs_of_life(study: TrialCalls) -> None:
    """Until each trial with a lease of its own has been renewed or has ended, and so is not a dead loop's."""
    silent: dict[int, datetime] = {}
    for trial in study.trials("running"):
        end = worker_calls.lease_end(study, trial.number)
        if end is not None:
            silent[trial.number] = end
    for number, end in silent.items():
        while worker_calls.lease_end(study, number) == end:
            time.sleep(_POLL_SECONDS)


def _pause(study: TrialCalls) -> float:
    lease = study.definition.lease or worker_calls.OWN_LEASE
    return min(lease / _BEATS_PER_LEASE, _LONGEST_PAUSE)
