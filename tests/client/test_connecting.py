import multiprocessing
import os
import pickle
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest

import bayesopt as bo
from bayesopt.wire.calls import SERVICE
from tests.functions import bowl, distinct, run

SPACE = {"x": bo.Float(0, 1), "z": bo.Float(0, 1)}


def work(study):
    return run(study, bowl, 3)


def test_minimize_and_maximize_take_one_line():
    assert bo.minimize(bowl, SPACE, 20, seed=0).best().metrics["value"] < 1e-3
    assert bo.maximize(lambda params: -bowl(params), SPACE, 20, seed=0).best().metrics["value"] > -1e-3


def test_a_mistyped_path_is_an_error_and_leaves_no_file(tmp_path):
    with pytest.raises(bo.NotFound, match="no database at"):
        bo.connect(tmp_path / "typo.db").studies()
    with pytest.raises(bo.InvalidArgument, match="no folder"):
        bo.connect(tmp_path / "nowhere" / "a.db").create_study("a", SPACE, minimize="loss")
    assert list(tmp_path.iterdir()) == []


def test_a_path_a_url_and_the_environment_reach_the_same_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    client = bo.connect("my studies #1.db")
    monkeypatch.chdir("/")
    client.create_study("a", SPACE, minimize="loss")
    monkeypatch.setenv("BAYESOPT_URL", f"sqlite:///{tmp_path}/my studies #1.db")
    assert [study.name for study in bo.connect().studies()] == ["a"]


@pytest.mark.parametrize("address", ["", 5, "grpc://", "localhost:99999", "localhost:0", "mysql://localhost/a", "://"])
def test_a_bad_address_is_refused(address):
    with pytest.raises(bo.InvalidArgument):
        bo.connect(address).studies()


@pytest.mark.parametrize(
    "address", ["labserver", "lab.example.org", "127.0.0.1", "[::1]", "localhost:", "localhost:50051/", "a:50051,b"]
)
def test_a_host_with_no_port_is_not_taken_for_a_new_file(address, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(bo.InvalidArgument, match=r"for a server, .*:50051'; for a new file here, write '\./"):
        bo.connect(address).create_study("a", SPACE, minimize="loss")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("address", ["./results", Path("results"), "sqlite:///results", "lab.SQLite3"], ids=repr)
def test_a_file_may_have_any_name_and_is_then_found_by_it(address, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bo.connect(address).create_study("a", SPACE, minimize="loss")
    assert [study.name for study in bo.connect(Path(address).name).studies()] == ["a"]


def test_a_server_that_is_gone_is_unavailable(server):
    server.stop()
    with pytest.raises(bo.Unavailable, match=f"no answer from {server.address}"):
        server.connect(patience=0.2).studies()


def test_a_proxy_setting_does_not_capture_loopback(shared_server, server, monkeypatch, name):
    server.stop()
    monkeypatch.setenv("http_proxy", f"http://{server.address}")
    monkeypatch.delenv("no_proxy", raising=False)
    assert shared_server.connect(patience=2).create_study(name, SPACE, minimize="loss").name == name


def test_the_token_is_sent():
    seen = []

    def list_studies(_, context):
        seen.append(dict(context.invocation_metadata())["authorization"])
        return b""

    mock = grpc.server(ThreadPoolExecutor(1))
    handlers = {"ListStudies": grpc.unary_unary_rpc_method_handler(list_studies)}
    mock.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(SERVICE.full_name, handlers)])
    port = mock.add_insecure_port("127.0.0.1:0")
    mock.start()
    bo.connect(f"grpc://127.0.0.1:{port}", token="secret").studies()
    mock.stop(None).wait()
    assert seen == ["Bearer secret"]


def test_a_study_is_pickled_for_other_processes(shared_server, name):
    study = shared_server.connect().create_study(name, SPACE, minimize="loss")
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        list(pool.map(work, [study] * 2))
    assert distinct(study.trials("completed")) == 6


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_forked_processes_share_one_file_with_no_server(tmp_path):
    script = f"""
import multiprocessing, time, bayesopt as bo
from tests.functions import bowl, run
bo.minimize(bowl, dict.fromkeys("xz", bo.Float(0, 1)), 8)  # or each child would import the optimizer
study = bo.connect({str(tmp_path / "a.db")!r}).create_study("a", dict.fromkeys("xz", bo.Float(0, 1)), minimize="loss")
workers = [multiprocessing.get_context("fork").Process(target=run, args=(study, bowl, 2)) for _ in range(16)]
for worker in workers:
    worker.start()
while any(worker.is_alive() for worker in workers):
    study.trials()
    time.sleep(0.05)
assert [worker.exitcode for worker in workers] == [0] * 16
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)
    assert distinct(bo.connect(tmp_path / "a.db").study("a").trials("completed")) == 32


def test_memory_cannot_be_sent_to_another_process(local):
    with pytest.raises(bo.InvalidArgument, match="lives in one process"):
        pickle.dumps(local())


def test_a_remote_worker_loads_neither_scipy_nor_sqlalchemy(shared_server, name):
    script = f"""
import sys, bayesopt as bo
client = bo.connect({shared_server.address!r}, {shared_server.token!r})
study = client.create_study({name!r}, {{"x": bo.Float(0, 1)}}, minimize="loss")
study.optimize(lambda params: params["x"], 7).predict([{{"x": 0.5}}])[0].interval(0.9)
print(sorted({{"scipy", "sqlalchemy"}} & sys.modules.keys()))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
