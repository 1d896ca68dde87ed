"""The work that fits a model. It only reads the store, so it can run in this process or in another."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol, TypeVar

from threadpoolctl import ThreadpoolController

from bayesopt import optimizer
from bayesopt.analysis import predictions
from bayesopt.optimizer import Suggestion
from bayesopt.service.histories import Histories
from bayesopt.space import Params
from bayesopt.study import Prediction, State

Answer = TypeVar("Answer")


class Runner(Protocol):
    """Calls `job(histories, *arguments)` somewhere, and waits for it."""

    def __call__(self, job: Callable[..., Answer], *arguments: Any) -> Answer: ...


@dataclass(frozen=True)
class Plan:
    """Suggestions computed from one revision of a study."""

    revision: int
    suggestions: list[Suggestion]
    optimizer_state: dict[str, Any]
    covers: int  # how many trials it was asked for, queued ones included
    exhausts_space: bool


def plan(histories: Histories, study_id: str, count: int) -> Plan:
    with histories.current(study_id) as (study, history):
        wanted = max(int(min(count, study.budget_left)) - history.count(State.QUEUED), 0)
        suggestions, state = optimizer.suggest(history, study.optimizer_state, wanted)
        return Plan(study.revision, suggestions, state, count, exhausts_space=len(suggestions) < wanted)


def predict(histories: Histories, study_id: str, points: list[Params]) -> list[Prediction]:
    with histories.current(study_id) as (study, history):
        return predictions.predict(history, study.optimizer_state, points)


class InProcess:
    """Runs jobs in the calling thread, on one BLAS thread: it is faster at these sizes, and repeatable."""

    _one_at_a_time = threading.Lock()  # the BLAS setting belongs to the whole process

    def __init__(self, histories: Histories) -> None:
        self._histories = histories

    def __call__(self, job: Callable[..., Answer], *arguments: Any) -> Answer:
        with self._one_at_a_time, _blas().limit(limits=1):
            return job(self._histories, *arguments)


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")
