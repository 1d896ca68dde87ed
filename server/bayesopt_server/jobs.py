"""What the server sends its workers to do."""

from collections.abc import Callable
from typing import Any

from bayesopt.service import Service
from bayesopt.service.access import Caller
from bayesopt.wire.bodies import FORMATS
from bayesopt.wire.calls import CALLS_BY_NAME


def with_histories(service: Service, job: Callable[..., Any], *arguments: Any) -> Any:
    return job(service.histories, *arguments)


def answer(service: Service, name: str, caller: Caller, body: bytes, media_type: str, spare_id: str) -> bytes:
    """A whole call, from bytes to bytes. A job may be ended and run again, so a write with no id gets `spare_id`."""
    form = FORMATS[media_type]
    request: Any = form.read(CALLS_BY_NAME[name].request, body)
    if hasattr(request, "request_id") and not request.request_id:
        request.request_id = spare_id
    return form.write(service.call(request, caller))
