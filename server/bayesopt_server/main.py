"""The command line of the server."""

import argparse
import logging
import os
import sys

from bayesopt.errors import Error


def main() -> None:
    parser = argparse.ArgumentParser(prog="bayesopt-server", description="Serve Bayesian-optimization studies.")
    parser.add_argument("--db", default="bayesopt.db", metavar="PATH_OR_URL", help="the database (default %(default)s)")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default %(default)s)")
    parser.add_argument("--port", type=_port, default=50051, help="the gRPC port, 0 for any (default %(default)s)")
    parser.add_argument("--demo", action="store_true", help="optimize an example from a separate client, then serve on")
    options = parser.parse_args()

    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    # Both are read when their libraries load, here and in the workers.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    from bayesopt_server.serving import serve

    try:
        serve(options.db, options.host, options.port, options.demo)
    except Error as error:
        sys.exit(f"bayesopt-server: {error}")


def _port(text: str) -> int:
    if not (text.isascii() and text.isdigit() and int(text) < 2**16):
        raise argparse.ArgumentTypeError(f"expected a number from 0 to 65535, got {text!r}")
    return int(text)
