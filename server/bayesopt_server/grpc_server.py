"""The service over gRPC, with health checks and reflection. It only translates."""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
from google.protobuf.message import DecodeError, Message
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from bayesopt.errors import Error, InvalidArgument, Unavailable
from bayesopt.service import Service
from bayesopt.wire.calls import CALLS, SERVICE, Call
from bayesopt.wire.grpc import SERVER_OPTIONS, STATUS_CODES

_THREADS = 300
_WAITING_FOR_FITS = 268  # fewer, so that tells and health checks always find a thread
_FITTING_CALLS = {"Ask", "Predict", "Recommend", "GetImportances", "GetAdvice", "CheckModel"}
_DRAIN_SECONDS = 5
log = logging.getLogger(__name__)


class GrpcServer:
    def __init__(self, host: str, port: int) -> None:
        self._server = grpc.server(ThreadPoolExecutor(_THREADS, "grpc"), options=SERVER_OPTIONS)
        self._fit_seats = threading.BoundedSemaphore(_WAITING_FOR_FITS)
        host = f"[{host}]" if ":" in host and not host.startswith("[") else host
        try:
            self.address = f"{host}:{self._server.add_insecure_port(f'{host}:{port}')}"
        except RuntimeError:
            problem = "the port is busy or the host is not this machine"
            raise Unavailable(f"cannot listen on {host}:{port}: {problem}; try another --port or --host") from None

    @contextmanager
    def serving(self, service: Service) -> Iterator[None]:
        handlers: dict[str, grpc.RpcMethodHandler[bytes, bytes]] = {
            call.name: grpc.unary_unary_rpc_method_handler(self._handler(service, call)) for call in CALLS.values()
        }
        self._server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(SERVICE.full_name, handlers)])
        status = health.HealthServicer()
        status.set(SERVICE.full_name, health_pb2.HealthCheckResponse.SERVING)
        health_pb2_grpc.add_HealthServicer_to_server(status, self._server)
        reflection.enable_server_reflection(
            [SERVICE.full_name, health.SERVICE_NAME, reflection.SERVICE_NAME], self._server
        )
        self._server.start()
        try:
            yield
        finally:
            status.enter_graceful_shutdown()
            self._server.stop(_DRAIN_SECONDS).wait()

    def _handler(self, service: Service, call: Call) -> Callable[[bytes, grpc.ServicerContext], bytes]:
        def answer(request: Message) -> Message:
            if call.name not in _FITTING_CALLS:
                return service.call(request)
            if not self._fit_seats.acquire(blocking=False):
                raise Unavailable("too many calls are waiting for a model; try again")
            try:
                return service.call(request)
            finally:
                self._fit_seats.release()

        def handle(body: bytes, context: grpc.ServicerContext) -> bytes:
            try:
                return answer(_parse(call, body)).SerializeToString()
            except Error as error:
                context.abort(STATUS_CODES[type(error)], str(error))
            except Exception:
                log.exception("%s failed", call.name)
                context.abort(grpc.StatusCode.INTERNAL, "internal error; the server's log has the cause")

        return handle


def _parse(call: Call, body: bytes) -> Message:
    try:
        return call.request.FromString(body)
    except DecodeError:
        raise InvalidArgument(f"the body is not a valid {call.request.__name__}") from None
