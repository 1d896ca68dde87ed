"""Changing a study's rules or its space, and keeping its data."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from difflib import get_close_matches

from bayesopt.errors import Conflict, InvalidArgument, about, shown
from bayesopt.service.context import InStudy
from bayesopt.service.feasibility import require_satisfiable
from bayesopt.space import Params
from bayesopt.space.values import require_known
from bayesopt.storage import Change, StoredStudy
from bayesopt.study import Definition, Origin, State, Trial
from bayesopt.study.definition import UPDATABLE
from bayesopt.v1 import service_pb2 as pb
from bayesopt.v1 import study_pb2
from bayesopt.wire.candidates import with_candidates
from bayesopt.wire.space import optional, read_parameters, read_params
from bayesopt.wire.study import read_rule


def update_study(context: InStudy, request: pb.UpdateStudyRequest) -> pb.UpdateStudyResponse:
    require_known(request.update_mask.paths, UPDATABLE, "field in update_mask")

    listed, candidates = context.study.definition, None
    if "candidates" in request.update_mask.paths:
        listed, candidates = with_candidates(listed, optional(request, "candidates"))

    def updated(old: Definition) -> Definition:
        names = set(request.update_mask.paths) - {"candidates"}
        new = replace(listed, **{name: read_rule(request.definition, name) for name in names})
        _require_no_misspelling(old, new)
        if "track" in request.update_mask.paths:
            return new
        # Workers go on reporting a metric whose constraint was dropped.
        return replace(new, track=new.track + tuple(metric for metric in old.metrics if metric not in new.metrics))

    return pb.UpdateStudyResponse(study=_redefine(context, request, updated, {}, candidates))


def update_space(context: InStudy, request: pb.UpdateSpaceRequest) -> pb.UpdateSpaceResponse:
    changes, backfill = read_parameters(request.parameters), read_params(request.backfill)

    def updated(old: Definition) -> Definition:
        space = old.space.changed(changes)
        with about("backfill"):
            require_known(backfill, space, "parameter")
        return replace(old, space=space)

    return pb.UpdateSpaceResponse(study=_redefine(context, request, updated, backfill))


def require_same_definition(study: StoredStudy, seen: StoredStudy) -> None:
    """For a write that was prepared outside its transaction."""
    if study.defined_at != seen.defined_at:
        raise Conflict(f"study {shown(study.name)} was changed by another call meanwhile; try again")


def _require_no_misspelling(old: Definition, new: Definition) -> None:
    """A limit on a metric that nobody reports would make every result infeasible."""
    for metric in new.outcome_limits.keys() - {*old.metrics, *new.track}:
        others = [name for name in old.metrics if name not in new.outcome_limits and not metric.startswith(name)]
        for close in get_close_matches(metric, others, n=1, cutoff=0.8):
            remedy = f"did you mean {shown(close)}? If it is a new one, track it too"
            raise InvalidArgument(f"unknown metric {shown(metric)}; {remedy}")


def _redefine(
    context: InStudy,
    request: pb.UpdateStudyRequest | pb.UpdateSpaceRequest,
    updated: Callable[[Definition], Definition],
    backfill: Params,
    new_candidates: bytes | None = None,
) -> study_pb2.Study:
    seen = context.study
    definition = updated(seen.definition)
    is_same = definition.space == seen.definition.space and definition.constraints == seen.definition.constraints
    if new_candidates is not None or not is_same:
        with context.store.read() as transaction:
            candidates = transaction.candidates(seen) if new_candidates is None else new_candidates
        require_satisfiable(definition, candidates)  # a search, so not inside a transaction

    def apply() -> bool:
        if new_candidates is not None:
            transaction.keep_candidates(draft.study, new_candidates)
        draft.publish(transaction, **({"optimizer_state": {}} if is_new_problem else {}))
        return True

    if definition != seen.definition and not context.outcome_of(request):
        with context.drafting(seen.id) as draft:
            require_same_definition(draft.study, seen)
            draft.redefine(definition)
            is_new_problem = draft.study.problem != seen.problem
            if is_new_problem:
                draft.stage(_revisions(draft.trials(), definition, backfill))
            with context.store.write(context.caller.who) as transaction:
                context.once(transaction, request, apply)
    study = context.current()
    context.scheduler.refit_soon(study)
    return context.message(study, context.role)


def _revisions(trials: Iterable[Trial], definition: Definition, backfill: Params) -> Iterator[Change]:
    """Each trial as the new definition sees it, where that differs."""
    for trial in trials:
        try:
            params = definition.space.accept({}, defaults=backfill | trial.params)
        except InvalidArgument as error:
            hint = "; backfill it with the value that past trials had" if error.reason == "missing" else ""
            raise InvalidArgument(f"trial {trial.number} does not fit the new space: {error}{hint}") from None
        for metric in trial.metrics.keys() - definition.metrics:
            raise Conflict(f"trial {trial.number} has a value for {shown(metric)}, so it must stay tracked")
        is_recast = repr(params) != repr(trial.params)  # 2 may have become 2.0
        revised = definition.judged(replace(trial, params=params) if is_recast else trial)
        if revised.outside and (trial.state, trial.origin) == (State.QUEUED, Origin.RETRY):
            yield Change(trial, revised.entering(State.CANCELLED))
        elif revised is not trial:
            yield Change(trial, revised, "revised")
