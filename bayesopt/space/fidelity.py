"""The parameter, if any, that says how thoroughly a trial is run."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space.base import Parameter
from bayesopt.space.values import is_number


class Fidelity(NamedTuple):
    name: str
    highest: Any  # its value in a real run


def fidelity_of(parameters: Mapping[str, Parameter]) -> Fidelity | None:
    names = [name for name, parameter in parameters.items() if parameter.fidelity]
    if not names:
        return None
    if len(names) > 1:
        raise InvalidArgument(f"only one parameter can be the fidelity, and {shown(names)} all are")
    (name,) = names
    with about("parameter", name):
        if parameters[name].when or any(name in other.when for other in parameters.values()):
            raise InvalidArgument("a fidelity cannot take part in a condition (when=)")
        if len(parameters) == 1:
            raise InvalidArgument("a fidelity needs other parameters to tune")
        return Fidelity(name, _highest(parameters[name]))


def _highest(parameter: Parameter) -> Any:
    levels: list[Any] = list(parameter.levels_by_cost)
    if not levels:
        raise InvalidArgument("a fidelity needs an order with an end: use Int, Float or Ordinal")
    if all(map(is_number, levels)) and (levels != sorted(levels) or levels[0] < 0 or levels[-1] <= 0):
        raise InvalidArgument("a fidelity's numbers must rise with the cost, from 0 or more")
    return levels[-1]
