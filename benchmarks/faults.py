"""Workers ask, tell and add while servers are killed at random. The store must end with just what was acknowledged.

Replies are dropped throughout. Between kills, a fit worker is killed, SQLite's disk fills or PostgreSQL crashes.
A full disk is a file-size limit of 0 on the server's processes.
"""

import argparse
import random
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from unittest import mock

import psutil

import bayesopt as bo
from bayesopt.client.over_grpc import GrpcChannel
from benchmarks.problems import floats, vector
from tests.servers import PgBouncer, Postgres, Server

_LAUNCH = "from bayesopt.storage import Transaction as T; {}; from bayesopt_server.main import main; main()"
BUILDS = {
    "sound": ("-m", "bayesopt_server"),
    "no-receipts": ("-c", _LAUNCH.format("T.keep_receipt = lambda *_: None")),
    "loses-results": (
        "-c",
        _LAUNCH.format(
            "save = T.save; T.save = lambda t, s, c, **k: "
            "[c[0].new] if c and c[0].old and c[0].new.number % 5 == 0 else save(t, s, c, **k)"
        ),
    ),
}


def work(study, done, pause):
    acknowledged = []
    while not done.wait(pause * random.random()):
        trial = study.ask()
        acknowledged.append((trial.number, result := float(vector(trial.params).sum() + random.random())))
        study.tell(trial, result)
        if random.random() < 0.2:
            acknowledged.append((study.add(trial.params, -result).number, -result))
    return study.name, acknowledged


def kill_fit_worker(server, _):
    for child in psutil.Process(server.process.pid).children(recursive=True):
        with suppress(psutil.Error):
            child.kill()


def fill_disk(server, _):
    first = psutil.Process(server.process.pid)
    usual = first.rlimit(psutil.RLIMIT_FSIZE)
    for limit in ((0, usual[1]), usual):
        for process in (first, *first.children(recursive=True)):
            with suppress(psutil.Error):
                process.rlimit(psutil.RLIMIT_FSIZE, limit)
        time.sleep(0.3)


def crash_database(_, postgres):
    postgres.crash()
    postgres.start()


def ordeal(kills, workers, postgres=None, build="sound", pause=0.5, drops=0.05):
    """Counts of what was done, and of what went wrong."""
    done, tally, send = threading.Event(), Counter(), GrpcChannel.send

    def dropping(channel, request, token):
        reply = send(channel, request, token)
        if random.random() < drops:
            tally["dropped replies"] += 1
            raise bo.Unavailable("the reply was dropped")
        return reply

    with ExitStack() as stack:
        database = postgres.new_database() if postgres else f"{stack.enter_context(tempfile.TemporaryDirectory())}/a.db"
        servers = [stack.enter_context(Server(database, launcher=BUILDS[build])) for _ in range(2 if postgres else 1)]
        client = bo.connect(",".join(server.address for server in servers), Server.token)
        studies = [client.create_study(f"s{i}", floats(3), minimize="loss") for i in range(4)]
        with mock.patch.object(GrpcChannel, "send", dropping), ThreadPoolExecutor(workers) as pool:
            futures = [pool.submit(work, studies[i % 4], done, pause) for i in range(workers)]
            try:
                for kill in range(kills):
                    time.sleep(random.uniform(0.3, 1.5))
                    server = random.choice(servers)
                    if kill % 10 < 2:
                        fault = [crash_database if postgres else fill_disk, kill_fit_worker][kill % 10]
                        fault(server, postgres)
                        tally[fault.__name__] += 1
                        time.sleep(0.5)
                    server.kill()
                    server.start()
                    tally["kills"] += 1
            finally:
                done.set()
        for future in futures:
            if future.exception():
                print("a client raised:", repr(future.exception()))
        outcomes = [future.result() for future in futures if not future.exception()]
        acknowledged = Counter((name, *pair) for name, pairs in outcomes for pair in pairs)
        trials = [(study.name, trial) for study in studies for trial in study.trials()]
    stored = Counter((name, trial.number, trial.metrics["loss"]) for name, trial in trials if trial.metrics)
    return tally | Counter(acknowledged=acknowledged.total()), {
        "lost": (acknowledged - stored).total(),
        "doubled": (stored - acknowledged).total(),
        "stranded": sum(trial.state != "completed" for _, trial in trials),
        "clients that raised": len(futures) - len(outcomes),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--postgres", action="store_true", help="two replicas on a PostgreSQL of its own")
    parser.add_argument("--pgbouncer", action="store_true", help="the same, through a PgBouncer")
    parser.add_argument("--build", choices=BUILDS, default="sound")
    options = parser.parse_args()
    with ExitStack() as stack:
        kind = PgBouncer if options.pgbouncer else Postgres
        postgres = stack.enter_context(kind()) if options.postgres or options.pgbouncer else None
        tally, harm = ordeal(options.kills, 32, postgres, options.build)
    print(dict(tally), harm, sep="\n")
    raise SystemExit(any(harm.values()))


if __name__ == "__main__":
    main()
