"""How far a mixture that was weighed out and written down may miss its total."""

from decimal import Decimal
from typing import TYPE_CHECKING

from bayesopt.space import Params

if TYPE_CHECKING:
    from bayesopt.space.constraints import Comparison

WEIGHING_SLACK = 0.005  # of the total: a mixture made by hand never totals exactly
MOST_ROUNDING = 0.02  # six equal parts are 0.17 each; beyond that, short numbers are meant as they stand
_MARGIN = 1e-9  # keeps binary fractions from deciding a tie


def half_unit(value: float) -> float:
    """Of its last digit, which is as far as rounding can have moved it. Digits past the 12th are noise."""
    exponent = Decimal(f"{value:.12g}").as_tuple().exponent
    return 0.5 * 10.0 ** min(int(exponent), 0)


def is_near_enough(equality: "Comparison", params: Params) -> bool:
    """Whether weighing explains its miss, or else rounding does, as in 0.33 + 0.33 + 0.33 == 1."""
    if equality.holds(params, WEIGHING_SLACK):
        return True
    if not equality.holds(params, MOST_ROUNDING + _MARGIN):
        return False
    names = [name for name in equality.names if name in params]
    half = min(half_unit(params[name]) for name in names)  # 0.5 beside 0.25 is 0.50
    miss, _ = equality.excess(params)
    moves = [equality.excess(params | {name: params[name] + half})[0] - miss for name in names]
    return bool(abs(miss) < (1 - _MARGIN) * sum(map(abs, moves)))
