"""What became of one run, in plain values that can be stored whatever the run gave back."""

import json
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeGuard

from bayesopt import limits
from bayesopt.client.arguments import RESIDUALS, residuals_of
from bayesopt.errors import InvalidArgument
from bayesopt.space import Value
from bayesopt.space.values import as_float, as_value
from bayesopt.study import Definition, State

_PRINTED_TOLERANCE = 1e-4  # relative; a program may print its objective rounded
_UNNAMED = "result"  # the name for what a run returned, if that is neither a dict nor the one objective


@dataclass(frozen=True)
class Outcome:
    state: State  # as far as the run itself can say
    values: dict[str, Value] = field(default_factory=dict)  # all that it measured, declared or not, NaN included
    reason: str = ""
    retry: bool = False  # for a cancelled run: its point is worth another
    residuals: list[float] | None = None


def outcome_of(returned: object, definition: Definition) -> Outcome:
    if isinstance(returned, Outcome):
        return returned
    if hasattr(returned, "_asdict"):  # a named tuple
        returned = returned._asdict()
    if isinstance(returned, Mapping) and RESIDUALS in returned and RESIDUALS not in definition.metrics:
        with suppress(InvalidArgument):  # or else they are kept as an attr
            others = {name: value for name, value in returned.items() if name != RESIDUALS}
            return outcome_with_residuals(values_of(others), residuals_of(returned[RESIDUALS]), definition)
    if hasattr(returned, "items"):
        return Outcome(State.COMPLETED, values_of(returned))
    value = _plain(returned)
    is_the_target = is_measurement(value) and len(definition.targets) == 1
    return Outcome(State.COMPLETED, {definition.targets[0] if is_the_target else _UNNAMED: value})


def outcome_with_residuals(values: dict[str, Value], residuals: list[float], definition: Definition) -> Outcome:
    """They count only if the objective is their mean square. Otherwise they are kept as an attr."""
    mean_square = sum(residual * residual for residual in residuals) / len(residuals)
    target = definition.targets[0]
    given = values.get(target)
    agrees = is_measurement(given) and math.isclose(given, mean_square, rel_tol=_PRINTED_TOLERANCE)
    if definition.takes_residuals and (target not in values or agrees):
        return Outcome(State.COMPLETED, values | {target: mean_square}, residuals=residuals)
    return Outcome(State.COMPLETED, values | {RESIDUALS: _plain(residuals)})


def values_of(measured: Any) -> dict[str, Value]:
    """From a dict or a row of a data frame. A dict inside it gives names such as "val/loss"."""
    return {storable(name, limits.NAME_LENGTH): _plain(value) for name, value in _flattened(measured)}


def is_measurement(value: Value) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


def storable(text: str, longest: int) -> str:
    """Valid UTF-8, cut to this length."""
    whole = text.encode(errors="replace").decode()
    return whole if len(whole) <= longest else whole[: longest - 1] + "…"


def _flattened(measured: Any, prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in measured.items():
        name = prefix + (str(key) if str(key).strip() else repr(key))
        if isinstance(value, Mapping) and len(name) < limits.NAME_LENGTH:
            yield from _flattened(value, f"{name}/")
        else:
            yield name, value


def _plain(value: object) -> Value:
    """A list or an array becomes JSON, and any other object its text."""
    with suppress(InvalidArgument):
        return as_value(value)
    with suppress(InvalidArgument):
        return as_float(value)
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        with suppress(TypeError, ValueError):
            value = json.dumps(value, ensure_ascii=False, default=_plain)
    return storable(str(value), limits.CHOICE_LENGTH)
