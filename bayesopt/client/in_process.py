"""The service in the caller's own process."""

import os

from google.protobuf.message import Message

from bayesopt.client.forks import ForkGate
from bayesopt.service import Service
from bayesopt.service.access import Caller
from bayesopt.storage import Store
from bayesopt.study.access import ADMIN
from bayesopt.v1 import service_pb2 as pb

_LONGEST_WAIT = 0.5  # seconds for which a call may wait for events, and so hold up a fork; a watcher then calls again
# Made after the imports. The latest hook runs first at a fork, and those of storage would block the calls in progress.
_gate = ForkGate()


class InProcess:
    """Whoever can open the database can do anything with it, and so is its administrator."""

    def __init__(self, address: str) -> None:
        with _gate.no_fork():
            self._service = Service(Store(address))
        self._caller = Caller(ADMIN, who=os.environ.get("USER") or os.environ.get("USERNAME") or ADMIN)

    def call(self, request: Message) -> Message:
        if isinstance(request, pb.ListEventsRequest):
            request.wait = min(request.wait, _LONGEST_WAIT)
        with _gate.no_fork():
            return self._service.call(request, self._caller)

    def close(self) -> None:
        with _gate.no_fork():
            self._service.close()
