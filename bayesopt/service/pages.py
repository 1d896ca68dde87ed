"""Cutting lists into pages. A token is the position of the last item sent."""

from collections.abc import Iterable
from typing import TypeVar

from google.protobuf.message import Message

from bayesopt.errors import InvalidArgument, shown

Item = TypeVar("Item", bound=Message)
_MOST_ITEMS = 1_000
_MOST_BYTES = 2 * 2**20  # well under the 4 MB that gRPC clients accept by default
_MOST_DIGITS = 18  # of a token, so that it fits the database's 64-bit integers


def page_size(requested: int) -> int:
    if requested < 0:
        raise InvalidArgument(f"page_size cannot be negative, got {requested}")
    return min(requested or _MOST_ITEMS, _MOST_ITEMS)


def position(token: str) -> int:
    if token and not (token.isascii() and token.isdigit() and len(token) <= _MOST_DIGITS):
        raise InvalidArgument(f"page_token {shown(token)} did not come from this service")
    return int(token or 0)


def page(items: Iterable[tuple[int, Item]], size: int) -> tuple[list[Item], str]:
    """A page and the next one's token, from up to size + 1 (position, item) pairs."""
    taken: list[Item] = []
    last = 0
    total_bytes = 0
    for place, item in items:
        total_bytes += item.ByteSize()
        if len(taken) == size or (taken and total_bytes > _MOST_BYTES):
            return taken, str(last)
        taken.append(item)
        last = place
    return taken, ""
