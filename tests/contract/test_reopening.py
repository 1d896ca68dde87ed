"""A reopened trial keeps nothing stale from its earlier run."""

import pytest

import bayesopt as bo
from bayesopt.client import worker_calls
from bayesopt.client.worker_calls import lease_end
from bayesopt.v1 import service_pb2 as pb
from tests.waiting import eventually


def send(study, request):
    return study._connection.call(request)


def test_the_lease_of_the_loop_that_ran_it_is_dropped(create):
    study = create()
    send(study, pb.AskRequest(study=study.name, lease=60))
    assert lease_end(study, 1) is not None
    study.tell(1, 1.0)
    study.reopen(1)
    assert lease_end(study, 1) is None
    study.heartbeat(1)
    assert lease_end(study, 1) is None


def test_the_studys_lease_starts_afresh(local):
    study = local(lease=60)
    study.ask()
    first_end = lease_end(study, 1)
    study.tell(1, 1.0)
    study.reopen(1)
    assert lease_end(study, 1) >= first_end


def test_earlier_advice_to_stop_is_forgotten(local):
    study = local()
    heartbeat = pb.HeartbeatRequest(study=study.name, trial=1)
    assert study.report(study.ask(), 0, float("nan"))
    assert send(study, heartbeat).cut_short
    study.stop(1)
    study.reopen(1)
    assert not send(study, heartbeat).cut_short


def test_a_second_run_is_not_judged_by_the_later_steps_of_the_first(local):
    study = local()
    for level in (0.1, 0.2, 0.3):
        trial = study.ask()
        for step in range(20):
            study.report(trial, step, level + 1 / (1 + step))
        study.tell(trial, level)
    trial = study.ask()
    advice = [study.report(trial, step, 9.0) for step in range(15)]
    assert advice[-1]
    study.stop(trial)
    study.reopen(trial)
    assert not study.report(trial, 0, 1.1)


def test_its_queued_retry_is_cancelled(create):
    study = create()
    trial = study.ask()
    worker_calls.cancel(study, trial.number, "interrupted", retry=True)
    study.reopen(trial)
    assert [each.state for each in study.trials()] == ["running", "cancelled"]


def test_an_expired_trial_stays_as_it_is_and_keeps_its_retry(local):
    study = local(lease=0.001)
    study.ask()
    eventually(lambda: study.trial(1).state == "expired")
    study.reopen(1)
    assert [each.state for each in study.trials()] == ["expired", "queued"]


def test_its_key_goes_back_to_it_unless_the_job_has_moved_on(local):
    study = local()
    study.fail(study.ask(key="job"), "out of memory")
    study.reopen(1)
    assert study.ask(key="job").number == 1
    study.tell(1, 1.0)
    assert study.ask(key="job").number == 2
    study.reopen(1)
    assert study.ask(key="job").number == 2


def test_a_cancelled_trial_counts_toward_the_budget_again(local):
    study = local(budget=1)
    study.cancel(study.ask())
    study.reopen(1)
    assert study.summary().spent == 1
    with pytest.raises(bo.Exhausted):
        study.ask()


def test_late_retries_of_a_tell_and_of_a_reopen_change_nothing(local):
    study = local()
    study.ask()
    tell = pb.TellRequest(study=study.name, request_id="tell", trial=1, result={"metrics": {"loss": 1}})
    reopen = pb.ReopenRequest(study=study.name, request_id="reopen", trials=[1])
    for request in (tell, reopen, tell):
        send(study, request)
    assert study.trial(1).state == "running"
    study.tell(1, 2.0)
    send(study, reopen)
    assert study.trial(1).metrics == {"loss": 2}
