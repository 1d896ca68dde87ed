"""One user asks and tells while others do the heaviest things that the limits allow, or try to go past them.

Each case runs for a while beside the light user, and then all run at once. The server is stopped in the middle of that.
Memory is the proportional set size of the server and its workers, so this needs Linux.
"""

import argparse
import io
import json
import multiprocessing
import os
import random
import subprocess
import tempfile
import threading
import time
import urllib.request
import zipfile
from contextlib import suppress

import numpy as np
import psutil

import bayesopt as bo
from bayesopt.v1 import service_pb2 as pb
from benchmarks.problems import floats, vector
from tests.servers import Server

CAP_MEGABYTES = 3000  # the server is killed beyond it, and the run fails
SAMPLE_SECONDS = 0.1
HEAVY_NICENESS = 19  # of the heavy users' own programs, which would be on other machines
_PROCESSES = multiprocessing.get_context("spawn")


def wide_batch(client):
    study = client.create_study(f"wide-{random.random()}", floats(500), minimize="y")
    study.add_many(({name: random.random() for name in floats(500)}, random.random()) for _ in range(10))
    return lambda: study.ask_many(1000)


def many_choices(client):
    space = {f"c{i}": bo.Categorical([str(j) for j in range(1000)]) for i in range(500)}
    study = client.create_study("choices", space, minimize="y")
    return lambda: study.tell(study.ask(), random.random())


def long_row(client):
    study = client.create_study("sheet", floats(2), minimize="y")
    source, packed = zipfile.ZipFile(io.BytesIO(study.to_bytes("xlsx"))), io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as workbook:
        for name in source.namelist():
            workbook.writestr(name, source.read(name).replace(b"</row>", b"<c/>" * 5_000_000 + b"</row>", 1))
    return lambda: client._connection.call(pb.ImportTableRequest(name="sheet", content=packed.getvalue()))


def contradictions(client):
    rules = [f"sin({i + 1} * x0) + x1 * x2 >= 0.5" for i in range(99)] + ["x0 * x1 + x2 < -1"]
    return lambda: client.create_study("contradictions", floats(3), minimize="y", constraints=rules)


def long_chain(client):
    chain = " <= ".join(f"x{i % 500}" for i in range(601))
    return lambda: client.create_study(f"chain-{random.random()}", floats(500), minimize="y", constraints=chain).ask()


def large_upload(client):
    study = client.create_study("large", floats(20), minimize="y")
    request = pb.AddTrialsRequest(study="large")
    request.rows.add(params={name: {"real": 0.5} for name in floats(20)}, result={"metrics": {"y": 1}})
    rows = pb.AddTrialsRequest(rows=request.rows).SerializeToString() * 199_999
    request.MergeFromString(rows)

    def upload():
        request.ClearField("request_id")
        study._connection.call(request)

    return upload


CASES = {case.__name__: case for case in (wide_batch, many_choices, long_row, contradictions, long_chain, large_upload)}


def heavy_user(case, address, token, is_ready):
    os.nice(HEAVY_NICENESS)
    act = CASES[case](bo.connect(address, token))
    is_ready.set()
    while True:
        start = time.perf_counter()
        try:
            act()
            outcome = "answered"
        except bo.Error as error:
            outcome = f"refused ({str(error)[:70]})"
        if is_ready.is_set():
            print(f"  {case}: {outcome} in {time.perf_counter() - start:.2f} s", flush=True)
            is_ready.clear()
        time.sleep(0.2)


class Watch(threading.Thread):
    """Samples the server's readiness and its memory."""

    def __init__(self, server):
        super().__init__(daemon=True)
        self.server, self.is_done = server, threading.Event()
        self.readiness, self.megabytes = [], []

    def run(self):
        while not self.is_done.wait(SAMPLE_SECONDS):
            start = time.perf_counter()
            urllib.request.urlopen(f"{self.server.url}/readyz").close()
            self.readiness.append(time.perf_counter() - start)
            if len(self.readiness) % 5 == 1:
                self.megabytes.append(self._memory() / 2**20)
            if self.megabytes[-1] > CAP_MEGABYTES:
                self.server.process.kill()

    def _memory(self):
        first, total = psutil.Process(self.server.process.pid), 0
        for process in (first, *first.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
        return total


def cycles(study, seconds):
    times, end = [], time.perf_counter() + seconds
    while (start := time.perf_counter()) < end:
        trial = study.ask()
        study.tell(trial, float(np.sin(5 * vector(trial.params)).sum() + random.gauss(0, 0.1)))
        times.append(time.perf_counter() - start)
        time.sleep(0.02)
    return times


def beside(cases, seconds):
    with tempfile.TemporaryDirectory() as folder:
        server = Server(f"{folder}/a.db", stderr=subprocess.DEVNULL)
        admin = server.connect()
        study = server.connect(admin.create_user("light")).create_study("s", floats(6), minimize="y")
        cycles(study, 2)
        users = []
        for case in cases:
            is_ready = _PROCESSES.Event()
            arguments = (case, server.address, admin.create_user(case), is_ready)
            users.append((_PROCESSES.Process(target=heavy_user, args=arguments, daemon=True), is_ready))
            users[-1][0].start()
        for _, is_ready in users:
            is_ready.wait(3)
        watch = Watch(server)
        watch.start()
        times = cycles(study, seconds)
        watch.is_done.set()
        watch.join()
        start = time.perf_counter()
        server.stop()
        stopping = time.perf_counter() - start
        for user, _ in users:
            user.kill()
    milliseconds = {"p99": np.percentile(times, 99), "worst": max(times), "worst readyz": max(watch.readiness)}
    figures = {name: round(1000 * value) for name, value in milliseconds.items()}
    return figures | {"MB": round(max(watch.megabytes)), "seconds to stop": round(stopping, 1)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", default=["alone", *CASES, "all"], help=f"alone, {', '.join(CASES)}, all")
    parser.add_argument("--seconds", type=float, default=15)
    options = parser.parse_args()
    for name in options.cases:
        cases = {"alone": [], "all": list(CASES)}.get(name, [name])
        print(name, json.dumps(beside(cases, options.seconds * (2 if name == "all" else 1))), flush=True)


if __name__ == "__main__":
    main()
