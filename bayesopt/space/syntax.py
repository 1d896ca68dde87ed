"""A constraint's text as a syntax tree. Nothing is ever run as Python."""

import ast
import re
from typing import NamedTuple

from bayesopt.errors import InvalidArgument, shown
from bayesopt.space.values import as_finite

_TOKEN = re.compile(
    r"(?P<number>([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?)"
    r"|(?P<name>`[^`]+`|[^\W\d]\w*)"
    r"""|(?P<choice>"[^"]*"|'[^']*')"""
    r"|\s"
    r"|(?P<sign>.)"
)
_LONE_EQUALS = re.compile(r"(?<![<>=!])=(?!=)")
_SIGNS = set("+-*/%()[]<>=!,")
_KEYWORDS = {"and", "or", "not", "in"}
_LONGEST_INTEGER = 40  # digits; a longer number is read as a float, which keeps exact arithmetic quick


class Quoted(NamedTuple):
    text: str


Word = int | float | str | Quoted  # a plain string is a name


def tree(source: str, names: frozenset[str]) -> tuple[ast.expr, dict[int, Word]]:
    """The tree, in which every word is an ast.Name, and the words by their `col_offset`.

    A keyword that is among the `names` counts as a name.
    """
    masked, words = _masked(source, names)
    try:
        return ast.parse(masked, mode="eval").body, words
    except SyntaxError as error:
        column = (error.offset or 2) - 1  # less the opening bracket
        place = min(max(column, 1), len(source))
        hint = "write == for equality" if _LONE_EQUALS.search(masked) else "check its operators and brackets"
        raise InvalidArgument(f"cannot be read at character {place}; {hint}") from None
    except (RecursionError, MemoryError):
        raise InvalidArgument("is nested too deeply") from None


def _masked(source: str, names: frozenset[str]) -> tuple[str, dict[int, Word]]:
    """The source with each word replaced by as many x's, so that Python's parser takes `yield` or 温度 for a name.

    It is put in brackets, which allows leading spaces and makes a node's `col_offset` count characters from 1.
    """
    masked = "("
    words: dict[int, Word] = {}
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
    return masked + ")", words


def _word(token: re.Match[str]) -> Word:
    text = token[0]
    if token["choice"]:
        return Quoted(text[1:-1])
    if token["name"]:
        return text.strip("`")
    if text.isdigit() and len(text) <= _LONGEST_INTEGER:
        return int(text)
    return as_finite(float(text))
