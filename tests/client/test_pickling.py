import copy
import os
import pickle
import re
import subprocess
import sys
import time

import psutil
import pytest

import bayesopt as bo
from tests.waiting import eventually

LINE = {"x": bo.Float(0, 1)}
RUN = "it.tell(it.ask(), 1.0)"
EDIT = "it.annotate(note='edited')"


def elsewhere(pickled, code, first="", **env):
    """Runs the code on `it`, in a process that knows no secret but those given. Returns its errors."""
    script = f"import pickle, sys, bayesopt as bo\n{first}\nit = pickle.load(sys.stdin.buffer)\n{code}"
    clean = {name: value for name, value in os.environ.items() if not name.startswith(("BAYESOPT_", "PG"))}
    done = subprocess.run([sys.executable, "-c", script], input=pickled, env=clean | env, capture_output=True)
    return done.stderr.decode() if done.returncode else ""


def secrets_in(pickled):
    return [secret.decode() for secret in re.findall(rb"bo_[\w-]{43}", pickled)]


@pytest.fixture
def token(shared_server, name):
    return shared_server.connect().create_user(name)


@pytest.fixture
def ann(shared_server, token):
    return shared_server.connect(token)


@pytest.fixture
def study(ann):
    return ann.create_study("s", LINE, minimize="y")


def test_pickles_hold_one_token_which_is_a_workers_and_expires(shared_server, ann, study):
    (secret,) = set(secrets_in(pickle.dumps([ann, study]) + pickle.dumps(ann.study("s"))))
    assert shared_server.connect(secret).study("s").opened.role == "worker"
    (made,) = ann.tokens()[1:]
    assert made.expires.timestamp() <= time.time() + 7 * 24 * 3600


def test_a_process_with_no_token_can_run_trials_and_no_more(study):
    errors = elsewhere(pickle.dumps(study), f"{RUN}\n{EDIT}")
    assert re.search(r"PermissionDenied.*set BAYESOPT_TOKEN", errors, re.DOTALL)
    assert len(study.trials("completed")) == 1


def test_a_process_whose_token_is_of_no_use_runs_trials_all_the_same(shared_server, study, name):
    strangers = shared_server.connect().create_user(f"{name}-stranger")
    for useless in ("of-another-server", strangers):
        assert elsewhere(pickle.dumps(study), RUN, BAYESOPT_TOKEN=useless) == ""
    assert [event.who for event in study.history() if event.kind == "completed"] == [f"{name} (pickled)"] * 2


def test_a_process_with_its_own_token_needs_none_from_the_pickle(shared_server, ann, study, token):
    pickled = pickle.dumps(study)
    ann.revoke_token(ann.tokens()[1])
    assert "Unauthenticated" in elsewhere(pickled, RUN)
    assert elsewhere(pickled, EDIT, BAYESOPT_TOKEN=token) == ""
    assert elsewhere(pickled, EDIT, first=f"bo.connect({shared_server.address!r}, {token!r})") == ""


def test_a_pickled_client_opens_nothing_by_itself(ann, study, token):
    assert "Unauthenticated" in elsewhere(pickle.dumps(ann), "it.study('s')")
    assert elsewhere(pickle.dumps(ann), "it.study('s')", BAYESOPT_TOKEN=token) == ""


def test_a_copy_in_the_same_process_is_the_same_user(shared_server, ann, study, name):
    shared_server.connect()  # as someone else, and later
    for twin in (pickle.loads(pickle.dumps(ann)).study("s"), copy.deepcopy(study), copy.copy(study)):
        twin.add({"x": 0.5}, 1.0)
        assert study.history()[-1].who == name


def test_a_workers_own_token_is_passed_on_and_a_viewers_is_not(shared_server, ann, study):
    worker, viewer = ann.create_token("s"), ann.create_token("s", "viewer")
    assert secrets_in(pickle.dumps(shared_server.connect(worker).study("s"))) == [worker]
    assert secrets_in(pickle.dumps(shared_server.connect(viewer).study("s"))) == []


def test_a_long_loop_renews_the_token_of_its_stand_in(ann, monkeypatch):
    def stand_ins():
        return {child.pid for child in psutil.Process().children() if "stand_in.py" in " ".join(child.cmdline())}

    def outlast_a_token(_):
        first = stand_ins()
        monkeypatch.setattr("bayesopt.client.credentials.RENEWAL_SECONDS", 0)
        eventually(lambda: len(ann.tokens()) > 2 and not first & {child.pid for child in psutil.Process().children()})
        return 1.0

    study = ann.create_study("long", LINE, minimize="y", lease=3).optimize(outlast_a_token, 1)
    assert study.trial(1).state == "completed"
    eventually(lambda: not stand_ins())


def test_a_loop_makes_no_token_if_its_stand_in_inherits_one(ann, study, token, monkeypatch):
    monkeypatch.setenv("BAYESOPT_TOKEN", token)
    study.optimize(lambda params: params["x"], 1)
    assert len(ann.tokens()) == 1


def test_a_pickle_holds_no_password_of_a_database(postgres):
    url = postgres.new_database()
    as_option = url.replace(f":{postgres.password}", "") + f"?password={postgres.password}"
    for address in (as_option, url):
        pickled = pickle.dumps(bo.connect(address).create_study("s", LINE, minimize="y"))
        assert postgres.password.encode() not in pickled
        assert pickle.loads(pickled).trials() == []
    assert elsewhere(pickled, "it.trials()", BAYESOPT_URL=url) == ""
    assert elsewhere(pickled, "it.trials()", PGPASSWORD=postgres.password) == ""


def test_a_ray_searcher_is_restored_with_only_a_workers_rights(study, token):
    pytest.importorskip("ray", reason="needs the `large` extra")
    from ray import cloudpickle

    from bayesopt.integrations.ray import Searcher

    searcher = Searcher(study)
    config = searcher.suggest("a")
    searcher.on_trial_complete("a", error=True)
    pickled = cloudpickle.dumps(searcher)
    assert token not in secrets_in(pickled)
    again = f"it.on_trial_complete('a', {{'y': 2.0, 'config/x': {config['x']}}}); it.suggest('b')"
    assert elsewhere(pickled, again) == ""
    assert [trial.state for trial in study.trials()] == ["cancelled", "completed", "running"]
    assert (study.trial(2).params, study.trial(2).metrics) == (config, {"y": 2})


@pytest.mark.parametrize("kind", ["token", "password"])
def test_a_stand_in_gets_in_though_the_secret_is_not_in_the_environment(shared_server, postgres, name, kind):
    login = (shared_server.address, shared_server.token) if kind == "token" else (postgres.new_database(),)
    study = bo.connect(*login).create_study(name, LINE, minimize="y")
    script = f"import os, bayesopt as bo; bo.connect(*{login!r}).study({name!r}).optimize(lambda _: os._exit(1), 1)"
    subprocess.run([sys.executable, "-c", script], check=False)
    eventually(lambda: study.trial(1).state != "running")
    assert study.trial(1).state == "cancelled"
