"""How a user's clients find the token of that user's own server on this machine.

The server leaves a private note for each of its ports. A note counts only while its process lives, so a stranger
who takes over the port of a dead server is sent nothing.
"""

import ipaddress
import json
import os
import socket
from dataclasses import dataclass, field
from pathlib import Path

import psutil


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def joined(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def state_folder() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "bayesopt"


@dataclass(frozen=True)
class OwnServer:
    host: str
    pid: int
    started: float
    token: str = field(repr=False)

    @classmethod
    def at(cls, host: str, port: int) -> "OwnServer | None":
        try:
            server = cls(**json.loads(note_path(port).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None
        return server if host in ("localhost", server.host) and server.is_running() else None

    def is_running(self) -> bool:
        try:
            process = psutil.Process(self.pid)
            return abs(process.create_time() - self.started) < 2 and process.status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False


def note_path(port: int) -> Path:
    return state_folder() / f"{socket.gethostname()}-{port}.json"  # a cluster's nodes share one home
