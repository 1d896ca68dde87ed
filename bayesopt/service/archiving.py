"""Exporting and importing a whole study, with its history, as an archive."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial

from bayesopt.errors import AlreadyExists, NotFound, shown
from bayesopt.service import access, studies
from bayesopt.service.access import Need
from bayesopt.service.context import Context, InStudy
from bayesopt.service.feasibility import require_satisfiable
from bayesopt.storage import Change, Draft, StoredStudy, Transaction
from bayesopt.storage.rows import tag_lines
from bayesopt.storage.tables import NOBODY
from bayesopt.v1 import service_pb2 as pb
from bayesopt.wire import archives


def export_study(context: InStudy, request: pb.ExportStudyRequest) -> pb.ExportStudyResponse:
    response = pb.ExportStudyResponse()
    with context.reading() as (transaction, study):
        lessons = transaction.older_results(study)
        candidates = transaction.candidates(study)
        heading = archives.Heading(study.name, study.definition, study.tags, study.note, lessons, candidates)
        archives.write_heading(response.archive, heading)
        archives.write_contents(
            response.archive,
            transaction.every_trial(study),
            transaction.events.every(study),
            transaction.reports.curves(study),
        )
    return response


def import_study(context: Context, request: pb.ImportStudyRequest) -> pb.ImportStudyResponse:
    """The study is filled while it is hidden, and gets its name with the archive's last part."""
    archives.require_version(request.archive)
    context.store.open(create=True)
    receipt = context.receipt(request)
    study_id = receipt.outcome if receipt else _import_part(context, request)
    if request.more_follows:
        return pb.ImportStudyResponse(draft=study_id)
    with context.store.read() as transaction:
        study, role = access.require_study(transaction, context.caller, study_id, Need.OWN)
    return pb.ImportStudyResponse(study=context.message(study, role))


def _import_part(context: Context, request: pb.ImportStudyRequest) -> str:
    """Returns the study's id."""
    target = nullcontext(_awaiting_parts(context, request.draft)) if request.draft else _begin(context, request)
    with target as study, context.drafting(study.id) as draft:
        if request.draft and context.receipt(request):  # its first attempt has ended meanwhile
            return study.id
        _stage(draft, request)
        return context.commit_once(request, partial(_publish, context, request, draft), alone=True)


def _publish(context: Context, request: pb.ImportStudyRequest, draft: Draft, transaction: Transaction) -> str:
    study = draft.publish(transaction)
    if not request.more_follows:
        _require_free_name(context, transaction, request.name)
        named = studies.name_study(context, transaction, study, request.name)
        transaction.amend(named, "imported", {}, {})
    return study.id


@contextmanager
def _begin(context: Context, request: pb.ImportStudyRequest) -> Iterator[StoredStudy]:
    with context.store.read() as transaction:
        _require_free_name(context, transaction, request.name)
    heading = archives.read_heading(request.archive)
    require_satisfiable(heading.definition, heading.candidates)
    with studies.hidden_study(context, heading.definition, heading.lessons) as study:
        with context.store.write(context.caller.who) as transaction:
            transaction.keep_candidates(study, heading.candidates)
            transaction.set_columns(study, tags=tag_lines(heading.tags), note=heading.note)
        yield study


def _awaiting_parts(context: Context, draft: str) -> StoredStudy:
    """The hidden study of an import under way. Its id is the proof of access: only the first part's sender has it."""
    with suppress(NotFound), context.store.read() as transaction:
        study = transaction.study(draft.replace("\0", ""))  # PostgreSQL would refuse a NUL
        if study.owner == NOBODY:
            return study
    raise NotFound("draft: no import awaits more parts under this id; begin again", field="draft")


def _stage(draft: Draft, request: pb.ImportStudyRequest) -> None:
    part = request.archive
    has_own_history = bool(part.events or request.more_follows or request.draft)
    first = draft.study.trial_count + 1
    trials = archives.read_trials(part.trials, first, draft.study.definition)
    draft.stage((Change(None, trial) for trial in trials), is_logged=not has_own_history)
    draft.stage_curves(archives.read_curves(part.reports, first, draft.study.trial_count))
    draft.stage_history(archives.read_events(part.events))


def _require_free_name(context: Context, transaction: Transaction, name: str) -> None:
    if access.find(transaction, context.caller, name):
        raise AlreadyExists(f"study {shown(name)} exists; import the archive under another name", field="name")
    studies.new_name(context.caller, name)
