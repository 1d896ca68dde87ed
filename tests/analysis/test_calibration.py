"""Small seeded samples of what benchmarks/calibration.py and benchmarks/answers.py measure in full."""

import numpy as np
import pytest

import bayesopt as bo
from tests.functions import bowl, run

CUBE = dict.fromkeys("abc", bo.Float(0, 1))


def smooth_yield(params):
    return 90 * np.exp(-((params["a"] - 0.7) ** 2) / 0.3 - (params["b"] - 0.35) ** 2 / 0.4 - (params["c"] - 0.6) ** 2)


def haze(params):
    return 1 + 3 * params["a"] * (1 + params["c"]) / 1.5


def test_the_recommendations_interval_holds_from_the_first_results(local):
    holds = {(size, level): 0 for size in (3, 12) for level in (0.5, 0.95)}
    for seed in range(30):
        study = local(CUBE, maximize="yield", seed=seed)
        random = np.random.default_rng(seed)
        for size in (3, 12):
            more = size - len(study.trials())
            run(study, lambda params, random=random: smooth_yield(params) + 4 * random.standard_normal(), more)
            found = study.recommend()
            for level in (0.5, 0.95):
                low, high = found.mean_interval(level)["yield"]
                holds[size, level] += low <= smooth_yield(found.params) <= high
    assert min(holds[3, 0.95], holds[12, 0.95]) >= 27
    assert 9 <= (holds[3, 0.5] + holds[12, 0.5]) / 2 <= 21


def test_a_recommendation_keeps_its_limit_or_there_is_none(local):
    kept = []
    for seed in range(12):
        study = local(CUBE, maximize="yield", outcome_constraints="haze <= 2.5", seed=seed)
        random = np.random.default_rng(seed)
        for _ in range(20):
            trial = study.ask()
            measured_yield = smooth_yield(trial.params) + 4 * random.standard_normal()
            measured_haze = haze(trial.params) + 0.2 * random.standard_normal()
            study.tell(trial, {"yield": measured_yield, "haze": measured_haze})
        found = study.recommend()
        if found:
            assert found.mean_interval(0.9)["haze"][1] <= 2.5
            kept.append(haze(found.params) <= 2.5)
    assert sum(kept) >= 11


def test_a_result_that_kept_its_limit_by_luck_is_not_recommended(local):
    study = local(outcome_constraints="haze <= 2.5")
    random = np.random.default_rng(0)
    points = [{"x": x, "z": z} for x, z in random.random((20, 2))]
    study.add_many((params, {"loss": bowl(params), "haze": 3 + 0.4 * random.standard_normal()}) for params in points)
    assert study.best() is not None
    assert study.recommend() is None


def test_a_plateau_far_from_the_rest_is_predicted_as_measured(local):
    study = local()
    points = np.random.default_rng(0).random((60, 2))
    edge = np.sort(points[:, 0])[33]
    study.add_many(({"x": x, "z": z}, 1e6 if x > edge else bowl({"x": x, "z": z})) for x, z in points)
    x, z = points[points[:, 0].argmax()]
    (found,) = study.predict([{"x": x, "z": z}])
    low, high = found.mean_interval()["loss"]
    assert low <= 1e6 <= high
    assert found.mean["loss"] == pytest.approx(1e6, rel=0.1)


@pytest.mark.parametrize(
    ("levels", "held_out", "true"),
    [
        ([20, 22, 24, 26, 60, 95, 100], 26, float),
        ([100, 95, 60, 26, 24, 22, 20], 26, float),
        ([1, 2, 4, 8, 1024, 2048, 4096], 8, np.log2),
    ],
)
def test_an_ordinals_numbers_keep_their_spacing(local, levels, held_out, true):
    study = local({"t": bo.Ordinal(levels)})
    study.add_many(({"t": level}, true(level)) for level in levels if level != held_out)
    assert study.predict([{"t": held_out}])[0].mean["loss"] == pytest.approx(true(held_out), rel=0.1)


def test_importances_come_with_intervals_that_narrow_around_the_true_indices(local):
    widths = []
    for count in (8, 60):
        study = local(CUBE)
        random = np.random.default_rng(0)
        rows = zip(random.random((count, 3)), 0.1 * random.standard_normal(count), strict=True)
        study.add_many(({"a": a, "b": b, "c": c}, a + 2 * c + error) for (a, b, c), error in rows)
        intervals = study.importances().intervals
        for name, share in {"a": 0.2, "c": 0.8}.items():
            assert intervals[name][0] < share < intervals[name][1]
        widths.append(intervals["c"][1] - intervals["c"][0])
    assert widths[1] < widths[0] / 2


def test_advice_says_what_is_true_of_failures_and_of_a_used_up_grid(local):
    failing = local()
    for trial in failing.ask_many(12):
        failing.fail(trial)
    assert failing.advice().stop
    assert failing.advice().reason.startswith("All 12 finished trials failed")
    grid = local({"a": bo.Int(0, 4), "b": bo.Int(0, 4)}, constraints="a + b <= 4")
    run(grid, lambda params: params["a"] - params["b"], 14)
    assert not grid.advice().stop
    run(grid, lambda params: params["a"] - params["b"], 1)
    assert (grid.advice().stop, grid.advice().reason) == (True, "Every point has been tried.")


def test_advice_never_stops_soon_after_a_gain(local):
    study = local()
    run(study, bowl, 30)
    assert study.advice().reason.startswith("Little is left to gain")
    study.add({"x": 0.9, "z": 0.1}, -0.05)
    assert not study.advice().stop
    assert study.advice().reason == "More trials may pay: the last result improved loss."
