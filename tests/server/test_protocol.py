"""What a client in another language sees."""

import sqlite3
from contextlib import closing

import grpc
import pytest
import urllib3
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

import bayesopt as bo
from bayesopt.v1 import service_pb2 as pb
from bayesopt.wire.calls import CALLS, SERVICE
from tests.functions import bowl, run


@pytest.fixture
def channel(shared_server):
    with grpc.insecure_channel(shared_server.address, [("grpc.enable_http_proxy", 0)]) as channel:
        yield channel


@pytest.fixture
def send(channel, shared_server):
    def send(request):
        call = CALLS[type(request)]
        return call.response.FromString(
            channel.unary_unary(call.path)(request.SerializeToString(), metadata=shared_server.metadata)
        )

    return send


@pytest.fixture
def study(shared_server, name):
    return shared_server.connect().create_study(name, {"x": bo.Float(0, 1)}, minimize="loss", budget=2)


def test_health_and_reflection_answer(channel):
    status = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest()).status
    assert status == health_pb2.HealthCheckResponse.SERVING
    assert SERVICE.full_name in ProtoReflectionDescriptorDatabase(channel).get_services()


def test_a_retried_write_takes_effect_once(send, study, name):
    row = {"params": {"x": {"real": 0.25}}, "result": {"metrics": {"loss": 1}}}
    for request in (
        pb.AskRequest(study=name, request_id=f"{name}-ask", count=2),
        pb.AddTrialsRequest(study=name, request_id=f"{name}-add", rows=[row]),
        pb.EnqueueRequest(study=name, request_id=f"{name}-enqueue", params=row["params"]),
    ):
        assert send(request) == send(request)
    assert [trial.state for trial in study.trials()] == ["running", "running", "completed", "queued"]


def test_a_retried_delete_spares_a_new_study_of_that_name(shared_server, send, study, name):
    delete = pb.DeleteStudyRequest(study=name, request_id=name)
    send(delete)
    new = shared_server.connect().create_study(name, {"x": bo.Float(0, 1)}, minimize="loss")
    send(delete)
    assert new.trials() == []


def test_a_request_id_cannot_serve_two_requests(send, study, name):
    send(pb.AskRequest(study=name, request_id=name))
    with pytest.raises(grpc.RpcError, match="already used"):
        send(pb.CancelRequest(study=name, request_id=name, trial=1))
    assert study.trial(1).state == "running"


def test_an_omitted_bound_is_not_read_as_zero(send, name):
    definition = {"parameters": [{"name": "x", "float_range": {"high": 1}}], "minimize": ["loss"]}
    with pytest.raises(grpc.RpcError, match="low: expected a number"):
        send(pb.CreateStudyRequest(name=name, definition=definition))


def test_bytes_that_are_no_message_are_refused(channel, shared_server):
    with pytest.raises(grpc.RpcError) as refusal:
        channel.unary_unary(CALLS[pb.AskRequest].path)(b"\xff\xff", metadata=shared_server.metadata)
    assert refusal.value.code() == grpc.StatusCode.INVALID_ARGUMENT


def test_an_internal_error_keeps_its_text_to_the_log(server):
    study = server.connect().create_study("a", dict.fromkeys("xz", bo.Float(0, 1)), minimize="loss")
    run(study, bowl, 1)
    with closing(sqlite3.connect(server.database)) as connection, connection:
        connection.execute("UPDATE trials SET state = 'private'")
    with pytest.raises(bo.Error, match=r"^internal error; the server's log has the cause$"):
        study.trials()


def test_true_and_null_in_json_mean_what_they_do_in_python(shared_server, name):
    space = {"x": bo.Float(0, 1), "additive": bo.Categorical(["salt", None])}
    study = shared_server.connect().create_study(name, space, minimize="loss", outcome_constraints="haze <= 2")
    study.ask({"additive": "salt"})

    def tell(metrics, **others):
        body = {"study": name, "trial": 1, "result": {"metrics": metrics, **others}, "params": {"additive": None}}
        return urllib3.request("POST", f"{shared_server.url}/v1/Tell", json=body, headers=dict(shared_server.metadata))

    for refusal in (tell({"loss": True, "haze": 1}), tell({"loss": 1, "haze": 1}, stderr={"loss": True})):
        assert (refusal.status, refusal.json()["message"]) == (400, "'loss': expected a number, got true")
    assert tell({"loss": 1, "haze": None}, stderr={"loss": None}).status == 200
    told = study.trial(1)
    assert (told.metrics, told.stderr, told.params["additive"]) == ({"loss": 1}, {}, None)
