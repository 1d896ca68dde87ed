import numpy as np
import pandas
import pytest

import bayesopt as bo


def blends(count, parts=3, digits=2, total=1, seed=0):
    return np.round(total * np.random.default_rng(seed).dirichlet(np.ones(parts), count), digits)


def sheet(*blocks):
    """Columns x0, x1 and so on, and then y."""
    cells = np.column_stack(blocks)
    header = [f"x{column}" for column in range(cells.shape[1])]
    return [[*header, "y"], *([*row, number % 7] for number, row in enumerate(cells.tolist()))]


def test_columns_after_the_first_result_are_no_settings(infer):
    study = infer([["temp", "y", "viscosity", "colour"], [20, 1, 3.5, "red"], [30, 2, 4.5, "blue"]])
    assert (list(study.definition.space), study.definition.track) == (["temp"], ("viscosity",))
    assert (study.best().metrics, study.best().attrs) == ({"y": 2, "viscosity": 4.5}, {"colour": "blue"})
    assert "['viscosity']" in infer.done.notices[0]


def test_results_that_come_first_are_followed_by_the_settings(infer):
    rows = [[run, run % 3, 20 + 10 * (run % 4), "ab"[run % 2]] for run in range(1, 9)]
    study = infer([["run", "y", "temp", "base"], *rows])
    assert list(study.definition.space) == ["temp", "base"]
    assert "['temp', 'base'] are taken for the settings" in infer.done.notices[0]


@pytest.mark.parametrize("name", ["purity", "viscosity"])
def test_a_measurement_next_to_results_that_come_first_is_asked_about(infer, name):
    rows = [[2 * temp, temp + temp % 3 / 2, temp, temp % 2] for temp in range(20, 40)]
    with pytest.raises(bo.InvalidArgument, match=f"'{name}'.* set, or measured"):
        infer([["y", name, "temp", "stirred"], *rows])


@pytest.mark.parametrize("title", ["Conversion (%)", "val_loss", "pH (measured)"])
def test_a_column_named_like_a_measurement_is_asked_about(infer, title):
    rows = [["temp", title, "y"], [20, 5, 1], [30, 7, 2]]
    with pytest.raises(bo.InvalidArgument, match=r"set, or measured\?.*track=.*vary="):
        infer(rows)
    assert list(infer(rows, track=title).definition.space) == ["temp"]
    assert list(infer(rows, vary=["temp", title]).definition.space) == ["temp", title]


def test_a_column_that_follows_from_the_settings_is_asked_about_and_a_decisive_setting_is_not(infer):
    first, second, free, noise = np.random.default_rng(0).uniform(2, 3, (4, 30))
    header = ["first", "second", "third", "y"]
    measured = first + second + noise / 10
    with pytest.raises(bo.InvalidArgument, match=r"\['third'\] set, or measured"):
        infer([header, *zip(first, second, measured, measured**2, strict=True)])
    assert len(infer([header, *zip(first, second, free, free**2, strict=True)]).definition.space) == 3


def test_a_named_setting_must_be_filled_and_no_result(infer):
    rows = [["temp", "time", "y"], [20, 5, 1], [30, "", 2]]
    with pytest.raises(bo.InvalidArgument, match="row 3, column 'time' is blank"):
        infer(rows, vary=["temp", "time"])
    with pytest.raises(bo.InvalidArgument, match="as a setting and as a result"):
        infer(rows, vary="y")


@pytest.mark.parametrize(
    ("title", "first", "second"),
    [
        ("when", "2026-03-01", "2026-03-02"),
        ("when", "01.03.2026", "02.03.2026"),
        ("when", "3/1/26 9:30 AM", "3/2/26 1:15 PM"),
        ("when", "1-Mar", "2-Mar"),
        ("when", "09:30", "14:15"),
        ("Start date", 20260301, 20260302),
        ("Run no.", 17, 4),
        ("Comments", "fine", "cloudy"),
    ],
)
def test_dates_times_and_remarks_are_kept_as_attrs(infer, title, first, second):
    study = infer([[title, "ratio", "y"], [first, "1:10", 1], [second, "1:20", 2]])
    assert list(study.definition.space) == ["ratio"]
    assert [trial.attrs for trial in study.trials()] == [{title: first}, {title: second}]


def test_an_ignored_column_is_not_kept(infer):
    assert infer([["x", "y", "who"], [1, 1, "A"]], ignore="who").trial(1).attrs == {}


def test_the_levels_of_a_grouped_frame_are_columns(infer):
    frame = pandas.DataFrame({"solvent": list("aabb"), "temp": [20, 20, 30, 40], "y": [1, 3, 5, 7]})
    groups = frame.groupby(["solvent", "temp"])
    for grouped, result in [(groups.mean(), "y"), (groups.y.mean(), "y"), (groups.agg(["mean"]), "y mean")]:
        first = infer(grouped, maximize=result).trial(1)
        assert (first.params, first.metrics) == ({"solvent": "a", "temp": 20}, {result: 2})


def test_a_rounded_blend_beside_another_setting_can_be_best(infer):
    rows = [[0.5, 0.25, 60, 0.25, 1], [0.2, 0.7, 80, 0.1, 2], [0.1, 0.3, 70, 0.6, 3], [0.33, 0.33, 60, 0.33, 9]]
    study = infer([["a", "b", "temp", "c", "y"], *rows])
    assert study.definition.constraints == ("a + b + c == 1",)
    assert study.best().number == 4
    assert [sum(map(trial.params.get, "abc")) for trial in study.ask_many(2)] == pytest.approx([1, 1])


def test_two_mixtures_are_found_among_many_columns(infer):
    random = np.random.default_rng(1)
    small = np.round(random.uniform(0, 0.3, (20, 30)), 2)
    traces = np.round(random.uniform(0, 1e-3, (20, 2)), 5)
    study = infer(sheet(blends(20), blends(20, 4, 0, 100, seed=1), small, traces))
    assert set(study.definition.constraints) == {"x0 + x1 + x2 == 1", "x3 + x4 + x5 + x6 == 100"}
    assert not any(trial.outside for trial in study.trials())


def test_a_trace_that_completes_the_total_is_part_of_it(infer):
    trace = np.round(np.random.default_rng(0).uniform(0.05, 0.3, 8), 2)
    major = np.arange(40, 80, 5)
    assert infer(sheet(major, np.round(100 - major - trace, 2), trace)).definition.constraints == (
        "x0 + x1 + x2 == 100",
    )


def test_a_mistyped_blend_is_reported_and_hides_no_mixture(infer):
    amounts = blends(12)
    amounts[4, 0] += 0.2
    study = infer(sheet(amounts, np.linspace(0.1, 0.6, 12)))
    assert study.definition.constraints == ("x0 + x1 + x2 == 1",)
    assert infer.done.notices[-1].startswith("Trials [5] lie outside")


@pytest.mark.parametrize(("rows", "columns", "digits"), [(3, 12, 1), (4, 25, 2), (6, 60, 1), (20, 40, 2)])
def test_unrelated_columns_make_no_mixture(infer, rows, columns, digits):
    amounts = np.round(np.random.default_rng(0).uniform(0, 0.5, (rows, columns)), digits)
    assert infer(sheet(amounts)).definition.constraints == ()


@pytest.mark.parametrize(
    "footer",
    [
        [["Total", 90, 7.5]],
        [["", 90, 7.5]],
        [["Mean:", 30, 2.5], ["SD", 10, 1.3], ["max", "", 4]],
        [["* dried overnight", "", ""]],
        [["", "-", "-"]],
    ],
)
def test_rows_under_the_table_are_no_trials(infer, footer):
    study = infer([["pool", "temp", "y"], ["a", 20, 1.5], ["b", 30, 2], ["a", 40, 4], *footer])
    assert dict(study.definition.space) == {"pool": bo.Categorical(["a", "b"]), "temp": bo.Int(20, 40)}
    assert len(study.trials()) == 3
    assert infer.done.notices[0].startswith("Rows [5")


def test_a_choice_that_is_named_like_a_statistic_is_a_trial(infer):
    assert len(infer([["pool", "temp", "y"], ["max", 20, 1.5], ["max", 30, 2], ["mean", 40, 4]]).trials()) == 3


def test_under_two_rows_a_sum_may_be_chance_and_is_a_trial(infer):
    assert len(infer([["pool", "temp", "y"], ["a", 20, 1], ["b", 30, 2], ["", 50, 3]]).trials()) == 3
