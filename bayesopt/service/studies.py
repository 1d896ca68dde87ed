"""Making, opening, labelling and removing studies."""

import secrets
from dataclasses import replace
from itertools import islice
from typing import Any, NoReturn

from bayesopt import limits
from bayesopt.errors import AlreadyExists, InvalidArgument, NotFound, PermissionDenied, about, shown
from bayesopt.service import access, relatives
from bayesopt.service.access import Need
from bayesopt.service.context import Context, InStudy
from bayesopt.service.feasibility import require_satisfiable
from bayesopt.space.values import as_label, as_text, require_known
from bayesopt.storage import Change, StoredStudy, Transaction
from bayesopt.storage.rows import tag_lines
from bayesopt.study import Definition
from bayesopt.study.summary import as_study_name
from bayesopt.v1 import service_pb2 as pb
from bayesopt.wire.candidates import with_candidates
from bayesopt.wire.space import optional, read_params
from bayesopt.wire.study import read_definition


def create_study(context: Context, request: pb.CreateStudyRequest) -> pb.CreateStudyResponse:
    caller = context.caller
    definition, candidates = with_candidates(read_definition(request.definition), optional(request, "candidates"))
    as_study_name(request.name.rpartition("/")[2])
    require_satisfiable(definition, candidates)
    notices: list[str] = []

    def create() -> str:
        if found := access.find(transaction, caller, request.name):
            if all(any(known.differences(definition)) for known in transaction.definitions(found[0])):
                differences = "; ".join(islice(found[0].definition.differences(definition), 3))
                raise AlreadyExists(f"study {shown(request.name)} exists with another definition: {differences}")
            return found[0].id
        definition.space.require_reachable()
        definition.require_plain_objectives()
        inherited = relatives.inheritance(transaction, caller, definition)
        notices.extend(inherited.notices)
        study = new_study(context, transaction, request.name, inherited.definition, inherited.lessons)
        transaction.keep_candidates(study, candidates)
        return study.id

    context.store.open(create=True)
    with context.store.write(caller.who, alone=True) as transaction:
        study_id = context.once(transaction, request, create)
        message = context.message(*access.reach(transaction, caller, study_id, Need.OPEN))
    return pb.CreateStudyResponse(study=message, notices=notices)


def new_study(
    context: Context, transaction: Transaction, reference: str, definition: Definition, lessons: list[Any]
) -> StoredStudy:
    caller, (owner, _, name) = context.caller, reference.rpartition("/")
    if owner not in ("", caller.user):
        raise InvalidArgument(f"study name: {shown(owner)} shares no study {shown(name)}; a new name has no slash")
    if caller.only_study:
        raise PermissionDenied("this token opens one study, and cannot make another")
    seeded = replace(definition, seed=secrets.randbits(32)) if definition.seed is None else definition
    return transaction.create_study(caller.user, as_study_name(name), seeded, lessons)


def get_study(context: InStudy, request: pb.GetStudyRequest) -> pb.GetStudyResponse:
    message = context.message(study := context.current(), context.role)
    message.metrics.extend(study.definition.metrics)
    return pb.GetStudyResponse(study=message)


def delete_study(context: InStudy, request: pb.DeleteStudyRequest) -> pb.DeleteStudyResponse:
    with context.writing() as (transaction, study):
        context.once(transaction, request, lambda: transaction.delete_study(study))
    return pb.DeleteStudyResponse()


def deleted_before(context: Context, request: pb.DeleteStudyRequest, missing: NotFound) -> pb.DeleteStudyResponse:
    """A delete whose reply was lost finds no study when it is retried, and has succeeded all the same."""

    def never_applied() -> NoReturn:
        raise missing

    with context.store.read() as transaction:
        context.once(transaction, request, never_applied)
    return pb.DeleteStudyResponse()


def annotate(context: InStudy, request: pb.AnnotateRequest) -> pb.AnnotateResponse:
    require_known(request.update_mask.paths, ("tags", "note"), "field in update_mask")
    limits.require(len(request.tags), limits.TAGS, "tags")
    with about("tags"):
        tags = tuple(dict.fromkeys(map(as_label, request.tags)))
    with about("note"):
        given: dict[str, Any] = {"tags": tags, "note": as_text(request.note, limits.NOTE_LENGTH)}
    new = {field: given[field] for field in request.update_mask.paths}

    def apply() -> None:
        if request.HasField("trial"):
            trial = transaction.trial(study, request.trial)
            annotated = replace(trial, **new).with_attrs(read_params(request.attrs))
            transaction.save(study, [Change(trial, annotated, "annotated")])
        elif request.attrs:
            raise InvalidArgument("attrs: name a trial; a study itself has only tags and a note")
        else:
            columns = {"tags": tag_lines(new.get("tags", study.tags)), "note": new.get("note", study.note)}
            transaction.amend(study, "annotated", {field: getattr(study, field) for field in new}, new, **columns)

    with context.writing() as (transaction, study):
        context.once(transaction, request, apply)
    return pb.AnnotateResponse()
