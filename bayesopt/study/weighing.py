"""How far a mixture that was weighed out and written down may miss its total."""

from decimal import Decimal
from typing import TYPE_CHECKING

from bayesopt.space import Params, Space

if TYPE_CHECKING:
    from bayesopt.space.rules import Comparison, Rule

WEIGHING_SLACK = 0.005  # of the total: a mixture made by hand never totals exactly
MOST_ROUNDING = 0.02  # of the total: the most that is put down to rounding, as when six parts of 0.17 make 1.02
_MARGIN = 1e-9  # keeps binary fractions from deciding a tie


def half_unit(value: float) -> float:
    """Half a unit of the last digit: as far as rounding can have moved the value. Digits past the 12th are noise."""
    exponent = Decimal(f"{value:.12g}").as_tuple().exponent
    return 0.5 * 10.0 ** min(int(exponent), 0)


def as_mixture(rule: "Rule", space: Space) -> "Comparison | None":
    """The rule, if it may be missed a little: a total of, or a balance between, real amounts. Counts are exact."""
    from bayesopt.space.rules import Comparison  # it needs NumPy, which a study with rules has loaded by now

    if not (isinstance(rule, Comparison) and rule.is_equality):
        return None
    is_real = [space[name].is_real for name in rule.names]
    is_total = any(is_real) and rule.has_constant_side
    return rule if is_total or all(is_real) else None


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
    rounding = len(amounts) * min(map(half_unit, amounts))  # the finest counts: 0.5 beside 0.25 stands for 0.50
    return bool(miss <= (MOST_ROUNDING + _MARGIN) * size and miss < (1 - _MARGIN) * rounding)
