"""The parts of a definition that come as sheets."""

from collections.abc import Mapping
from dataclasses import replace

from bayesopt.errors import InvalidArgument, about
from bayesopt.space import Categorical, Space
from bayesopt.space.values import require_known
from bayesopt.study import Definition
from bayesopt.tables import candidates, descriptors
from bayesopt.v1 import service_pb2 as pb
from bayesopt.v1 import space_pb2
from bayesopt.wire.candidates import candidates_message
from bayesopt.wire.space import optional


def with_descriptors(definition: Definition, sheets: Mapping[str, bytes]) -> Definition:
    require_known(sheets, definition.space, "parameter")
    parameters = dict(definition.space)
    for name, content in sheets.items():
        parameter = parameters[name]
        with about("descriptors of", name):
            if not isinstance(parameter, Categorical):
                raise InvalidArgument("only a categorical takes descriptors")
            parameters[name] = replace(parameter, descriptors=descriptors.read(content, name, parameter))
    return replace(definition, space=Space(parameters)) if sheets else definition


def candidates_of(request: pb.CreateStudyRequest | pb.UpdateStudyRequest, space: Space) -> space_pb2.Candidates | None:
    given: space_pb2.Candidates | None = optional(request, "candidates")
    if not request.sheets.candidates:
        return given
    with about("candidates"):
        if given is not None:
            raise InvalidArgument("give either a list or a sheet")
        return candidates_message(candidates.read(request.sheets.candidates, space))
