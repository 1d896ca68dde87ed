"""Sheets and whole studies, in and out."""

from collections import Counter
from contextlib import suppress
from typing import Any

from bayesopt import limits
from bayesopt.errors import AlreadyExists, Conflict, InvalidArgument, about, shown
from bayesopt.service import access, leases
from bayesopt.service.access import Need
from bayesopt.service.context import Context, InStudy
from bayesopt.service.feasibility import require_satisfiable
from bayesopt.service.redefining import require_same_definition
from bayesopt.service.studies import new_study
from bayesopt.space.values import as_text
from bayesopt.storage import Change, StoredStudy
from bayesopt.storage.rows import tag_lines
from bayesopt.study import Definition, State
from bayesopt.tables import edits, entries, inference, reconciling, table, writing
from bayesopt.tables.cells import plain
from bayesopt.tables.outdated import Past
from bayesopt.tables.sheet import Options, Sheet
from bayesopt.v1 import service_pb2 as pb
from bayesopt.wire import archives


class _RollBack(Exception):
    """Ends a dry run."""


def import_table(context: Context, request: pb.ImportTableRequest) -> pb.ImportTableResponse:
    options = _options(request)
    known = _editable(context, request.name, may_be_new=bool(options.minimize or options.maximize))
    definition, read, notices = _read(request, options, known)

    def apply() -> dict[str, Any]:
        if known is None and access.find(transaction, context.caller, request.name):
            raise Conflict(f"study {shown(request.name)} was made by another call meanwhile; try again")
        study = transaction.study(known.id) if known else new_study(context, transaction, request.name, definition, [])
        if known:
            require_same_definition(study, known)
        trials = list(transaction.every_trial(study))
        past = Past(lambda: transaction.events(study, after=0, limit=study.revision))
        corrections = transaction.corrections(study)
        changes, remarks = reconciling.changes(definition, read, trials, corrections, past, options.correct)
        counts = Counter("added" if old is None else "corrected" if kind else "told" for old, _, kind, _ in changes)
        counts["unchanged"] = len(read.rows) - len(changes)
        if changes:
            late = [old for old, new, _, _ in changes if old and old.state is State.EXPIRED and new.state != old.state]
            saved = transaction.save(study, changes + leases.needless_retries(transaction, study, late, changes))
            remarks += edits.notices(changes, saved[: len(changes)], trials)
        return {"id": study.id, "created": known is None, **counts, "notices": notices + remarks}

    context.store.open(create=known is None)
    with suppress(_RollBack), context.store.write(context.caller.who, alone=known is None) as transaction:
        outcome = dict(context.once(transaction, request, apply))
        study, role = access.reach(transaction, context.caller, outcome.pop("id"), Need.EDIT)
        if request.dry_run:
            raise _RollBack
    if not request.dry_run:
        context.scheduler.refit_soon(study)
    return pb.ImportTableResponse(study=context.message(study, role), **outcome)


def export_table(context: InStudy, request: pb.ExportTableRequest) -> pb.ExportTableResponse:
    limits.require(len(request.trials), limits.ADDED_ROWS, "trials")
    with context.reading() as (transaction, study):
        trials = transaction.numbered(study, request.trials) or list(transaction.every_trial(study))
        trials = transaction.with_curves(study, trials)
    return pb.ExportTableResponse(content=writing.write(study.definition, trials, request.format or "csv"))


def export_study(context: InStudy, request: pb.ExportStudyRequest) -> pb.ExportStudyResponse:
    with context.reading() as (transaction, study):
        archive = archives.Archive(
            study.name,
            study.definition,
            study.tags,
            study.note,
            list(transaction.every_trial(study)),
            transaction.events(study, after=0, limit=study.revision),
            transaction.curves(study, None),
            transaction.older_results(study),
            transaction.candidates(study),
        )
    return pb.ExportStudyResponse(archive=archives.archive_message(archive))


def import_study(context: Context, request: pb.ImportStudyRequest) -> pb.ImportStudyResponse:
    archive = archives.read_archive(request.archive)
    require_satisfiable(archive.definition, archive.candidates)

    def apply() -> str:
        if access.find(transaction, context.caller, request.name):
            raise AlreadyExists(f"study {shown(request.name)} exists; import the archive under another name")
        study = new_study(context, transaction, request.name, archive.definition, archive.lessons)
        transaction.keep_candidates(study, archive.candidates)
        changes = [Change(None, trial) for trial in archive.trials]
        transaction.save(study, changes, tags=tag_lines(archive.tags), note=archive.note)
        return transaction.restore(transaction.study(study.id), archive.events, archive.curves).id

    context.store.open(create=True)
    with context.store.write(context.caller.who, alone=True) as transaction:
        study, role = access.reach(transaction, context.caller, context.once(transaction, request, apply), Need.OWN)
    return pb.ImportStudyResponse(study=context.message(study, role))


def _editable(context: Context, name: str, may_be_new: bool) -> StoredStudy | None:
    if not context.store.exists() and may_be_new:
        return None
    with context.store.read() as transaction:
        if access.find(transaction, context.caller, name):
            return access.reach(transaction, context.caller, name, Need.EDIT)[0]
    if not may_be_new:
        raise InvalidArgument(f"there is no study {shown(name)}; to make it, name a column to --minimize or --maximize")
    return None


def _options(request: pb.ImportTableRequest) -> Options:
    with about("correct"):
        reason = as_text(request.correct, limits.NOTE_LENGTH).strip()
    return Options(
        minimize=tuple(request.minimize),
        maximize=tuple(request.maximize),
        track=tuple(request.track),
        vary=tuple(request.vary),
        ignore=tuple(request.ignore),
        sheet=request.sheet,
        decimal=request.decimal,
        percent=request.percent,
        correct=reason,
    )


def _read(
    request: pb.ImportTableRequest, options: Options, known: StoredStudy | None
) -> tuple[Definition, entries.Entries, list[str]]:
    """The definition, the rows and the notices. The cells, which take more memory than all that follows, end here."""
    if known is None:
        names = options.minimize + options.maximize + options.track + options.vary + options.ignore
        sheet = Sheet(table.read(request.content, names, options.sheet, request.encoding), options, is_new=True)
        definition = inference.definition(sheet)
        require_satisfiable(definition)
    else:
        definition = known.definition
        _require_same_roles(known, options)
        sheet = Sheet(table.read(request.content, entries.names(definition), options.sheet, request.encoding), options)
    return definition, entries.read(sheet, definition, known.trial_count if known else 0), sheet.notices


def _require_same_roles(study: StoredStudy, options: Options) -> None:
    definition = study.definition
    roles = {"minimize": definition.minimize, "maximize": definition.maximize, "vary": tuple(definition.space)}
    for role, present in roles.items():
        others = set(map(plain, getattr(options, role))) - set(map(plain, present))
        if others:
            raise InvalidArgument(f"study {shown(study.name)} exists, and does not {role} {shown(min(others))}")
