"""A study's named parameters."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space.base import Parameter
from bayesopt.space.fidelity import fidelity_of
from bayesopt.space.kinds import KINDS
from bayesopt.space.values import Value, as_mapping, as_name, identity, require_known

Params = dict[str, Any]  # of Values, but typed as Any so that users need not narrow each one

_MAX_CYCLE_SHOWN = 12  # names, in an error message


class Space(Mapping[str, Parameter]):
    """Checked parameters by name. In `order`, each comes after those that it depends on."""

    def __init__(self, parameters: Mapping[str, Parameter]) -> None:
        if not 1 <= len(as_mapping(parameters, "parameters")) <= limits.PARAMETERS:
            raise InvalidArgument(f"a space needs 1 to {limits.PARAMETERS} parameters, got {len(parameters)}")
        self._parameters = {name: _checked(name, parameter) for name, parameter in parameters.items()}
        for name, parameter in self._parameters.items():
            with about("parameter", name):
                guess = None if parameter.guess is None else self._allowed_value(name, parameter.guess, "guess")
                self._parameters[name] = replace(
                    parameter, when=self._conditions(parameter), guess=guess, fidelity=bool(parameter.fidelity)
                )
        self.order = _parents_first(self._parameters)
        self.is_conditional = any(parameter.when for parameter in self.values())
        self.fidelity = fidelity_of(self)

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
        """How many points there are, at most; None if a parameter is continuous."""
        return math.prod(parameter.size or 0 for parameter in self.values()) or None

    def is_active(self, name: str, point: Params) -> bool:
        """`point` holds the active parameters that come before it in `order`."""
        return all(
            parent in point and identity(point[parent]) in map(identity, values)
            for parent, values in self._parameters[name].when.items()
        )

    def active(self, params: Mapping[str, Any]) -> Params:
        """Without the inactive parameters."""
        if not self.is_conditional:
            return dict(params)
        point: Params = {}
        for name in self.order:
            if name in params and self.is_active(name, point):
                point[name] = params[name]
        return {name: point[name] for name in self if name in point}

    def accept(self, params: Mapping[str, object], defaults: Mapping[str, object] | None = None) -> Params:
        """A full point as it is stored. It may lie outside the bounds. `defaults` fill in active parameters."""
        require_known(params, self._parameters, "parameter")
        given = {**(defaults or {}), **params}
        point: Params = {}
        for name in self.order:
            parameter = self._parameters[name]
            if parameter.when and not self.is_active(name, point):
                if params.get(name) is not None:
                    error = InvalidArgument(f"applies only when {shown(parameter.when)}", reason="inactive")
                    raise error.at("parameter", name, joint=" ")
            elif name not in given:
                raise InvalidArgument("is missing", reason="missing").at("parameter", name, joint=" ")
            else:
                try:
                    point[name] = parameter.accept(given[name])
                except InvalidArgument as error:  # not `about`, which costs more than accepting
                    raise error.at("parameter", name) from None
        return self.active(point) if self.is_conditional else point

    def accept_pins(self, params: Mapping[str, object]) -> Params:
        """Values for some of the parameters, each one that could be suggested."""
        require_known(params, self._parameters, "parameter")
        return {name: self._allowed_value(name, value, f"parameter {shown(name)}") for name, value in params.items()}

    def require_reachable(self) -> None:
        """Refuses a condition that can never hold. Only for a new study: later, one may name a retired value."""
        for name, parameter in self.items():
            for parent, values in parameter.when.items():
                with about("parameter", name):
                    for value in values:
                        self._allowed_value(parent, value, "when")

    def contains(self, params: Params) -> bool:
        return all(self._parameters[name].contains(value) for name, value in params.items())

    def changed(self, changes: Mapping[str, Parameter]) -> "Space":
        """With these parameters replaced or added. A choice that is left out is retired."""
        parameters = dict(self)
        for name, parameter in as_mapping(changes, "parameters").items():
            parameters[name] = _checked(name, parameter).succeeding(self[name]) if name in self else parameter
        return Space(parameters)

    def _allowed_value(self, name: str, value: object, role: str) -> Value:
        """The value as it is stored, if it could be suggested. An error starts with the `role`."""
        with about(role):
            accepted = self[name].accept(value)
            if not self[name].allows(accepted):
                raise InvalidArgument(f"{shown(value)} is not a value of {shown(self[name])}")
            return accepted

    def _conditions(self, parameter: Parameter) -> dict[str, tuple[Value, ...]]:
        """Its `when`, checked and sorted, so that the same conditions compare equal."""
        conditions = {}
        with about("when"):
            when = as_mapping(parameter.when or {}, "parameters and the values that activate this one")
            require_known(when, self._parameters, "parameter")
            for parent, wanted in sorted(when.items()):
                values = wanted if isinstance(wanted, list | tuple | range) else [wanted]
                if self[parent].size is None or not 1 <= len(values) <= limits.CHOICES:
                    raise InvalidArgument(f"{shown(parent)} must be discrete, with 1 to {limits.CHOICES} values given")
                conditions[parent] = tuple(sorted((self[parent].accept(value) for value in values), key=repr))
        return conditions


def _parents_first(parameters: Mapping[str, Parameter]) -> tuple[str, ...]:
    parents = {name: parameter.when for name, parameter in parameters.items()}
    try:
        return tuple(TopologicalSorter(parents).static_order())
    except CycleError as error:
        cycle = " -> ".join(map(shown, error.args[1][:_MAX_CYCLE_SHOWN]))
        raise InvalidArgument(f"the conditions form a cycle: {cycle}") from None


def _checked(name: str, parameter: Parameter) -> Parameter:
    with about("parameter", name):
        as_name(name)
        if not isinstance(parameter, tuple(KINDS.values())):
            *others, last = (kind.__name__ for kind in KINDS.values())
            raise InvalidArgument(f"expected a {', '.join(others)} or {last}, got {shown(parameter)}")
        return parameter.checked()
