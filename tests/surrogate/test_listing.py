from itertools import product

import pytest

import bayesopt as bo
from bayesopt.space import Space
from bayesopt.study import Definition
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.region import Region

SPACE = Space({"a": bo.Int(-6, 6), "b": bo.Int(-3, 9), "c": bo.Ordinal([4, 1, 2]), "k": bo.Categorical(["p", "q"])})
POINTS = list(product(range(-6, 7), range(-3, 10), [4, 1, 2], "pq"))


@pytest.mark.parametrize(
    "constraint",
    ["abs(a) + b**2 <= 2", "a / b >= 4", "a**3 == b - 1", "sin(a) >= 0.9 or k == 'q'", "min(a, b) >= exp(c) / 9"],
)
def test_listing_finds_the_same_points_as_trying_them_all(constraint):
    (rule,) = Definition(SPACE, ("loss",), constraints=(constraint,)).rules
    encoding = Encoding(SPACE)
    listed = []
    for units in Region(encoding, [rule]).every_point():
        listed += [tuple(encoding.decode(unit).values()) for unit in units]
    expected = [point for point in POINTS if rule.holds(dict(zip(SPACE, point, strict=True)))]
    assert expected
    assert sorted(listed) == sorted(expected)
