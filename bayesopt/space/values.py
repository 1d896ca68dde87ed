"""Turning what users pass, NumPy's scalars included, into plain checked values."""

import difflib
import numbers
import re
import unicodedata
from collections.abc import Collection, Mapping
from decimal import Decimal
from typing import Any, TypeGuard

from bayesopt import limits
from bayesopt.errors import InvalidArgument, shown

Value = float | int | str | bool | None
INT64_MAX = 2**63 - 1
# At most 18 digits, so that it fits in 64 bits, and no leading zero.
_PLAIN_INTEGER = re.compile(r"-?(0|[1-9][0-9]{0,17})")
_PLAIN_REAL = re.compile(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+([eE][-+]?[0-9]{1,2})?|[eE][-+][0-9]{1,2})")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")  # UTF-8 cannot encode these


def _unboxed(value: Any) -> object:
    """What a NumPy scalar holds, or an array or a tensor of no dimensions, such as a training loss."""
    return value.item() if getattr(value, "shape", None) == () else value


def is_number(value: object) -> TypeGuard[float]:
    return type(value) is float or (isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool))


def as_float(value: object) -> float:
    """Any number, NaN and the infinities included."""
    if not is_number(value):  # asked first, since most values need no unboxing
        value = _unboxed(value)
        if not is_number(value):
            raise InvalidArgument(f"expected a number, got {shown(value)}")
    try:
        return float(value)
    except OverflowError:
        raise InvalidArgument(f"{shown(value)} is too large") from None


def as_finite(value: object) -> float:
    number = as_float(value)
    if not abs(number) <= limits.MAGNITUDE:  # written so that NaN fails too
        raise InvalidArgument(f"expected a finite number within ±{limits.MAGNITUDE}, got {shown(value)}")
    return number


def as_integer(value: object, low: int = -INT64_MAX - 1, high: int = INT64_MAX) -> int:
    value = _unboxed(value)
    if not is_number(value) or not as_float(value).is_integer():
        raise InvalidArgument(f"expected a whole number, got {shown(value)}")
    if not low <= int(value) <= high:
        raise InvalidArgument(f"must lie between {low} and {high}, got {shown(value)}")
    return int(value)


def as_text(value: object, longest: int) -> str:
    if not isinstance(value, str):
        raise InvalidArgument(f"expected text, got {shown(value)}")
    limits.require(len(value), longest, "characters")
    if _LONE_SURROGATE.search(value):
        raise InvalidArgument(f"{shown(value)} is not valid Unicode")
    return str.__str__(value)  # a plain str, even from a subclass such as an enum


def as_name(value: object) -> str:
    name = as_text(value, limits.NAME_LENGTH)
    if not name.strip():
        raise InvalidArgument("a name cannot be blank")
    return name


def as_label(value: object) -> str:
    """A name that has a column of its own, or goes into logs."""
    label = as_name(value)
    if any(unicodedata.category(character) == "Cc" for character in label):
        raise InvalidArgument(f"{shown(label)} holds a control character")
    return label


def as_value(value: object) -> Value:
    if type(value) is float:  # the usual case, kept quick
        return as_finite(value)
    value = _unboxed(value)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return as_text(value, limits.CHOICE_LENGTH)
    if isinstance(value, numbers.Integral):
        return as_integer(value)
    if is_number(value):
        return as_finite(value)
    raise InvalidArgument(f"expected a number, text, True, False or None, got {shown(value)}")


def from_text(text: str) -> Value:
    """The number or the bool that the text plainly is, or else the text: 007 and 41e5 may be names."""
    if text in ("true", "false", "True", "False"):
        return text.lower() == "true"
    if _PLAIN_INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _PLAIN_REAL.fullmatch(text) else text


def as_mapping(value: object, what: str) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping):
        raise InvalidArgument(f"expected a dict of {what}, got {shown(value)}")
    return value


def identity(value: Value) -> tuple[bool, Value]:
    """Equal for 1 and 1.0, but not for 1 and True, which Python takes as equal too."""
    return isinstance(value, bool), value


def require_known(names: Collection[Any], known: Collection[str], kind: str) -> None:
    for name in names:
        if name not in known:
            close = difflib.get_close_matches(str(name)[: limits.NAME_LENGTH], known, n=1)
            hint = f"did you mean {shown(close[0])}?" if close else f"there are {shown(list(known))}"
            raise InvalidArgument(f"unknown {kind} {shown(name)}; {hint}")
