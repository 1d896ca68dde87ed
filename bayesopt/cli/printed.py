"""Reading NAME=VALUE pairs from a program's output."""

import re
from contextlib import suppress

import click

from bayesopt import limits
from bayesopt.cli import parsing
from bayesopt.client.arguments import RESIDUALS
from bayesopt.client.outcomes import storable
from bayesopt.errors import InvalidArgument
from bayesopt.space import Value
from bayesopt.space.values import from_text

_START = r"(?<!\w)(?<!\w[./@-])(?<!--)"  # not inside val_loss or val/loss, and not an echo of --loss
_ANY_NAME = r"[^\W\d]\w*(?:[./@-]\w+)*"
_TEXT = r"(?:[^\s,;|=]|,(?=\d))*+"  # with the whole of 0,5, which must not be read as 0
_WORD = re.compile(r"[^\W\d][\w-]*")
# Before a metric's name, these words make it another quantity's.
_QUALIFIER = re.compile(
    r"\b(train(ing)?|val|valid(ation)?|test|eval|best|worst|min|max|mean|avg|average|baseline|initial|previous) $",
    re.IGNORECASE,
)
_QUALIFIER_REACH = 20  # characters, which hold any of those words
_FINAL = re.compile(r"\bfinal\b", re.IGNORECASE)
_RESIDUALS = re.compile(rf"{RESIDUALS}\s*=(.*)")
_NO_VALUE = ("", "none", "null", "na", "n/a")
_CLOSING = ".:!)]}'\""  # of the sentence around a value


class Printed:
    """The last value of each name, wherever on a line it stands. But `val loss=3` does not replace `loss=1`."""

    def __init__(self, metrics: tuple[str, ...]) -> None:
        self._metrics = metrics
        declared = "|".join(map(re.escape, sorted(metrics, key=len, reverse=True)))
        # The groups are the name and its text. In `loss= acc=0.9`, the loss has no text.
        self._pair = re.compile(rf"{_START}({declared}|{_ANY_NAME})\s*=(?!=)(?:\s*({_TEXT})(?!=))?")
        # `Final loss: 0.08` is the one form with a colon that counts.
        self._final_colon = re.compile(rf"(\b(?i:final) (?:{declared})):(?=\s*[-+.\d])")
        self._printed_plainly: set[str] = set()  # metrics, with no qualifier
        self.values: dict[str, Value] = {}
        self.residuals: list[float] = []
        self.last_line = ""
        self.tail = ""  # as much of the end of the output as an attr holds

    def take(self, line: str) -> None:
        line = click.unstyle(line).strip()
        self.last_line = line or self.last_line
        self.tail = f"{self.tail}\n{line}".strip()[-limits.CHOICE_LENGTH :]
        listed = _RESIDUALS.fullmatch(line)
        if listed and RESIDUALS not in self._metrics:
            with suppress(InvalidArgument):
                self.residuals = parsing.residuals(listed[1])
                return
        line = self._final_colon.sub(r"\1=", line)
        is_final = bool(_FINAL.search(line))
        for pair in self._pair.finditer(line):
            name = storable(pair[1], limits.NAME_LENGTH)
            text = storable(_without_closing(pair[2] or ""), limits.CHOICE_LENGTH)
            qualifier = None if is_final else _QUALIFIER.search(line, pair.start() - _QUALIFIER_REACH, pair.start())
            if qualifier and name in self._printed_plainly:
                name = storable(qualifier[0] + name, limits.NAME_LENGTH)
            if name in self._metrics:
                self._take_metric(name, text, is_alone=pair[0] == line)
                if not qualifier and name in self.values:
                    self._printed_plainly.add(name)
            elif text:
                self._take_other(name, text)

    def _take_metric(self, name: str, text: str, is_alone: bool) -> None:
        """An earlier number must not stand in for an unreadable last one. But `loss=mse seed=1` is no value at all."""
        try:
            self.values[name] = float(text.strip("'\""))
        except ValueError:
            if text.lower() in _NO_VALUE:
                self.values[name] = None
            elif is_alone or not _WORD.fullmatch(text):
                self.values[name] = text

    def _take_other(self, name: str, text: str) -> None:
        self.values.pop(name, None)  # so that it moves to the end
        self.values[name] = from_text(text)
        if len(self.values) > limits.ATTRS:  # a long log may hold any number of names, and results come last
            oldest = next(other for other in self.values if other not in self._metrics)
            del self.values[oldest]


def _without_closing(text: str) -> str:
    """Without the quotes around it, or the punctuation after it."""
    if text.startswith(("'", '"')) and text.endswith(text[0]):
        return text[1:-1]
    if any(bracket in text for bracket in "([{"):  # then a closing one is part of it, as in tensor(0.08)
        return text
    return text.rstrip(_CLOSING)
