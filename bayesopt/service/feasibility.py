"""Refusing a definition, or fixed values, that leave nothing to suggest."""

from collections.abc import Mapping

from bayesopt.errors import InvalidArgument, about
from bayesopt.space import Params
from bayesopt.space.candidates import Candidates
from bayesopt.study import Definition
from bayesopt.surrogate.catalogue import Catalogue
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.region import Region
from bayesopt.v1 import space_pb2
from bayesopt.wire.candidates import read_candidates
from bayesopt.wire.space import read_params


def stored_candidates(content: bytes) -> Candidates | None:
    return read_candidates(space_pb2.Candidates.FromString(content)) if content else None


def require_satisfiable(definition: Definition, candidates: bytes = b"") -> None:
    definition.require_within_limits()
    listed = stored_candidates(candidates)
    if listed is not None:
        with about("candidates"):
            listed.require_whole(definition.space)
            if not len(Catalogue(Encoding(definition.space), definition.rules, listed).units):
                raise InvalidArgument("none of them lies within the space and meets the constraints")
    elif definition.rules:
        Region(Encoding(definition.space), definition.rules).require_points()


def fixed_values(definition: Definition, given: Mapping[str, space_pb2.Value]) -> Params:
    with about("fixed"):
        return definition.space.accept_pins(read_params(given))


def require_room(definition: Definition, fixed: Params) -> None:
    """Refuse fixed values that no allowed point has. This is a search, so it belongs in a worker."""
    if fixed and (definition.rules or definition.space.is_conditional):
        Region(Encoding(definition.space), definition.rules).fixing(fixed).require_points()
