"""The service over HTTP and JSON, with health, readiness, metrics and the dashboard. It only translates."""

import mimetypes
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import anyio.to_thread
import prometheus_client as prometheus
import uvicorn
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from bayesopt import charts, limits
from bayesopt.errors import Error, NotFound, PermissionDenied, Unauthenticated, Unavailable, shown
from bayesopt.service import presence
from bayesopt.service.access import Caller
from bayesopt.wire.bodies import FORMATS, JSON
from bayesopt.wire.calls import CALLS_BY_NAME
from bayesopt.wire.status import STATUSES
from bayesopt_server import event_loop
from bayesopt_server.gate import THREADS, Gate
from bayesopt_server.listening import DRAIN_SECONDS, Listening

DEFAULT_PORT = 8080
_BACKLOG = 1024  # connections not yet accepted; a cluster's workers may all connect at once
_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'"
)
_HEADERS = [
    ("Content-Security-Policy", _POLICY),
    ("X-Content-Type-Options", "nosniff"),
    ("Referrer-Policy", "no-referrer"),
    ("Cache-Control", "no-cache"),
]
# Python asks the system, and Windows's registry often calls a script plain text, which browsers refuse to run.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


class HttpServer:
    """With no port given it takes 8080 or, if that is busy, any."""

    def __init__(self, listening: Listening, port: int | None) -> None:
        self._tls = listening.tls
        self._socket = _listen(listening, port)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port: int = self._socket.getsockname()[1]

    @contextmanager
    def serving(self, gate: Gate, fault: Callable[[], str]) -> Iterator[None]:
        config = uvicorn.Config(
            _application(gate, fault),
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            server_header=False,
            headers=_HEADERS,
            timeout_graceful_shutdown=DRAIN_SECONDS,
            ssl_certfile=self._tls.certificate if self._tls else None,
            ssl_keyfile=self._tls.key if self._tls else None,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=event_loop.run, args=(server, self._socket), name="http", daemon=True)
        thread.start()
        try:
            yield
        finally:
            server.should_exit = True
            thread.join()


def _listen(listening: Listening, port: int | None) -> socket.socket:
    host = listening.host
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    attempts = (DEFAULT_PORT, 0) if port is None else (port,)
    for attempt in attempts:
        with suppress(OSError):
            return socket.create_server((host, attempt), family=family, backlog=_BACKLOG, dualstack_ipv6=host == "::")
    raise listening.refusal(port or DEFAULT_PORT, "--http-port")


def _application(gate: Gate, fault: Callable[[], str]) -> Starlette:
    for ending, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, ending)
    threads = anyio.CapacityLimiter(THREADS)

    async def admitted(request: Request) -> Caller:
        authorization = request.headers.get("authorization", "")
        peer = request.client.host if request.client else ""
        return await anyio.to_thread.run_sync(gate.admit, authorization, peer, limiter=threads)

    async def api(request: Request) -> Response:
        caller = await admitted(request)
        name = request.path_params["call"]
        if name not in CALLS_BY_NAME:
            raise NotFound(f"there is no call {shown(name)}; there are {', '.join(CALLS_BY_NAME)}")
        call = CALLS_BY_NAME[name]
        form = FORMATS.get(request.headers.get("content-type", ""), JSON)
        with gate.calling(call, caller, int(request.headers.get("content-length", 0))):
            body = await _body(request)
            with presence.known_by(lambda: not anyio.from_thread.run(request.is_disconnected)):
                reply = await anyio.to_thread.run_sync(gate.answer, call, caller, body, form, limiter=threads)
        return Response(reply, media_type=form.media_type)

    async def metrics(request: Request) -> Response:
        if (await admitted(request)).only_study:
            raise PermissionDenied("metrics need a token that is not limited to one study")
        return Response(prometheus.generate_latest(gate.metrics.registry), media_type=prometheus.CONTENT_TYPE_LATEST)

    def readiness(_: Request) -> Response:
        cause = fault().rpartition(": ")[2]  # anyone may ask, and the rest could name the database's host
        return PlainTextResponse(f"not ready: {cause}\n", 503) if cause else PlainTextResponse("ready\n")

    routes = [
        Route("/v1/{call}", api, methods=["POST"]),
        Route("/healthz", lambda _: PlainTextResponse("alive\n")),
        Route("/readyz", readiness),
        Route("/metrics", metrics),
        Route("/charts.css", lambda _: FileResponse(Path(charts.__file__).with_name("charts.css"))),
        Mount("/", StaticFiles(directory=Path(__file__).with_name("dashboard"), html=True)),
    ]
    return Starlette(routes=routes, exception_handlers={Error: _refusal})


async def _body(request: Request) -> bytes:
    """Its size is checked as it comes, since a chunked body states none beforehand."""
    chunks = []
    size = 0
    try:
        async for chunk in request.stream():
            chunks.append(chunk)
            size += len(chunk)
            limits.require_bytes(size, limits.MESSAGE_BYTES, "the request")
    except ClientDisconnect:
        raise Unavailable("the caller went away before the request was whole", reason="caller_left") from None
    return b"".join(chunks)


def _refusal(_: Request, error: Exception) -> Response:
    assert isinstance(error, Error)
    status = STATUSES[type(error)]
    headers = {"WWW-Authenticate": "Bearer"} if isinstance(error, Unauthenticated) else {}
    problem = {"code": status.name, "message": str(error), "field": error.field, "reason": error.reason}
    return JSONResponse(problem, status.http, headers)
