"""The largest definitions are answered in bounded memory, or refused when they are made."""

import tracemalloc
from contextlib import contextmanager

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import bayesopt as bo
from bayesopt.space import Space
from bayesopt.study import Definition
from bayesopt.surrogate.encoding import Encoding

WIDE = bo.Categorical([f"v{i}" for i in range(1000)])
LONG_CHAIN = "<".join(["a", "b"] * 1000)


def floats(count):
    return {f"x{i}": bo.Float(0, 1) for i in range(count)}


@contextmanager
def at_most(megabytes):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < megabytes * 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("space", "constraints"),
    [
        ({"c": WIDE} | dict.fromkeys(floats(101), bo.Float(0, 1, when={"c": WIDE.values})), []),
        (dict.fromkeys("ab", bo.Float(0, 1)), [LONG_CHAIN] * 100),
        (floats(1), ["count(" * 40 + "x0 > 0" + ") == 1" * 40]),
        (floats(1), [f"{'+'.join(['x0'] * 1000)} in {list(range(1000))}"]),
    ],
    ids=["conditions", "comparisons", "nested counts", "a long sum in a long list"],
)
def test_parts_that_are_too_much_together_are_refused(local, space, constraints):
    with pytest.raises(bo.InvalidArgument, match="over the limit") as caught:
        local(space, constraints=constraints)
    assert caught.value.reason == "over_limit"


def test_a_stored_definition_may_be_over_the_combined_limits():
    definition = Definition(Space(dict.fromkeys("ab", bo.Float(0, 1))), ("y",), constraints=(LONG_CHAIN,) * 3)
    assert not definition.contains({"a": 0.1, "b": 0.2})
    with pytest.raises(bo.InvalidArgument, match="together"):
        definition.require_within_limits()


def test_many_choices_have_few_features_and_stay_apart():
    encoding = Encoding(Space({f"c{i}": WIDE for i in range(50)}))
    features = encoding.features(encoding.encode([{"c0": value} for value in WIDE.values[:50]]))
    assert features.shape[1] <= 4000
    distances = pdist(features)
    assert np.mean(distances) == pytest.approx(1, abs=0.05)
    assert distances.min() > 0.5


def test_a_long_chain_is_met_in_little_memory(local):
    space = floats(150)
    with at_most(150):
        values = list(local(space, constraints=" <= ".join(space)).ask().params.values())
    assert values == sorted(values)


def test_a_total_of_many_whole_numbers_is_met(local):
    space = dict.fromkeys(floats(500), bo.Int(0, 1))
    assert sum(local(space, constraints=" + ".join(space) + " == 100").ask().params.values()) == 100


def test_the_first_contradiction_among_many_constraints_is_named(local):
    constraints = [f"x{i} + x{i + 1} <= 1.5" for i in range(40)]
    constraints.insert(20, "x0 + x1 >= 1.8")
    with at_most(150), pytest.raises(bo.InvalidArgument, match=r"constraint 'x0 \+ x1 >= 1.8'.*before it"):
        local(floats(41), constraints=constraints)


def test_more_inequalities_than_dimensions_are_met(local):
    random = np.random.default_rng(0)
    weights = random.integers(-9, 10, (100, 10))
    highs = 0.3 * weights.sum(axis=1) + random.uniform(0.1, 1, 100)
    sums = [" + ".join(f"{weight} * x{i}" for i, weight in enumerate(row)) for row in weights]
    study = local(floats(10), constraints=[f"{left} <= {high}" for left, high in zip(sums, highs, strict=True)])
    assert (weights @ list(study.ask().params.values()) <= highs).all()
