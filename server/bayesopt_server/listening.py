"""Where the server listens, and whether that is safe."""

import socket
import ssl
from dataclasses import dataclass
from pathlib import Path

from bayesopt.client.own_server import is_loopback, joined
from bayesopt.errors import InvalidArgument, Unavailable

DRAIN_SECONDS = 1  # for which each transport lets its calls finish, once the workers' jobs have been ended


@dataclass(frozen=True)
class Tls:
    certificate: Path
    key: Path

    def __post_init__(self) -> None:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self.certificate, self.key, password="")
        except OSError as error:
            raise InvalidArgument(f"cannot use {self.certificate} and {self.key} for TLS: {error}") from None


@dataclass(frozen=True)
class Listening:
    host: str
    tls: Tls | None

    @classmethod
    def checked(cls, host: str, tls: Tls | None, allow_plaintext: bool) -> "Listening":
        host = "127.0.0.1" if host == "localhost" else host.strip("[]")
        if not (is_loopback(host) or tls or allow_plaintext):
            remedy = "give --tls-cert and --tls-key, or --allow-plaintext behind a proxy that does TLS"
            raise InvalidArgument(f"listening on {host} would send tokens over the network in the clear; {remedy}")
        return cls(host, tls)

    @property
    def is_everywhere(self) -> bool:
        return self.host in ("0.0.0.0", "::")

    @property
    def local_host(self) -> str:
        """Where a client on this machine finds it."""
        return "127.0.0.1" if self.is_everywhere else self.host

    def at(self, port: int) -> str:
        return joined(self.host, port)

    def url(self, protocol: str, port: int) -> str:
        host = socket.getfqdn() if self.is_everywhere and self.tls else self.local_host
        scheme = f"{protocol}s" if self.tls else protocol
        return f"{scheme}://{joined(host, port)}".removeprefix("grpc://")  # plain gRPC is written as host:port

    def refusal(self, port: int, option: str) -> Unavailable:
        problem = "the port is busy or the host is not this machine"
        return Unavailable(f"cannot listen on {self.at(port)}: {problem}; try another {option} or --host")
