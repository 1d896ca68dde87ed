from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bayesopt as bo
from bayesopt.gp import linalg
from tests.functions import BRANIN_SPACE, bowl, branin, distinct, run


def first_seeds(count, succeeds, among):
    """Up to `count` of the seeds that succeed. The rest are not run."""
    return list(islice(filter(succeeds, range(among)), count))


def test_branin_is_solved_in_forty_trials(local):
    def is_solved(seed):
        trials = run(local(BRANIN_SPACE, seed=seed), branin, 40)
        return min(trial.metrics["loss"] for trial in trials) < 1e-3

    assert len(first_seeds(3, is_solved, among=5)) == 3


@pytest.mark.parametrize(("scale", "shift"), [(1e-12, 0), (1e9, 1e11), (1e250, 0), (-3, 7)])
def test_suggestions_do_not_depend_on_units(local, scale, shift):
    plain = run(local(), bowl, 9)
    goal = {"minimize" if scale > 0 else "maximize": "y"}
    study = local({"x": bo.Float(300, 1300), "z": bo.Float(0, 1e-7)}, **goal)

    def unit(params):
        return {"x": (params["x"] - 300) / 1000, "z": params["z"] * 1e7}

    scaled = run(study, lambda params: scale * bowl(unit(params)) + shift, 9)
    for one, other in zip(plain, scaled, strict=True):
        assert unit(other.params) == pytest.approx(one.params, abs=1e-5)


def test_a_failed_fit_says_so_and_still_answers(local, monkeypatch, caplog):
    study = local()
    run(study, bowl, 6)
    with monkeypatch.context() as patch:
        patch.setattr(linalg, "_FLOORS", ())
        batch = study.ask_many(3)
    assert ([trial.origin for trial in batch], distinct(batch)) == (["fallback"] * 3, 3)
    assert "not positive definite" in batch[0].reason
    assert batch[0].reason in caplog.text
    assert study.ask().origin == "model"


def test_a_huge_grid_is_searched_without_being_listed(local):
    study = local({f"n{i}": bo.Int(0, 10**9) for i in range(12)})
    assert run(study, lambda params: sum(params.values()), 12)[-1].origin == "model"


@st.composite
def parameters(draw):
    kind = draw(st.sampled_from(["float", "log", "step", "int", "choice"]))
    if kind == "choice":
        values = st.lists(st.one_of(st.integers(2, 9), st.text(max_size=2), st.none()), min_size=1, unique=True)
        return draw(st.sampled_from([bo.Ordinal, bo.Categorical]))(draw(values))
    if kind == "int":
        low = draw(st.integers(-(2**62), 2**62))
        step = draw(st.integers(1, 5))
        return bo.Int(low, low + draw(st.integers(step, 2**61)), step=step, log=low > 0 and draw(st.booleans()))
    if kind == "step":
        low = draw(st.integers(1, 999)) / 100
        step = draw(st.sampled_from([0.01, 0.25, 1 / 3]))
        return bo.Float(low, low + step * draw(st.floats(1.5, 30)), step=step, log=draw(st.booleans()))
    bounds = st.floats(1e-300, 1e300) if kind == "log" else st.floats(-1e300, 1e300, allow_subnormal=False)
    return bo.Float(*sorted([draw(bounds), draw(bounds)]), log=kind == "log")


@given(st.lists(parameters(), min_size=1, max_size=4), st.lists(st.floats(-1e300, 1e300), min_size=9, max_size=9))
def test_suggestions_are_new_and_exactly_in_bounds_for_any_space_and_results(local, declared, results):
    study = local({f"p{i}": parameter for i, parameter in enumerate(declared)})
    size = study.definition.space.size or 9
    trials = run(study, lambda _: results.pop(), min(9, size))
    assert distinct(trials) == len(trials)
    for trial in trials:
        assert trial.origin != "fallback", trial.reason
        for value, parameter in zip(trial.params.values(), declared, strict=True):
            if isinstance(parameter, bo.Ordinal | bo.Categorical):
                assert value in parameter.values
            else:
                assert parameter.low <= value <= parameter.high
            if isinstance(parameter, bo.Int):
                assert (value - parameter.low) % parameter.step == 0


@pytest.mark.parametrize(
    "spoil",
    [lambda number, value: 1e10 if number % 10 == 0 else value, lambda number, value: -1e10 if number == 10 else value],
    ids=["every tenth is absurdly bad", "one is absurdly good"],
)
def test_outliers_do_not_derail_it(local, spoil):
    def is_solved(seed):
        numbers = iter(range(1, 41))
        trials = run(local(BRANIN_SPACE, seed=seed), lambda params: spoil(next(numbers), branin(params)), 40)
        return min(branin(trial.params) for trial in trials) < 0.01

    assert len(first_seeds(3, is_solved, among=5)) == 3


def test_a_solved_basin_is_left_for_a_better_one(local):
    def two_basins(params):
        return bowl(params) - 0.9 * np.exp(-((params["x"] - 0.85) ** 2 + (params["z"] - 0.15) ** 2) / 0.01)

    # From this start, the wide basin looks like the only one.
    start = [{"x": x, "z": z} for x in (0, 0.3, 0.6) for z in (0.4, 0.6, 1)]
    late_trials = []

    def finds_the_narrow_basin(seed):
        study = local(seed=seed)
        study.add_many((params, two_basins(params)) for params in start)
        late_trials.extend(run(study, two_basins, 150)[90:])
        return study.best().metrics["loss"] < -0.3

    assert len(first_seeds(2, finds_the_narrow_basin, among=4)) == 2
    assert np.mean([bowl(trial.params) < 1e-4 for trial in late_trials]) < 0.3


def test_a_long_history_and_a_large_batch_still_come_from_the_model(local):
    study = local()
    study.add_many(({"x": x, "z": z}, bowl({"x": x, "z": z})) for x, z in np.random.default_rng(0).random((3000, 2)))
    batch = study.ask_many(96)
    assert (distinct(batch), {trial.origin for trial in batch}) == (96, {"model"})
    assert min(bowl(trial.params) for trial in batch) < 1e-6
