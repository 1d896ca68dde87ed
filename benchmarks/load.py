"""The server under load, on SQLite, with its clients on the same machine."""

import argparse
import logging
import multiprocessing
import random
import socket
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import psutil

import bayesopt as bo
from bayesopt.v1 import service_pb2
from benchmarks.problems import floats, vector
from tests.servers import Server

SPACE = floats(6)


def loss(params):
    return float(np.sin(5 * vector(params)).sum())


def history(count):
    return [
        (params := dict(zip(SPACE, row, strict=True)), loss(params)) for row in np.random.random((count, 6)).tolist()
    ]


def cycle(study):
    trial = study.ask()
    return study.tell(trial, loss(trial.params))


def rush(cycles, seconds):
    """Cycles a second and errors, with each function looping in a thread of its own."""
    deadline = time.monotonic() + seconds

    def loop(one):
        finished = errors = 0
        while time.monotonic() < deadline:
            try:
                one()
                finished += 1
            except Exception:
                errors += 1
        return finished, errors

    start = time.monotonic()
    with ThreadPoolExecutor(len(cycles)) as pool:
        finished, errors = np.sum(list(pool.map(loop, cycles)), axis=0)
    return finished / (time.monotonic() - start), errors


def our_throughput(folder, seconds, workers=256, count=32):
    with Server(f"{folder}/rush.db") as server:
        studies = [server.connect().create_study(f"s{i}", SPACE, minimize="loss") for i in range(count)]
        for study in studies:
            study.add_many(history(20))  # so that every suggestion comes from the model
        figures = rush([lambda study=studies[i % count]: cycle(study) for i in range(workers)], seconds)
        assert {trial.origin for study in studies for trial in study.trials()} == {"added", "model"}
    return figures


def optuna_proxy(path, port):
    import optuna

    logging.disable(logging.ERROR)
    optuna.storages.run_grpc_proxy_server(optuna.storages.RDBStorage(f"sqlite:///{path}"), host="127.0.0.1", port=port)


def throughput(folder, options):
    import optuna

    print("bayesopt: {:.0f} cycles a second, {} errors".format(*our_throughput(folder, options.seconds)), flush=True)
    logging.disable(logging.ERROR)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    multiprocessing.get_context("spawn").Process(
        target=optuna_proxy, args=(f"{folder}/o.db", port), daemon=True
    ).start()
    (storage := optuna.storages.GrpcStorageProxy(host="127.0.0.1", port=port)).wait_server_ready(60)
    studies = [optuna.create_study(storage=storage, sampler=optuna.samplers.RandomSampler()) for _ in range(32)]
    space = dict.fromkeys(SPACE, optuna.distributions.FloatDistribution(0, 1))
    cycles = [
        lambda study=studies[i % 32]: study.tell(trial := study.ask(space), loss(trial.params)) for i in range(256)
    ]
    print("Optuna's proxy, random sampler: {:.0f} cycles a second, {} errors".format(*rush(cycles, options.seconds)))


def median_ms(call, times, pause=0.0):
    seconds = []
    for _ in range(times):
        time.sleep(pause * random.random())
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    return 1000 * np.median(seconds)


def fairness(folder, _):
    """A small study's cycle, alone and while another worker loops without pause on a huge one."""
    with Server(f"{folder}/fair.db") as server:
        alone, beside, huge = (server.connect().create_study(name, SPACE, minimize="loss", seed=0) for name in "abc")
        huge.add_many(history(100_000))
        cycle(huge)
        print(f"alone: {median_ms(lambda: cycle(alone), 100, 0.02):.1f} ms")
        threading.Thread(target=rush, args=([lambda: cycle(huge)], 6), daemon=True).start()
        print(f"beside 100,000 trials: {median_ms(lambda: cycle(beside), 100, 0.02):.1f} ms")
        time.sleep(6)


def scale(folder, options):
    with bo.connect(path := f"{folder}/large.db") as client:
        for i in range(10_000):
            client.create_study(f"s{i}", SPACE, minimize="loss").add_many(history(100))
    start = time.perf_counter()
    with Server(path) as server:
        client, most, cycles = server.connect(), 0, 0
        client.study("s0")
        print(f"10,000 studies and a million trials: first answer {time.perf_counter() - start:.2f} s after the start")
        for order, token in (("created", ""), ("-updated", ""), ("name", "9900")):
            request = service_pb2.ListStudiesRequest(order_by=order, page_token=token)
            print(
                f"a page of 100 by {order}: {median_ms(lambda r=request: client._connection.call(r), 20):.1f} ms",
                flush=True,
            )
        process, deadline = psutil.Process(server.process.pid), time.monotonic() + 60 * options.minutes
        while time.monotonic() < deadline:
            study = client.study(f"s{random.randrange(10_000)}")
            cycle(study), study.best(), study.trials(), time.sleep(0.05)
            if (cycles := cycles + 1) % 50 == 0:
                study.recommend()
                with suppress(psutil.Error):
                    processes = [process, *process.children(recursive=True)]
                    most = max(most, sum(each.memory_full_info().pss for each in processes))
    print(f"{options.minutes:g} minutes, {cycles} visits to studies: at most {most / 2**20:.0f} MB with its workers")


def main():
    parts = {"throughput": throughput, "fairness": fairness, "scale": scale}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--seconds", type=float, default=15)
    parser.add_argument("--minutes", type=float, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        parts[options.part](folder, options)


if __name__ == "__main__":
    main()
