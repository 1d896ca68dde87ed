"""How far a mixture that was weighed out and written down may miss its total."""

from decimal import Decimal
from typing import TYPE_CHECKING

from bayesopt.space import Params, Space

if TYPE_CHECKING:
    from bayesopt.space.rules import Comparison, Rule

WEIGHING_SLACK = 0.005  # of the total: a mixture made by hand never totals exactly
MOST_ROUNDING = 0.02  # six equal parts are 0.17 each; beyond that, short numbers are meant as they stand
_MARGIN = 1e-9  # keeps binary fractions from deciding a tie


def half_unit(value: float) -> float:
    """Of its last digit, which is as far as rounding can have moved it. Digits past the 12th are noise."""
    exponent = Decimal(f"{value:.12g}").as_tuple().exponent
    return 0.5 * 10.0 ** min(int(exponent), 0)


def as_mixture(rule: "Rule", space: Space) -> "Comparison | None":
    """What is weighed out may be a little off: a total, or a balance between real amounts. Counts are exact."""
    from bayesopt.space.rules import Comparison  # it needs NumPy, which a study with rules has loaded by now

    if not (isinstance(rule, Comparison) and rule.is_equality):
        return None
    is_real = [space[name].is_real for name in rule.names]
    return rule if all(is_real) or (any(is_real) and rule.has_constant_side) else None


def is_near_enough(equality: "Comparison", params: Params) -> bool:
    """Whether weighing explains its miss or, in a plain total, rounding does: 0.33 + 0.33 + 0.33 == 1."""
    parts, total = equality.total or ([], 0)
    amounts = [params[name] for name in parts if name in params]
    if not amounts:
        return bool(equality.holds(params, WEIGHING_SLACK))
    miss = abs(sum(amounts) - total)
    size = max(abs(total), abs(sum(amounts)), *map(abs, amounts))
    if miss <= WEIGHING_SLACK * size:
        return True
    rounding = len(amounts) * min(map(half_unit, amounts))  # 0.5 beside 0.25 is 0.50
    return bool(miss <= (MOST_ROUNDING + _MARGIN) * size and miss < (1 - _MARGIN) * rounding)
