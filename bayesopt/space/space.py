"""A study's named parameters."""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space.parameters import Categorical, Float, Int, Ordinal, Parameter
from bayesopt.space.values import as_mapping, as_name, require_known

Params = dict[str, Any]  # of Values, but users know which kind each name holds


class Space(Mapping[str, Parameter]):
    """Checked parameters by name."""

    def __init__(self, parameters: Mapping[str, Parameter]) -> None:
        if not 1 <= len(as_mapping(parameters, "parameters")) <= limits.PARAMETERS:
            raise InvalidArgument(f"a space needs 1 to {limits.PARAMETERS} parameters, got {len(parameters)}")
        self._parameters: dict[str, Parameter] = {}
        for name, parameter in parameters.items():
            with about(f"parameter {shown(name)}"):
                if not isinstance(parameter, Float | Int | Ordinal | Categorical):
                    raise InvalidArgument(f"expected a Float, Int, Ordinal or Categorical, got {shown(parameter)}")
                self._parameters[as_name(name)] = parameter.checked()

    def __getitem__(self, name: str) -> Parameter:
        return self._parameters[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._parameters)

    def __len__(self) -> int:
        return len(self._parameters)

    def __repr__(self) -> str:
        return f"Space({self._parameters})"

    @cached_property
    def size(self) -> int | None:
        """How many points there are, or None if a parameter is continuous."""
        return math.prod(parameter.size or 0 for parameter in self.values()) or None

    def accept(self, params: Mapping[str, object]) -> Params:
        """A full point as it is stored. It may lie outside the bounds."""
        require_known(params, self._parameters, "parameter")
        point: Params = {}
        for name, parameter in self._parameters.items():
            if name not in params:
                raise InvalidArgument(f"parameter {shown(name)} is missing")
            try:  # not `about`, which would take most of a large import's time
                point[name] = parameter.accept(params[name])
            except InvalidArgument as error:
                raise InvalidArgument(f"parameter {shown(name)}: {error}") from None
        return point

    def contains(self, params: Params) -> bool:
        return all(parameter.contains(params[name]) for name, parameter in self._parameters.items())
