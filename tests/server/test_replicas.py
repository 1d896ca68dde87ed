import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import urllib3
from scipy.spatial.distance import pdist

import bayesopt as bo
from bayesopt.storage import Store
from tests.functions import bowl, run
from tests.servers import Server

SPACE = {"x": bo.Float(0, 1), "z": bo.Float(0, 1)}


def copy(source, destination):
    command = [sys.executable, "-m", "bayesopt_server", "copy", str(source), str(destination)]
    return subprocess.run(command, capture_output=True, text=True)


def test_asks_through_two_replicas_get_different_points(replicas, name):
    with ThreadPoolExecutor(8) as pool:
        studies = list(
            pool.map(lambda i: replicas[i % 2].connect().create_study(name, SPACE, minimize="y", seed=0), range(8))
        )
        run(studies[0], lambda params: -bowl(params) * params["x"], 6)
        trials = list(pool.map(lambda study: study.ask(), studies))
    assert sorted(trial.number for trial in trials) == list(range(7, 15))
    assert pdist([list(trial.params.values()) for trial in trials]).min() > 1e-4


def test_a_client_spreads_over_replicas_and_fails_over(postgres):
    database = postgres.new_database()
    with Server(database) as first, Server(database) as second:
        client = bo.connect(f"{first.address},{second.url}", Server.token)
        studies = [client.create_study(f"s{i}", SPACE, minimize="y") for i in range(24)]
        trials = [study.ask() for study in studies]
        for server in (first, second):
            metrics = urllib3.request("GET", f"{server.url}/metrics", headers=dict(Server.metadata))
            assert b'call="Ask"' in metrics.data
        events = studies[0].watch()
        first.kill()
        assert all(study.tell(trial, 1.0).state == "completed" for study, trial in zip(studies, trials, strict=True))
        assert next(events).kind == "completed"


def test_a_result_is_stored_once_across_a_restart_of_postgresql(postgres, replicas, name):
    studies = [
        client.create_study(name, SPACE, minimize="y")
        for client in (replicas[0].connect(), bo.connect(replicas[0].database))
    ]
    trials = [study.ask() for study in studies]
    postgres.crash()
    with ThreadPoolExecutor(1) as pool:
        told = pool.submit(studies[0].tell, trials[0], 1.0)
        readiness = urllib3.request("GET", f"{replicas[0].url}/readyz", retries=False).status
        postgres.start()
    studies[1].tell(trials[1], 2.0)
    assert (readiness, told.result().state) == (503, "completed")
    assert [event.trial for event in studies[0].history() if event.kind == "completed"] == [1, 2]


def test_a_running_store_is_copied_to_postgresql_and_back_whole(server, postgres, tmp_path):
    token = server.connect().create_user("ann")
    study = server.connect(token).create_study("a", SPACE, minimize="y", seed=0)
    run(study, bowl, 8)
    database = postgres.new_database()
    assert postgres.password not in copy(server.database, database).stdout
    assert copy(database, tmp_path / "backup.db").stdout.startswith("Copied 1 studies")
    assert "not empty" in copy(server.database, database).stderr
    expected = study.trials(), study.history(), study.ask().params
    for address in (database, tmp_path / "backup.db"):
        with Server(address) as restored:
            twin = restored.connect(token).study("a")
            assert (twin.trials(), twin.history(), twin.ask().params) == expected
            assert restored.connect(token).create_study("b", SPACE, minimize="y").trials() == []


def test_a_wrong_password_is_not_echoed(postgres):
    with pytest.raises(bo.Unavailable, match="authentication failed") as refusal:
        bo.connect(postgres.new_database().replace(postgres.password, "hunter2")).studies()
    assert "hunter2" not in str(refusal.value)


def test_a_database_must_be_able_to_hold_every_name(postgres):
    with pytest.raises(bo.InvalidArgument, match="is in LATIN1"):
        bo.connect(postgres.new_database("LATIN1")).studies()
    assert bo.connect(postgres.new_database("SQL_ASCII")).create_study("温", SPACE, minimize="度").name == "温"


def test_losing_the_turn_does_not_fail_the_ask_that_held_it(postgres):
    database = postgres.new_database() + "?options=-c%20idle_in_transaction_session_timeout%3D300"
    study = bo.connect(database).create_study("a", SPACE, minimize="y")
    with closing(Store(database)) as store:
        with store.read() as transaction:
            stored = transaction.study(study.opened.id)
        with store.turn(stored):
            assert study.ask().number == 1  # which waits until the turn has run out
