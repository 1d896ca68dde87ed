"""Calls to one server or several replicas, which ride through restarts and fail over."""

import os
import random
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol
from urllib.parse import SplitResult, urlsplit

from google.protobuf.message import Message

from bayesopt.client.options import Options
from bayesopt.client.own_server import OwnServer, is_loopback, joined
from bayesopt.errors import InvalidArgument, NotFound, PermissionDenied, Unauthenticated, Unavailable, shown

_FIRST_CONTACT_SECONDS = 10  # an address that has never answered is more likely mistyped than restarting
_SHUN_SECONDS = 5  # for which a replica that failed is tried last
_FIRST_PAUSE = 0.02  # seconds between attempts; it doubles each time
_LONGEST_PAUSE = 0.5
_DEFAULT_PORTS = {"grpc": 50051, "grpcs": 443, "http": 80, "https": 443}
_REFUSALS = (Unauthenticated, PermissionDenied, NotFound)  # a study that a token may not see is not found
_ONLY_A_WORKER = "A pickled study has only a worker's rights, for a week at most. For more, set BAYESOPT_TOKEN here."


class Channel(Protocol):
    def send(self, request: Message, token: str | None) -> Message:
        """One attempt. Raises Unavailable if another might succeed."""

    def close(self) -> None: ...


class Remote:
    def __init__(self, address: str, options: Options, has_answered: bool) -> None:
        self._address = address
        self._patience = options.patience
        self._has_answered = has_answered
        self._endpoints = [_Endpoint(each.strip(), options) for each in address.split(",")]

    def call(self, request: Message) -> Message:
        if hasattr(request, "request_id"):
            request.request_id = os.urandom(16).hex()  # the same on every attempt, so the write takes effect once
        patience = self._patience if self._has_answered else min(self._patience, _FIRST_CONTACT_SECONDS)
        deadline = None
        pause = _FIRST_PAUSE
        while True:
            for endpoint in self._preferred(getattr(request, "study", "")):
                try:
                    response = endpoint.send(request)
                except Unavailable as error:
                    endpoint.failed_at = time.monotonic()
                    cause = error
                else:
                    self._has_answered = True
                    return response
            if deadline is None:  # counted from the first failure, since the call itself may have run long
                deadline = time.monotonic() + patience
            if time.monotonic() >= deadline:
                problem = f"no answer from {self._address} in {patience:g} s; is bayesopt-server running there?"
                raise Unavailable(f"{problem} ({cause})")
            time.sleep(pause * random.SystemRandom().uniform(0.5, 1))  # apart, even if every worker set one seed
            pause = min(2 * pause, _LONGEST_PAUSE)

    def close(self) -> None:
        for endpoint in self._endpoints:
            endpoint.close()

    def _preferred(self, study: str) -> list["_Endpoint"]:
        """Every client sends a study to the same replica, where its next suggestion waits."""
        start = zlib.crc32(study.encode()) % len(self._endpoints)
        rotated = self._endpoints[start:] + self._endpoints[:start]
        recently = time.monotonic() - _SHUN_SECONDS
        return sorted(rotated, key=lambda endpoint: endpoint.failed_at > recently)


class _Endpoint:
    """One server, and the choice of which token to send to it."""

    def __init__(self, address: str, options: Options) -> None:
        try:
            url = urlsplit(address if "://" in address else f"grpc://{address}")
            host = url.hostname
            port = _DEFAULT_PORTS[url.scheme] if url.port is None else url.port
        except ValueError:
            host = None
        if not host or not port:
            raise InvalidArgument(f"{shown(address)} is not a server's address; expected host:port")
        self._url = url
        self._host = host
        self._port = port
        self._options = options
        self._open = _opener(url, options.ca, use_proxy=not is_loopback(host))
        self._channels: dict[str, Channel] = {}
        self._own: OwnServer | None = None
        self._refused_token: str | None = None
        self.failed_at = -float("inf")

    def send(self, request: Message) -> Message:
        channel, token = self._route()
        if self._options.worker_token is None:
            return channel.send(request, token)
        if token in (None, self._refused_token):
            return self._send_as_worker(channel, request)
        try:
            return channel.send(request, token)
        except Unauthenticated:
            self._refused_token = token  # as when it is for another server; sending it again would only fill the log
            return self._send_as_worker(channel, request)
        except _REFUSALS:
            with suppress(*_REFUSALS):
                return self._send_as_worker(channel, request)
            raise

    def close(self) -> None:
        for channel in self._channels.values():
            channel.close()

    def _send_as_worker(self, channel: Channel, request: Message) -> Message:
        try:
            return channel.send(request, self._options.worker_token)
        except (Unauthenticated, PermissionDenied) as error:
            error.add_note(_ONLY_A_WORKER)
            raise

    def _route(self) -> tuple[Channel, str | None]:
        """The channel, and this process's own token for it."""
        if self._options.token or not is_loopback(self._host):
            return self._channel(self._host), self._options.token
        if self._own is None or not self._own.is_running():
            found = OwnServer.at(self._host, self._port)
            if found is None and self._own is not None:  # whoever has the port now must not get its token
                raise Unavailable("your server on this port has stopped")
            self._own = found
        if self._own is None:
            return self._channel(self._host), None
        # "localhost" stands for several addresses, and a stranger may listen on another. TLS checks that by itself.
        has_tls = self._url.scheme in ("grpcs", "https")
        host = self._host if has_tls else self._own.host
        return self._channel(host), self._own.token

    def _channel(self, host: str) -> Channel:
        if host not in self._channels:
            self._channels.setdefault(host, self._open(joined(host, self._port)))
        return self._channels[host]


def _opener(url: SplitResult, ca: str | None, use_proxy: bool) -> Callable[[str], Channel]:
    """What makes a channel to a host:port. Only this protocol's library is imported, and before any call."""
    if url.scheme.startswith("http"):
        from bayesopt.client.over_http import HttpChannel

        return lambda target: HttpChannel(f"{url.scheme}://{target}{url.path.rstrip('/')}", ca, use_proxy)

    from bayesopt.client.over_grpc import GrpcChannel

    return lambda target: GrpcChannel(target, url.scheme == "grpcs", ca, use_proxy)
