"""Making, opening, labelling and removing studies."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from bayesopt import limits
from bayesopt.errors import AlreadyExists, InvalidArgument, PermissionDenied, Unavailable, about, shown
from bayesopt.service import access, attachments, relatives
from bayesopt.service.access import Caller, Need
from bayesopt.service.context import Context, InStudy
from bayesopt.service.feasibility import require_satisfiable
from bayesopt.space.values import as_label, as_text, require_known
from bayesopt.storage import Change, StoredStudy, Transaction
from bayesopt.storage.rows import Declaration, tag_lines
from bayesopt.storage.tables import NOBODY
from bayesopt.study import Definition, wording
from bayesopt.study.summary import as_study_name
from bayesopt.v1 import service_pb2 as pb
from bayesopt.wire.candidates import with_candidates
from bayesopt.wire.space import read_params
from bayesopt.wire.study import bounds_message, read_definition

_DIFFERENCES_SHOWN = 3  # in one error


def create_study(context: Context, request: pb.CreateStudyRequest) -> pb.CreateStudyResponse:
    caller = context.caller
    as_study_name(request.name.rpartition("/")[2])
    is_new = not _is_found(context, request.name)
    if is_new:
        new_name(caller, request.name)  # before anything costly
    definition = attachments.with_descriptors(read_definition(request.definition), request.sheets.descriptors)
    definition, candidates = with_candidates(definition, attachments.candidates_of(request, definition.space))
    notices = _make(context, request.name, definition, candidates) if is_new else []
    with context.store.read() as transaction:
        study, role = access.require_study(transaction, caller, request.name, Need.OPEN)
        if not any(_is_same(known, definition) for known in transaction.events.definitions(study)):
            differences = "; ".join(islice(study.definition.differences(definition), _DIFFERENCES_SHOWN))
            raise AlreadyExists(f"study {shown(request.name)} exists with another definition: {differences}")
    return pb.CreateStudyResponse(study=context.message(study, role), notices=notices)


def _is_same(known: Definition, wanted: Definition) -> bool:
    return not any(known.differences(wanted))


def _make(context: Context, name: str, definition: Definition, candidates: bytes) -> list[str]:
    """Store a new study, unless another call has made it meanwhile. Returns the notices."""
    transfer = prepare_new(context, definition, candidates)
    declaration = _seeded(transfer.definition)
    with context.store.write(context.caller.who, alone=True) as transaction:
        if access.find(transaction, context.caller, name):
            return []
        study = transaction.create_study(declaration, transfer.lessons)
        transaction.keep_candidates(study, candidates)
        name_study(context, transaction, study, name)
    return transfer.notices


def prepare_new(context: Context, definition: Definition, candidates: bytes = b"") -> relatives.Transfer:
    """Check a new study's definition, and gather what it learns from older ones."""
    definition.space.require_reachable()
    definition.require_plain_objectives()
    require_satisfiable(definition, candidates)
    context.store.open(create=True)
    with context.store.read() as transaction:
        return relatives.transfer(transaction, context.caller, definition)


def _is_found(context: Context, reference: str) -> bool:
    if not context.store.exists():
        return False
    with context.store.read() as transaction:
        return find_to_create(transaction, context.caller, reference) is not None


def find_to_create(transaction: Transaction, caller: Caller, reference: str) -> StoredStudy | None:
    """The study that exists already, for a call that would otherwise make it. A colleague's must be named in full."""
    found = access.find(transaction, caller, reference)
    if found is None:
        return None
    study, _ = found
    if study.owner != caller.user and "/" not in reference and not caller.only_study:
        theirs = shown(f"{study.owner}/{study.name}")
        own = shown(f"{caller.user}/{study.name}")
        problem = f"{study.owner} has shared a study named {shown(study.name)} with you"
        raise AlreadyExists(f"{problem}. To join it, name it {theirs}; to make your own, {own}", field="name")
    return study


def new_name(caller: Caller, reference: str) -> str:
    """The bare name for a study that the caller makes. It refuses a caller who may not make it."""
    owner, _, name = reference.rpartition("/")
    if owner not in ("", caller.user):
        raise InvalidArgument(f"study name: {shown(owner)} shares no study {shown(name)}; a new name has no slash")
    if caller.only_study:
        raise PermissionDenied("this token opens one study, and cannot make another")
    return as_study_name(name)


def name_study(context: Context, transaction: Transaction, hidden: StoredStudy, reference: str) -> StoredStudy:
    return transaction.name_study(hidden, context.caller.user, new_name(context.caller, reference))


@contextmanager
def hidden_study(context: Context, definition: Definition, lessons: list[Any]) -> Iterator[StoredStudy]:
    """A new study to fill and then name. If the block ends with an error, it is removed."""
    declaration = _seeded(definition)
    with context.store.write(context.caller.who) as transaction:
        study = transaction.create_study(declaration, lessons)
    try:
        yield study
    except Exception:
        with suppress(Unavailable), context.store.write(context.caller.who) as transaction:
            if transaction.study(study.id).owner == NOBODY:
                transaction.hide_study(study)
        raise
    finally:
        context.scheduler.purge_soon()


def _seeded(definition: Definition) -> Declaration:
    if definition.seed is None:
        definition = replace(definition, seed=secrets.randbits(32))
    return Declaration.of(definition)


def get_study(context: InStudy, request: pb.GetStudyRequest) -> pb.GetStudyResponse:
    study = context.current()
    definition = study.definition
    message = context.message(study, context.role)
    message.goal = wording.goal(definition)
    message.metrics.extend(definition.metrics)
    message.required_metrics.extend(definition.required_metrics)
    for metric, ends in definition.outcome_limits.items():
        message.limits[metric].CopyFrom(bounds_message(*ends))
    return pb.GetStudyResponse(study=message)


def rename_study(context: InStudy, request: pb.RenameStudyRequest) -> pb.RenameStudyResponse:
    name = as_study_name(request.name)

    def rename(transaction: Transaction, study: StoredStudy) -> None:
        if name == study.name:
            return
        if transaction.directory.by_name(study.owner, name, study.owner):
            raise AlreadyExists(f"there is already a study named {shown(name)}", field="name")
        transaction.amend(study, "renamed", {"name": study.name}, {"name": name}, name=name)

    context.change_once(request, rename, alone=True)
    return pb.RenameStudyResponse()


def delete_study(context: InStudy, request: pb.DeleteStudyRequest) -> pb.DeleteStudyResponse:
    def hide(transaction: Transaction) -> None:
        transaction.hide_study(transaction.study(context.study.id))

    context.commit_once(request, hide)  # not `change_once`, which would wait for a draft
    context.scheduler.purge_soon()
    return pb.DeleteStudyResponse()


def annotate(context: InStudy, request: pb.AnnotateRequest) -> pb.AnnotateResponse:
    require_known(request.update_mask.paths, ("tags", "note"), "field in update_mask")
    limits.require(len(request.tags), limits.TAGS, "tags")
    with about("tags"):
        tags = tuple(dict.fromkeys(map(as_label, request.tags)))
    with about("note"):
        given: dict[str, Any] = {"tags": tags, "note": as_text(request.note, limits.NOTE_LENGTH)}
    new = {field: given[field] for field in request.update_mask.paths}

    def apply(transaction: Transaction, study: StoredStudy) -> None:
        if request.HasField("trial"):
            trial = transaction.trial(study, request.trial)
            annotated = replace(trial, **new).with_attrs(read_params(request.attrs))
            transaction.save(study, [Change(trial, annotated, "annotated")])
        elif request.attrs:
            raise InvalidArgument("attrs: name a trial; a study itself has only tags and a note")
        else:
            columns = {"tags": tag_lines(new.get("tags", study.tags)), "note": new.get("note", study.note)}
            old = {field: getattr(study, field) for field in new}
            transaction.amend(study, "annotated", old, new, **columns)

    context.change_once(request, apply)
    return pb.AnnotateResponse()
