"""Where work is done, and for whom."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Protocol, TypeVar

Answer = TypeVar("Answer")
TOO_MUCH_WORK = "too_much_work"  # the reason of the error for a job that overran its time or its memory


class Pool(Enum):
    """Where a server runs a call. The last four are worker processes, which can be bounded and ended."""

    QUICK = auto()  # in the thread that took the request
    WAITING = auto()  # in that thread too, but it may wait long, for events or for a worker
    SUGGESTING = auto()  # in the worker that has the study's fit cached
    LOOKUP = auto()  # in the worker that has the study's trials cached
    ANALYSIS = auto()  # in the worker that has the study's analyses cached
    BULK = auto()  # in any worker; it caches nothing

    @property
    def is_in_worker(self) -> bool:
        return self not in (Pool.QUICK, Pool.WAITING)


Cache = tuple[Pool, str]  # names what a worker keeps of one study, for one kind of job


@dataclass(frozen=True)
class Ticket:
    """What the workers must know of a job to give it a fair turn."""

    user: str
    pool: Pool
    study_id: str = ""  # the job ends if this study is deleted
    is_long: bool = False  # as far as is known beforehand

    @property
    def cache(self) -> Cache:
        return self.pool, self.study_id


class Runner(Protocol):
    """Calls `job(histories, *arguments)` somewhere, and waits for it."""

    def __call__(self, ticket: Ticket, job: Callable[..., Answer], *arguments: Any) -> Answer: ...
