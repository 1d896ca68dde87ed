"""The service in the caller's own process."""

import os

from google.protobuf.message import Message

from bayesopt.service import Service
from bayesopt.service.access import Caller
from bayesopt.storage import Store
from bayesopt.study.access import ADMIN


class InProcess:
    """Whoever can open the database can do anything with it, and so is its administrator."""

    def __init__(self, address: str) -> None:
        self._service = Service(Store(address))
        self._caller = Caller(ADMIN, who=os.environ.get("USER") or os.environ.get("USERNAME") or ADMIN)

    def call(self, request: Message) -> Message:
        return self._service.call(request, self._caller)

    def close(self) -> None:
        self._service.close()
