"""The administrator's token, and the private files through which its owner's clients find it."""

import json
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from bayesopt.client.own_server import OwnServer, note_path, start_mark, state_folder
from bayesopt.errors import InvalidArgument
from bayesopt.storage import Store
from bayesopt.storage.private import create_private

# Windows will not replace a file that is open, and clients that wait for a restart keep reading the old note.
_RETRY_SECONDS = (0.01, 0.03, 0.1, 0.3)


def admin_token(store: Store) -> tuple[str, Path | None]:
    """The token, and its file if it has one. It is never in the database.

    To change it, delete the file or set the variable, and restart.
    """
    token = os.environ.get("BAYESOPT_ADMIN_TOKEN", "").strip()
    if token:
        return token, None
    path = Path(f"{store.path}-admin-token") if store.path else state_folder() / "admin-token"
    try:
        if not path.exists() or not _read_token(path):
            _write_private(path, f"bo_{secrets.token_urlsafe(32)}\n")
        return _read_token(path), path
    except (OSError, UnicodeError) as error:
        raise InvalidArgument(f"cannot keep the administrator's token ({error}); set BAYESOPT_ADMIN_TOKEN") from None


@contextmanager
def announcing(host: str, port: int, token: str) -> Iterator[None]:
    """Leaves the note that `OwnServer.at` reads."""
    server = OwnServer(host, os.getpid(), start_mark(os.getpid()), token)
    _write_private(note_path(port), json.dumps(asdict(server)))
    try:
        yield
    finally:
        with suppress(OSError):  # a note that outlives its process counts for nothing
            note_path(port).unlink()


def _read_token(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig").strip()


def _write_private(path: Path, text: str) -> None:
    """Whole or not at all, and never readable by others, even for a moment."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}-{secrets.token_hex(8)}")
    try:
        create_private(draft)
        draft.write_text(text, encoding="utf-8")
        _rename(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _rename(draft: Path, path: Path) -> None:
    for seconds in _RETRY_SECONDS:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(seconds)
    draft.replace(path)
