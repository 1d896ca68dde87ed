import numpy as np
import pytest

import bayesopt as bo
from tests.functions import bowl, distinct, run


def floats(count, **options):
    return {f"x{i}": bo.Float(0, 1, **options) for i in range(count)}


def total(count):
    return " + ".join(f"x{i}" for i in range(count))


def values(trials):
    return np.array([list(trial.params.values()) for trial in trials])


def test_a_constraint_holds_on_the_rounded_values(local):
    study = local({name: bo.Int(1, 10) for name in "abc"}, constraints=["a + b + c <= 10"])
    trials = run(study, lambda params: -sum(params.values()), 25)
    assert (values(trials).sum(axis=1).max(), distinct(trials)) == (10, 25)


def test_starting_points_obey_constraints_and_fill_the_inside(create):
    sums = values(create(floats(4), constraints=[f"{total(4)} <= 1"]).ask_many(20)).sum(axis=1)
    assert sums.max() <= 1
    assert (sums < 0.9).sum() >= 5


@pytest.mark.parametrize("step", [None, 0.05])
def test_a_mixture_totals_one_and_zero_is_zero(local, step):
    study = local(floats(6, step=step), constraints=[f"{total(6)} == 1"])
    blends = values(run(study, lambda p: (p["x0"] - 0.7) ** 2 + (p["x1"] - 0.3) ** 2 + p["x2"] + p["x3"], 25))
    np.testing.assert_allclose(blends.sum(axis=1), 1, atol=1e-12, rtol=0)
    assert (blends == 0).any()
    assert blends[blends != 0].min() > 1e-12
    assert study.best().metrics["loss"] < 0.01


def test_a_curved_constraint_is_never_broken_and_its_edge_is_reached(local):
    study = local({"x": bo.Float(-10, 10), "z": bo.Float(-10, 10)}, constraints="x**2 + z**2 <= 25")
    assert (values(run(study, lambda params: 3 * params["x"] + 4 * params["z"], 20)) ** 2).sum(axis=1).max() <= 25
    assert study.best().metrics["loss"] < -24.99


def test_a_thin_region_is_searched(local):
    study = local(floats(8), constraints=[f"0.5 <= {total(8)} <= 0.5001", "x0 * x1 >= 0.03"])
    points = values(run(study, lambda params: params["x2"], 12))
    assert ((points.sum(axis=1) >= 0.5) & (points.sum(axis=1) <= 0.5001) & (points[:, 0] * points[:, 1] >= 0.03)).all()


def test_a_constrained_grid_runs_out_only_when_it_is_empty(create):
    study = create({name: bo.Int(0, 20) for name in "abc"}, constraints="3 * a + 5 * b + 7 * c == 40")
    solutions = [(a, b, c) for a in range(21) for b in range(21) for c in range(21) if 3 * a + 5 * b + 7 * c == 40]
    assert sorted(map(tuple, values(study.ask_many(99)).tolist())) == solutions
    with pytest.raises(bo.Exhausted):
        study.ask()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"constraints": ["x + z >= 3"]}, r"'x \+ z >= 3': no point within"),
        ({"constraints": ["x >= 0.6", "z >= 0", "x + z <= 0.5"]}, "'x . z <= 0.5'.*with the constraints before it"),
        ({"constraints": ["x + c <= 1"]}, "'c' is not a number"),
        ({"constraints": ["loss <= 1"]}, "unknown parameter 'loss'"),
        ({"outcome_constraints": ["haze + 1 <= 2"]}, "metric <= number"),
        ({"outcome_constraints": ["haze <= 1", "haze >= 2"]}, "leaves no room"),
        ({"outcome_constraints": ["x <= 1"]}, "a parameter has the same name"),
    ],
)
def test_impossible_rules_are_refused_at_creation(create, options, message):
    with pytest.raises(bo.InvalidArgument, match=message):
        create({"x": bo.Float(0, 1), "z": bo.Float(0, 1), "c": bo.Categorical(["a"])}, **options)


def test_a_weighed_mixture_counts_within_half_a_percent(create):
    study = create({"a": bo.Float(0, 100), "b": bo.Float(0, 100)}, constraints="a + b == 100")
    near, far = study.add_many([({"a": 60.2, "b": 40.1}, 2), ({"a": 61, "b": 40}, 1)])
    assert (near.outside, far.outside, study.best()) == (False, True, near)


def test_rounded_shares_are_inside_their_total_and_miscounted_ones_are_not(create):
    shares = create(dict.fromkeys("abc", bo.Float(0, 1)), constraints="a + b + c == 1")
    rows = [(0.33, 0.33, 0.33), (0.333, 0.333, 0.324), (0.3, 0.3, 0.3), (0.33, 0.33, 0.32)]
    added = shares.add_many((dict(zip("abc", row, strict=True)), 1) for row in rows)
    assert [trial.outside for trial in added] == [False, True, True, True]
    counts = create(dict.fromkeys("ab", bo.Int(0, 1000)), constraints="a + b == 1000")
    assert [counts.add({"a": 500, "b": b}, 1).outside for b in (500, 504)] == [False, True]


def test_feasibility_is_found_from_a_start_with_none_and_no_view_strays(local):
    def measure(params):
        return {
            "loss": params["x"] + params["z"],
            "yield": 100 - 1000 * ((params["x"] - 0.9) ** 2 + (params["z"] - 0.9) ** 2),
        }

    study = local(outcome_constraints=["yield >= 95"])
    run(study, measure, 3)
    assert (study.best(), study.pareto(), study.recommend()) == (None, [], None)
    run(study, measure, 27)
    study.add({"x": 0, "z": 0}, {"loss": 0, "yield": None})
    assert study.best().metrics["loss"] == pytest.approx(1.7, abs=0.005)
    assert study.pareto() == [study.best()]
    assert min(study.best().metrics["yield"], measure(study.recommend().params)["yield"]) >= 95


def test_a_metric_cannot_be_left_out_silently(create):
    study = create(outcome_constraints=["1 <= haze <= 2"], track="colour")
    with pytest.raises(bo.InvalidArgument, match="'haze' is missing; give None"):
        study.tell(study.ask(), 1.0)
    assert study.tell(1, {"loss": 1, "haze": 1.5}).feasible
    assert study.tell(study.ask(), {"loss": 0, "haze": 0.5, "colour": 3}).metrics["colour"] == 3
    assert study.tell(study.ask(), float("nan")).state == "failed"
    assert study.best().number == 1


OPTIMIZERS = {
    "optimizer": bo.Categorical(["sgd", "adam"]),
    "momentum": bo.Float(0, 1, when={"optimizer": "sgd"}),
    "nesterov": bo.Categorical([False, True], when={"optimizer": ["sgd"]}),
    "dampening": bo.Float(0, 1, when={"nesterov": False}),
}


def test_conditional_parameters_are_modelled_and_absent_when_inactive(create):
    def loss(params):
        if params["optimizer"] == "adam":
            return 0.3
        return (params["momentum"] - 0.83) ** 2 + params.get("dampening", 1) / 9

    study = create(OPTIMIZERS)
    trials = run(study, loss, 22)
    assert [trial.params for trial in trials if trial.params["optimizer"] == "adam"] == [{"optimizer": "adam"}]
    assert all(("dampening" in trial.params) == (trial.params.get("nesterov") is False) for trial in trials)
    assert study.best().metrics["loss"] < 1e-4
    assert study.ask(fixed={"dampening": 0.25}).params["nesterov"] is False


def test_a_value_for_an_inactive_parameter_is_refused(create):
    study = create(OPTIMIZERS)
    with pytest.raises(bo.InvalidArgument, match="'momentum' applies only when"):
        study.add({"optimizer": "adam", "momentum": 0.5}, 1)
    with pytest.raises(bo.InvalidArgument, match="cannot all be active"):
        study.ask(fixed={"optimizer": "adam", "momentum": 0.5})
    told = study.tell(study.ask(fixed={"optimizer": "sgd"}), 1, params={"optimizer": "adam"})
    assert told.params == {"optimizer": "adam"}


@pytest.mark.parametrize(
    ("space", "message"),
    [
        ({"a": bo.Int(0, 1, when={"b": 1}), "b": bo.Int(0, 1, when={"a": 1})}, "cycle: 'a' -> 'b' -> 'a'"),
        ({"a": bo.Int(0, 1, when={"c": 1})}, "'a': when: unknown parameter 'c'"),
        ({"a": bo.Int(0, 1, when={"b": "y"}), "b": bo.Categorical(["x"])}, "'a': when: 'y' is not one of"),
        ({"a": bo.Int(0, 1, when={"b": 1}), "b": bo.Float(0, 1)}, "'b' must be discrete"),
        ({"a": bo.Float(0, 1, guess=2)}, "'a': guess: 2 is not a value"),
    ],
)
def test_bad_conditions_and_guesses_are_refused(create, space, message):
    with pytest.raises(bo.InvalidArgument, match=message):
        create(space)


def test_fixed_values_are_exact_and_the_rest_is_optimized_for_them(create):
    study = create()
    run(study, bowl, 15)
    study.enqueue({"x": 0.1, "z": 0.1})
    trial = study.ask(fixed={"x": 0.9137})
    assert (trial.params["x"], trial.origin) == (0.9137, "model")
    assert trial.params["z"] == pytest.approx(0.6, abs=0.1)
    with pytest.raises(bo.InvalidArgument, match=r"fixed: parameter 'x': 1\.5 is not a value"):
        study.ask(fixed={"x": 1.5})
    assert study.ask().origin == "enqueued"


def test_a_plate_shares_a_value_and_moves_on_when_that_value_is_nearly_used_up(create):
    study = create({"heat": bo.Ordinal([20, 40, 60]), "well": bo.Int(1, 8)})
    study.add_many(({"heat": 20, "well": well}, 0.1 * well) for well in range(2, 8))
    study.add({"heat": 60, "well": 4}, 9)
    plate = study.ask_many(8, same=["heat"])
    assert ({trial.params["heat"] for trial in plate}, distinct(plate)) == ({40}, 8)


def test_rounding_dust_makes_no_new_experiment(create):
    study = create(floats(3), constraints=f"{total(3)} == 1")
    assert len(study.ask_many(4, fixed={"x0": 0.2, "x1": 0.3})) == 1


def test_an_inactive_term_drops_out_of_a_sum_and_otherwise_lifts_the_constraint(create):
    space = {"x": bo.Float(0, 1), "s": bo.Categorical(["water", "ethanol"]), "p": bo.Float(0, 1, when={"s": "ethanol"})}
    study = create(space, constraints=["p >= 0.1 + x / 9", "x + 2 * p <= 0.7"])
    points = [trial.params for trial in study.ask_many(12)]
    assert {point["s"] for point in points} == {"water", "ethanol"}
    assert all(each["x"] + 2 * each.get("p", 0) <= 0.7 and each.get("p", 1) >= 0.1 + each["x"] / 9 for each in points)
