"""The search is good inside rules, candidates, targets and bounds, and not merely legal."""

import numpy as np
import pandas as pd
import pytest

import bayesopt as bo
from tests.functions import bowl, distinct, run

PARTS = [f"p{i}" for i in range(10)]


def test_the_best_blend_of_three_among_ten_parts_is_found(local):
    worth = dict(zip(PARTS, [0.2, 1.0, 0.1, 0.4, 0.9, 0.3, 0.0, 0.8, 0.5, 0.2], strict=True))
    rules = [" + ".join(PARTS) + " == 1", f"count({', '.join(f'{part} > 0' for part in PARTS)}) <= 3"]
    study = local(dict.fromkeys(PARTS, bo.Float(0, 1)), maximize="y", constraints=rules)
    trials = run(study, lambda params: sum(worth[part] * params[part] - params[part] ** 2 for part in PARTS), 60)
    assert all(sum(value > 0 for value in trial.params.values()) <= 3 for trial in trials)
    assert all(sum(trial.params.values()) == pytest.approx(1, abs=1e-9) for trial in trials)
    best = {part: value for part, value in study.best().params.items() if value}
    assert best == pytest.approx({"p1": 0.383, "p4": 0.333, "p7": 0.283}, abs=0.04)


def test_a_region_that_is_a_millionth_of_the_box_is_searched_at_its_own_scale(local):
    def distance(params):
        return np.linalg.norm([params["a"] - 0.702, params["b"] - 0.197, params["c"] - 0.401])

    ball = "(a - 0.7)**2 + (b - 0.2)**2 + (c - 0.4)**2 <= 0.0062**2"
    study = local(dict.fromkeys("abc", bo.Float(0, 1)), constraints=ball)
    run(study, lambda params: distance(params) ** 2, 25)
    assert distance(study.best().params) < 0.0062 / 30


def test_every_point_that_meets_a_rule_is_offered_before_the_study_is_exhausted(local):
    study = local(dict.fromkeys("abc", bo.Int(1, 1024)), constraints="a * b * c == 1024")
    trials = study.ask_many(100)
    assert (distinct(trials), {np.prod(list(trial.params.values())) for trial in trials}) == (66, {1024})
    with pytest.raises(bo.Exhausted, match="every point"):
        study.ask()


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("x + z >= 2.5", "no point within the bounds meets it"),
        ("sin(x) + cos(z) >= 2.5", "a long search found no point"),
    ],
)
def test_only_a_proof_says_that_no_point_meets_a_rule(local, rule, message):
    with pytest.raises(bo.InvalidArgument, match=message):
        local(constraints=["x <= 0.9", rule, "z <= 0.9"])


def test_divisibility_and_forbidden_pairs_hold_and_the_optimum_is_found(local):
    space = {"width": bo.Int(32, 512), "heads": bo.Int(1, 16), "base": bo.Categorical(["K", "Cs"])}
    study = local(space, constraints=["width % heads == 0", 'not (base == "K" and heads > 4)'])

    def loss(params):
        return (params["width"] / 300 - 1) ** 2 + (params["heads"] / 7 - 1) ** 2 + (params["base"] == "Cs") / 20

    trials = run(study, loss, 30)
    assert all(t.params["width"] % t.params["heads"] == 0 for t in trials)
    assert not any(t.params["base"] == "K" and t.params["heads"] > 4 for t in trials)
    assert study.best().metrics["loss"] < 0.052


def test_the_best_of_many_candidates_is_found(local):
    frame = pd.DataFrame(np.random.default_rng(0).random((20_000, 2)), columns=["x", "z"])
    study = local(candidates=frame)
    trials = run(study, bowl, 20)
    assert {tuple(trial.params.values()) for trial in trials} <= set(frame.itertuples(index=False, name=None))
    assert study.best().metrics["loss"] == bowl(frame).min()


def ph(params):
    return 3 + 8 * params["x"] ** 2 + 2 * params["z"]


def test_a_target_is_hit_sooner_than_by_minimizing_the_distance_by_hand(local):
    misses = np.zeros(2)
    for seed in range(4):
        aimed = local(target={"pH": 7.0}, seed=seed)
        by_hand = local(seed=seed)
        run(aimed, ph, 9)
        run(by_hand, lambda params: abs(ph(params) - 7), 9)
        misses += [abs(aimed.best().metrics["pH"] - 7), by_hand.best().metrics["loss"]]
    assert misses[0] < misses[1] / 2
    assert aimed.recommend().mean["pH"] == pytest.approx(7, abs=0.1)


def test_a_target_stands_beside_another_objective(local):
    study = local(target={"pH": 7.0}, maximize="yield")
    run(study, lambda params: {"pH": ph(params), "yield": params["z"]}, 20)
    assert any(abs(trial.metrics["pH"] - 7) < 0.1 and trial.metrics["yield"] > 0.97 for trial in study.pareto())


def test_a_study_with_only_limits_finds_settings_safely_inside_them():
    study = bo.connect(":memory:").create_study(
        "window", dict.fromkeys("xz", bo.Float(0, 1)), outcome_constraints=["9 <= pH <= 9.4", "haze <= 0.3"], seed=0
    )
    run(study, lambda params: {"pH": ph(params), "haze": params["z"]}, 16)
    for params in (study.best().params, study.recommend().params):
        assert ph(params) == pytest.approx(9.2, abs=0.1)
        assert params["z"] < 0.2
    assert study.advice().stop


def test_a_recommendation_is_the_best_given_what_is_fixed(local):
    study = local()
    run(study, lambda params: (params["x"] - params["z"]) ** 2 + params["z"], 25)
    assert study.recommend(fixed={"z": 0.7}).params == {"x": pytest.approx(0.7, abs=0.08), "z": 0.7}


SWITCHES = {f"use_{name}": bo.Categorical([True, False]) for name in "abc"}
SWITCHED_PARTS = {name: bo.Float(0, 10, when={f"use_{name}": True}) for name in "abc"}


def test_a_blend_with_no_parts_misses_its_total(local):
    study = local(SWITCHES | SWITCHED_PARTS, constraints="a + b + c == 10")
    assert study.add(dict.fromkeys(SWITCHES, False), -1).outside
    trials = run(study, lambda params: sum(params[name] for name in SWITCHES), 15)
    assert all(sum(trial.params.get(name, 0) for name in "abc") == pytest.approx(10) for trial in trials)


def test_a_total_does_not_apply_where_the_whole_blend_is_absent(local):
    space = {"kind": bo.Categorical(["pure", "blend"])} | dict.fromkeys("ab", bo.Float(0, 10, when={"kind": "blend"}))
    assert not local(space, constraints="a + b == 10").add({"kind": "pure"}, 1).outside
