import math
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bayesopt as bo
from bayesopt.space.constraints import parse

VALUES = {"a": 2, "b": -3.5, "yield": 10, "温度": 4, "P3HT (%)": 50, "max": 7}


@pytest.mark.parametrize(
    ("text", "excess"),
    [
        ("a + b * 2 <= 1", -6),
        ("a - b - 1 >= 10", 5.5),
        ("-a ** 2 ** 3 / 4 == 1e1", -74),
        ("(yield + 温度) * .5 <= `P3HT (%)`", -43),
        ("max(a, b) + max <= sqrt(温度) * log(a)", 9 - 2 * math.log(2)),
        (" + ".join(["a"] * 600) + "\n<= 0", 1200),
    ],
)
def test_arithmetic_means_what_it_does_on_paper(text, excess):
    (comparison,) = parse(text, VALUES)
    assert comparison.excess(VALUES)[0] == pytest.approx(excess)


def test_a_chain_is_two_comparisons_and_rounding_breaks_none():
    assert [bool(each.holds({"x": 3})) for each in parse("1 <= x <= 2")] == [True, False]
    assert parse("x + z <= 0.3")[0].holds({"x": 0.1, "z": 0.2})
    assert not parse("log(x) <= 1")[0].holds({"x": -1})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a + b", "expected a comparison"),
        ("a < 1", "<=, >= or =="),
        ("a + b = 1", "write =="),
        ("a + * b <= 1", "character 5"),
        ("2 a <= 1", "operator is missing at character 3"),
        ("a ^ 2 <= 1", r"character 3; use \*\*"),
        ("a.real <= 1", "unexpected '.' at character 2"),
        ("a // 2 <= 1", "not allowed"),
        ("open(a) <= 1", "not allowed"),
        ("print('ran') <= a", "unexpected"),
        ("min(a) <= 1", "takes 2"),
        ("1 <= 2", "only numbers"),
        ("a <= 1e999", "finite"),
        ("yeild <= 1", "did you mean 'yield'"),
        ("(" * 500 + "a" + ")" * 500 + " <= 1", "cannot be read|nested"),
        ("-" * 9000 + "a <= 1", "nested"),
        ("a <= " + "1" * 10_000, "over the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_malformed_constraint_is_refused_with_the_place_and_the_reason(text, message):
    with pytest.raises(bo.InvalidArgument, match=f"^constraint .*({message})"):
        parse(text, VALUES)


@given(st.lists(st.sampled_from([*"ab()+-*/,=<>`. 1\n", "<=", "**", "min", "e"]), max_size=14).map("".join))
def test_any_text_parses_or_is_refused(text):
    with suppress(bo.InvalidArgument):
        assert all(comparison.holds(VALUES) in (True, False) for comparison in parse(text, VALUES))
