"""Renewing the leases of a loop's trials, and waiting for those of other loops."""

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

_LONGEST_INTERVAL = 10.0  # seconds; a lease may be set or shortened while a worker runs
_BEATS_PER_LEASE = 3  # so that one may be lost
_POLL_SECONDS = 0.5  # between looks at other workers' trials


class HeldTrials:
    """The trials that a loop has been handed and has not settled."""

    def __init__(self, study: TrialCalls) -> None:
        self._study = study
        self._interval = _heartbeat_interval(study)
        self._stand_in = StandIn(_ForStandIn(study))
        self._stand_in_since = time.time()
        self._done = threading.Event()
        self._replacing = threading.Lock()  # so that no stand-in is left behind by `close`
        self.numbers: frozenset[int] = frozenset()

    def add(self, numbers: Iterable[int]) -> None:
        self.numbers = self.numbers.union(numbers)
        self._update_stand_in()

    def remove(self, number: int) -> None:
        self.numbers -= {number}
        self._update_stand_in()

    def renew_until_closed(self) -> None:
        while not self._done.wait(self._interval):
            with suppress(Error, ValueError):  # the loop's next call reports an Error; a ValueError is a closed channel
                self._interval = _heartbeat_interval(self._study)
                for number in self.numbers:
                    self._study.heartbeat(number)
                if time.time() - self._stand_in_since > credentials.RENEWAL_SECONDS:
                    self._replace_stand_in()
            self._update_stand_in()

    def close(self) -> None:
        with self._replacing:
            self._done.set()
            self._stand_in.close()

    def _replace_stand_in(self) -> None:
        """Start a new one before the old one's token expires."""
        successor = StandIn(_ForStandIn(self._study))
        with self._replacing:
            self._stand_in.close()
            self._stand_in = successor
            self._stand_in_since = time.time()
            if self._done.is_set():
                successor.close()

    def _update_stand_in(self) -> None:
        self._stand_in.update(lambda: (self.numbers, self._interval))


class _ForStandIn:
    """Unpickles as the study. The pickle goes only through a pipe, to a child that has this process's environment."""

    def __init__(self, study: TrialCalls) -> None:
        self._study = study

    def __reduce__(self) -> tuple[Any, ...]:
        connection = self._study._connection
        if not connection.is_server:  # a database has nothing like a worker's token
            pickled = replace(connection.for_pickle(), address=connection.address)  # password and all
        elif connection.has_token_of_environment:
            pickled = connection.for_pickle()  # or every loop would leave a token behind
        else:
            pickled = connection.for_pickle(connection.worker_token(self._study.opened))
        return type(self._study), (pickled, self._study.opened)


@contextmanager
def keeping_alive(study: TrialCalls) -> Iterator[HeldTrials]:
    """Renews the lease of every trial held, until the block ends."""
    with closing(HeldTrials(study)) as held:
        threading.Thread(target=held.renew_until_closed, name="heartbeat", daemon=True).start()
        yield held


def wait_for_freed_trials(study: TrialCalls) -> bool:
    """For when an ask finds nothing left: other workers' leases may yet run out. Returns whether to ask again."""
    before = study.summary()
    lease = before.definition.lease
    if lease is None:
        _wait_for_renewals(study)
    elif study.trials("running", limit=1):
        time.sleep(min(lease / 4, _POLL_SECONDS))
        return True
    after = study.summary()
    has_freed_some = after.spent < before.spent or bool(study.trials("queued", limit=1))
    return has_freed_some and after.definition.budget_left(after.spent) > 0


def _wait_for_renewals(study: TrialCalls) -> None:
    """Wait until each leased trial is renewed, which shows that its loop lives, or else has ended."""
    lease_ends: dict[int, datetime] = {}
    for trial in study.trials("running"):
        end = worker_calls.lease_end(study, trial.number)
        if end is not None:
            lease_ends[trial.number] = end
    for number, end in lease_ends.items():
        while worker_calls.lease_end(study, number) == end:
            time.sleep(_POLL_SECONDS)


def _heartbeat_interval(study: TrialCalls) -> float:
    lease = study.definition.lease or worker_calls.OWN_LEASE
    return min(lease / _BEATS_PER_LEASE, _LONGEST_INTERVAL)
