"""What Windows does differently. Where its condition can be made on any system, a test runs on all."""

import os
import sys
from pathlib import Path

import pytest
import urllib3

import bayesopt as bo
from tests.servers import Server

only_on_windows = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")


def after(prelude):
    """Starts the server once these lines have run in its process."""
    return "-c", f"{prelude}\nfrom bayesopt_server.main import main\nmain()"


def test_the_dashboards_files_keep_their_types_whatever_the_system_calls_them(tmp_path):
    prelude = "import mimetypes\nfor ending in '.js', '.css', '.html': mimetypes.add_type('text/plain', ending)"
    with Server(tmp_path / "a.db", launcher=after(prelude)) as server:
        paths = ["", "style.css", "app.js", "charts.css"]
        types = [urllib3.request("HEAD", f"{server.url}/{path}").headers["Content-Type"] for path in paths]
    assert [each.partition(";")[0] for each in types] == ["text/html", "text/css", "text/javascript", "text/css"]


def test_a_server_copes_with_a_logs_code_page_and_a_token_saved_by_notepad(tmp_path):
    database = tmp_path / "ΔT 100% #1.db"
    Path(f"{database}-admin-token").write_bytes("chosen\r\n".encode("utf-8-sig"))
    env = {"PYTHONIOENCODING": "cp1252", "BAYESOPT_ADMIN_TOKEN": "", "XDG_STATE_HOME": str(tmp_path)}
    with Server(database, env=env) as server:
        assert server.connect("chosen").studies() == []
    assert database.exists()


@only_on_windows
def test_the_server_keeps_listening_after_a_client_left_before_it_was_accepted(tmp_path):
    prelude = """
import asyncio
accept = asyncio.IocpProactor.accept
def fail_once(self, listener):
    asyncio.IocpProactor.accept = accept
    future = asyncio.Future()
    future.set_exception(OSError(None, "The specified network name is no longer available", None, 64))
    return future
asyncio.IocpProactor.accept = fail_once
"""
    with Server(tmp_path / "a.db", launcher=after(prelude)) as server:
        assert urllib3.request("GET", f"{server.url}/healthz", timeout=10).status == 200


@only_on_windows
def test_a_database_on_a_network_drive_is_refused_with_the_remedy(monkeypatch):
    monkeypatch.setattr(Path, "resolve", lambda _: Path(r"\\files\lab\a.db"))  # as for a mapped drive
    with pytest.raises(bo.InvalidArgument, match=r"network drive.*local disk"):
        bo.connect(os.path.join("S:", "a.db"))
