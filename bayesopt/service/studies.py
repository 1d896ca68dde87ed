"""Making, finding and removing studies."""

import secrets
from dataclasses import replace
from itertools import islice
from typing import Any

from bayesopt.analysis.lessons import lesson
from bayesopt.errors import AlreadyExists, about, shown
from bayesopt.service import pages
from bayesopt.service.context import Context, once
from bayesopt.service.redefining import require_satisfiable
from bayesopt.storage import StoredStudy, Transaction
from bayesopt.study import Definition, State
from bayesopt.study.summary import as_study_name
from bayesopt.v1 import service_pb2 as pb
from bayesopt.wire.study import event_message, read_definition, summary_message


def create_study(context: Context, request: pb.CreateStudyRequest) -> pb.CreateStudyResponse:
    name, definition = as_study_name(request.name), read_definition(request.definition)
    require_satisfiable(definition)

    def create() -> StoredStudy:
        study = transaction.find_study(name)
        if study is None:
            seed = secrets.randbits(32) if definition.seed is None else definition.seed
            return transaction.create_study(name, replace(definition, seed=seed), _lessons(transaction, definition))
        if all(any(known.differences(definition)) for known in transaction.definitions(study)):
            differences = "; ".join(islice(study.definition.differences(definition), 3))
            raise AlreadyExists(f"study {shown(name)} exists with another definition: {differences}")
        return study

    context.store.open(create=True)
    with context.store.write(context.who) as transaction:
        study = once(transaction, request, create, lambda study: study.id, transaction.study)
    return pb.CreateStudyResponse(study=summary_message(study))


def get_study(context: Context, request: pb.GetStudyRequest) -> pb.GetStudyResponse:
    return pb.GetStudyResponse(study=summary_message(context.study(request.study)))


def list_studies(context: Context, request: pb.ListStudiesRequest) -> pb.ListStudiesResponse:
    size = pages.page_size(request.page_size)
    with context.store.read() as transaction:
        found = transaction.studies(pages.position(request.page_token), size + 1)
    page, token = pages.page(((study.key, summary_message(study)) for study in found), size)
    return pb.ListStudiesResponse(studies=page, next_page_token=token)


def delete_study(context: Context, request: pb.DeleteStudyRequest) -> pb.DeleteStudyResponse:
    with context.store.write(context.who) as transaction:
        once(transaction, request, lambda: transaction.delete_study(transaction.study(request.study)))
    return pb.DeleteStudyResponse()


def list_events(context: Context, request: pb.ListEventsRequest) -> pb.ListEventsResponse:
    size, after = pages.page_size(request.page_size), max(request.after, pages.position(request.page_token))
    with context.reading(request.study) as (transaction, study):
        found = transaction.events(study, after, size + 1)
    page, token = pages.page(((event.revision, event_message(event)) for event in found), size)
    return pb.ListEventsResponse(events=page, next_page_token=token)


def _lessons(transaction: Transaction, definition: Definition) -> list[Any]:
    lessons = []
    for name in definition.learn_from:
        older = transaction.study(name)
        with about(f"learn_from {shown(name)}"):
            lessons.append(lesson(definition, older.definition, transaction.every_trial(older, State.COMPLETED)))
    return lessons
