"""The errors that users see, the same in process and over the network."""

import re
import reprlib
from collections.abc import Callable
from typing import Self

# Users' own text is always in quotes. Matching those too keeps an option from being found inside them.
_QUOTED_OR_OPTION = re.compile(
    r"""
      \B'(?:\\.|[^\\'])*'  # an apostrophe within a word opens no quote
    | "(?:\\.|[^\\"])*"
    | \b(?P<option>[a-z]+)=(?:"(?P<value>[^"]*)")?
    """,
    re.VERBOSE,
)


class Error(Exception):
    """The base of every error that bayesopt raises.

    The message is for people. A program can read `field`, the input to change, and `reason`, a word for the cause.
    Either may be empty.
    """

    # Set by `at`, for a caller that has its own word for the place. They do not cross the network.
    place: tuple[object, ...] = ()
    after_place = ""

    def __init__(self, message: str = "", *, field: str = "", reason: str = "") -> None:
        super().__init__(message)
        self.field = field
        self.reason = reason

    def at(self, kind: str, *name: object, joint: str = ": ") -> Self:
        """The same error, with its place in front: `at("seed")`, or `at("metric", name)`."""
        place = " ".join([kind, *map(shown, name)])
        placed = type(self)(f"{place}{joint}{self}", field=self.field or kind, reason=self.reason)
        placed.place = (kind, *name)
        placed.after_place = f"{joint}{self}"
        return placed

    @classmethod
    def needing(cls, option: str, message: str) -> Self:
        """An error that an option of the call would mend. The message spells options as `worded` expects."""
        return cls(message, field=option, reason="needs_option")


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


def worded(text: str, spell: Callable[[str, str], str]) -> str:
    """A notice, or the message of an error that needs an option, in another interface's terms.

    These name an option as Python does: `vary=`, or `ignore="trial"`. `spell` gets its name, and its value or "".
    """

    def respelled(match: re.Match[str]) -> str:
        return spell(match["option"], match["value"] or "") if match["option"] else match[0]

    return _QUOTED_OR_OPTION.sub(respelled, text)


class about:  # noqa: N801
    """Name the place of any InvalidArgument raised inside: `about("seed")`, or `about("metric", name)`.

    Large imports enter it for every value, so it is a class and builds no text until an error comes.
    """

    def __init__(self, kind: str, *name: object) -> None:
        self._kind = kind
        self._name = name

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, InvalidArgument):
            raise error.at(self._kind, *self._name) from None
