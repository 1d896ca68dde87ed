"""The work that fits a model. It only reads the store, so it can run in this process or in another."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

from bayesopt.analysis import stopping
from bayesopt.optimizer import OptimizerState, Suggestion, Wanted, suggest
from bayesopt.service.feasibility import require_room
from bayesopt.service.histories import Histories
from bayesopt.service.work import Answer, Ticket
from bayesopt.space import Params
from bayesopt.surrogate.previews import Curve


@dataclass(frozen=True)
class Plan:
    """Suggestions computed from one revision of a study."""

    revision: int
    suggestions: list[Suggestion]
    optimizer_state: OptimizerState
    is_all_there_is: bool  # the optimizer found fewer than were wanted
    has_given_up: bool  # then there may be more, which it could not find


def plan(histories: Histories, study_id: str, wanted: Wanted) -> Plan:
    with histories.current(study_id) as (study, history):
        require_room(study.definition, wanted.fixed)
        wanted = replace(wanted, count=int(min(wanted.count, study.budget_left)))
        suggestions, state, has_given_up = suggest(history, OptimizerState.from_json(study.optimizer_state), wanted)
        return Plan(study.revision, suggestions, state, len(suggestions) < wanted.count, has_given_up)


def is_hopeless(histories: Histories, study_id: str, params: Params, curve: Curve) -> bool:
    with histories.current(study_id) as (study, history):
        return stopping.is_hopeless(history, OptimizerState.from_json(study.optimizer_state), params, curve)


def analyse(histories: Histories, study_id: str, question: Callable[..., Answer], *arguments: Any) -> Answer:
    with histories.current(study_id) as (_, history):
        return question(history, *arguments)


class InProcess:
    """Runs jobs in the calling thread, on one BLAS thread: it is faster at these sizes, and repeatable."""

    _one_at_a_time = threading.Lock()  # the BLAS setting belongs to the whole process

    def __init__(self, histories: Histories) -> None:
        self._histories = histories

    def __call__(self, ticket: Ticket, job: Callable[..., Answer], *arguments: Any) -> Answer:
        with self._one_at_a_time, _blas().limit(limits=1):
            return job(self._histories, *arguments)


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")
