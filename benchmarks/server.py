"""What the server adds to a bare gRPC call that commits to SQLite, and its memory with its workers."""

import multiprocessing
import sqlite3
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import psutil

from benchmarks.problems import floats, vector
from tests.servers import Server

ROUNDS = 200


def bare_server(path, pipe):
    database = sqlite3.connect(path, check_same_thread=False)
    database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")
    for table in "abcd":
        database.execute(f"CREATE TABLE {table} (body)")

    def commit(body, _):
        with database:
            for table in "abcd":
                database.execute(f"INSERT INTO {table} VALUES (?)", [body])
        return body

    server = grpc.server(ThreadPoolExecutor(4))
    handlers = {"Commit": grpc.unary_unary_rpc_method_handler(commit)}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("Bare", handlers)])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    pipe.send(port)
    server.wait_for_termination()


def timed(times, call, *arguments):
    time.sleep(0.03)  # an experiment runs here, long enough for the refit to end
    start = time.perf_counter()
    answer = call(*arguments)
    times.append(1000 * (time.perf_counter() - start))
    return answer


def main():
    spawn = multiprocessing.get_context("spawn")
    ours, theirs = spawn.Pipe()
    with tempfile.TemporaryDirectory() as folder, Server(f"{folder}/studies.db") as server:
        spawn.Process(target=bare_server, args=(f"{folder}/bare.db", theirs), daemon=True).start()
        bare = grpc.insecure_channel(f"127.0.0.1:{ours.recv()}", [("grpc.enable_http_proxy", 0)])
        study = server.connect().create_study("timed", floats(6), minimize="loss", seed=0)
        commit, times = bare.unary_unary("/Bare/Commit"), {"bare call and commit": [], "tell": [], "ask": []}
        for _ in range(ROUNDS):
            trial = timed(times["ask"], study.ask)
            timed(times["tell"], study.tell, trial, np.sin(5 * vector(trial.params)).sum())
            timed(times["bare call and commit"], commit, b"x" * 100)
        for label, values in times.items():
            ratio = np.median(values) / np.median(times["bare call and commit"])
            print(f"{label:22} median {np.median(values):.2f} ms, {ratio:.2f} times bare")
        process = psutil.Process(server.process.pid)
        memory = sum(member.memory_full_info().pss for member in [process, *process.children(recursive=True)])
        print(f"server with its workers {memory / 2**20:.0f} MB, counting shared pages once")


if __name__ == "__main__":
    main()
