"""One attempt at a call over gRPC."""

from pathlib import Path
from typing import Any

import grpc
from google.protobuf.message import Message

from bayesopt.client.forks import ForkGate, shorten_wait
from bayesopt.errors import Error, Unavailable
from bayesopt.wire.calls import CALLS
from bayesopt.wire.grpc import CLIENT_OPTIONS, FIELD_KEY, REASON_KEY
from bayesopt.wire.status import ERRORS

# A server that is stopping cancels calls, and a proxy that is overloaded sheds them.
_ERRORS = ERRORS | {"CANCELLED": Unavailable, "RESOURCE_EXHAUSTED": Unavailable}
_gate = ForkGate()  # gRPC prepares for a fork only if no thread is calling it


class GrpcChannel:
    @_gate.no_fork()
    def __init__(self, target: str, is_secure: bool, ca: str | None, use_proxy: bool) -> None:
        options = [*CLIENT_OPTIONS, ("grpc.enable_http_proxy", int(use_proxy))]
        if is_secure:
            credentials = grpc.ssl_channel_credentials(Path(ca).read_bytes() if ca else None)
            self._channel = grpc.secure_channel(target, credentials, options)
        else:
            self._channel = grpc.insecure_channel(target, options)
        self._methods = {
            request: self._channel.unary_unary(call.path, request.SerializeToString, call.response.FromString)
            for request, call in CALLS.items()
        }

    @_gate.no_fork()
    def send(self, request: Message, token: str | None) -> Message:
        shorten_wait(request)
        metadata = (("authorization", f"Bearer {token}"),) if token else ()
        try:
            return self._methods[type(request)](request, metadata=metadata)
        except grpc.RpcError as error:
            trailer: dict[str, Any] = dict(error.trailing_metadata() or ())  # type: ignore[arg-type]
            field = trailer.get(FIELD_KEY, b"").decode(errors="replace")
            reason = trailer.get(REASON_KEY, "")
            error_type = _ERRORS.get(error.code().name, Error)
            raise error_type(error.details() or "", field=field, reason=reason) from None

    @_gate.no_fork()
    def close(self) -> None:
        self._channel.close()
