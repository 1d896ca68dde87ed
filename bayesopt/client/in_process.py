"""The service in the caller's own process."""

import os

from google.protobuf.message import Message

from bayesopt.client.forks import ForkGate, shorten_wait
from bayesopt.service import Service
from bayesopt.service.access import Caller
from bayesopt.storage import Store
from bayesopt.study.access import ADMIN

# Made after the imports. The latest hook runs first at a fork, and those of storage would block the calls in progress.
_gate = ForkGate()


class InProcess:
    """Whoever can open the database can do anything with it, and so is its administrator."""

    def __init__(self, address: str) -> None:
        with _gate.no_fork():
            self._service = Service(Store(address))
        self._caller = Caller(ADMIN, who=os.environ.get("USER") or os.environ.get("USERNAME") or ADMIN)

    def call(self, request: Message) -> Message:
        shorten_wait(request)
        with _gate.no_fork():
            return self._service.call(request, self._caller)

    def close(self) -> None:
        with _gate.no_fork():
            self._service.close()
