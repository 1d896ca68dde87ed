"""The one door to the use cases."""

import hmac
from collections.abc import Callable
from inspect import getmembers, isfunction
from typing import Any

from google.protobuf.message import Message

from bayesopt.errors import NotFound, Unauthenticated
from bayesopt.service import (
    access,
    answers,
    asking,
    listing,
    people,
    progress,
    redefining,
    relatives,
    studies,
    transfer,
    trials,
    views,
)
from bayesopt.service.access import Caller
from bayesopt.service.context import Context, InStudy
from bayesopt.service.histories import Histories
from bayesopt.service.jobs import InProcess, Runner
from bayesopt.service.scheduler import Scheduler
from bayesopt.storage import Store
from bayesopt.study.access import ADMIN
from bayesopt.v1 import service_pb2 as pb
from bayesopt.wire.calls import CALLS

_MODULES = (studies, relatives, redefining, listing, asking, trials, progress, answers, views, people, transfer)
_FUNCTIONS = {name: function for module in _MODULES for name, function in getmembers(module, isfunction)}
_HANDLERS: dict[type[Message], Callable[[Any, Any], Message]] = {
    request: _FUNCTIONS[call.handler] for request, call in CALLS.items()
}


class Service:
    """Answers requests from a store. Given workers, it refits in the background; otherwise, on demand."""

    def __init__(self, store: Store, workers: Runner | None = None, admin_token: str = "", dashboard: str = "") -> None:
        self._store, self._histories, self._dashboard = store, Histories(store), dashboard
        self._scheduler = Scheduler(workers or InProcess(self._histories), background=workers is not None)
        self._admin_digest = access.digest(admin_token)

    def identify(self, secret: str) -> Caller:
        if not secret:
            raise Unauthenticated("this call needs a token: set BAYESOPT_TOKEN, or send `Authorization: Bearer TOKEN`")
        if hmac.compare_digest(access.digest(secret), self._admin_digest):
            return Caller(ADMIN, ADMIN)
        with self._store.read() as transaction:
            return access.identify(transaction, secret)

    def call(self, request: Any, caller: Caller) -> Message:
        access.require_kind(caller, request)
        handler, need = _HANDLERS[type(request)], access.NEEDS[type(request)]
        parts = self._store, self._histories, self._scheduler, self._dashboard, caller
        if not need.is_role:
            return handler(Context(*parts), request)
        try:
            with self._store.read() as transaction:
                study, role = access.reach(transaction, caller, request.study, need)
            return handler(InStudy(*parts, study, role), request)
        except NotFound as missing:
            if isinstance(request, pb.DeleteStudyRequest) and request.request_id:
                return studies.deleted_before(Context(*parts), request, missing)
            raise

    def drain(self) -> None:
        """Stop the background refits and let go of those who wait for events."""
        self._scheduler.close()

    def close(self) -> None:
        self._scheduler.close()
        self._store.close()
