"""Loops whose process is stuck or killed, or whose server is away."""

import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

import bayesopt as bo
from bayesopt.client import worker_calls
from tests.functions import bowl
from tests.waiting import eventually

HOLDS_THE_GIL = """
import ctypes, sys, bayesopt as bo
def f(params):
    print(flush=True)
    ctypes.PyDLL("kernel32").Sleep(100_000) if sys.platform == "win32" else ctypes.PyDLL(None).sleep(100)
bo.connect(sys.argv[1]).study(sys.argv[2]).optimize(f, 1)
"""
PLANE = {"x": bo.Float(0, 1), "z": bo.Float(0, 1)}


def test_a_function_that_holds_the_gil_keeps_its_trial_until_it_is_killed(shared_server, name):
    study = shared_server.connect().create_study(name, PLANE, minimize="loss", lease=0.6)
    command = [sys.executable, "-c", HOLDS_THE_GIL, shared_server.address, name]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, env=os.environ | {"BAYESOPT_TOKEN": shared_server.token}
    ) as loop:
        try:
            loop.stdout.readline()
            later = datetime.now(UTC) + timedelta(seconds=1)
            eventually(lambda: (worker_calls.lease_end(study, 1) or later) > later)
        finally:
            loop.kill()
    eventually(lambda: study.trial(1).state == "cancelled")


def test_a_loop_takes_over_from_one_that_vanished_though_the_study_has_no_lease(create, monkeypatch):
    study = create(budget=3)
    by_hand = study.ask()
    with monkeypatch.context() as patch:
        patch.setattr(worker_calls, "OWN_LEASE", 0.4)
        (lost,) = worker_calls.ask(study, 1)
    study.annotate(lost, note="a change does not lift its lease")
    study.optimize(bowl, 9)
    assert (study.trial(by_hand).state, study.trial(lost).state) == ("running", "expired")
    assert len(study.trials("completed")) == 2


def test_a_loop_that_was_only_cut_off_gets_its_trial_back(create):
    study = create(lease=0.05)
    (trial,) = worker_calls.ask(study, 1)
    eventually(lambda: study.trials("queued"))
    study.update(lease=None)
    assert study.heartbeat(trial).state == "running"
    assert (study.trials("queued"), study.summary().spent) == ([], 1)
    assert worker_calls.lease_end(study, 1) is not None


def test_a_result_that_the_server_missed_is_stored_by_the_next_loop(server, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    study = server.connect(patience=0.1).create_study("a", PLANE, minimize="loss")

    def outlives_the_server(_, report):
        server.kill()
        report(1, 0.5)
        return {"loss": 0.25, "acc": 0.9}

    with pytest.raises(bo.Unavailable):
        study.optimize(outlives_the_server, 1)
    assert "{'loss': 0.25, 'acc': 0.9}" in caplog.text
    server.start()
    trial = server.connect().study("a").optimize(bowl, 0).trial(1)
    assert (trial.metrics, trial.attrs) == ({"loss": 0.25}, {"acc": 0.9})
    assert list(tmp_path.glob("bayesopt/unsent/*")) == []
