"""The errors that users see, the same in process and over the network."""

import reprlib


class Error(Exception):
    """The base of every error that bayesopt raises.

    The message is for people. A program can read `field`, the input to change, and `reason`, a word for the cause.
    Either may be empty.
    """

    def __init__(self, message: str = "", *, field: str = "", reason: str = "") -> None:
        super().__init__(message)
        self.field = field
        self.reason = reason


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


class about:  # noqa: N801
    """Name the place of any InvalidArgument raised inside: `about("seed")`, or `about("metric", name)`.

    Large imports enter it for every value, so it is a class and builds no text until an error comes.
    """

    def __init__(self, kind: str, *name: object) -> None:
        self._kind, self._name = kind, name

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, InvalidArgument):
            place = " ".join([self._kind, *map(shown, self._name)])
            raise InvalidArgument(f"{place}: {error}", field=error.field or self._kind, reason=error.reason) from None
