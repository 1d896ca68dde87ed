"""Importing and exporting a study's trials as a CSV or Excel sheet."""

from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

from bayesopt import limits
from bayesopt.errors import AlreadyExists, Conflict, InvalidArgument, about, shown
from bayesopt.service import access, leases, studies
from bayesopt.service.access import Need
from bayesopt.service.context import Context, InStudy
from bayesopt.service.redefining import require_same_definition
from bayesopt.space.values import as_text
from bayesopt.storage import Change, Draft, StoredStudy, Transaction
from bayesopt.study import Definition, Role, State
from bayesopt.tables import columns, edits, entries, inference, reconciling, table, writing
from bayesopt.tables.cells import plain
from bayesopt.tables.outdated import Past
from bayesopt.tables.sheet import Options, Sheet
from bayesopt.v1 import service_pb2 as pb
from bayesopt.v1.presentation_pb2 import SheetColumn
from bayesopt.wire.candidates import with_candidates
from bayesopt.wire.study import read_definition


class _RollBack(Exception):
    """Ends a dry run, with the answer that a real one would have given."""

    def __init__(self, response: pb.ImportTableResponse) -> None:
        self.response = response


def import_table(context: Context, request: pb.ImportTableRequest) -> pb.ImportTableResponse:
    """Into the study of that name. If there is none, into a hidden one, which gets the name when it is whole."""
    options = _options(request)
    is_defined = request.HasField("definition")
    known = _editable(context, request.name, may_be_new=is_defined or bool(options.minimize or options.maximize))
    receipt = context.receipt(request) if known else None
    if known and receipt:
        return _response(context, known, receipt.outcome)
    if known and is_defined:
        raise AlreadyExists(f"there is already a study named {shown(known.name)}", field="name")
    definition, read, notices = _read(request, options, known)
    if known:
        target: AbstractContextManager[StoredStudy] = nullcontext(known)
    else:
        transfer = studies.prepare_new(context, definition)
        target = studies.hidden_study(context, transfer.definition, transfer.lessons)
    try:
        with target as study, context.drafting(study.id) as draft:
            require_same_definition(draft.study, study)
            counts, row_notices = _stage(context, draft, read, options)
            outcome = {"id": study.id, "created": known is None, "notices": notices + row_notices, **counts}
            return _publish(context, request, draft, outcome)
    except _RollBack as dry_run:
        return dry_run.response


def _publish(
    context: Context, request: pb.ImportTableRequest, draft: Draft, outcome: dict[str, Any]
) -> pb.ImportTableResponse:
    """`outcome` is what the receipt keeps: the study's id, and the fields of the response."""
    is_new = outcome["created"]

    def publish(transaction: Transaction) -> dict[str, Any]:
        study = draft.publish(transaction)
        if is_new:
            if access.find(transaction, context.caller, request.name):
                raise Conflict(f"study {shown(request.name)} was made by another call meanwhile; try again")
            studies.name_study(context, transaction, study, request.name)
        return outcome

    context.receipt(request)  # computes the request's digest before the write lock is taken
    with context.store.write(context.caller.who, alone=is_new) as transaction:
        stored = context.once(transaction, request, partial(publish, transaction))
        study = transaction.study(stored["id"])
        if request.dry_run:
            raise _RollBack(_response(context, study, stored))
    context.scheduler.refit_soon(study)
    return _response(context, study, stored)


def _stage(context: Context, draft: Draft, read: entries.Entries, options: Options) -> tuple[Counter[str], list[str]]:
    """Returns how many rows had each effect, and the notices."""
    study = draft.study
    trials = list(draft.trials())
    with context.store.read() as transaction:
        corrections = transaction.events.corrections(study)
        past = Past(lambda: transaction.events.every(study), corrections)
        changes, notices = reconciling.changes(study.definition, read, trials, corrections, past, options.correct)
        late = [old for old, new, _, _ in changes if old and old.state is State.EXPIRED and new.state != old.state]
        retries = leases.needless_retries(transaction, study, late, spared={change.new.number for change in changes})
    draft.stage(changes + retries)
    counts = Counter(map(_effect, changes))
    counts["unchanged"] = len(read.rows) - len(changes)
    judged = [study.definition.judged(change.new) for change in changes]
    return counts, notices + edits.notices(changes, judged, trials)


def _effect(change: Change) -> str:
    """The field of the response that counts it."""
    if change.old is None:
        return "added"
    return "corrected" if change.kind else "told"


def _response(context: Context, study: StoredStudy, outcome: dict[str, Any]) -> pb.ImportTableResponse:
    is_owner = context.caller.is_admin or study.owner == context.caller.user
    fields = {name: value for name, value in outcome.items() if name != "id"}
    return pb.ImportTableResponse(study=context.message(study, Role.OWNER if is_owner else Role.EDITOR), **fields)


def list_columns(context: Context, request: pb.ListColumnsRequest) -> pb.ListColumnsResponse:
    study = _editable(context, request.name, may_be_new=False) if request.name else None
    found = columns.columns(request.content, request.sheet, request.encoding, study.definition if study else None)
    return pb.ListColumnsResponse(columns=[SheetColumn(**column._asdict()) for column in found])


def export_table(context: InStudy, request: pb.ExportTableRequest) -> pb.ExportTableResponse:
    limits.require(len(request.trials), limits.ADDED_ROWS, "trials")
    with context.reading() as (transaction, study):
        trials = transaction.numbered(study, request.trials) or list(transaction.every_trial(study))
        trials = transaction.reports.attach(study, trials)
    return pb.ExportTableResponse(content=writing.write(study.definition, trials, request.format or "csv"))


def _editable(context: Context, name: str, may_be_new: bool) -> StoredStudy | None:
    """The study, if the caller may edit it. None if there is none yet, and the caller may make it."""
    if not context.store.exists() and may_be_new:
        return None
    with context.store.read() as transaction:
        find = studies.find_to_create if may_be_new else access.find
        if find(transaction, context.caller, name):
            return access.require_study(transaction, context.caller, name, Need.EDIT)[0]
    if not may_be_new:
        remedy = "to make it, name a column with minimize= or maximize="
        raise InvalidArgument.needing("minimize", f"there is no study {shown(name)}; {remedy}")
    studies.new_name(context.caller, name)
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
    """The definition, the rows and the notices. The cells take much memory, and are freed when this returns."""

    def sheet_with(names: Sequence[str], is_new: bool) -> Sheet:
        found = table.read(request.content, [*names, *request.rename], options.sheet, request.encoding)
        found.rename(request.rename)
        return Sheet(found, options, is_new)

    if known:
        definition = known.definition
        _require_same_roles(known, options)
        sheet = sheet_with(entries.names(definition), is_new=False)
    elif request.HasField("definition"):
        definition, _ = with_candidates(read_definition(request.definition), None)
        sheet = sheet_with(entries.names(definition), is_new=True)
    else:
        named = options.minimize + options.maximize + options.track + options.vary + options.ignore
        sheet = sheet_with(named, is_new=True)
        definition = inference.definition(sheet)
    return definition, entries.read(sheet, definition, known.trial_count if known else 0), sheet.notices


def _require_same_roles(study: StoredStudy, options: Options) -> None:
    definition = study.definition
    roles = {"minimize": definition.minimize, "maximize": definition.maximize, "vary": tuple(definition.space)}
    for role, present in roles.items():
        others = set(map(plain, getattr(options, role))) - set(map(plain, present))
        if others:
            raise InvalidArgument(f"study {shown(study.name)} exists, and does not {role} {shown(min(others))}")
