import time
import uuid

import pytest

import bayesopt as bo
from bayesopt.wire.calls import CALLS

LINE = {"x": bo.Float(0, 1)}
ANY_ROLE = {"GetStudy", "GetTrial", "ListTrials", "GetBest", "ExportTable"}
WORKER = ANY_ROLE | {"Ask", "Tell", "TellMany", "Fail", "Cancel", "Heartbeat", "Report", "Stop"}
LISTS = {"ListEvents", "ListChanges", "ListPareto", "ListRelated", "ListReports"}
ANSWERS = {"Predict", "Recommend", "GetImportances", "GetAdvice", "CheckModel"}
CHARTS = {"GetProgress", "GetSlices", "GetMap", "DrawResults", "DrawModel"}
VIEWER = ANY_ROLE | LISTS | ANSWERS | CHARTS | {"ExportStudy", "ExportReport"}
EDITS = {"AddTrials", "Enqueue", "Correct", "Exclude", "Include", "Reopen", "Annotate", "UpdateStudy", "UpdateSpace"}
EDITOR = WORKER | VIEWER | EDITS | {"ListShares", "LeaveStudy"}
ANY_TOKEN = {"CreateStudy", "ListStudies"}
TOKENS = {"CreateToken", "ListTokens", "RevokeToken"}
USER = ANY_TOKEN | TOKENS | {"ImportTable", "ImportStudy", "ListColumns", "ListUsers", "FindRelated", "DrawComparison"}
ALLOWED = {
    "no token": set(),
    "revoked": set(),
    "stranger": USER,
    "worker of another study": ANY_TOKEN,
    "worker": ANY_TOKEN | WORKER,
    "read-only link": ANY_TOKEN | VIEWER,
    "viewer": USER | VIEWER | {"LeaveStudy"},
    "editor": USER | EDITOR,
    "owner": USER | EDITOR | {"Share", "DeleteStudy", "RenameStudy"},
    "admin": {call.name for call in CALLS.values()},
}


class Team:
    def __init__(self, address, admin_token):
        self.address = address
        self.admin = bo.connect(address, admin_token)
        self.suffix = uuid.uuid4().hex[:8]

    def name(self, person):
        return f"{person}-{self.suffix}"

    def member(self, person):
        return self.connect(self.admin.create_user(self.name(person)))

    def connect(self, token):
        return bo.connect(self.address, token)


@pytest.fixture(params=["grpc", "http", "postgres"])
def team(request):
    if request.param == "postgres":
        server, _ = request.getfixturevalue("replicas")
    else:
        server = request.getfixturevalue("shared_server")
    return Team(server.url if request.param == "http" else server.address, server.token)


@pytest.mark.parametrize("role", ALLOWED)
def test_every_call_is_open_to_exactly_these_roles(team, role):
    owner = team.member("owner")
    other = team.member("other")
    study = owner.create_study("s", LINE, minimize="y")
    study.ask()
    owner.create_study("another", LINE, minimize="y")
    study.share(team.name("other"), role if role in ("viewer", "editor") else None)
    revoked = team.connect(owner.create_token(label="old"))
    owner.revoke_token(owner.tokens()[-1])
    caller = {
        "no token": team.connect(None),
        "revoked": revoked,
        "worker of another study": team.connect(owner.create_token("another")),
        "worker": team.connect(owner.create_token("s")),
        "read-only link": team.connect(owner.create_token("s", "viewer")),
        "owner": owner,
        "admin": team.admin,
    }.get(role, other)
    let_in = set()
    for call in sorted(CALLS.values(), key=lambda call: (call.name == "DeleteStudy", call.name == "LeaveStudy")):
        fields = {"study": f"{study.owner}/s", "trial": 1}
        try:
            caller._connection.call(call.request(**{k: v for k, v in fields.items() if hasattr(call.request(), k)}))
        except bo.Error as error:
            assert type(error) is not bo.Error  # noqa: PT017
            if isinstance(error, bo.Unauthenticated | bo.PermissionDenied) or "no study named" in str(error):
                continue
        let_in.add(call.name)
    assert let_in == ALLOWED[role]


def test_studies_are_private_until_shared_and_a_colleague_joins_only_on_purpose(team):
    ann, bob, eve = map(team.member, ("ann", "bob", "eve"))
    study = ann.create_study("coating", LINE, minimize="y")
    study.add_many([({"x": 0}, 1), ({"x": 1}, 2)])
    assert bob.studies() == []
    with pytest.raises(bo.NotFound):
        eve.create_study("spy", LINE, minimize="y", learn_from=f"{study.owner}/coating")
    assert eve.create_study("spy", LINE, minimize="y", learn_from="related").definition.learn_from == ()
    assert eve.study("spy").related() == []
    study.share(team.name("bob"), "editor")
    with pytest.raises(bo.AlreadyExists, match=f"{study.owner}/coating"):
        bob.create_study("coating", LINE, minimize="y")
    joined = bob.create_study(f"{study.owner}/coating", LINE, minimize="y")
    joined.tell(joined.ask(), 3)
    assert (joined.owner, joined.summary().role, len(study.trials())) == (study.owner, "editor", 3)
    assert [event.who for event in study.history()][-3:] == [team.name(who) for who in ("ann", "bob", "bob")]
    assert study.shares() == {team.name("ann"): "owner", team.name("bob"): "editor"}

    eve.create_study("coating", LINE, maximize="y").share(team.name("bob"))
    with pytest.raises(bo.InvalidArgument, match="several studies named 'coating'"):
        bob.study("coating")
    assert bob.study(f"{team.name('eve')}/coating").trials() == []
    bob.study(f"{team.name('eve')}/coating").leave()
    assert bob.study("coating").owner == study.owner


def test_a_worker_token_runs_its_study_and_no_more_than_its_user_still_may(team):
    ann = team.member("ann")
    bob = team.member("bob")
    study = ann.create_study("s", LINE, minimize="y", lease=60)
    study.share(team.name("bob"), "editor")
    worker = team.connect(bob.create_token("s", label="cluster"))
    bob.create_study("private", LINE, minimize="y")
    opened = worker.create_study("s", LINE, minimize="y").optimize(lambda params: params["x"], 2)
    assert [each.name for each in worker.studies()] == ["s"]
    assert study.history()[-1].who == f"{team.name('bob')} (cluster)"
    for forbidden in (
        lambda: worker.create_study("private", LINE, minimize="y"),
        lambda: bob.create_token("s", "viewer"),
    ):
        with pytest.raises(bo.PermissionDenied):
            forbidden()
    assert [token.label for token in ann.tokens()] == ["", "cluster"]
    study.share(team.name("bob"), "viewer")
    with pytest.raises(bo.NotFound):
        opened.ask()


def test_a_token_expires_and_so_do_those_that_it_made(team):
    ann = team.member("ann")
    brief = team.connect(ann.create_token(lifetime=1.5))
    heir = team.connect(brief.create_token())
    assert heir.studies() == []
    with pytest.raises(bo.PermissionDenied):
        ann.create_token(user="admin")
    with pytest.raises(bo.NotFound):
        team.member("bob").revoke_token(ann.tokens()[0])
    time.sleep(1.6)
    for client in (brief, heir):
        with pytest.raises(bo.Unauthenticated, match="expired"):
            client.studies()
    assert len(ann.tokens()) == 1


def test_revoking_a_token_ends_those_that_it_made_except_in_a_rotation(team):
    ann = team.member("ann")
    old = team.connect(ann.create_token(label="old"))
    new, thief = (team.connect(old.create_token(label=label)) for label in ("new", "stolen"))
    accomplice = team.connect(thief.create_token())
    new.revoke_token(next(token for token in ann.tokens() if token.label == "old"))
    assert sorted(token.label for token in new.tokens()) == ["", "new"]
    with pytest.raises(bo.Unauthenticated):
        accomplice.studies()
    team.admin.revoke_token(next(token for token in ann.tokens() if not token.label))
    with pytest.raises(bo.Unauthenticated):
        new.studies()


def test_sharing_again_brings_no_old_token_back(team):
    study = team.member("ann").create_study("s", LINE, minimize="y")
    bob = team.member("bob")
    study.share(team.name("bob"), "editor")
    worker = team.connect(bob.create_token("s"))
    study.share(team.name("bob"), None)
    study.share(team.name("bob"), "editor")
    with pytest.raises(bo.Unauthenticated):
        worker.study("s")
