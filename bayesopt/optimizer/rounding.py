"""Settings with the few digits that a person can use: 41.94, not 41.94454091404819."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from bayesopt.gp.arrays import Array, Mask
from bayesopt.space import Params
from bayesopt.space.rules import Comparison, Relation, leaves
from bayesopt.surrogate.axes import RangeAxis
from bayesopt.surrogate.region import Region

_RESOLUTIONS = (1e-3, 1e-4, 1e-5, 1e-6, 1e-8)  # as shares of an axis, the coarsest first
_MAX_LOG_LOSS = 0.05  # a rounded point keeps about 95% of its acquisition value
_DITHERS = 48  # ways of rounding up or down that are tried, to find one that keeps the constraints
_DITHER_REACH = (0.5, 1.5)  # in last digits, for the first way and the last, so that nearer values are tried first
_SPARE = 1e-12  # an inequality holds with this much of its terms to spare, so that no order of summing can break it
_BINARY_STEP = 2.0**-10  # its multiples add up exactly, and so need nothing to spare


def roundings(region: Region, unit: Array, acquisition: Callable[[Array], Array] | None = None) -> Iterator[Params]:
    """A point's params with ever more digits, and last with all. Each meets the rules and loses little of its value."""
    exact = region.params(unit)
    if exact is None:
        return
    rates = _rates(region, exact)
    if rates:
        for resolution in _RESOLUTIONS:
            rounded = _rounded(region, exact, rates, resolution)
            if rounded is not None and _keeps_its_value(region, exact, rounded, acquisition):
                yield rounded
    yield exact


def _keeps_its_value(
    region: Region, exact: Params, rounded: Params, acquisition: Callable[[Array], Array] | None
) -> bool:
    if acquisition is None:
        return True
    before, after = acquisition(region.encoding.encode([exact, rounded]))
    return bool(after >= before - _MAX_LOG_LOSS)


def _rates(region: Region, params: Params) -> dict[str, float]:
    """For each value that may be rounded, how fast it changes along its axis.

    Listed candidates, values on a grid, pins and bounds stay as they are.
    """
    if region.catalogue:
        return {}
    rates = {}
    for name, value in params.items():
        parameter = region.encoding.space[name]
        axis = region.encoding.axes[name]
        if not (parameter.is_real and isinstance(axis, RangeAxis)) or parameter.size or name in region.pins:
            continue
        if value not in (axis.decode(0), axis.decode(1)):
            rates[name] = axis.rate(value)
    for comparison in _holding_comparisons(region, params):
        parts = rates.keys() & comparison.names
        if comparison.is_equality and parts:  # the parts of a total need the same last digit
            finest = min(rates[name] for name in parts)
            rates |= dict.fromkeys(parts, finest)
    return rates


def _rounded(region: Region, exact: Params, rates: dict[str, float], resolution: float) -> Params | None:
    """To the nearest digit or, if that breaks a rule, to one nearby. None if every way that is tried breaks one."""
    ways = _DITHERS if region.rules else 1
    offsets = np.random.default_rng(0).uniform(-1, 1, (len(rates), ways)) * np.linspace(*_DITHER_REACH, ways)
    offsets[:, 0] = 0  # the first way is plain rounding
    options = {}  # by name: its value in each way
    for (name, rate), own_offsets in zip(rates.items(), offsets.tolist(), strict=True):
        decimals = _decimals(rate * resolution)
        parameter = region.encoding.space[name]
        options[name] = np.array([_rounded_value(parameter, exact[name], decimals, offset) for offset in own_offsets])
    is_valid = np.ones(ways, dtype=bool)
    for comparison in _holding_comparisons(region, exact):
        is_valid &= _still_holds(comparison, exact, options)
    if not is_valid.any():
        return None
    way = is_valid.argmax()
    rounded = exact | {name: float(values[way]) for name, values in options.items()}
    return rounded if all(rule.holds(rounded) for rule in region.rules) else None


def _decimals(step: float) -> int:
    """The fewest decimals that resolve this step."""
    exponent = math.log10(max(step, 1e-300))
    return -math.floor(exponent + 1e-9)  # a step of 0.000999… is meant as 0.001


def _holding_comparisons(region: Region, params: Params) -> list[Comparison]:
    """Those that hold at this point, and so are to be kept."""
    every_leaf = (leaf for rule in region.rules for leaf in leaves(rule))
    return [leaf for leaf in every_leaf if isinstance(leaf, Comparison) and leaf.holds(params)]


def _rounded_value(parameter: Any, value: float, decimals: int, offset: float) -> float:
    """The offset, in units of the last digit, decides whether it goes up or down. The user's own guess stays."""
    if parameter.guess is not None and math.isclose(value, parameter.guess):
        return float(parameter.guess)
    rounded = round(value + offset * 10.0**-decimals, decimals) + 0.0  # adding 0.0 turns -0.0 into 0.0
    return float(min(max(rounded, parameter.low), parameter.high))


def _still_holds(comparison: Comparison, exact: Params, options: dict[str, Array]) -> Mask:
    """For each way of rounding, whether the comparison holds in any order of summing."""
    values = exact | options
    is_unchanged = np.ones(1, dtype=bool)
    sums_exactly = np.ones(1, dtype=bool)
    for name in values.keys() & comparison.names:
        is_unchanged = is_unchanged & (values[name] == exact[name])
        sums_exactly = sums_exactly & (values[name] % _BINARY_STEP == 0)
    if comparison.relation in (Relation.BELOW, Relation.UNEQUAL):
        return np.asarray(is_unchanged | comparison.holds(values))
    excess, size = comparison.excess(values)
    if comparison.is_equality:
        return np.asarray(is_unchanged | (abs(excess) <= _SPARE * size))
    return np.asarray(is_unchanged | (excess <= np.where(sums_exactly, 0, -_SPARE * size)))
