"""Lists of studies, trials and events: filtered, sorted and cut into pages."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about
from bayesopt.gp.arrays import Rows
from bayesopt.service import pages, presence
from bayesopt.service.context import Context, InStudy
from bayesopt.space.values import as_label, identity, require_known
from bayesopt.storage import StoredStudy, Transaction
from bayesopt.storage.directory import ORDERS, FoundStudy, StudyFilter
from bayesopt.study import Event, Trial
from bayesopt.v1 import service_pb2 as pb
from bayesopt.v1 import study_pb2
from bayesopt.wire.changes import changes_of
from bayesopt.wire.space import read_params
from bayesopt.wire.study import STATES, event_message, trial_message

_STUDIES_PER_PAGE = 100  # unless the request says; each comes with its whole definition
_LONGEST_WAIT = 20  # seconds, after which a call that waits for events returns none
_POLL_SECONDS = 0.2  # the database is polled, since another replica may write the event


def list_studies(context: Context, request: pb.ListStudiesRequest) -> pb.ListStudiesResponse:
    caller = context.caller
    size = pages.page_size(request.page_size or _STUDIES_PER_PAGE)
    offset = pages.position(request.page_token)
    order_by = request.order_by if request.order_by.removeprefix("-") else "created"
    require_known([order_by.removeprefix("-")], ORDERS, "order_by")
    wanted = StudyFilter(
        id=caller.only_study or "",
        search=_filter("search", request.search),
        tag=_filter("tag", request.tag),
        owner=_filter("owner", request.owner),
    )
    sees_all = caller.is_admin or caller.only_study is not None  # then the id narrows it
    with context.store.read() as transaction:
        found = transaction.directory.listed(caller.user, sees_all, wanted, order_by, offset, size + 1)
    messages = _study_messages(context, found)
    page, token = pages.page(enumerate(messages, offset + 1), size)
    return pb.ListStudiesResponse(studies=page, next_page_token=token)


def list_trials(context: InStudy, request: pb.ListTrialsRequest) -> pb.ListTrialsResponse:
    if request.state and request.state not in STATES:
        raise InvalidArgument(f"state {request.state} is unknown")
    size = pages.page_size(request.page_size)
    position = pages.position(request.page_token)
    if request.tag or request.attrs or request.order_by not in ("", "number"):
        placed = list(enumerate(_selected(context, request, position, size + 1), position + 1))
    else:  # by number, which new trials cannot shift between pages
        with context.reading() as (transaction, study):
            found = transaction.trials(study, size + 1, max(request.after, position), STATES.get(request.state))
            found = transaction.reports.attach(study, found)
        placed = [(trial.number, trial) for trial in found]
    page, token = pages.page(((place, trial_message(trial)) for place, trial in placed), size)
    return pb.ListTrialsResponse(trials=page, next_page_token=token)


def list_events(context: InStudy, request: pb.ListEventsRequest) -> pb.ListEventsResponse:
    size = pages.page_size(request.page_size)
    after = max(request.after, pages.position(request.page_token))
    deadline = time.monotonic() + min(request.wait, _LONGEST_WAIT)
    while context.current().revision <= after and time.monotonic() < deadline and context.scheduler.is_open:
        presence.require_caller()
        time.sleep(_POLL_SECONDS)
    with context.reading() as (transaction, study):
        context.require_access(transaction)
        found = transaction.events.after(study, after, size + 1)
    page, token = pages.page(((event.revision, event_message(event)) for event in found), size)
    return pb.ListEventsResponse(events=page, next_page_token=token)


def list_changes(context: InStudy, request: pb.ListChangesRequest) -> pb.ListChangesResponse:
    size = pages.page_size(request.page_size)
    limits.require(len(request.kinds), limits.TAGS, "kinds")
    kinds = [_filter("kinds", kind) for kind in request.kinds]
    with context.reading() as (transaction, study):
        before = pages.position(request.page_token) or study.revision + 1
        trial = transaction.trial(study, request.trial).number if request.trial else 0
        found = transaction.events.before(study, before, size + 1, trial, kinds)
    page, token = pages.page(((event.revision, _worded(event)) for event in found), size)
    return pb.ListChangesResponse(changes=page, next_page_token=token)


def _study_messages(context: Context, found: list[FoundStudy]) -> Iterator[study_pb2.Study]:
    for each in found:
        if role := context.caller.role_in(each):
            yield context.message(each.study, role)


def _worded(event: Event) -> pb.ListChangesResponse.Change:
    return pb.ListChangesResponse.Change(event=event_message(replace(event, old={}, new={})), lines=changes_of(event))


def _selected(context: InStudy, request: pb.ListTrialsRequest, offset: int, limit: int) -> list[Trial]:
    """One page of the trials that pass the request's filters, in its order."""
    metrics = context.study.definition.metrics
    is_reversed = request.order_by.startswith("-") and request.order_by not in metrics  # a name may start with one
    field = request.order_by[1:] if is_reversed else request.order_by
    field = field or "number"
    require_known([field], ("number", *metrics), "order_by")
    with context.reading() as (transaction, study):
        numbers = _matching_numbers(transaction, study, request)
    if field == "number":
        keys = numbers.astype(float)
    else:
        with context.histories.current(study.id) as (_, history):
            keys = history.values(field)[numbers - 1]
    order = np.argsort(-keys if is_reversed else keys, kind="stable")  # NaN, for no value, comes last either way
    chosen = numbers[order[offset : offset + limit]].tolist()
    with context.store.read() as transaction:
        return transaction.reports.attach(study, transaction.numbered(transaction.study(study.id), chosen))


def _matching_numbers(transaction: Transaction, study: StoredStudy, request: pb.ListTrialsRequest) -> Rows:
    state = STATES.get(request.state)
    tag = _filter("tag", request.tag)
    if state or tag or request.after:
        numbers = np.array(transaction.numbers(study, request.after, state, tag), dtype=int)
    else:
        numbers = np.arange(1, study.trial_count + 1)
    if request.attrs:
        wanted = {name: identity(value) for name, value in read_params(request.attrs).items()}
        having = [trial.number for trial in transaction.every_trial(study, state) if _has(trial, wanted)]
        numbers = numbers[np.isin(numbers, having)]
    return numbers


def _has(trial: Trial, attrs: Mapping[str, object]) -> bool:
    """None asks for a trial without that attr."""
    return all(identity(trial.attrs.get(name)) == value for name, value in attrs.items())


def _filter(field: str, text: str) -> str:
    """Blank text filters nothing."""
    with about(field):
        return as_label(text) if text.strip() else ""
