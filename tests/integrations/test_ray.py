import pytest

import bayesopt as bo


@pytest.fixture
def Searcher():  # noqa: N802
    """Imported late, so that collecting the tests does not load Ray."""
    pytest.importorskip("ray", reason="needs the `large` extra")
    from bayesopt.integrations.ray import Searcher

    return Searcher


def test_ray_tune_runs_a_study(Searcher, tmp_path):
    import ray
    from ray import tune

    def train(config):
        if config["x"] == 0.5:
            raise MemoryError
        for epoch in range(1, 5):
            tune.report({"loss": levels[config["x"]] + 1 / epoch, "epoch": epoch})

    levels = {0.5: None, 0.1: 2, 0.2: 9, 0.3: 1}
    study = bo.connect(tmp_path / "a.db").create_study("a", {"x": bo.Float(0, 1)}, minimize="loss", budget=4, seed=0)
    for x in levels:
        study.enqueue({"x": x})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        # Even with usage statistics off, that process would look for a cloud's metadata service.
        patch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
        ray.init(
            address="local",
            num_cpus=2,
            include_dashboard=False,
            _node_ip_address="127.0.0.1",
            object_store_memory=10**8,
        )
    try:
        scheduler = tune.schedulers.ASHAScheduler(metric="loss", mode="min", max_t=4, reduction_factor=2)
        config = tune.TuneConfig(
            search_alg=Searcher(study), scheduler=scheduler, num_samples=9, max_concurrent_trials=1, reuse_actors=True
        )
        results = tune.Tuner(
            train, tune_config=config, run_config=tune.RunConfig(storage_path=str(tmp_path), verbose=0)
        ).fit()
    finally:
        ray.shutdown()
    assert [trial.state for trial in study.trials()] == ["failed", "completed", "stopped", "completed"]
    assert (study.trial(3).metrics, study.trial(3).attrs) == ({}, {"loss": 10, "epoch": 1, "training_iteration": 1})
    assert (study.trial(4).metrics, study.trial(4).attrs) == ({"loss": 1.25}, {"epoch": 4, "training_iteration": 4})
    assert results.get_best_result("loss", "min").config == study.best().params


def test_a_trial_that_ray_runs_again_after_a_restore_is_kept(Searcher, local):
    study = local({"x": bo.Float(0, 1)})
    searcher = Searcher(study)
    config = searcher.suggest("a")
    searcher.on_trial_complete("a", error=True)
    searcher.on_trial_complete("a", {"loss": 2.0, "config/x": config["x"]})
    assert [(trial.params, trial.metrics) for trial in study.trials()] == [(config, {}), (config, {"loss": 2})]


@pytest.mark.parametrize(
    ("reports", "last", "state"),
    [
        (2, {"loss": 5, "training_iteration": 2, "done": True}, "completed"),  # its function returned
        (1, {"loss": 5, "training_iteration": 2, "done": True}, "stopped"),  # by a scheduler
        (2, None, "stopped"),  # by a scheduler, while it was paused
        (2, {"loss": 5, "training_iteration": 3, "done": True}, "completed"),  # by a scheduler, at its last report
        (1, {"loss": 0, "training_iteration": 2, "done": True}, "completed"),  # it met a goal
        (1, {"loss": 5, "training_iteration": 2, "done": True, "finished": True}, "completed"),
        (4, {"loss": 5, "training_iteration": 4, "done": False}, "cancelled"),  # the experiment's time was up
    ],
)
@pytest.mark.parametrize("target", [None, 100])
def test_a_ray_trial_is_completed_only_if_it_reached_its_end(Searcher, local, reports, last, state, target):
    study = local() if target is None else local(target={"loss": target})
    searcher = Searcher(study)

    def measured(report):
        """With a target, a run falls short of it by its loss."""
        return report if report is None or target is None else report | {"loss": target - report["loss"]}

    def run_trial(name, loss, reports, last):
        searcher.suggest(name)
        for iteration in range(1, reports + 1):
            searcher.on_trial_result(name, measured({"loss": loss, "training_iteration": iteration, "done": False}))
        searcher.on_trial_complete(name, measured(last))

    run_trial("leader", 1, 3, {"loss": 1, "training_iteration": 3, "done": True})
    run_trial("other", 5, reports, last)
    assert [trial.state for trial in study.trials()] == ["completed", state]
    assert "loss" in study.trial(2).metrics | study.trial(2).attrs


@pytest.mark.parametrize("is_outage", [True, False])
def test_ray_trials_that_crash_in_an_outage_use_no_budget(Searcher, local, is_outage):
    study = local({"x": bo.Float(0, 1)}, budget=8)
    searcher = Searcher(study)
    working = []
    for name in "abcdefghijklmnop":
        config = searcher.suggest(name)
        if config == Searcher.FINISHED:
            break
        if len(working) < 2 or (config in working and not is_outage):
            working.append(config)
            searcher.on_trial_complete(name, {"loss": config["x"]})
        else:
            searcher.on_trial_complete(name, error=True)
    assert config == Searcher.FINISHED
    assert (len(study.trials("failed")), study.summary().spent) == ((0, 2) if is_outage else (6, 8))
