"""The entry point to the use cases: it checks the caller's access, and then runs the call's handler."""

import hmac
from typing import Any

from google.protobuf.message import Message

from bayesopt.errors import NotFound, Unauthenticated
from bayesopt.service import access
from bayesopt.service.access import Caller
from bayesopt.service.context import Context, InStudy
from bayesopt.service.handlers import HANDLERS
from bayesopt.service.histories import Histories
from bayesopt.service.jobs import InProcess
from bayesopt.service.scheduler import Scheduler
from bayesopt.service.work import Pool, Runner, Ticket
from bayesopt.storage import Store
from bayesopt.study.access import ADMIN
from bayesopt.v1 import service_pb2 as pb
from bayesopt.wire.calls import CALLS

_LARGE_BATCH = 10_000  # values; storing and sending so many takes about 30 ms
# A retry of one of these finds no study under the name that it gives, although its first attempt succeeded.
_NAME_REMOVING = (pb.DeleteStudyRequest, pb.RenameStudyRequest)


class Service:
    """Answers requests from a store. Given workers, it refits in the background; otherwise, on demand."""

    def __init__(self, store: Store, workers: Runner | None = None, admin_token: str = "", dashboard: str = "") -> None:
        self.histories = Histories(store)
        self._store = store
        self._scheduler = Scheduler(store, workers or InProcess(self.histories), background=workers is not None)
        self._admin_digest = access.digest(admin_token)
        self._dashboard = dashboard

    def identify(self, secret: str) -> Caller:
        if not secret:
            raise Unauthenticated("this call needs a token: set BAYESOPT_TOKEN, or send `Authorization: Bearer TOKEN`")
        if hmac.compare_digest(access.digest(secret), self._admin_digest):
            return Caller(ADMIN, ADMIN)
        with self._store.read() as transaction:
            return access.identify(transaction, secret)

    def call(self, request: Any, caller: Caller) -> Message:
        handler = HANDLERS[type(request)]
        try:
            return handler.function(self._context(request, caller), request)
        except NotFound:
            if isinstance(request, _NAME_REMOVING) and self._plain_context(caller).receipt(request):
                return CALLS[type(request)].response()
            raise

    def ticket(self, request: Any, caller: Caller) -> Ticket | None:
        """A ticket if a server should hand this call to a worker, else None. It refuses a caller who has no access."""
        pool = HANDLERS[type(request)].pool
        is_batch = isinstance(request, pb.AskRequest) and request.count > 1
        if not (pool.is_in_worker or is_batch):
            return None
        context = self._context(request, caller)
        if not isinstance(context, InStudy):
            return Ticket(caller.user, pool)
        if pool.is_in_worker:
            return Ticket(caller.user, pool, context.study.id)
        is_large = request.count * len(context.study.definition.space) > _LARGE_BATCH
        return Ticket(caller.user, Pool.BULK, context.study.id, is_long=True) if is_large else None

    def drain(self) -> None:
        """Stop the background work and answer the calls that wait for events."""
        self._scheduler.close()

    def close(self) -> None:
        self._scheduler.close()
        self._store.close()

    def _plain_context(self, caller: Caller) -> Context:
        return Context(self._store, self.histories, self._scheduler, self._dashboard, caller)

    def _context(self, request: Any, caller: Caller) -> Context:
        need = HANDLERS[type(request)].need
        access.require_kind(caller, type(request), need)
        if not need.is_role:
            return self._plain_context(caller)
        with self._store.read() as transaction:
            study, role = access.require_study(transaction, caller, request.study, need)
        return InStudy(self._store, self.histories, self._scheduler, self._dashboard, caller, study, role, need)
