import numpy as np
import pytest

import bayesopt as bo
from tests.functions import distinct, run


def test_the_recommendation_beats_the_luckiest_draw(local):
    errors = []
    for seed in range(8):
        study = local({"x": bo.Float(-10, 10)}, seed=seed)
        random = np.random.default_rng(seed)
        run(study, lambda params, random=random: params["x"] ** 2 + 10 * random.standard_normal(), 50)
        errors.append([abs(study.recommend().params["x"]), abs(study.best().params["x"])])
    recommended, luckiest = np.mean(errors, axis=0)
    assert recommended < luckiest


def test_repeats_are_suggested_once_replicates_have_shown_noise(local):
    study = local({"n": bo.Int(1, 4)})
    random = np.random.default_rng(0)
    run(study, lambda params: params["n"] + random.standard_normal(), 4)
    first = next(trial for trial in study.trials() if trial.params["n"] == 1)
    study.add(first.params, first.metrics)
    with pytest.raises(bo.Exhausted):
        study.ask()
    study.add({"n": 1}, 0.3)
    run(study, lambda params: params["n"] + random.standard_normal(), 5)
    assert distinct(study.ask_many(9)) == 4


def blends(count, random):
    """Weighed out by hand, and far noisier where there is much of the first ingredient."""
    shares = 100 * random.dirichlet(np.ones(3), count) * random.uniform(0.9989, 1.001, (count, 1))
    spread = 0.3 + 20 * (shares[:, 0] / 100) ** 2
    results = 50 + 0.5 * shares[:, 1] - 0.3 * shares[:, 2] + spread * random.standard_normal(count)
    return [(dict(zip("abc", row, strict=True)), result) for row, result in zip(shares, results, strict=True)]


def test_intervals_follow_noise_that_varies_over_the_space(local):
    random = np.random.default_rng(0)
    study = local(dict.fromkeys("abc", bo.Float(0, 100)), maximize="s", constraints="a + b + c == 100")
    assert not any(trial.outside for trial in study.add_many(blends(180, random)))
    assert all(sum(trial.params.values()) == pytest.approx(100, abs=1e-9) for trial in study.ask_many(4))
    held_out = blends(1000, random)
    low, high = np.array([each.interval(0.95)["s"] for each in study.predict(params for params, _ in held_out)]).T
    results = np.array([result for _, result in held_out])
    is_noisy = np.array([p["a"] > 50 for p, _ in held_out])
    covered = (low < results) & (results < high)
    assert 0.9 < covered.mean() < 0.98
    assert covered[is_noisy].mean() > 0.85
    assert np.median((high - low)[is_noisy]) > 3 * np.median((high - low)[~is_noisy])


def test_a_long_study_predicts_from_all_its_results_and_finds_a_typo_among_them(local):
    random = np.random.default_rng(0)
    study = local()
    x = random.random((3000, 2))
    results = np.sin(20 * x[:, 0]) * np.cos(17 * x[:, 1]) + 0.01 * random.standard_normal(3000)
    results[1234] += 8
    study.add_many(({"x": a, "z": b}, result) for (a, b), result in zip(x, results, strict=True))
    assert [check.trial for check in study.check() if check.suspect] == [1235]
    study.exclude(1235, "typo")
    new = random.random((50, 2))
    means = [each.mean["loss"] for each in study.predict({"x": a, "z": b} for a, b in new)]
    np.testing.assert_allclose(means, np.sin(20 * new[:, 0]) * np.cos(17 * new[:, 1]), atol=0.04)


@pytest.mark.parametrize("goal", [{"minimize": "y"}, {"explore": "y"}])
def test_a_cliff_is_no_outlier(local, goal):
    study = local(**goal)
    points = np.random.default_rng(1).random((40, 2))
    study.add_many(({"x": x, "z": z}, 1 + z + 1000 * (x > 0.75)) for x, z in points[np.argsort(points[:, 0])])
    assert study.predict([study.trial(40).params])[0].mean["y"] == pytest.approx(1001, rel=0.2)
    assert study.importances()["x"] > 0.8


def test_rounding_between_replicates_is_no_noise(local):
    study = local({"n": bo.Int(1, 3)})
    study.add_many([({"n": 1}, 1), ({"n": 1}, 1 + 1e-12), ({"n": 2}, 2), ({"n": 3}, 3)])
    with pytest.raises(bo.Exhausted):
        study.ask()


def test_a_slipped_decimal_point_is_a_suspect_where_a_like_error_is_not(local):
    def suspects(odd_result):
        random = np.random.default_rng(0)
        study = local({"x": bo.Float(0, 1)})
        study.add_many(({"x": x}, 10 + 2.1 * random.standard_normal()) for x in np.linspace(0, 1, 40))
        study.add({"x": 0.5}, odd_result)
        return [check.trial for check in study.check() if check.suspect]

    assert suspects(1.0) == [41]
    assert suspects(19.0) == []
