"""The command line of the server."""

import argparse
import io
import os
import sys
from contextlib import closing
from pathlib import Path

from bayesopt.errors import Error, InvalidArgument
from bayesopt_server import fork_server, logs


def main() -> None:
    options = _parser().parse_args()
    if isinstance(sys.stdout, io.TextIOWrapper):  # redirected on Windows, its code page may lack a letter of a path
        sys.stdout.reconfigure(errors="backslashreplace")
    logs.configure(options.log_calls)
    # Both are read when their libraries load, here and in the workers. So those are imported only below.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    try:
        if options.command:
            _copy(options.source, options.destination)
        else:
            _serve(options)
    except Error as error:
        sys.exit(f"bayesopt-server: {error}")


def _serve(options: argparse.Namespace) -> None:
    from bayesopt_server.listening import Listening, Tls

    if bool(options.tls_cert) != bool(options.tls_key):
        raise InvalidArgument("give both --tls-cert and --tls-key")
    tls = Tls(options.tls_cert, options.tls_key) if options.tls_cert else None
    listening = Listening.checked(options.host, tls, options.allow_plaintext)

    fork_server.start()  # before the slow imports below
    from bayesopt_server.serving import serve
    from bayesopt_server.workers import Bounds

    bounds = Bounds(options.job_seconds, options.job_megabytes)
    serve(options.db, listening, options.port, options.http_port, options.public_url, bounds, options.demo)


def _copy(source: str, destination: str) -> None:
    from bayesopt.storage import Store, backup

    old = Store(source, allow_network_drive=True)
    new = Store(destination, allow_network_drive=True)
    with closing(old), closing(new):
        count = backup.copy(old, new)
    print(f"Copied {count} studies from {old.label} to {new.label}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="bayesopt-server", description="Serve Bayesian-optimization studies.")
    add = parser.add_argument
    database = os.environ.get("BAYESOPT_DB") or "bayesopt.db"
    add("--db", default=database, metavar="PATH_OR_URL", help="the database (default BAYESOPT_DB, else bayesopt.db)")
    add("--host", default="127.0.0.1", help="the address to listen on (default %(default)s)")
    add("--port", type=_port, default=50051, help="the gRPC port, 0 for any (default %(default)s)")
    add("--http-port", type=_port, help="the port for HTTP and the dashboard (default 8080, or any if that is busy)")
    add("--tls-cert", type=Path, metavar="FILE", help="a PEM certificate chain, for both ports")
    add("--tls-key", type=Path, metavar="FILE", help="its private key")
    add("--allow-plaintext", action="store_true", help="listen beyond this machine without TLS, behind a proxy")
    add("--public-url", default="", metavar="URL", help="where users reach the HTTP port, for links")
    add(
        "--job-seconds",
        type=_positive,
        default=300,
        metavar="N",
        help="the most time for one job (default %(default)s)",
    )
    add("--job-megabytes", type=_positive, default=2000, metavar="N", help="and its memory (default %(default)s)")
    add("--log-calls", action="store_true", help="log every call, not only the refused and the slow")
    add("--demo", action="store_true", help="optimize an example from a separate client, then go on serving")
    commands = parser.add_subparsers(dest="command", metavar="[COMMAND]")
    about = "copy one moment of a database, even a running one, into an empty one"
    copy = commands.add_parser("copy", aliases=["backup", "restore"], help=about, description=about)
    copy.add_argument("source", help="a path or URL")
    copy.add_argument("destination", help="a path or URL")
    return parser


def _positive(text: str) -> int:
    if not (text.isascii() and text.isdigit() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, got {text!r}")
    return int(text)


def _port(text: str) -> int:
    if not (text.isascii() and text.isdigit() and int(text) < 2**16):
        raise argparse.ArgumentTypeError(f"expected a number from 0 to 65535, got {text!r}")
    return int(text)
