import matplotlib

import bayesopt as bo
from tests.functions import bowl, run


def test_a_figure_of_two_objectives_shows_the_front(local):
    matplotlib.use("agg")
    study = local(minimize=["a", "b"]).optimize(lambda p: {"a": p["x"], "b": 1 - p["x"] + p["z"]}, 8)
    (front,) = study.plot().axes[1].lines
    assert front.get_xydata().tolist() == [[trial.metrics["b"], trial.metrics["a"]] for trial in study.pareto()]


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
    figure = study.plot()
    figure.savefig(tmp_path / "study.png")
    assert [axes.get_xlabel() for axes in figure.axes] == ["trial", *study.definition.space]
