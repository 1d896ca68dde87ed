"""Proxies and clocks."""

import base64
import select
import socket
import socketserver
import subprocess
import sys
import threading
from urllib.parse import urlsplit

import psutil
import pytest
import trustme

import bayesopt as bo
from bayesopt.client.own_server import OwnServer, start_mark
from tests.servers import Server
from tests.waiting import eventually

HOST = "lab.test"


class Relay(socketserver.BaseRequestHandler):
    """A proxy that leads only to loopback."""

    def handle(self):
        head = b""
        while b"\r\n\r\n" not in head:
            head += self.request.recv(1)
        self.server.heads.append(head.decode())
        method, target = head.decode().split()[:2]
        url = urlsplit(target if "://" in target else f"//{target}")
        with socket.create_connection(("127.0.0.1", url.port)) as upstream:
            if method == "CONNECT":
                self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                upstream.sendall(head.replace(target.encode(), url.path.encode(), 1))
            other = {self.request: upstream, upstream: self.request}
            while True:
                ready = select.select(other, [], [])[0][0]
                data = ready.recv(65536)
                if not data:
                    return
                other[ready].sendall(data)


@pytest.fixture
def proxy(monkeypatch):
    """Returns the head of each request that reaches it."""
    look_up = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest, **named: look_up("127.0.0.1", *rest, **named))
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.heads, relay.daemon_threads = [], True
        for name in ("http_proxy", "https_proxy", "no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        for name in ("HTTP_PROXY", "HTTPS_PROXY"):
            monkeypatch.setenv(name, f"http://ann:p%40ss@127.0.0.1:{relay.server_address[1]}")
        threading.Thread(target=relay.serve_forever).start()
        yield relay.heads
        relay.shutdown()


def list_studies(address, **options):
    with bo.connect(address, Server.token, patience=0, **options) as client:
        client.studies()


def test_http_goes_through_the_proxy_except_to_loopback_and_no_proxy(shared_server, proxy, monkeypatch):
    far = f"http://{HOST}:{shared_server.http_port}"
    list_studies(far)
    list_studies(shared_server.url)
    monkeypatch.setenv("NO_PROXY", "other,.test")
    list_studies(far)
    assert [head.split()[1] for head in proxy] == [f"{far}/v1/ListStudies"]


def test_https_is_tunnelled_and_the_proxy_gets_only_its_own_password(proxy, tmp_path):
    authority, ca, pem = trustme.CA(), tmp_path / "ca.pem", tmp_path / "server.pem"
    authority.cert_pem.write_to_path(ca)
    authority.issue_cert(HOST).private_key_and_cert_chain_pem.write_to_path(pem)
    with Server(tmp_path / "a.db", "--tls-cert", pem, "--tls-key", pem) as server:
        list_studies(f"https://{HOST}:{server.http_port}", ca=ca)
    (head,) = proxy
    assert head.startswith(f"CONNECT {HOST}:{server.http_port} ")
    assert base64.b64encode(b"ann:p@ss").decode() in head
    assert Server.token not in head


@pytest.mark.parametrize("setting", ["socks5://ann:hunter2@127.0.0.1:1", "http://ann:hunter2/@127.0.0.1:1"])
def test_a_proxy_that_cannot_be_used_is_refused_without_its_password(shared_server, proxy, monkeypatch, setting):
    monkeypatch.setenv("HTTP_PROXY", setting)
    with pytest.raises(bo.InvalidArgument, match="HTTP_PROXY") as refusal:
        list_studies(f"http://{HOST}:{shared_server.http_port}")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.skipif(sys.platform != "linux", reason="simulates what Linux reports")
def test_your_own_server_is_still_found_after_the_clock_is_set(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    with Server(tmp_path / "a.db", env={"BAYESOPT_ADMIN_TOKEN": ""}) as server:
        booted = psutil.boot_time()
        monkeypatch.setattr("psutil._pslinux.boot_time", lambda: booted + 3600)  # which moves with the clock
        assert bo.connect(server.address).studies() == []


def test_your_own_server_counts_as_stopped_before_its_parent_has_waited_for_it():
    with subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE) as process:
        server = OwnServer("127.0.0.1", process.pid, start_mark(process.pid), "token")
        assert server.is_running()
        process.stdin.close()
        eventually(lambda: not server.is_running())
