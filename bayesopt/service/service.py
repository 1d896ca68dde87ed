"""The one door to the use cases."""

from collections.abc import Callable
from inspect import getmembers, isfunction
from typing import Any

from google.protobuf.message import Message

from bayesopt.service import answers, asking, progress, redefining, studies, trials
from bayesopt.service.context import Context
from bayesopt.service.histories import Histories
from bayesopt.service.jobs import InProcess, Runner
from bayesopt.service.scheduler import Scheduler
from bayesopt.storage import Store
from bayesopt.wire.calls import CALLS

_FUNCTIONS = {
    name: function
    for module in (studies, redefining, asking, trials, progress, answers)
    for name, function in getmembers(module, isfunction)
}
_HANDLERS: dict[type[Message], Callable[[Context, Any], Message]] = {
    request: _FUNCTIONS[call.handler] for request, call in CALLS.items()
}


class Service:
    """Answers requests from a store. Given workers, it refits in the background; otherwise, on demand."""

    def __init__(self, store: Store, who: str, workers: Runner | None = None) -> None:
        histories = Histories(store)
        scheduler = Scheduler(workers or InProcess(histories), background=workers is not None)
        self._context = Context(store, histories, scheduler, who)

    def call(self, request: Message) -> Message:
        return _HANDLERS[type(request)](self._context, request)

    def close(self) -> None:
        self._context.scheduler.close()
        self._context.store.close()
