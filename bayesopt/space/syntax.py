"""A constraint's text as a syntax tree. Nothing is ever run as Python."""

import ast
import re
from typing import NamedTuple

from bayesopt.errors import InvalidArgument, shown
from bayesopt.space.values import as_finite

_TOKEN = re.compile(
    r"(?P<number>([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?)|(?P<name>`[^`]+`|[^\W\d]\w*)"
    r"""|(?P<choice>"[^"]*"|'[^']*')|\s|(?P<sign>.)"""
)
_SIGNS = set("+-*/%()[]<>=!,")
_KEYWORDS = {"and", "or", "not", "in"}
_LONGEST_INTEGER = 40  # digits


class Quoted(NamedTuple):
    text: str


Word = int | float | str | Quoted  # a plain string is a name


def tree(source: str, names: frozenset[str]) -> tuple[ast.expr, dict[int, Word]]:
    """With each word by its column. Python's parser sees them all as runs of x's, so `yield` and 温度 are names.

    So is a keyword that is among the `names`.
    """
    masked, words = "(", dict[int, Word]()
    for token in _TOKEN.finditer(source):
        if token["sign"] and token["sign"] not in _SIGNS:
            hint = "use ** for a power" if token[0] == "^" else "put `back quotes` around an awkward name"
            raise InvalidArgument(f"unexpected {shown(token[0])} at character {token.start() + 1}; {hint}")
        if token["sign"] or (token[0] in _KEYWORDS and token[0] not in names):
            masked += token[0]
        elif token[0].isspace():
            masked += " "
        elif masked.rstrip().endswith("x"):
            raise InvalidArgument(f"an operator is missing at character {token.start() + 1}")
        elif masked[-1].isalpha():
            raise InvalidArgument(f"a space is missing at character {token.start() + 1}")
        else:
            words[len(masked)] = _word(token)
            masked += "x" * len(token[0])
    try:
        return ast.parse(masked + ")", mode="eval").body, words
    except SyntaxError as error:
        place = min(max((error.offset or 2) - 1, 1), len(source))
        has_lone_equals = re.search(r"(?<![<>=!])=(?!=)", masked)
        hint = "write == for equality" if has_lone_equals else "check its operators and brackets"
        raise InvalidArgument(f"cannot be read at character {place}; {hint}") from None
    except (RecursionError, MemoryError):
        raise InvalidArgument("is nested too deeply") from None


def _word(token: re.Match[str]) -> Word:
    if token["number"]:
        return int(token[0]) if token[0].isdigit() and len(token[0]) <= _LONGEST_INTEGER else as_finite(float(token[0]))
    return Quoted(token[0][1:-1]) if token["choice"] else token[0].strip("`")
