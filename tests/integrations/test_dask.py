import pytest


def test_optimize_runs_on_dask(local):
    distributed = pytest.importorskip("distributed", reason="needs the `large` extra")
    with distributed.Client(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as dask:
        study = local().optimize(lambda params: (params["x"] - 0.3) ** 2, 16, executor=dask.get_executor(), workers=2)
    assert (len(study.trials("completed")), study.best().metrics["loss"] < 1e-3) == (16, True)
