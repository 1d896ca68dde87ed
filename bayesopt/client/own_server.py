"""How a user's clients find the token of that user's own server on this machine.

The server leaves a private note for each of its ports. A note counts only while its process lives, so a stranger
who takes over the port of a dead server is sent nothing.
"""

import ipaddress
import json
import os
import socket
import sys
from dataclasses import dataclass, field
from pathlib import Path

if sys.platform != "linux":  # Linux has /proc, which spares every command this slow import
    import psutil

# Places in /proc/PID/stat, counted from after the program's name.
_STATE = 0
_START_TICKS = 19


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
    started: str  # its `start_mark`
    token: str = field(repr=False)

    @classmethod
    def at(cls, host: str, port: int) -> "OwnServer | None":
        try:
            server = cls(**json.loads(note_path(port).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None
        return server if host in ("localhost", server.host) and server.is_running() else None

    def is_running(self) -> bool:
        """A zombie does not count: it keeps its id and its mark, but has given up its ports."""
        if sys.platform != "linux":
            try:
                is_same_process = start_mark(self.pid) == self.started
                return is_same_process and psutil.Process(self.pid).status() != psutil.STATUS_ZOMBIE
            except (psutil.Error, OSError):
                return False
        try:
            return start_mark(self.pid) == self.started and _stat_fields(self.pid)[_STATE] != b"Z"
        except OSError:
            return False


def start_mark(pid: int) -> str:
    """Tells a process from a later one with the same id. Unlike its start time, it stays when the clock is set."""
    if sys.platform != "linux":
        return str(hash(psutil.Process(pid)))  # of the id and of the start that the kernel recorded
    boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    return f"{boot}/{int(_stat_fields(pid)[_START_TICKS])}"


def _stat_fields(pid: int) -> list[bytes]:
    return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()


def note_path(port: int) -> Path:
    return state_folder() / f"{socket.gethostname()}-{port}.json"  # a cluster's nodes share one home
