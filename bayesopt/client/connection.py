"""The way from an address to the service behind it."""

import os
import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from google.protobuf.message import Message

from bayesopt import limits
from bayesopt.errors import InvalidArgument, shown

_ENDPOINT = r"\s*((grpc|http)s?://[^,]*|(\[[0-9a-fA-F:.]+\]|[\w.-]+):\d+)\s*"
_SERVERS = re.compile(f"{_ENDPOINT}(,{_ENDPOINT})*")


class Transport(Protocol):
    def call(self, request: Message) -> Message: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class Options:
    token: str | None = field(repr=False)
    patience: float
    ca: str | None


class Connection:
    """Opens its transport on first use, and again in each new process: neither kind survives a fork."""

    def __init__(self, address: str, options: Options) -> None:
        self.is_server = bool(_SERVERS.fullmatch(address))
        is_path = not self.is_server and address != ":memory:" and "://" not in address
        self.address, self._options = str(Path(address).expanduser().resolve()) if is_path else address, options
        self._has_answered = False
        self._transports: dict[int, Transport] = {}  # a parent's is kept, since closing it here could harm the parent
        self._opening = threading.Lock()

    def call(self, request: Message) -> Any:
        limits.require_bytes(request.ByteSize(), limits.MESSAGE_BYTES, "the request")
        response = (self._transports.get(os.getpid()) or self._open()).call(request)
        self._has_answered = True
        return response

    def pages(self, request: Any) -> Iterator[Any]:
        while True:
            response = self.call(request)
            yield response
            if not response.next_page_token:
                return
            request.page_token = response.next_page_token

    def close(self) -> None:
        if transport := self._transports.pop(os.getpid(), None):
            transport.close()

    def __reduce__(self) -> tuple[Any, ...]:
        self._require_shareable()
        return Connection, (self.address, self._options), {"_has_answered": self._has_answered}

    def _require_shareable(self) -> None:
        if self.address in (":memory:", "sqlite://", "sqlite:///:memory:"):
            raise InvalidArgument(f"{shown(self.address)} lives in one process; connect to a file or a server to share")

    def _open(self) -> Transport:
        with self._opening:
            if os.getpid() not in self._transports:
                if self._transports:
                    self._require_shareable()
                self._transports[os.getpid()] = self._new_transport()
            return self._transports[os.getpid()]

    def _new_transport(self) -> Transport:
        # Imported late, so that a worker loads only what its kind of address needs.
        if self.is_server:
            from bayesopt.client.remote import Remote

            return Remote(self.address, self._options, self._has_answered)

        from bayesopt.client.in_process import InProcess

        return InProcess(self.address)
