import pytest

import bayesopt as bo
from bayesopt.v1 import service_pb2 as pb


@pytest.fixture
def ann(shared_server, name):
    client = shared_server.connect(shared_server.connect().create_user(name))
    client.create_study("s", {"x": bo.Float(0, 1)}, minimize="y")
    return client


@pytest.fixture
def sign_in(shared_server):
    return lambda client: shared_server.connect(client.sign_in_link().partition("=")[2])


def sign_out(client):
    client._connection.call(pb.RevokeTokenRequest(sign_out=True))


def ends(client):
    return {token.label: token.expires for token in client.tokens()}


def test_only_tokens_for_one_study_outlive_the_sign_in_that_made_them(ann, sign_in):
    browser = sign_in(ann)
    browser.create_token("s", "viewer", label="link")
    browser.create_token("s", label="worker")
    browser.create_token(label="whole")
    found = ends(ann)
    assert (found["link"], found["worker"], found["whole"]) == (None, None, found["dashboard"])


def test_a_brief_token_gains_no_time_by_signing_in(shared_server, ann, sign_in):
    brief = shared_server.connect(ann.create_token(lifetime=600, label="brief"))
    brief.create_token("s", label="direct")
    browser = sign_in(brief)
    browser.create_token("s", label="signed in")
    sign_in(browser).create_token("s", label="twice")
    before = ends(ann)
    browser.revoke_token(ann.tokens()[1])
    browser.create_token("s", label="rotated")
    assert {before["direct"], before["signed in"], before["twice"], ends(ann)["rotated"]} == {before["brief"]}


def test_signing_out_ends_all_that_stems_from_the_sign_in_but_its_links(shared_server, ann, sign_in):
    browser = sign_in(ann)
    link = shared_server.connect(browser.create_token("s", "viewer"))
    whole = shared_server.connect(browser.create_token())
    sign_out(browser)
    for ended in (browser, whole):
        with pytest.raises(bo.Unauthenticated):
            ended.studies()
    assert link.study("s").trials() == []


def test_revoking_a_sign_in_ends_its_links_too(ann, sign_in):
    sign_in(ann).create_token("s", "viewer", label="link")
    ann.revoke_token(ann.tokens()[1])
    assert list(ends(ann)) == [""]


def test_signing_out_spares_a_token_that_was_pasted(ann):
    sign_out(ann)
    assert len(ann.tokens()) == 1
