"""A request that is sent again gets the answer that the first attempt earned.

These run in process, since a remote client gives each request an id of its own.
"""

from contextlib import closing

import pytest

import bayesopt as bo
from bayesopt.service import Service
from bayesopt.service.access import Caller
from bayesopt.storage import Draft, Store
from bayesopt.v1 import service_pb2 as pb


def test_a_retried_rename_succeeds_although_the_old_name_is_gone(local, name):
    study = local()
    old_name = study.name
    for _ in range(2):
        study._connection.call(pb.RenameStudyRequest(study=old_name, name=name, request_id=name))
    assert [event.kind for event in study.history()] == ["created", "renamed"]
    with pytest.raises(bo.NotFound):
        study._connection.call(pb.RenameStudyRequest(study=old_name, name=name, request_id=f"{name}-2"))


def test_an_update_that_its_own_first_attempt_overtakes_succeeds_once(local, monkeypatch):
    study = local()
    update = pb.UpdateStudyRequest(
        study=study.name, request_id="update", definition={"budget": 5}, update_mask={"paths": ["budget"]}
    )

    def claim_after_the_first_attempt(*arguments):
        monkeypatch.undo()
        study._connection.call(update)
        return Draft.claim(*arguments)

    monkeypatch.setattr(Draft, "claim", claim_after_the_first_attempt)
    assert study._connection.call(update).study.definition.budget == 5
    assert [event.kind for event in study.history()] == ["created", "updated"]


def test_one_users_request_id_is_no_retry_for_another():
    definition = {"parameters": [{"name": "x", "float_range": {"low": 0, "high": 1}}], "minimize": ["loss"]}
    with closing(Service(Store(":memory:"))) as service:
        for user in ("ann", "bob"):
            caller = Caller(user, who=user)
            service.call(pb.CreateStudyRequest(name="s", definition=definition), caller)
            asked = service.call(pb.AskRequest(study="s", request_id="same"), caller)
            assert len(asked.trials) == 1
