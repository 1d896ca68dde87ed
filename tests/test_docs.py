"""The manual's code runs as written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import matplotlib
import pytest

from tests.servers import Server

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """One for all the pages, whose studies have different names."""
    with Server(tmp_path_factory.mktemp("manual") / "studies.db") as server:
        yield server


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_the_python_on_a_page_runs(page, server, tmp_path, monkeypatch):
    matplotlib.use("agg")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BAYESOPT_URL", server.address)
    monkeypatch.setenv("BAYESOPT_TOKEN", server.token)
    exec("\n".join(blocks(page, "python")), {"__name__": "__main__"})
    assert all((ROOT / "docs/images" / picture.name).exists() for picture in tmp_path.glob("*.png"))


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "bash")], ids=lambda page: page.name)
def test_the_shell_commands_on_a_page_run(page, server, tmp_path):
    """Blocks marked `sh` are for other machines, and are not run."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = {"PATH": path, "BAYESOPT_URL": server.address, "BAYESOPT_TOKEN": server.token, "BAYESOPT_HTTP": server.url}
    script = "\n".join(blocks(page, "bash"))
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script], cwd=tmp_path, env=os.environ | env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_node_client_optimizes_through_a_server(server):
    if not (ROOT / "examples/node/node_modules").exists():
        pytest.skip("run `npm install --prefix examples/node` first")
    env = os.environ | {"BAYESOPT_URL": server.address, "BAYESOPT_TOKEN": server.token}
    subprocess.run(["node", ROOT / "examples/node/client.js"], env=env, check=True)
    assert server.connect().study("from-node").best().metrics["loss"] < 1e-3


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
