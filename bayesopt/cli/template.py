"""A command line with places for a trial's values."""

import difflib
import re
import shutil
from collections.abc import Sequence

import bayesopt as bo
from bayesopt.errors import shown
from bayesopt.space import Space

_OPTION = re.compile(r"--?[^\W\d][\w.-]*")


class Template:
    def __init__(self, words: Sequence[str], space: Space) -> None:
        names, line = ["trial", *space], " ".join(words)
        self._words, self._space = words, space
        self._place = re.compile(rf"\{{({'|'.join(map(re.escape, names))})\}}")
        for word in re.findall(r"\{(\w+)\}", line):
            if word not in names and (close := difflib.get_close_matches(word, names, 1, cutoff=0.75)):
                raise bo.InvalidArgument(f"the command has {{{word}}}; did you mean {{{close[0]}}}?")
        if not self._place.search(words[0]) and not shutil.which(words[0]):
            raise bo.InvalidArgument(f"cannot find or run the program {shown(words[0])}")
        used = self._place.findall(line)
        self.unused = [name for name, parameter in space.items() if name not in used and parameter.size != 1]

    def filled(self, trial: bo.Trial) -> list[str]:
        """An argument that names an inactive parameter is dropped. In `--momentum {m}`, so is the option before it."""
        values = ({} if "trial" in self._space else {"trial": trial.number}) | trial.params
        arguments: list[str] = []
        for before, word in zip(["", *self._words], self._words, strict=False):
            if all(name in values for name in self._place.findall(word)):
                arguments.append(self._place.sub(lambda found: str(values[found[1]]), word))
            elif self._place.fullmatch(word) and _OPTION.fullmatch(before):
                arguments.pop()
        return arguments
