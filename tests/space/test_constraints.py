import math
import operator
from contextlib import suppress
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bayesopt as bo
from bayesopt.space import Space
from bayesopt.space.constraints import parse, parse_limits
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.region import Region

VALUES = {"a": 2, "b": -3.5, "yield": 10, "温度": 4, "P3HT (%)": 50, "max": 7}
CHOICES = {"base": ["KOAc", "CsOAc", "KOPiv"], "other": ["KOAc", "NaOH"], "dry": [True, False]}
SPACE = Space(dict.fromkeys(VALUES, bo.Float(-99, 99)) | {name: bo.Categorical(each) for name, each in CHOICES.items()})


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
    (comparison,) = parse(text, SPACE)
    assert comparison.excess(VALUES)[0] == pytest.approx(excess)


def test_a_chain_is_two_comparisons_and_rounding_breaks_none():
    assert [bool(each.holds({"x": 3})) for each in parse("1 <= x <= 2")] == [True, False]
    assert parse("x + z <= 0.3")[0].holds({"x": 0.1, "z": 0.2})
    assert not parse("log(x) <= 1")[0].holds({"x": -1})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a + b", "expected a comparison"),
        ("a <= 1 or b", "expected a comparison"),
        ('base == "KOac"', "did you mean 'KOAc'"),
        ("base == KOAc", "put quotes around"),
        ("base <= 2", "'base': 2 is not one of"),
        ("base + a <= 2", "'base' is not a number"),
        ('base < "KOAc"', "has no order"),
        ('a == "KOAc"', "can only be compared with a parameter that has it"),
        ('base in "KOAc"', "expected a list"),
        ("count(a > 0) <= b", "a plain number on the other"),
        ("count(a > 0) + 1 <= 2", "stands alone"),
        ("a + b = 1", "write =="),
        ("a + * b <= 1", "character 5"),
        ("2 a <= 1", "operator is missing at character 3"),
        ("a ^ 2 <= 1", r"character 3; use \*\*"),
        ("a.real <= 1", "unexpected '.' at character 2"),
        ("a // 2 <= 1", "not allowed"),
        ("open(a) <= 1", "not allowed"),
        ("print('ran') <= a", "not allowed"),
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
        parse(text, SPACE)


FRAGMENTS = [*"ab()+-*/,=<>`. 1\n[]%e", "<=", "**", "!=", "min", "count", "base", "'KOAc'"]
KEYWORDS = [" or ", " not ", " in ", " is "]


@given(st.lists(st.sampled_from(FRAGMENTS + KEYWORDS), max_size=14).map("".join))
def test_any_text_parses_or_is_refused(text):
    with suppress(bo.InvalidArgument):
        assert all(comparison.holds(VALUES) in (True, False) for comparison in parse(text, SPACE))


GRID = {"a": bo.Int(0, 3), "b": bo.Int(1, 4), "size": bo.Ordinal(["small", "medium", "large"])}
GRID |= {name: bo.Categorical(each) for name, each in CHOICES.items()}
LOGIC = {
    'not (base == "KOAc" and a > 1)': lambda p: not (p["base"] == "KOAc" and p["a"] > 1),
    "base in ['KOAc', 'KOPiv'] or a != b": lambda p: p["base"] != "CsOAc" or p["a"] != p["b"],
    "base != other and a not in [0, 2]": lambda p: p["base"] != p["other"] and p["a"] % 2 == 1,
    "not base == other or dry": lambda p: p["base"] != p["other"] or p["dry"],
    "not 1 <= a < b": lambda p: not 1 <= p["a"] < p["b"],
    "a % b == 0 and dry == False": lambda p: p["a"] % p["b"] == 0 and not p["dry"],
    "count(a > 0, b > 2, not dry) == 2": lambda p: (p["a"] > 0) + (p["b"] > 2) + (not p["dry"]) == 2,
    "not 1 < count(a > 0, dry or b == 1, size >= 'medium')": lambda p: (
        (p["a"] > 0) + (p["dry"] or p["b"] == 1) + (p["size"] != "small") <= 1
    ),
    "(a - 2) ** 2 / b - abs(a - b) >= 0.5": lambda p: (p["a"] - 2) ** 2 / p["b"] - abs(p["a"] - p["b"]) >= 0.5,
}


@pytest.mark.parametrize("text", LOGIC)
def test_logic_means_what_it_does_in_python_and_every_such_point_is_listed(text):
    space = Space(GRID)
    levels = [getattr(each, "values", None) or range(each.low, each.high + 1) for each in space.values()]
    points = [dict(zip(space, values, strict=True)) for values in product(*levels)]
    wanted = list(filter(LOGIC[text], points))
    rules = parse(text, space)
    assert [point for point in points if all(rule.holds(point) for rule in rules)] == wanted
    region = Region(Encoding(space), rules)
    listed = [region.params(unit) for units in region.every_point() for unit in units]
    assert sorted(map(repr, listed)) == sorted(map(repr, wanted))


def test_integers_are_exact():
    assert not parse("n == 10000000000000001")[0].holds({"n": 10**16})
    assert parse("n % 3 == 2")[0].holds({"n": 10**17 + 1})


def test_an_inactive_parameter_is_not_counted_and_breaks_no_other_rule():
    texts = ["count(a > 0, b > 0) >= 2", "count(a > 0, b > 0) <= 1", "a < 0 or b < 0"]
    assert [all(rule.holds({"a": 1}) for rule in parse(text)) for text in texts] == [False, True, True]


SIGNS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne, ">=": operator.ge, ">": operator.gt}


@pytest.mark.parametrize("sign", SIGNS)
@pytest.mark.parametrize("number", [1, 1.5])
def test_a_count_compares_as_a_number_does(sign, number):
    rules = parse(f"count(a > 0, b > 0) {sign} {number}")
    for a, b in product([0, 1], repeat=2):
        assert all(rule.holds({"a": a, "b": b}) for rule in rules) == SIGNS[sign](a + b, number)


@pytest.mark.parametrize("sign", ["<", "<=", ">=", ">"])
def test_only_a_strict_outcome_limit_leaves_out_its_number(sign):
    name, low, high = parse_limits(f"haze {sign} 2")[0].as_limit()
    assert name == "haze"
    for value in (1.999, 2, 2.001):
        assert (low <= value <= high) == SIGNS[sign](value, 2)
