import math
import multiprocessing
import os
import threading

import optuna
import pytest
from optuna.testing import pytest_samplers

import bayesopt as bo
from bayesopt.integrations.optuna import Sampler, import_study
from bayesopt.integrations.optuna_mirror import Mirror


class TestOptunasOwnSuite(
    pytest_samplers.BasicSamplerTestCase,
    pytest_samplers.RelativeSamplerTestCase,
    pytest_samplers.MultiObjectiveSamplerTestCase,
):
    @pytest.fixture
    def sampler(self):
        return Sampler


def test_the_sampler_follows_directions_queued_trials_and_threads():
    study = optuna.create_study(direction="maximize", sampler=Sampler(seed=0))
    study.enqueue_trial({"x": 9.0, "c": "b"})
    study.optimize(
        lambda t: -((t.suggest_float("x", -10, 10) - 2) ** 2) - ord(t.suggest_categorical("c", "abc")), 30, n_jobs=2
    )
    assert study.best_value > -97.01


def test_a_storage_is_imported_with_its_states_and_conditions(tmp_path):
    def objective(trial):
        rate = trial.suggest_float("rate", 1e-4, 1, log=True)
        if trial.suggest_categorical("optimizer", ["sgd", "adam"]) == "sgd":
            trial.suggest_int("momentum", 0, 8, step=2)
        if trial.number == 1:
            raise optuna.TrialPruned
        return {2: math.nan, 3: math.inf}.get(trial.number, rate)

    theirs = optuna.create_study(
        study_name="old", storage=f"sqlite:///{tmp_path}/o.db", sampler=optuna.samplers.RandomSampler(0)
    )
    theirs.optimize(objective, 12)
    study = import_study(bo.connect(":memory:"), str(tmp_path / "o.db"), "old")
    assert [trial.params for trial in study.trials()] == [trial.params for trial in theirs.trials]
    assert [trial.state for trial in study.trials()][:5] == ["completed", "stopped", "failed", "failed", "completed"]
    assert study.definition.space["momentum"] == bo.Int(0, 8, step=2, when={"optimizer": ("sgd",)})
    assert (study.best().metrics, study.ask().origin) == ({"value": theirs.best_value}, "model")
    with pytest.raises(bo.NotFound, match="it has \\['old'\\]"):
        import_study(bo.connect(":memory:"), str(tmp_path / "o.db"), "odl")


def test_constraints_steer_the_sampler_and_come_along_in_an_import(tmp_path):
    def objective(trial):
        x = trial.suggest_float("x", 0, 1)
        trial.set_constraint("floor", 0.6 - x)
        return x

    theirs = optuna.create_study(study_name="c", storage=f"sqlite:///{tmp_path}/o.db", sampler=Sampler(seed=0))
    theirs.optimize(objective, 15)
    assert 0.6 <= theirs.best_value < 0.61
    assert import_study(bo.connect(":memory:"), str(tmp_path / "o.db"), "c").best().params == theirs.best_params


def test_a_sampler_serves_a_new_study_of_the_same_name_and_parameters_past_our_limits():
    sampler = Sampler(seed=0)
    for direction, end in (("minimize", 0), ("maximize", 1)):
        study = optuna.create_study(study_name="same", direction=direction, sampler=sampler)
        study.optimize(lambda t: t.suggest_float("x", 0, 1) + 0 * t.suggest_categorical("many", range(1001)), 10)
        assert study.best_value == pytest.approx(end, abs=0.01)


def test_a_range_that_is_widened_midway_is_modelled():
    study = optuna.create_study(sampler=Sampler(seed=0))
    study.optimize(lambda t: (t.suggest_float("x", 0, 1) - 7) ** 2, 6)
    study.optimize(lambda t: (t.suggest_float("x", 0, 100) - 7) ** 2, 20)
    assert study.best_value < 0.01


def test_a_range_that_depends_on_another_parameter_is_modelled():
    def objective(trial):
        x = trial.suggest_float("x", 1, 2)
        return (x - 1.8) ** 2 + (trial.suggest_float("y", -x, x) - 0.5) ** 2

    study = optuna.create_study(sampler=Sampler(seed=0))
    study.optimize(objective, 25)
    assert study.best_value < 1e-4


def test_pruned_trials_steer_even_if_they_drew_only_some_parameters():
    def objective(trial):
        x = trial.suggest_float("x", 0, 1)
        if x > 0.3:
            raise optuna.TrialPruned
        return (x - 0.15) ** 2 + (trial.suggest_float("y", 0, 1) - 0.6) ** 2

    pruned = 0
    for seed in range(3):
        study = optuna.create_study(sampler=Sampler(seed))
        study.optimize(objective, 30)
        pruned += len(study.get_trials(states=[optuna.trial.TrialState.PRUNED]))
    assert pruned < 36  # of 90; random draws lose 63


def test_a_slope_that_leads_into_pruned_settings_does_not_lure_the_sampler():
    def objective(trial):
        x = trial.suggest_float("x", 0, 1)
        if x > 0.5:
            raise optuna.TrialPruned
        return x

    study = optuna.create_study(direction="maximize", sampler=Sampler(seed=0))
    study.optimize(objective, 30)
    assert len(study.get_trials(states=[optuna.trial.TrialState.PRUNED])) <= 15
    assert study.best_value > 0.47


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_forked_while_another_thread_samples_can_sample(monkeypatch):
    study = optuna.create_study(sampler=Sampler(seed=0))
    study.optimize(lambda trial: trial.suggest_float("x", 0, 1), 2)
    parent = os.getpid()
    is_sampling = threading.Event()
    has_forked = threading.Event()
    suggest = Mirror.suggest

    def suggest_slowly(*arguments):
        if os.getpid() == parent:
            is_sampling.set()
            has_forked.wait()
        return suggest(*arguments)

    def sample():
        study.ask().suggest_float("x", 0, 1)

    monkeypatch.setattr(Mirror, "suggest", suggest_slowly)
    thread = threading.Thread(target=sample)
    thread.start()
    is_sampling.wait()
    child = multiprocessing.get_context("fork").Process(target=sample)
    child.start()
    has_forked.set()
    thread.join()
    child.join(15)
    status = child.exitcode
    child.kill()
    assert status == 0
