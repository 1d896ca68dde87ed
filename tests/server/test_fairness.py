"""Costly work is bounded, takes turns, and ends when nobody wants it."""

import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import urllib3

import bayesopt as bo
from bayesopt_server.lanes import Lane
from tests.servers import Server
from tests.waiting import eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="freezes processes")
LINE = {"x": bo.Float(0, 1)}
WIDE = {f"x{i}": bo.Float(0, 1) for i in range(500)}


def gauge(server, name, label=""):
    page = urllib3.request("GET", f"{server.url}/metrics", headers=dict(server.metadata)).data.decode()
    return sum(map(float, re.findall(rf"^bayesopt_{name}\S*{label}\S* (\S+)$", page, re.M)))


def wide_study(client):
    """Its batch of 1,000 takes far longer than any test waits."""
    study = client.create_study("wide", WIDE, minimize="y")
    study.add_many((dict.fromkeys(WIDE, i / 10), i % 3) for i in range(10))
    return study


def is_working_long(server):
    return gauge(server, "jobs_running", "medium") + gauge(server, "jobs_running", "long") > 0


def test_others_go_on_beside_a_long_batch_which_ends_with_its_caller_or_its_study(server):
    wide = wide_study(server.connect())
    small = server.connect(server.connect().create_user("ann")).create_study("small", LINE, minimize="y")
    eventually(lambda: gauge(server, "jobs_running") == 0)
    script = "import sys, bayesopt as bo; bo.connect(*sys.argv[1:]).study('wide').ask_many(1000)"
    with subprocess.Popen([sys.executable, "-c", script, server.address, server.token]) as caller:
        eventually(lambda: gauge(server, "calls_in_progress", "Ask") == 1 and is_working_long(server))
        small.optimize(lambda params: params["x"], 6)
        wide.add(dict.fromkeys(WIDE, 0.25), 1)  # these need no worker, so the study's own batch does not hold them up
        wide.tell(wide.enqueue(dict.fromkeys(WIDE, 0.75)), 1)
        assert caller.poll() is None
        caller.kill()
    eventually(lambda: gauge(server, "workers_ended_total", "caller_left") == 1)
    assert wide.trials("running") == []

    with ThreadPoolExecutor() as pool:
        batch = pool.submit(wide.ask_many, 1000)
        eventually(lambda: is_working_long(server))
        server.connect().delete_study("wide")
        assert isinstance(batch.exception(), bo.NotFound)


def test_a_job_that_overruns_is_refused_and_changes_nothing(tmp_path):
    with bo.connect(tmp_path / "a.db") as client:  # on a busy machine, even making it could overrun
        wide_study(client)
    with Server(tmp_path / "a.db", "--job-seconds", 1) as server:
        wide = server.connect().study("wide")
        with pytest.raises(bo.InvalidArgument, match="more than 1 s") as refusal:
            wide.ask_many(1000)
        assert refusal.value.reason == "too_much_work"
        assert wide.summary().trial_count == 10


def test_frozen_workers_are_replaced(server):
    study = server.connect().create_study("s", LINE, minimize="y").optimize(lambda params: params["x"], 5)
    frozen = psutil.Process(server.process.pid).children(recursive=True)
    for process in frozen:
        process.send_signal(signal.SIGSTOP)
    try:
        assert study.ask_many(2)[0].origin == "model"
    finally:
        for process in psutil.wait_procs(frozen, timeout=0)[1]:
            process.send_signal(signal.SIGCONT)


def test_a_server_that_cannot_write_is_unready_and_says_why(server):
    def readiness():
        return urllib3.request("GET", f"{server.url}/readyz", retries=False)

    process = psutil.Process(server.process.pid)
    usual = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (0, usual[1]))
    eventually(lambda: readiness().status == 503)
    assert b"disk" in readiness().data
    process.rlimit(psutil.RLIMIT_FSIZE, usual)
    eventually(lambda: readiness().status == 200)


def test_a_watcher_whose_token_is_revoked_gets_no_later_result(shared_server, name):
    ann = shared_server.connect(shared_server.connect().create_user(name))
    study = ann.create_study("s", LINE, minimize="y")
    events = shared_server.connect(ann.create_token("s", "viewer")).study("s").watch()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(next, events)
        eventually(lambda: gauge(shared_server, "calls_in_progress", "ListEvents") > 0)
        ann.revoke_token(ann.tokens()[-1])
        study.add({"x": 0.5}, 1)
        assert isinstance(waiting.exception(), bo.Unauthenticated)


def test_users_who_wait_take_turns_however_many_jobs_one_has():
    lane = Lane("test", seconds=1, niceness=0, slots=1, slots_per_user=1)
    order = []

    def work(user):
        lane.acquire(user, lambda: None)
        order.append(user)
        lane.release(user)

    lane.acquire("greedy", lambda: None)
    threads = [threading.Thread(target=work, args=[user]) for user in ("greedy", "greedy", "greedy", "ann", "bob")]
    for count, thread in enumerate(threads, 1):
        thread.start()
        eventually(lambda count=count: lane.waiting == count)
    lane.release("greedy")
    for thread in threads:
        thread.join()
    assert order == ["ann", "bob", "greedy", "greedy", "greedy"]


def test_no_user_holds_all_of_a_lanes_slots():
    lane = Lane("test", seconds=1, niceness=0, slots=2, slots_per_user=1)
    assert [lane.try_acquire(user) for user in ("greedy", "greedy", "ann", "bob")] == [True, False, True, False]
