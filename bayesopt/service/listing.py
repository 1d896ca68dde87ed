"""Lists of studies, trials and events: filtered, sorted and cut into pages."""

import time
from dataclasses import replace

import numpy as np

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about
from bayesopt.service import pages, presence
from bayesopt.service.context import Context, InStudy
from bayesopt.space.values import as_label, identity, require_known
from bayesopt.storage.directory import ORDERS
from bayesopt.study import Event, Role, Trial
from bayesopt.v1 import service_pb2 as pb
from bayesopt.wire.changes import changes_of
from bayesopt.wire.space import read_params
from bayesopt.wire.study import STATES, event_message, trial_message

_LONGEST_WAIT = 20
_POLL_SECONDS = 0.2  # the database is polled, since another replica may write the event


def list_studies(context: Context, request: pb.ListStudiesRequest) -> pb.ListStudiesResponse:
    caller, size, offset = context.caller, pages.page_size(request.page_size or 100), pages.position(request.page_token)
    require_known([request.order_by.removeprefix("-") or "created"], ORDERS, "order_by")
    filters = {name: _filter(name, getattr(request, name)) for name in ("search", "tag", "owner")}
    with context.store.read() as transaction:
        found = transaction.directory.listed(
            caller.user,
            caller.is_admin or caller.only_study is not None,
            filters | {"id": caller.only_study or ""},
            request.order_by if request.order_by.removeprefix("-") else "created",
            offset,
            size + 1,
        )
    roles: list[Role | None] = [caller.role_in(each) for each in found]
    messages = (context.message(each.study, role) for each, role in zip(found, roles, strict=True) if role)
    page, token = pages.page(enumerate(messages, offset + 1), size)
    return pb.ListStudiesResponse(studies=page, next_page_token=token)


def list_trials(context: InStudy, request: pb.ListTrialsRequest) -> pb.ListTrialsResponse:
    if request.state and request.state not in STATES:
        raise InvalidArgument(f"state {request.state} is unknown")
    size, position = pages.page_size(request.page_size), pages.position(request.page_token)
    if request.tag or request.attrs or request.order_by not in ("", "number"):
        placed = list(enumerate(_selected(context, request, position, size + 1), position + 1))
    else:  # by number, which new trials cannot shift between pages
        with context.reading() as (transaction, study):
            found = transaction.trials(study, size + 1, max(request.after, position), STATES.get(request.state))
            found = transaction.with_curves(study, found)
        placed = [(trial.number, trial) for trial in found]
    page, token = pages.page(((place, trial_message(trial)) for place, trial in placed), size)
    return pb.ListTrialsResponse(trials=page, next_page_token=token)


def list_events(context: InStudy, request: pb.ListEventsRequest) -> pb.ListEventsResponse:
    size, after = pages.page_size(request.page_size), max(request.after, pages.position(request.page_token))
    deadline = time.monotonic() + min(request.wait, _LONGEST_WAIT)
    while context.current().revision <= after and time.monotonic() < deadline and context.scheduler.is_open:
        presence.require_caller()
        time.sleep(_POLL_SECONDS)
    with context.reading() as (transaction, study):
        context.require_access(transaction)
        found = transaction.events(study, after, size + 1)
    page, token = pages.page(((event.revision, event_message(event)) for event in found), size)
    return pb.ListEventsResponse(events=page, next_page_token=token)


def list_changes(context: InStudy, request: pb.ListChangesRequest) -> pb.ListChangesResponse:
    size = pages.page_size(request.page_size)
    limits.require(len(request.kinds), limits.TAGS, "kinds")
    kinds = [_filter("kinds", kind) for kind in request.kinds]
    with context.reading() as (transaction, study):
        before = pages.position(request.page_token) or study.revision + 1
        trial = request.trial and transaction.trial(study, request.trial).number
        found = transaction.latest_events(study, before, size + 1, trial, kinds)
    page, token = pages.page(((event.revision, _worded(event)) for event in found), size)
    return pb.ListChangesResponse(changes=page, next_page_token=token)


def _worded(event: Event) -> pb.ListChangesResponse.Change:
    return pb.ListChangesResponse.Change(event=event_message(replace(event, old={}, new={})), lines=changes_of(event))


def _selected(context: InStudy, request: pb.ListTrialsRequest, offset: int, limit: int) -> list[Trial]:
    definition = context.study.definition
    is_reversed = request.order_by.startswith("-") and request.order_by not in definition.metrics
    field = request.order_by[is_reversed:] or "number"
    require_known([field], ("number", *definition.metrics), "order_by")
    with context.reading() as (transaction, study):
        state, tag = STATES.get(request.state), _filter("tag", request.tag)
        is_filtered = state or tag or request.after
        listed = transaction.numbers(study, request.after, state, tag) if is_filtered else None
        if request.attrs:
            wanted: set[tuple[str, object]] = {
                (name, identity(value)) for name, value in read_params(request.attrs).items()
            }
            having = {trial.number for trial in transaction.every_trial(study, state) if _has(trial, wanted)}
            listed = sorted(having if listed is None else having.intersection(listed))
    numbers = np.arange(1, study.trial_count + 1) if listed is None else np.array(listed, dtype=int)
    keys = numbers.astype(float)
    if field != "number":
        with context.histories.current(study.id) as (_, history):
            keys = history.values(field)[numbers - 1]
    chosen = numbers[np.argsort(-keys if is_reversed else keys, kind="stable")[offset : offset + limit]]
    with context.store.read() as transaction:
        return transaction.with_curves(study, transaction.numbered(transaction.study(study.id), chosen.tolist()))


def _has(trial: Trial, attrs: set[tuple[str, object]]) -> bool:
    """None asks for a trial without that attr."""
    return all(identity(trial.attrs.get(name)) == value for name, value in attrs)


def _filter(field: str, text: str) -> str:
    with about(field):
        return text.strip() and as_label(text)
