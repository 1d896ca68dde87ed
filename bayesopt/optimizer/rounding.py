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
_NEGLIGIBLE = 0.05  # the share of its worth that a point may lose to rounding
_DITHERS = 48  # ways of rounding up or down that are tried, to find one that keeps the constraints
_SPARE = 1e-12  # an inequality holds with this much of its terms to spare, so that no order of summing can break it
_BINARY_STEP = 2.0**-10  # its multiples add up exactly, and so need nothing to spare


def roundings(region: Region, unit: Array, worth: Callable[[Array], Array] | None = None) -> Iterator[Params]:
    """A point's params with ever more digits, and last with all. Each meets the constraints, and keeps its worth."""
    exact = region.params(unit)
    if exact is None:
        return
    rates = {} if region.catalogue else _rates(region, exact)
    for resolution in _RESOLUTIONS if rates else ():
        rounded = _rounded(region, exact, rates, resolution)
        if rounded is None:
            continue
        before, after = worth(region.encoding.encode([exact, rounded])) if worth else (0, 0)
        if after >= before - _NEGLIGIBLE:
            yield rounded
    yield exact


def _rates(region: Region, params: Params) -> dict[str, float]:
    """For each value that may be rounded, how fast it changes along its axis. Bounds and pins stay as they are."""
    rates = {}
    for name, value in params.items():
        parameter, axis = region.encoding.space[name], region.encoding.axes[name]
        if not (parameter.is_real and isinstance(axis, RangeAxis)) or parameter.size or name in region.pins:
            continue
        if value not in (axis.decode(0), axis.decode(1)):
            rates[name] = axis.rate(value)
    # Parts of a total need the same last digit.
    for comparison in _comparisons(region, params):
        parts = rates.keys() & comparison.names if comparison.is_equality else set()
        rates |= dict.fromkeys(parts, min((rates[name] for name in parts), default=0))
    return rates


def _rounded(region: Region, exact: Params, rates: dict[str, float], resolution: float) -> Params | None:
    """To the nearest digit or, if that breaks a constraint, to one nearby."""
    ways = _DITHERS if region.rules else 1
    offsets = np.random.default_rng(0).uniform(-1, 1, (len(rates), ways)) * np.linspace(0.5, 1.5, ways)
    offsets[:, 0] = 0
    columns = {}
    for (name, rate), own_offsets in zip(rates.items(), offsets.tolist(), strict=True):
        decimals = -math.floor(math.log10(max(rate * resolution, 1e-300)) + 1e-9)
        parameter = region.encoding.space[name]
        columns[name] = np.array([_rounded_value(parameter, exact[name], decimals, offset) for offset in own_offsets])
    is_valid = np.ones(ways, dtype=bool)
    for comparison in _comparisons(region, exact):
        is_valid &= _is_kept(comparison, exact, columns)
    if not is_valid.any():
        return None
    rounded = exact | {name: float(column[is_valid.argmax()]) for name, column in columns.items()}
    return rounded if all(rule.holds(rounded) for rule in region.rules) else None


def _comparisons(region: Region, params: Params) -> list[Comparison]:
    """Those that hold at this point, and so are to be kept."""
    found = (leaf for rule in region.rules for leaf in leaves(rule))
    return [leaf for leaf in found if isinstance(leaf, Comparison) and leaf.holds(params)]


def _rounded_value(parameter: Any, value: float, decimals: int, offset: float) -> float:
    """The offset, in units of the last digit, decides whether it goes up or down. The user's own guess stays."""
    if parameter.guess is not None and math.isclose(value, parameter.guess):
        return float(parameter.guess)
    rounded = round(value + offset * 10.0**-decimals, decimals) + 0.0  # never -0.0
    return float(min(max(rounded, parameter.low), parameter.high))


def _is_kept(comparison: Comparison, exact: Params, columns: dict[str, Array]) -> Mask:
    """For each way of rounding, whether the comparison still holds in any order of summing."""
    values = exact | columns
    excess, size = comparison.excess(values)
    is_unchanged, is_binary = np.ones((2, 1), dtype=bool)
    for name in values.keys() & comparison.names:
        is_unchanged = is_unchanged & (values[name] == exact[name])
        is_binary = is_binary & (values[name] % _BINARY_STEP == 0)
    if comparison.relation in (Relation.BELOW, Relation.UNEQUAL):
        return np.asarray(is_unchanged | comparison.holds(values))
    if comparison.is_equality:
        return np.asarray(is_unchanged | (abs(excess) <= _SPARE * size))
    return np.asarray(is_unchanged | (excess <= np.where(is_binary, 0, -_SPARE * size)))
