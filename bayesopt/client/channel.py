"""Calls over gRPC that ride through a server's restart."""

import ipaddress
import random
import time
import uuid
from urllib.parse import urlsplit

import grpc
from google.protobuf.message import Message

from bayesopt.errors import Error, InvalidArgument, Unavailable, shown
from bayesopt.wire.calls import CALLS
from bayesopt.wire.grpc import CLIENT_OPTIONS, STATUS_CODES

_ERRORS = {code: error for error, code in STATUS_CODES.items()}
# A server that is stopping cancels calls, and one that is overloaded sheds them.
_WORTH_RETRYING = {grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED, grpc.StatusCode.RESOURCE_EXHAUSTED}
_FIRST_CONTACT_SECONDS = 10  # an address that has never answered is more likely mistyped than restarting


class Channel:
    def __init__(self, address: str, token: str | None, patience: float, has_answered: bool) -> None:
        self._address, self._patience, self._has_answered = address, patience, has_answered
        self._metadata = (("authorization", f"Bearer {token}"),) if token else ()
        self._channel = _open(address)
        self._methods = {
            request: self._channel.unary_unary(call.path, request.SerializeToString, call.response.FromString)
            for request, call in CALLS.items()
        }

    def call(self, request: Message) -> Message:
        if hasattr(request, "request_id"):
            request.request_id = uuid.uuid4().hex  # the same on every attempt, so the write takes effect once
        patience = self._patience if self._has_answered else min(self._patience, _FIRST_CONTACT_SECONDS)
        deadline, pause = None, 0.02
        while True:
            try:
                response: Message = self._methods[type(request)](request, metadata=self._metadata)
            except grpc.RpcError as error:
                if error.code() not in _WORTH_RETRYING:
                    raise _ERRORS.get(error.code(), Error)(error.details()) from None
                deadline = deadline or time.monotonic() + patience
                if time.monotonic() >= deadline:
                    problem = f"no answer from {self._address} in {patience:g} s; is bayesopt-server running there?"
                    raise Unavailable(f"{problem} ({error.details()})") from None
                time.sleep(pause * random.SystemRandom().uniform(0.5, 1))
                pause = min(2 * pause, 0.5)
            else:
                self._has_answered = True
                return response

    def close(self) -> None:
        self._channel.close()


def _open(address: str) -> grpc.Channel:
    try:
        url = urlsplit(address if "://" in address else f"grpc://{address}")
        host, port = url.hostname, url.port or (443 if url.scheme == "grpcs" else 50051)
    except ValueError:
        host = None
    if not host:
        raise InvalidArgument(f"{shown(address)} is not a server's address; expected host:port")
    target = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    options = [*CLIENT_OPTIONS, ("grpc.enable_http_proxy", int(not is_loopback(host)))]
    if url.scheme == "grpcs":
        return grpc.secure_channel(target, grpc.ssl_channel_credentials(), options)
    return grpc.insecure_channel(target, options)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
