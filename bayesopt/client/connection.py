"""Choosing a transport for an address, and pickling the connection without its secrets."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from google.protobuf.message import Message

from bayesopt import limits
from bayesopt.client import credentials
from bayesopt.client.credentials import Login
from bayesopt.client.options import Options
from bayesopt.errors import InvalidArgument, shown
from bayesopt.study import Role, Summary

_ENDPOINT = r"\s*((grpc|http)s?://[^,]*|(\[[0-9a-fA-F:.]+\]|[\w.-]+):\d+)\s*"
_SERVERS = re.compile(f"{_ENDPOINT}(,{_ENDPOINT})*")
_DATABASE_ENDINGS = (".db", ".db3", ".sqlite", ".sqlite3")  # no host's name ends so


class Transport(Protocol):
    def call(self, request: Message) -> Message: ...

    def close(self) -> None: ...


class Connection:
    """Has a transport for each process, since neither kind survives a fork."""

    def __init__(self, address: str, options: Options, has_answered: bool = False) -> None:
        self.is_server = bool(_SERVERS.fullmatch(address))
        is_path = not self.is_server and address != ":memory:" and "://" not in address
        self.address = _database_path(address) if is_path else address
        self._options = options
        self._has_answered = has_answered
        # Made now, not at the first call: it imports modules, and a fork from another thread would inherit their locks.
        # A child never closes its parent's transport, since that could harm the parent.
        self._transports = {os.getpid(): self._new_transport()}

    def call(self, request: Message) -> Any:
        limits.require_bytes(request.ByteSize(), limits.MESSAGE_BYTES, "the request")
        transport = self._transports.get(os.getpid()) or self._open()
        response = transport.call(request)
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
        transport = self._transports.pop(os.getpid(), None)
        if transport is not None:
            transport.close()

    @property
    def login(self) -> Login:
        return Login(self.address, self._options.token)

    @property
    def has_token_of_environment(self) -> bool:
        """Whether all its calls use BAYESOPT_TOKEN, or with none set, the token of your own server."""
        return self._options.worker_token is None and self.login == credentials.from_environment(self.address)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.for_pickle().__reduce__()

    def for_pickle(self, worker_token: str | None = None) -> "PickledConnection":
        self._require_shareable()
        options = replace(self._options, token=None, worker_token=worker_token)
        address = credentials.without_password(self.address)
        return PickledConnection(address, credentials.deposit(self.login), options, self._has_answered)

    def worker_token(self, study: Summary) -> str | None:
        """What another process needs to run this study's trials."""
        if not self.is_server:
            return None
        token = self._options.token
        inherited = self._options.worker_token
        if token is None:  # other processes find your own server's token as this one does
            return inherited
        if study.role is Role.WORKER:  # a worker's token cannot make another
            return inherited or token
        return credentials.worker_token(self.login, study.id, self.call) or inherited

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


@dataclass(frozen=True)
class PickledConnection:
    """What is pickled in place of a connection, and unpickles as one."""

    address: str
    key: str  # to the login, in the process that pickled it
    options: Options
    has_answered: bool

    def __reduce__(self) -> tuple[Any, ...]:
        return _reconnect, (self.address, self.key, self.options, self.has_answered)


def _reconnect(address: str, key: str, options: Options, has_answered: bool) -> Connection:
    login = credentials.find(address, key)
    return Connection(login.address, replace(options, token=login.token), has_answered)


def _database_path(address: str) -> str:
    """Refuses what may as well be a server with its port forgotten, whose results would land in a local file."""
    from bayesopt.storage import urls  # loads SQLAlchemy, which a remote worker does without

    urls.parse(address)  # refuses a mistyped URL, whose password would be shown as part of a path
    has_folder = any(separator in address.rstrip("/") for separator in ("/", os.sep))
    if not (has_folder or address.lower().endswith(_DATABASE_ENDINGS) or os.path.isfile(address)):
        with_port = f"{address}:50051"
        example = with_port if _SERVERS.fullmatch(with_port) else "host:50051"
        as_server = f"for a server, give its port, as in {shown(example)}"
        as_file = f"for a new file here, write {shown(f'./{address}')} or end its name in .db"
        raise InvalidArgument(f"address: {shown(address)} could be a server or a file: {as_server}; {as_file}")
    return str(Path(address).expanduser().resolve())
