"""The service over gRPC, with health checks and reflection. It only translates."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from bayesopt.errors import Error
from bayesopt.service import presence
from bayesopt.wire.bodies import BINARY
from bayesopt.wire.calls import CALLS, SERVICE, Call
from bayesopt.wire.grpc import FIELD_KEY, REASON_KEY, SERVER_OPTIONS, STATUS_BYTES
from bayesopt.wire.status import STATUSES
from bayesopt_server.gate import THREADS, Gate
from bayesopt_server.listening import DRAIN_SECONDS, Listening


class GrpcServer:
    def __init__(self, listening: Listening, port: int) -> None:
        self._server = grpc.server(ThreadPoolExecutor(THREADS, "grpc"), options=SERVER_OPTIONS)
        try:
            if listening.tls:
                pair = listening.tls.key.read_bytes(), listening.tls.certificate.read_bytes()
                self.port = self._server.add_secure_port(listening.at(port), grpc.ssl_server_credentials([pair]))
            else:
                self.port = self._server.add_insecure_port(listening.at(port))
        except RuntimeError:
            raise listening.refusal(port, "--port") from None

    @contextmanager
    def serving(self, gate: Gate) -> Iterator[None]:
        handlers: dict[str, grpc.RpcMethodHandler[bytes, bytes]] = {
            call.name: grpc.unary_unary_rpc_method_handler(_handler(gate, call)) for call in CALLS.values()
        }
        self._server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(SERVICE.full_name, handlers)])
        status = health.HealthServicer()
        status.set(SERVICE.full_name, health_pb2.HealthCheckResponse.SERVING)
        health_pb2_grpc.add_HealthServicer_to_server(status, self._server)
        names = [SERVICE.full_name, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(names, self._server)
        self._server.start()
        try:
            yield
        finally:
            status.enter_graceful_shutdown()
            self._server.stop(DRAIN_SECONDS).wait()


def _handler(gate: Gate, call: Call) -> Callable[[bytes, grpc.ServicerContext], bytes]:
    def handle(body: bytes, context: grpc.ServicerContext) -> bytes:
        try:
            authorization = dict(context.invocation_metadata()).get("authorization", "")
            caller = gate.admit(str(authorization), context.peer())
            with gate.calling(call, caller, len(body)), presence.known_by(context.is_active):
                return gate.answer(call, caller, body, BINARY)
        except Error as error:
            message = str(error).encode()[:STATUS_BYTES].decode(errors="ignore")
            field = error.field.encode()[:STATUS_BYTES]
            context.set_trailing_metadata(((FIELD_KEY, field), (REASON_KEY, error.reason)))
            context.abort(grpc.StatusCode[STATUSES[type(error)].name], message)

    return handle
