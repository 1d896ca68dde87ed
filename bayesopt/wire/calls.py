"""The service's calls, read from its descriptor so that no transport lists them by hand."""

from dataclasses import dataclass

from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from bayesopt.v1 import service_pb2

SERVICE = service_pb2.DESCRIPTOR.services_by_name["StudyService"]


@dataclass(frozen=True)
class Call:
    name: str
    request: type[Message]
    response: type[Message]

    @property
    def path(self) -> str:
        return f"/{SERVICE.full_name}/{self.name}"


_CALLS = [
    Call(each.name, GetMessageClass(each.input_type), GetMessageClass(each.output_type)) for each in SERVICE.methods
]
CALLS = {call.request: call for call in _CALLS}
CALLS_BY_NAME = {call.name: call for call in _CALLS}
