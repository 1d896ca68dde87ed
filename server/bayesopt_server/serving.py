"""The server's life: start, serve until signalled, drain."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing, suppress
from typing import Any

from bayesopt.client.client import sign_in_request
from bayesopt.errors import InvalidArgument
from bayesopt.service import Service
from bayesopt.storage import Store
from bayesopt_server.admin_token import admin_token, announcing
from bayesopt_server.gate import Gate
from bayesopt_server.grpc_server import GrpcServer
from bayesopt_server.http_server import HttpServer
from bayesopt_server.listening import Listening
from bayesopt_server.metrics import Metrics
from bayesopt_server.readiness import Readiness
from bayesopt_server.workers import Bounds, Workers

_SWITCH_SECONDS = 0.001  # for which one thread may keep the interpreter from the others; Python's own is 0.005
_EXIT_SECONDS = 4  # after a signal. Whatever has been acknowledged is safe, so a call that is stuck is not waited for.
_SIGNAL_POLL_SECONDS = 0.05
_STOP_SIGNALS = [signal.SIGTERM, signal.SIGINT]
if sys.platform == "win32":
    _STOP_SIGNALS.append(signal.SIGBREAK)  # Ctrl-Break, which is how another program asks there


def serve(
    database: str, listening: Listening, port: int, http_port: int | None, public_url: str, bounds: Bounds, demo: bool
) -> None:
    received: set[int] = set()  # a handler that took a lock, as setting an Event does, could deadlock
    for number in _STOP_SIGNALS:
        signal.signal(number, lambda number, _: received.add(number))

    store = Store(database, defer_checkpoints=True)
    if store.address == ":memory:":
        raise InvalidArgument("a server cannot keep results in memory; give --db a path")
    # Ports first, so that a busy one leaves no new database behind.
    grpc_server = GrpcServer(listening, port)
    http_server = HttpServer(listening, http_port)
    address = listening.url("grpc", grpc_server.port)
    dashboard = (public_url or listening.url("http", http_server.port)).rstrip("/")
    store.open(create=True)
    token, token_file = admin_token(store)

    metrics = Metrics()
    readiness = Readiness(store)
    sys.setswitchinterval(_SWITCH_SECONDS)

    def fault() -> str:
        return "the server is stopping" if received else readiness.fault()

    with ExitStack() as stack:
        stack.callback(store.close)  # after the workers, since only the last to close the file removes its log
        workers = stack.enter_context(closing(Workers(store, dashboard, bounds, metrics)))
        service = Service(store, workers, token, dashboard)
        gate = Gate(service, workers, readiness, metrics)
        with ExitStack() as notes:  # for local clients; written before the ports answer, removed before they close
            announced_ports = [grpc_server.port, http_server.port] if token_file else []
            for each in announced_ports:
                with suppress(OSError):  # such as with no home folder; the token's file still works
                    notes.enter_context(announcing(listening.local_host, each, token))
            stack.enter_context(grpc_server.serving(gate))
            stack.enter_context(http_server.serving(gate, fault))
            # On the way out these two run first, so that the transports have no long calls to wait for.
            stack.callback(workers.close)
            stack.callback(service.drain)
            print(f"Serving {store.label} on {address} (gRPC) and {dashboard} (HTTP)")
            source = f"is in {token_file}; your clients here find it" if token_file else "is BAYESOPT_ADMIN_TOKEN"
            print(f"The administrator's token {source}.")
            print(_invitation(service, token, address), flush=True)
            if demo:
                command = [sys.executable, "-m", "bayesopt_server.demo", address]
                client = stack.enter_context(subprocess.Popen(command, env=os.environ | {"BAYESOPT_TOKEN": token}))
                stack.callback(client.terminate)
            _wait_for_signal(received)


def _wait_for_signal(received: set[int]) -> None:
    """Once it comes, the process has `_EXIT_SECONDS` left."""
    while not received:
        time.sleep(_SIGNAL_POLL_SECONDS)
    deadline = threading.Timer(_EXIT_SECONDS, os._exit, [0])
    deadline.daemon = True
    deadline.start()


def _invitation(service: Service, token: str, address: str) -> str:
    """The link holds a secret, so it goes only to a terminal, never to a log."""
    if not sys.stdout.isatty():
        return f"For a link to the dashboard, run: bayesopt --url {address} dashboard"
    reply: Any = service.call(sign_in_request(), service.identify(token))
    return f"Open the dashboard: {reply.link}"
