"""The server's life: start, serve until signalled, drain."""

import signal
import subprocess
import sys
import threading
from contextlib import ExitStack, closing

from bayesopt.errors import InvalidArgument
from bayesopt.service import Service
from bayesopt.storage import Store
from bayesopt_server.grpc_server import GrpcServer
from bayesopt_server.workers import Workers


def serve(database: str, host: str, port: int, demo: bool) -> None:
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())

    store = Store(database)
    if store.address == ":memory:":
        raise InvalidArgument("a server cannot keep results in memory; give --db a path")
    grpc_server = GrpcServer(host, port)  # first, so that a busy port leaves no new database behind
    store.open(create=True)
    with ExitStack() as stack:
        stack.enter_context(closing(store))
        workers = stack.enter_context(closing(Workers(store.address)))
        service = stack.enter_context(closing(Service(store, "anonymous", workers)))
        stack.enter_context(grpc_server.serving(service))
        print(f"Serving {store.address} on {grpc_server.address}", flush=True)
        if demo:
            client = subprocess.Popen([sys.executable, "-m", "bayesopt_server.demo", grpc_server.address])
            stack.callback(client.wait)
            stack.callback(client.terminate)
        stopping.wait()
