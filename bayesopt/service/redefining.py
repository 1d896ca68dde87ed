"""Changing a study's rules or its space, and keeping its data."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches

from bayesopt.errors import Conflict, InvalidArgument, about, shown
from bayesopt.service import attachments
from bayesopt.service.context import InStudy, Write
from bayesopt.service.feasibility import require_satisfiable
from bayesopt.space import Params, Space
from bayesopt.space.values import require_known
from bayesopt.storage import Change, StoredStudy, Transaction
from bayesopt.study import Definition, Origin, State, Trial, wording
from bayesopt.study.definition import UPDATABLE
from bayesopt.v1 import service_pb2 as pb
from bayesopt.v1 import space_pb2, study_pb2
from bayesopt.wire.candidates import with_candidates
from bayesopt.wire.space import read_parameters, read_params
from bayesopt.wire.study import read_rule

_LISTED_TRIALS = 12  # in one sentence of a dry run
_MISSPELT = 0.8  # the least similarity, as difflib measures it, of a name and its misspelling


def update_study(context: InStudy, request: pb.UpdateStudyRequest) -> pb.UpdateStudyResponse:
    paths = set(request.update_mask.paths)
    require_known(paths, (*UPDATABLE, "parameters"), "field in update_mask")
    old = context.study.definition
    backfill = read_params(request.backfill)
    rules = {name: read_rule(request.definition, name) for name in paths - {"candidates", "parameters"}}
    space = _changed_space(old, request.definition.parameters if "parameters" in paths else [], backfill)
    new = attachments.with_descriptors(replace(old, space=space, **rules), request.sheets.descriptors)
    _require_no_misspelling(old, new)
    if "track" not in paths:  # workers go on reporting a metric whose constraint was dropped
        dropped = tuple(metric for metric in old.metrics if metric not in new.metrics)
        new = replace(new, track=new.track + dropped)
    candidates = None
    if "candidates" in paths:
        new, candidates = with_candidates(new, attachments.candidates_of(request, new.space))
    _require_something_to_suggest(context, new, candidates)
    if request.dry_run:
        effects = wording.differences(old, new) + _effects_on_trials(context, new, backfill)
        return pb.UpdateStudyResponse(study=context.message(context.study, context.role), effects=effects)
    return pb.UpdateStudyResponse(study=_redefine(context, request, new, backfill, candidates))


def update_space(context: InStudy, request: pb.UpdateSpaceRequest) -> pb.UpdateSpaceResponse:
    old = context.study.definition
    backfill = read_params(request.backfill)
    new = replace(old, space=_changed_space(old, request.parameters, backfill))
    _require_something_to_suggest(context, new, None)
    return pb.UpdateSpaceResponse(study=_redefine(context, request, new, backfill, None))


def require_same_definition(study: StoredStudy, seen: StoredStudy) -> None:
    """Refuse a write that was prepared for a definition that has since been replaced."""
    if study.defined_at != seen.defined_at:
        raise Conflict(f"study {shown(study.name)} was changed by another call meanwhile; try again")


def _require_no_misspelling(old: Definition, new: Definition) -> None:
    """A limit on a metric that nobody reports would make every result infeasible."""
    for metric in new.outcome_limits.keys() - {*old.metrics, *new.track}:
        others = [name for name in old.metrics if name not in new.outcome_limits and not metric.startswith(name)]
        close = get_close_matches(metric, others, n=1, cutoff=_MISSPELT)
        if close:
            remedy = f"did you mean {shown(close[0])}? If it is a new one, track it too"
            raise InvalidArgument(f"unknown metric {shown(metric)}; {remedy}")


def _changed_space(old: Definition, changes: Sequence[space_pb2.Parameter], backfill: Params) -> Space:
    space = old.space.changed(read_parameters(changes)) if changes else old.space
    with about("backfill"):
        require_known(backfill, space, "parameter")
    return space


def _require_something_to_suggest(context: InStudy, new: Definition, new_candidates: bytes | None) -> None:
    old = context.study.definition
    if new_candidates is None and (new.space, new.constraints) == (old.space, old.constraints):
        return
    candidates = new_candidates
    if candidates is None:
        with context.store.read() as transaction:
            candidates = transaction.candidates(context.study)
    require_satisfiable(new, candidates)  # a search, so not inside a transaction


def _effects_on_trials(context: InStudy, new: Definition, backfill: Params) -> list[str]:
    affected: dict[str, list[int]] = defaultdict(list)
    with context.reading() as (transaction, study):
        for before, after, _, _ in _revisions(transaction.every_trial(study), new, backfill):
            assert before is not None
            if before.feasible != after.feasible:
                effect = "may then be best" if after.feasible else "can then no longer be best"
                affected[effect].append(after.number)
            elif after.outside and not before.outside and after.state in (State.QUEUED, State.RUNNING):
                affected["have no result yet, and then lie outside the ranges or rules"].append(after.number)
    lines = [f"Trials that {effect}: {_listed(numbers)}." for effect, numbers in affected.items()]
    if not new.budget_left(study.spent):
        lines.append(f"The budget is then used up, since {study.spent:,} trials count toward it.")
    return lines


def _listed(numbers: list[int]) -> str:
    more = f" and {len(numbers) - _LISTED_TRIALS:,} more" if len(numbers) > _LISTED_TRIALS else ""
    return ", ".join(map(str, numbers[:_LISTED_TRIALS])) + more


def _redefine(
    context: InStudy,
    request: Write,
    definition: Definition,
    backfill: Params,
    new_candidates: bytes | None,
) -> study_pb2.Study:
    if definition != context.study.definition:
        _store_definition(context, request, definition, backfill, new_candidates)
    study = context.current()
    context.scheduler.refit_soon(study)
    return context.message(study, context.role)


def _store_definition(
    context: InStudy, request: Write, definition: Definition, backfill: Params, new_candidates: bytes | None
) -> None:
    with context.drafting(context.study.id) as draft:
        if context.receipt(request):  # only now, since its first attempt may have held the study
            return
        require_same_definition(draft.study, context.study)
        draft.redefine(definition)
        is_new_problem = draft.study.problem != context.study.problem
        if is_new_problem:
            draft.stage(_revisions(draft.trials(), definition, backfill))

        def publish(transaction: Transaction) -> None:
            if new_candidates is not None:
                transaction.keep_candidates(draft.study, new_candidates)
            if is_new_problem:
                transaction.set_columns(draft.study, optimizer_state={})
            draft.publish(transaction)

        context.commit_once(request, publish)


def _revisions(trials: Iterable[Trial], definition: Definition, backfill: Params) -> Iterator[Change]:
    """Each trial as the new definition sees it, where that differs."""
    for trial in trials:
        try:
            params = definition.space.accept({}, defaults=backfill | trial.params)
        except InvalidArgument as error:
            hint = "; backfill it with the value that past trials had" if error.reason == "missing" else ""
            raise InvalidArgument(f"trial {trial.number} does not fit the new space: {error}{hint}") from None
        untracked = trial.metrics.keys() - definition.metrics
        if untracked:
            raise Conflict(f"trial {trial.number} has a value for {shown(min(untracked))}, so it must stay tracked")
        is_recast = repr(params) != repr(trial.params)  # 2 may have become 2.0
        revised = definition.judged(replace(trial, params=params) if is_recast else trial)
        if revised.outside and trial.state is State.QUEUED and trial.origin is Origin.RETRY:
            yield Change(trial, revised.entering(State.CANCELLED))
        elif revised is not trial:
            yield Change(trial, revised, "revised")
