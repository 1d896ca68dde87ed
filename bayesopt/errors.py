"""The errors that users see, the same in process and over the network."""

import reprlib
from collections.abc import Iterator
from contextlib import contextmanager


class Error(Exception):
    """The base of every error that bayesopt raises."""


class InvalidArgument(Error, ValueError):
    """The input is wrong. Nothing was changed."""


class NotFound(Error):
    """No such study, trial or database."""


class AlreadyExists(Error):
    """A study of this name has another definition."""


class Conflict(Error):
    """The call contradicts what is stored. Nothing was changed."""


class Exhausted(Error):
    """No budget or no untried point is left."""


class Unauthenticated(Error):
    """The token is missing or not valid."""


class PermissionDenied(Error):
    """The token is valid but does not allow this."""


class Unavailable(Error):
    """The server or the database cannot be reached."""


_short = reprlib.Repr()
_short.maxstring = _short.maxother = 80
_short.maxlist = _short.maxtuple = 12


def shown(value: object) -> str:
    """Users' input as a message echoes it: quoted, on one line, and short enough for a gRPC status."""
    return _short.repr(value)


@contextmanager
def about(subject: str) -> Iterator[None]:
    """Name the place of any InvalidArgument raised inside."""
    try:
        yield
    except InvalidArgument as error:
        raise InvalidArgument(f"{subject}: {error}") from None
