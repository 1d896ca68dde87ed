import matplotlib
import numpy as np
import pytest
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold
from sklearn.utils.estimator_checks import parametrize_with_checks

import bayesopt as bo
from bayesopt.integrations.sklearn import BayesSearchCV
from tests.functions import bowl, run


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks(
    [
        BayesSearchCV(Ridge(), {"alpha": bo.Float(0.1, 1)}, n_iter=2, cv=2, error_score="raise", random_state=0),
        BayesSearchCV(
            LogisticRegression(), {"C": bo.Float(0.1, 1)}, n_iter=2, cv=2, error_score="raise", random_state=0
        ),
    ]
)
def test_the_search_passes_scikit_learns_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore")
def test_the_search_survives_settings_that_cannot_be_fitted():
    search = BayesSearchCV(
        Ridge(), {"alpha": bo.Float(-1, 2)}, n_iter=15, scoring=["r2", "explained_variance"], refit="r2", random_state=0
    )
    assert 0 <= search.fit(*load_diabetes(return_X_y=True)).best_params_["alpha"] < 0.2


@pytest.mark.filterwarnings("ignore")
def test_every_candidate_has_its_own_row_even_if_none_of_its_fits_worked():
    search = BayesSearchCV(Ridge(), {"alpha": bo.Ordinal(range(-7, 2))}, n_iter=9, cv=2, random_state=0)
    results = search.fit(*load_diabetes(return_X_y=True)).cv_results_
    assert sorted(results["param_alpha"]) == list(range(-7, 2))
    assert {len(column) for column in results.values()} == {9}
    assert list(np.isnan(results["mean_test_score"])) == [params["alpha"] < 0 for params in results["params"]]
    assert results["mean_test_score"][search.best_index_] == np.nanmax(results["mean_test_score"])


def test_ray_tune_runs_a_study(tmp_path):
    ray = pytest.importorskip("ray", reason="needs the `large` extra")
    from ray import tune

    from bayesopt.integrations.ray import Searcher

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


def test_a_trial_that_ray_runs_again_after_a_restore_is_kept(local):
    pytest.importorskip("ray", reason="needs the `large` extra")
    from bayesopt.integrations.ray import Searcher

    searcher = Searcher(study := local({"x": bo.Float(0, 1)}))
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
def test_a_ray_trial_is_completed_only_if_it_reached_its_end(local, reports, last, state, target):
    pytest.importorskip("ray", reason="needs the `large` extra")
    from bayesopt.integrations.ray import Searcher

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
def test_ray_trials_that_crash_in_an_outage_use_no_budget(local, is_outage):
    pytest.importorskip("ray", reason="needs the `large` extra")
    from bayesopt.integrations.ray import Searcher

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


def test_a_figure_of_two_objectives_shows_the_front(local):
    matplotlib.use("agg")
    study = local(minimize=["a", "b"]).optimize(lambda p: {"a": p["x"], "b": 1 - p["x"] + p["z"]}, 8)
    (front,) = study.plot().axes[1].lines
    assert front.get_xydata().tolist() == [[trial.metrics["b"], trial.metrics["a"]] for trial in study.pareto()]


def test_optimize_runs_on_dask(local):
    distributed = pytest.importorskip("distributed", reason="needs the `large` extra")
    with distributed.Client(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as dask:
        study = local().optimize(lambda params: (params["x"] - 0.3) ** 2, 16, executor=dask.get_executor(), workers=2)
    assert (len(study.trials("completed")), study.best().metrics["loss"] < 1e-3) == (16, True)


def test_a_notebook_gets_a_summary_a_frame_and_a_figure(local, tmp_path):
    matplotlib.use("agg")
    study = local({"x": bo.Float(0.01, 1, log=True), "z": bo.Int(0, 1), "<b>$_$": bo.Categorical(["<i>", "$^$"])})
    assert len(study.plot().axes) == 1
    run(study, bowl, 10)
    assert "&lt;b&gt;" in study._repr_html_()
    assert "<i>" not in study._repr_html_()
    frame = study.to_dataframe()
    assert (list(frame)[:6], frame["loss"].min()) == (
        ["trial", "x", "z", "<b>$_$", "loss", "state"],
        study.best().metrics["loss"],
    )
    (figure := study.plot()).savefig(tmp_path / "study.png")
    assert [axes.get_xlabel() for axes in figure.axes] == ["trial", *study.definition.space]


def test_every_candidate_is_scored_on_the_same_folds():
    search = BayesSearchCV(Ridge(), {"max_iter": bo.Int(50, 99)}, n_iter=8, cv=KFold(3, shuffle=True))
    assert len(set(search.fit(*load_diabetes(return_X_y=True)).cv_results_["mean_test_score"])) == 1
