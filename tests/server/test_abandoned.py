import subprocess
import sys

import pytest

import bayesopt as bo
from tests.servers import Server
from tests.waiting import eventually

ASKS = "import sys, bayesopt as bo; bo.connect(*sys.argv[1:]).study('a').ask_many(5)"
# A server whose first plan waits, as a large one would, until its caller has gone.
SLOW = """
import pathlib, time
from bayesopt.errors import Unavailable
from bayesopt.service import presence, scheduler
from bayesopt_server.main import main

def slowly(*arguments, plan=scheduler.Scheduler.plan):
    if not pathlib.Path("planning").exists():
        pathlib.Path("planning").touch()
        try:
            for _ in range(200):
                presence.require_caller()
                time.sleep(0.05)
        except Unavailable:
            pass
    return plan(*arguments)

scheduler.Scheduler.plan = slowly
main()
"""


@pytest.mark.parametrize("address", ["address", "url"])
def test_a_batch_whose_caller_has_gone_holds_no_budget(address, tmp_path):
    with Server(tmp_path / "a.db", launcher=("-c", SLOW), cwd=tmp_path) as server:
        study = server.connect().create_study("a", {"x": bo.Float(0, 1)}, minimize="loss", budget=5)
        with subprocess.Popen([sys.executable, "-c", ASKS, getattr(server, address), server.token]) as caller:
            eventually((tmp_path / "planning").exists)
            caller.kill()
        assert [trial.number for trial in study.ask_many(5)] == [1, 2, 3, 4, 5]
