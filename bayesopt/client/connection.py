"""The way from an address to the service behind it."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from google.protobuf.message import Message

from bayesopt import limits
from bayesopt.errors import InvalidArgument, shown

_ENDPOINT = r"\s*((grpc|http)s?://[^,]*|(\[[0-9a-fA-F:.]+\]|[\w.-]+):\d+)\s*"
_SERVERS = re.compile(f"{_ENDPOINT}(,{_ENDPOINT})*")
_DATABASE_ENDINGS = (".db", ".db3", ".sqlite", ".sqlite3")  # no host's name ends so


class Transport(Protocol):
    def call(self, request: Message) -> Message: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class Options:
    token: str | None = field(repr=False)
    patience: float
    ca: str | None


class Connection:
    """Has a transport for each process, since neither kind survives a fork."""

    def __init__(self, address: str, options: Options, has_answered: bool = False) -> None:
        self.is_server = bool(_SERVERS.fullmatch(address))
        is_path = not self.is_server and address != ":memory:" and "://" not in address
        self.address = _database_path(address) if is_path else address
        self._options = options
        self._has_answered = has_answered
        # The first is made now: its imports hold locks, which a fork during a thread's first call would inherit.
        # A child keeps its parent's, since closing it there could harm the parent.
        self._transports = {os.getpid(): self._new_transport()}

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
        return Connection, (self.address, self._options, self._has_answered)

    def _require_shareable(self) -> None:
        if self.address in (":memory:", "sqlite://", "sqlite:///:memory:"):
            raise InvalidArgument(f"{shown(self.address)} lives in one process; connect to a file or a server to share")

    def _open(self) -> Transport:
        if self._transports.keys() - {os.getpid()}:
            self._require_shareable()
        # No lock, which a child could inherit held. If threads race, the spare has opened nothing yet.
        return self._transports.setdefault(os.getpid(), self._new_transport())

    def _new_transport(self) -> Transport:
        # Imported late, so that a worker loads only what its kind of address needs.
        if self.is_server:
            from bayesopt.client.remote import Remote

            return Remote(self.address, self._options, self._has_answered)

        from bayesopt.client.in_process import InProcess

        return InProcess(self.address)


def _database_path(address: str) -> str:
    """Refuses what may as well be a server with its port forgotten, whose results would land in a local file."""
    has_folder = any(separator in address.rstrip("/") for separator in ("/", os.sep))
    if not (has_folder or address.lower().endswith(_DATABASE_ENDINGS) or os.path.isfile(address)):
        with_port = f"{address}:50051"
        example = with_port if _SERVERS.fullmatch(with_port) else "host:50051"
        as_server = f"for a server, give its port, as in {shown(example)}"
        as_file = f"for a new file here, write {shown(f'./{address}')} or end its name in .db"
        raise InvalidArgument(f"address: {shown(address)} could be a server or a file: {as_server}; {as_file}")
    return str(Path(address).expanduser().resolve())
