"""Whether the caller of the call in progress is still there to hear its answer. Only a transport can know."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from bayesopt.errors import Unavailable

POLL_SECONDS = 0.05  # at which a waiting call checks that its caller is still there
_is_waiting: ContextVar[Callable[[], bool]] = ContextVar("is_waiting", default=lambda: True)


@contextmanager
def known_by(is_waiting: Callable[[], bool]) -> Iterator[None]:
    """A transport wraps a call in this, with its own test of whether the caller still waits."""
    token = _is_waiting.set(is_waiting)
    try:
        yield
    finally:
        _is_waiting.reset(token)


def require_caller() -> None:
    if not _is_waiting.get()():
        raise Unavailable("the caller went away before the answer was ready", reason="caller_left")
