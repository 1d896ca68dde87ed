import os
import subprocess
import sys

import pytest

import bayesopt as bo

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")

FORK_BESIDE_THREADS = """
import multiprocessing, sys, threading, time
import bayesopt as bo

client = bo.connect(sys.argv[1])

def open_study():
    return client.create_study("a", {"x": bo.Float(0, 1)}, minimize="y", seed=0)

def work():
    study = open_study()
    trial = study.ask()
    study.tell(trial, trial.params["x"])

def keep_working():
    while True:
        work()

def watch():
    for _ in client.create_study("quiet", {"x": bo.Float(0, 1)}, minimize="y").watch():
        pass

for target in (keep_working, watch):
    threading.Thread(target=target, daemon=True).start()
children = [multiprocessing.get_context("fork").Process(target=work, daemon=True) for _ in range(8)]
for child in children:  # the first while the database is being made
    child.start()
    time.sleep(0.05)
deadline = time.monotonic() + 40
for child in children:
    child.join(max(deadline - time.monotonic(), 0))
print([child.exitcode for child in children])
"""


def test_a_fork_while_other_threads_call_hangs_no_child(tmp_path):
    command = [sys.executable, "-c", FORK_BESIDE_THREADS, tmp_path / "a.db"]
    assert subprocess.check_output(command, text=True, timeout=100).strip() == str([0] * 8)
    assert len(bo.connect(tmp_path / "a.db").study("a").trials("completed")) >= 8
