"""Older studies that a study could learn from, and taking their results over."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, NamedTuple

from bayesopt import limits
from bayesopt.analysis.lessons import lesson
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.service import access
from bayesopt.service.access import Caller, Need
from bayesopt.service.context import Context, InStudy
from bayesopt.storage import StoredStudy, Transaction
from bayesopt.storage.directory import StudyFilter
from bayesopt.study import Definition, State
from bayesopt.study.definition import RELATED
from bayesopt.v1 import service_pb2 as pb
from bayesopt.v1 import study_pb2

_SEARCHED = 10_000  # of the caller's studies, the latest
_SEARCHED_FOR_A_HINT = 200  # every new study gets one, so it must be quick
_HINTED = 3  # names in that hint
_FEWEST_TRIALS = 2  # fewer teach nothing
_ALIKE = 0.5  # the least share of the larger space's parameters that two studies have in common


class Transfer(NamedTuple):
    """What a new study takes over from older ones."""

    definition: Definition  # with the names that "related" stood for
    lessons: list[Any]  # each older study's results
    notices: list[str]


def list_related(context: InStudy, request: pb.ListRelatedRequest) -> pb.ListRelatedResponse:
    with context.store.read() as transaction:
        found = _related(transaction, context.caller, context.study.definition.space, _SEARCHED)
    names = [name for name, study in found.items() if study.id != context.study.id]
    return pb.ListRelatedResponse(names=names[: limits.OLDER_STUDIES])


def find_related(context: Context, request: pb.FindRelatedRequest) -> pb.FindRelatedResponse:
    limits.require(len(request.parameters), limits.PARAMETERS, "parameters")
    with context.store.read() as transaction:
        found = _related(transaction, context.caller, set(request.parameters), _SEARCHED)
    return pb.FindRelatedResponse(names=list(found)[: limits.OLDER_STUDIES])


def transfer(transaction: Transaction, caller: Caller, definition: Definition) -> Transfer:
    """Gather the results that a new study learns from. If it names none, hint at any that it could."""
    if not definition.learn_from:
        names = list(_related(transaction, caller, definition.space, _SEARCHED_FOR_A_HINT))[:_HINTED]
        hint = f'related studies exist: {shown(names)}. With learn_from="related", a study starts from their results'
        return Transfer(definition, [], [hint] if names else [])
    if definition.learn_from == (RELATED,) and not access.find(transaction, caller, RELATED):
        lessons = _related_lessons(transaction, caller, definition)
    else:
        lessons = {}
        for name in definition.learn_from:
            older, _ = access.require_study(transaction, caller, name, Need.READ)
            with about("learn_from", name):
                lessons[name] = lesson(definition, older.definition, transaction.every_trial(older, State.COMPLETED))
    notice = f"it learns from {shown(list(lessons))}, so whoever can read it can see their results through its model"
    notices = [notice if lessons else "there is no related study to learn from yet"]
    return Transfer(replace(definition, learn_from=tuple(lessons)), list(lessons.values()), notices)


def _related_lessons(transaction: Transaction, caller: Caller, definition: Definition) -> dict[str, Any]:
    """The lessons of the related studies, by name. A study whose results do not fit is left out."""
    found = list(_related(transaction, caller, definition.space, _SEARCHED).items())[: limits.OLDER_STUDIES]
    named = replace(definition, learn_from=tuple(name for name, _ in found))
    lessons = {}
    for name, older in found:
        try:
            lessons[name] = lesson(named, older.definition, transaction.every_trial(older, State.COMPLETED))
        except InvalidArgument:
            continue
    return lessons


def _related(transaction: Transaction, caller: Caller, own: Collection[str], searched: int) -> dict[str, StoredStudy]:
    """Studies with parameters like `own`, by name. The most alike come first and, among equals, the latest."""
    if caller.only_study:
        return {}
    alike = []
    for found in transaction.directory.listed(caller.user, caller.is_admin, StudyFilter(), "-updated", 0, searched):
        if found.study.trial_count < _FEWEST_TRIALS or caller.role_in(found) not in Need.READ.value:
            continue
        likeness = _likeness(found.study, own)
        if likeness >= _ALIKE:
            alike.append((likeness, found.study))
    alike.sort(key=lambda pair: pair[0], reverse=True)
    return {caller.name_for(study): study for _, study in alike}


def _likeness(study: StoredStudy, own: Collection[str]) -> float:
    """It reads the names from the stored message, which is much faster than building the definition."""
    names = {parameter.name for parameter in study_pb2.Definition.FromString(study.declared).parameters}
    return len(names.intersection(own)) / max(len(names), len(own))
