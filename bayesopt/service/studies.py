"""Making, finding and removing studies."""

import secrets
from dataclasses import replace

from bayesopt.errors import AlreadyExists, shown
from bayesopt.service import pages
from bayesopt.service.context import Context, once
from bayesopt.storage import StoredStudy
from bayesopt.study.summary import as_study_name
from bayesopt.v1 import service_pb2 as pb
from bayesopt.wire.study import read_definition, summary_message


def create_study(context: Context, request: pb.CreateStudyRequest) -> pb.CreateStudyResponse:
    name, definition = as_study_name(request.name), read_definition(request.definition)

    def create() -> StoredStudy:
        study = transaction.find_study(name)
        if study is None:
            seed = secrets.randbits(32) if definition.seed is None else definition.seed
            return transaction.create_study(name, replace(definition, seed=seed))
        if differences := list(study.definition.differences(definition)):
            raise AlreadyExists(f"study {shown(name)} exists with another definition: {'; '.join(differences[:3])}")
        return study

    context.store.open(create=True)
    with context.store.write() as transaction:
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
    with context.store.write() as transaction:
        once(transaction, request, lambda: transaction.delete_study(transaction.study(request.study)))
    return pb.DeleteStudyResponse()
