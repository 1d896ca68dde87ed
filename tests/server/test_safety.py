"""The defaults, with no set-up."""

import getpass
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest
import trustme
import urllib3

import bayesopt as bo
from bayesopt.wire.calls import SERVICE
from tests.server.test_lifecycle import refusal
from tests.servers import Server

LINE = {"x": bo.Float(0, 1)}


@pytest.fixture
def own_server(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    with Server(tmp_path / "own.db", "--log-calls", env={"BAYESOPT_ADMIN_TOKEN": ""}, stderr=subprocess.PIPE) as server:
        yield server


def is_private(path):
    if sys.platform != "win32":
        return path.stat().st_mode & 0o077 == 0
    import win32security

    access = win32security.GetFileSecurity(str(path), win32security.DACL_SECURITY_INFORMATION)
    entries = access.GetSecurityDescriptorDacl()
    names = {win32security.LookupAccountSid(None, entries.GetAce(i)[2])[0] for i in range(entries.GetAceCount())}
    return names <= {getpass.getuser(), "SYSTEM", "Administrators"}


def test_the_owners_client_finds_the_token_and_nobody_else_can(own_server, tmp_path, monkeypatch):
    study = bo.connect(f"localhost:{own_server.port}").create_study("a", LINE, minimize="y")
    assert bo.connect(own_server.url).study("a").trials() == []
    files = [path for path in tmp_path.rglob("*") if path.is_file() and "locks" not in path.parent.name]
    assert {path.name for path in files} >= {"own.db", "own.db-wal", "own.db-admin-token"}
    assert [path.name for path in files if not is_private(path)] == []
    own_server.kill()
    own_server.start()
    assert study.ask().number == 1
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "someone-else"))
    with pytest.raises(bo.Unauthenticated, match="BAYESOPT_TOKEN"):
        bo.connect(own_server.address).studies()


def test_whoever_takes_a_dead_servers_port_gets_no_token(own_server):
    seen = []

    def record(_, call):
        seen.append(dict(call.invocation_metadata()))
        return b""

    old = bo.connect(own_server.address, patience=0.3)
    old.studies()
    own_server.kill()
    mock = grpc.server(ThreadPoolExecutor(1))
    handler = grpc.unary_unary_rpc_method_handler(record)
    mock.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(SERVICE.full_name, {"ListStudies": handler})])
    mock.add_insecure_port(own_server.address)
    mock.start()
    with pytest.raises(bo.Unavailable):
        old.studies()
    bo.connect(own_server.address).studies()
    mock.stop(None).wait()
    assert ["authorization" in metadata for metadata in seen] == [False]


def test_no_token_reaches_the_database_or_the_log(own_server):
    secrets = [
        Path(f"{own_server.database}-admin-token").read_text().strip(),
        bo.connect(own_server.address).create_user("ann"),
    ]
    own_server.connect(secrets[1]).create_study("a", LINE, minimize="y")
    with pytest.raises(bo.Unauthenticated):
        own_server.connect(secrets[1] + "x").studies()
    own_server.ask_to_stop()
    output, log = own_server.process.communicate()
    assert not any(
        secret in output + log or secret.encode() in Path(own_server.database).read_bytes() for secret in secrets
    )
    allowed, refused = map(json.loads, log.splitlines()[-2:])
    assert allowed.items() >= {"call": "CreateStudy", "user": "ann", "status": "OK"}.items()
    assert refused["status"] == "UNAUTHENTICATED"


def test_listening_beyond_loopback_without_tls_is_refused(tmp_path):
    assert "--allow-plaintext" in refusal(tmp_path / "a.db", 0, "--host", "0.0.0.0")
    assert "for TLS" in refusal(tmp_path / "a.db", 0, "--tls-cert", "missing.pem", "--tls-key", "missing.pem")


def test_tls_serves_both_transports_to_clients_that_trust_it(tmp_path):
    authority = trustme.CA()
    ca = tmp_path / "ca.pem"
    pem = tmp_path / "server.pem"
    authority.cert_pem.write_to_path(ca)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    with Server(tmp_path / "a.db", "--tls-cert", pem, "--tls-key", pem) as server:
        assert (server.address[:8], server.url[:8]) == ("grpcs://", "https://")
        for address in (server.address, server.url):
            assert bo.connect(address, server.token, ca=ca).studies() == []
            with pytest.raises(bo.Unavailable):
                bo.connect(address, server.token, patience=0).studies()


def test_only_health_readiness_and_static_files_are_open(shared_server):
    def get(path, **headers):
        return urllib3.request("GET", shared_server.url + path, headers=headers)

    assert [get(path).status for path in ("/healthz", "/readyz", "/", "/metrics")] == [200, 200, 200, 401]
    assert "default-src 'self'" in get("/").headers["Content-Security-Policy"]
    shared_server.connect().studies()
    metrics = get("/metrics", Authorization=f"Bearer {shared_server.token}").data
    assert b'bayesopt_call_seconds_count{call="ListStudies",status="OK"}' in metrics
