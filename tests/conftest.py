import sys
import uuid

import pytest
from hypothesis import HealthCheck, settings

import bayesopt as bo
from bayesopt.client.over_http import HttpChannel
from bayesopt.wire.bodies import JSON
from tests.servers import Postgres, Server

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server") / "studies.db") as server:
        yield server


@pytest.fixture
def server(tmp_path):
    """One that the test may stop or kill."""
    with Server(tmp_path / "served.db") as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    if sys.platform == "win32":
        pytest.skip("the tests start PostgreSQL's server only on Unix")
    if not Postgres.PROGRAMS:
        pytest.skip("PostgreSQL's server is not installed")
    with Postgres() as postgres:
        yield postgres


@pytest.fixture(scope="session")
def replicas(postgres):
    database = postgres.new_database()
    with Server(database) as first, Server(database) as second:
        yield first, second


@pytest.fixture(params=["memory", "grpc", "http", "postgres"])
def client(request, monkeypatch):
    """Every test that takes this runs on each kind of address: together they are the contract suite."""
    if request.param == "memory":
        client = bo.connect(":memory:")
    elif request.param == "postgres":
        client = bo.connect(",".join(each.address for each in request.getfixturevalue("replicas")), Server.token)
    else:
        server = request.getfixturevalue("shared_server")
        monkeypatch.setattr(HttpChannel, "form", JSON)  # as other languages speak it; tests/server has the binary form
        client = bo.connect(server.address if request.param == "grpc" else server.url, server.token)
    with client:
        yield client


@pytest.fixture
def name():
    return f"study-{uuid.uuid4().hex}"


def _creator(client):
    def create(space=None, **options):
        goal = {} if {"minimize", "maximize", "explore", "target"} & options.keys() else {"minimize": "loss"}
        space = space or {"x": bo.Float(0, 1), "z": bo.Float(0, 1)}
        return client.create_study(f"study-{uuid.uuid4().hex}", space, **{"seed": 0, **goal, **options})

    return create


@pytest.fixture
def create(client):
    """Makes a study on each kind of address. By default it minimizes "loss" over two floats."""
    return _creator(client)


@pytest.fixture
def local():
    """The same in memory alone, for tests of the optimizer's quality."""
    with bo.connect(":memory:") as client:
        yield _creator(client)
