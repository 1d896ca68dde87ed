"""A request that is sent again gets the answer that the first attempt earned."""

import pytest

import bayesopt as bo
from bayesopt.storage import Draft
from bayesopt.v1 import service_pb2 as pb


def test_a_retried_rename_succeeds_although_the_old_name_is_gone(client, create, name):
    study = create()
    old_name = study.name
    for _ in range(2):
        client._connection.call(pb.RenameStudyRequest(study=old_name, name=name, request_id=name))
    assert [event.kind for event in study.history()] == ["created", "renamed"]
    with pytest.raises(bo.NotFound):
        client._connection.call(pb.RenameStudyRequest(study=old_name, name=name, request_id=f"{name}-2"))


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
