"""Seeded nonsense on both transports: it never causes an internal error, and what is refused changes nothing."""

import json
import math
import random
import sqlite3
from contextlib import closing

import grpc
import pytest
import urllib3
from google.protobuf import json_format
from google.protobuf.descriptor import FieldDescriptor as Field

import bayesopt as bo
from bayesopt import limits
from bayesopt.wire.calls import CALLS
from tests.servers import Server

NAMES = ["", "s", "x", "c", "y", "a"]  # none, the study's, its parameters', its metric's and a choice's
TEXTS = [*NAMES, "-y", "tags", "budget", "\0", "id/", "admin/s", "x <= 0.5", "y >= (", "温" * 20_000]
FILES = [b"", b"x,c,y\n0.5,a,1", b"trial;y\n2;1,5", b"PK\3\4", b"x,y\n\0,\xff", b'x,y\n"1']
SCALARS = {
    Field.CPPTYPE_STRING: TEXTS,
    Field.CPPTYPE_DOUBLE: [0, 0.5, 1, -1, 2, 1e308, -1e308, 5e-324, math.nan, math.inf],
    Field.CPPTYPE_BOOL: [True, False],
    Field.CPPTYPE_INT32: [0, 1, 2, -1, 2**31 - 1],
    Field.CPPTYPE_INT64: [0, 1, 2, 3, -1, 2**63 - 1, -(2**63)],
    Field.CPPTYPE_ENUM: [0, 1, 2, 3, 99],
}
FAULTS = ("INTERNAL", "UNKNOWN", "UNAVAILABLE", "RESOURCE_EXHAUSTED")


def scalar(field, draw):
    return draw.choice(FILES if field.type == Field.TYPE_BYTES else SCALARS[field.cpp_type])


def fill(message, draw):
    for field in message.DESCRIPTOR.fields:
        if field.name != "wait":
            for _ in range(draw.choice([0, 1, 1, 2])):
                fill_field(message, field, draw)


def fill_field(message, field, draw):
    target = getattr(message, field.name)
    if field.message_type and field.message_type.GetOptions().map_entry:
        key = draw.choice(NAMES)
        value_field = field.message_type.fields_by_name["value"]
        if value_field.message_type:
            fill(target[key], draw)
        else:
            target[key] = scalar(value_field, draw)
    elif field.message_type:
        fill(target.add() if field.is_repeated else target, draw)
    elif field.is_repeated:
        target.append(scalar(field, draw))
    else:
        setattr(message, field.name, scalar(field, draw))


def requests(seed, count):
    draw = random.Random(seed)
    for _ in range(count):
        call = draw.choice([call for call in CALLS.values() if call.name != "DeleteStudy"])
        request = call.request()
        fill(request, draw)
        for name, sensible in {"study": "s", "request_id": "", "trial": draw.choice([1, 2, 3])}.items():
            if hasattr(request, name) and draw.random() < 0.85:
                setattr(request, name, sensible)
        yield call, request, draw


def spoiled(body, draw):
    place = draw.randrange(len(body) + 1)
    return body[:place] + draw.choice([b"", b"\xff", b'"\\ud800"', b"[" * 3000, b"null", b"1e999"]) + body[place + 1 :]


def post(server, name, body, **headers):
    headers["Authorization"] = f"Bearer {server.token}"
    return urllib3.request("POST", f"{server.url}/v1/{name}", body=body, headers=headers, retries=False)


def over_http(server, _, call, request, draw):
    try:
        body = json_format.MessageToJson(request).encode()
    except (json_format.Error, ValueError):  # some nonsense, such as a time out of range, has no JSON form
        body = b"[]"
    reply = post(server, call.name, spoiled(body, draw) if draw.random() < 0.3 else body)
    return "OK" if reply.status == 200 else reply.json()["code"]


def over_grpc(server, channel, call, request, draw):
    body = request.SerializeToString()
    try:
        channel.unary_unary(call.path)(spoiled(body, draw) if draw.random() < 0.15 else body, metadata=server.metadata)
    except grpc.RpcError as error:
        return error.code().name
    return "OK"


def prepared(server):
    study = server.connect().create_study("s", {"x": bo.Float(0, 1), "c": bo.Categorical(["a", 1])}, minimize="y")
    study.tell(study.ask_many(3)[0], 1.0)
    return grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)])


def contents(observer):
    """Trials and events are only counted, since any change to one also changes its study's row."""
    tables = ("studies", "reports", "receipts", "users", "shares", "tokens")
    rows = [observer.execute(f"SELECT * FROM {table}").fetchall() for table in tables]
    return rows, observer.execute("SELECT (SELECT count(*) FROM trials), (SELECT count(*) FROM events)").fetchone()


@pytest.mark.parametrize("send", [over_grpc, over_http])
def test_nonsense_is_answered_or_refused_cleanly(server, send):
    with prepared(server) as channel, closing(sqlite3.connect(server.database)) as observer:
        before = contents(observer)
        for call, request, draw in requests(seed=0, count=800):
            status = send(server, channel, call, request, draw)
            after = contents(observer)
            assert status not in FAULTS, f"{call.name}: {str(request)[:999]}"
            assert status == "OK" or after == before, call.name
            before = after


def test_postgresql_takes_the_same_nonsense(postgres):
    with Server(postgres.new_database()) as server, prepared(server) as channel:
        for call, request, draw in requests(seed=1, count=500):
            status = over_grpc(server, channel, call, request, draw)
            assert status not in FAULTS, f"{call.name}: {str(request)[:999]}"


def test_an_unknown_field_or_call_is_refused_by_name(shared_server):
    reply = post(shared_server, "Ask", json.dumps({"study": "s", "cuont": 2}))
    assert (reply.status, reply.json()["code"]) == (400, "INVALID_ARGUMENT")
    assert "cuont" in reply.json()["message"]
    assert post(shared_server, "ask", "{}").status == 404


def test_an_oversized_request_is_refused(shared_server):
    reply = post(shared_server, "Ask", b"{}", **{"Content-Length": str(2**40), "Connection": "close"})
    assert "over the limit" in reply.json()["message"]
    with grpc.insecure_channel(shared_server.address, [("grpc.enable_http_proxy", 0)]) as channel:
        ask = channel.unary_unary(next(iter(CALLS.values())).path)
        with pytest.raises(grpc.RpcError) as refusal:
            ask(bytes(limits.MESSAGE_BYTES + 1), metadata=shared_server.metadata)
    assert refusal.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
