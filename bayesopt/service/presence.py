"""Whether the caller of the call in progress is still there to hear its answer. Only a transport can know."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from bayesopt.errors import Unavailable

POLL_SECONDS = 0.05  # at which whatever waits looks for its caller
_is_waiting: ContextVar[Callable[[], bool]] = ContextVar("is_waiting", default=lambda: True)


@contextmanager
def known_by(is_waiting: Callable[[], bool]) -> Iterator[None]:
    token = _is_waiting.set(is_waiting)
    try:
        yield
    finally:
        _is_waiting.reset(token)


def require_caller() -> None:
    if not _is_waiting.get()():
        raise Unavailable("the caller went away before the answer was ready", reason="caller_left")
