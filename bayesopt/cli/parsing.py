"""Numbers and NAME=VALUE pairs, as they are typed on a command line."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from bayesopt.client.arguments import RESIDUALS
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space import Choice, Parameter, Params, Space, Value
from bayesopt.space.values import from_text, require_known
from bayesopt.tables.cells import Choices
from bayesopt.tables.numbers import Number

_NUMERALS = "0123456789.e+-"


def assignments(pairs: Iterable[str], known: Iterable[str], kind: str) -> dict[str, str]:
    """The text given for each name. Either side may hold an equals sign, so the known names decide where to split."""
    longest_first = sorted(known, key=len, reverse=True)
    texts = {}
    for pair in pairs:
        name = _name_in(pair, longest_first, kind)
        if name in texts:
            raise InvalidArgument(f"{kind} {shown(name)} is given twice")
        texts[name] = pair.removeprefix(f"{name}=")
    return texts


def free_assignments(pairs: Sequence[str], kind: str) -> dict[str, str]:
    """The same where any name will do. It ends at the first equals sign."""
    return assignments(pairs, [pair.partition("=")[0] for pair in pairs], kind)


def params(pairs: Iterable[str], space: Space) -> Params:
    texts = assignments(pairs, space, "parameter")
    return {name: _setting(name, space[name], text) for name, text in texts.items()}


def measurements(pairs: Iterable[str], known: Iterable[str], kind: str = "metric") -> dict[str, Any]:
    """NAME= with nothing after it means not measured."""
    values = {}
    for name, text in assignments(pairs, known, kind).items():
        with about(kind, name):
            values[name] = None if text.strip().lower() in ("", "none") else number(text)
    return values


def result(texts: Sequence[str], metrics: Sequence[str]) -> Any:
    """A bare number, or else METRIC=VALUE pairs, one of which may be a list of residuals."""
    if len(texts) == 1 and "=" not in texts[0]:
        return number(texts[0])
    if RESIDUALS in metrics:
        return measurements(texts, metrics)
    prefix = f"{RESIDUALS}="
    values = measurements([text for text in texts if not text.startswith(prefix)], metrics)
    lists = [text.removeprefix(prefix) for text in texts if text.startswith(prefix)]
    if lists:
        values[RESIDUALS] = residuals(lists[-1])
    return values


def attrs(pairs: Sequence[str]) -> dict[str, Value]:
    """NAME= with nothing after it removes one."""
    return {name: from_text(text) if text else None for name, text in free_assignments(pairs, "attr").items()}


def residuals(text: str) -> list[float]:
    """Numbers between commas or spaces, and perhaps in brackets."""
    try:
        return [float(word) for word in re.split(r"[,\s]+", text.strip("[]() "))]
    except ValueError:
        raise InvalidArgument(f"{RESIDUALS}: expected numbers such as 0.1,-0.3, got {shown(text)}") from None


def number(text: str) -> float:
    is_whole = text.strip().lstrip("+-").isdecimal()
    try:
        return int(text) if is_whole else float(text)
    except ValueError:
        raise InvalidArgument(f"expected a number such as 71.2, got {shown(text)}") from None


def _name_in(pair: str, names: list[str], kind: str) -> str:
    for name in names:
        if pair.startswith(f"{name}="):
            return name
    if "=" not in pair:
        raise InvalidArgument(f"expected {kind.upper()}=VALUE, got {shown(pair)}")
    name = pair.partition("=")[0]
    require_known([name], names, kind)
    return name


def _setting(name: str, parameter: Parameter, text: str) -> Any:
    with about("parameter", name):
        if not isinstance(parameter, Choice):
            return number(text)
        choices = Choices(parameter)
        try:
            return choices.value(text)
        except InvalidArgument:
            looks_numeric = not text.strip(_NUMERALS)
            if not looks_numeric:
                raise
            return choices.value(text, Number(number(text), tolerance=0))  # as 32.0 for the choice 32
