"""Poolers, turns, and replicas that freeze."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import psycopg
import pytest

import bayesopt as bo
from bayesopt.storage import Store
from tests.servers import PgBouncer, Server

LINE = {"x": bo.Float(0, 1)}
SETTINGS = "SELECT current_setting('idle_in_transaction_session_timeout'), current_setting('synchronous_commit')"


@pytest.fixture(scope="module", params=["transaction", "session"])
def pooler(request, postgres):
    if not PgBouncer.PROGRAM:
        pytest.skip("PgBouncer is not installed")
    with PgBouncer(request.param) as pooler:
        yield pooler


def turns_held(url):
    """Each study's key, with the connection that holds its turn."""
    query = "SELECT objid::int, pid FROM pg_locks JOIN pg_database d ON d.oid = database"
    with psycopg.connect(url) as connection:
        return dict(connection.execute(f"{query} WHERE locktype = 'advisory' AND datname = current_database()"))


def test_two_replicas_work_through_a_pooler_and_its_crash(pooler):
    def work(number):
        study = clients[number % 2].create_study(f"s{number % 3}", LINE, minimize="y")
        for _ in range(3):
            study.tell(study.ask(), 1.0)

    url = pooler.new_database()
    with Server(url) as first, Server(url) as second, ThreadPoolExecutor(12) as pool:
        clients = first.connect(), second.connect()
        list(pool.map(work, range(12)))
        pooler.crash()
        pooler.start()
        assert [len(study.trials("completed")) for study in clients[0].studies()] == [12] * 3


def test_every_transaction_has_its_settings_and_leaves_nothing_in_the_pooler(pooler):
    url = pooler.new_database()
    with psycopg.connect(url.replace(f":{pooler.pooler_port}/", f":{pooler.port}/")) as direct:
        direct.execute(f"ALTER DATABASE {direct.info.dbname} SET synchronous_commit = off")
    with closing(Store(url)) as store:
        for transaction in (store.database.reading(), store.database.writing(alone=True)):
            with transaction as connection:
                for _ in range(10):  # the driver would prepare a statement that comes so often
                    assert connection.exec_driver_sql(SETTINGS).one() == ("1min", "on")
                assert connection.exec_driver_sql("SELECT * FROM pg_prepared_statements").all() == []
        with psycopg.connect(url) as stranger:
            assert stranger.execute(SETTINGS).fetchone() == ("0", "off")


def test_more_turns_than_a_pooler_has_connections_share_one_and_end_singly(pooler):
    url = pooler.new_database()
    with closing(Store(url)) as store, ExitStack() as slow:
        with store.database.turn(100):
            for key in range(1, 31):
                slow.enter_context(store.database.turn(key))
        held = turns_held(url)
        assert (sorted(held), len(set(held.values()))) == (list(range(1, 31)), 1)
        slow.close()
        assert turns_held(url) == {}


def test_an_ask_waits_for_its_turn(postgres):
    url = postgres.new_database()
    study = bo.connect(url).create_study("a", LINE, minimize="y")
    study.ask()
    with closing(Store(url)) as other, ThreadPoolExecutor(1) as pool:
        with other.database.turn(1):
            asked = pool.submit(study.ask)
            with pytest.raises(TimeoutError):
                asked.result(timeout=1)
        assert asked.result().number == 2


def test_a_turn_that_is_never_given_up_is_passed_over(postgres, monkeypatch):
    url = postgres.new_database()
    study = bo.connect(url).create_study("a", LINE, minimize="y")
    with closing(Store(url)) as other, ThreadPoolExecutor(1) as pool, other.database.turn(1):
        monkeypatch.setattr("bayesopt.storage.postgres.TURN_SECONDS", 0.2)
        assert pool.submit(study.ask).result(timeout=20).number == 1
        assert list(turns_held(url)) == [1]


def test_turns_are_taken_again_after_the_database_has_ended_them(postgres):
    url = postgres.new_database()
    with closing(Store(url)) as store, store.database.turn(1):
        with psycopg.connect(url) as connection:
            connection.execute("SELECT pg_terminate_backend(%s, 5000)", [turns_held(url)[1]])
        with store.database.turn(2):
            assert list(turns_held(url)) == [2]


def test_a_write_behind_a_frozen_replica_is_unavailable_and_a_new_process_still_reads(postgres, monkeypatch):
    monkeypatch.setattr("bayesopt.storage.postgres.LOCK_SECONDS", 0.2)
    url = postgres.new_database()
    client = bo.connect(url)
    study = client.create_study("a", LINE, minimize="y")
    trial = study.ask()
    with closing(Store(url)) as frozen, ThreadPoolExecutor(1) as pool, frozen.write("frozen", alone=True) as holding:
        holding.study(study.opened.id)
        for write in (lambda: study.tell(trial, 1.0), lambda: client.create_user("ann")):
            with pytest.raises(bo.Unavailable, match="lock timeout"):
                pool.submit(write).result(timeout=20)
        assert len(pool.submit(bo.connect(url).studies).result(timeout=20)) == 1
    assert study.tell(trial, 1.0).state == "completed"
