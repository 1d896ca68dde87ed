"""A command line and an environment, with placeholders for a trial's values."""

import difflib
import json
import os
import re
import shutil
from collections.abc import Mapping, Sequence

import bayesopt as bo
from bayesopt.errors import shown
from bayesopt.space import Choice, Space

_OPTION = re.compile(r"--?[^\W\d][\w.-]*")
_MISSPELLING = 0.75  # the least likeness to a name; a word less like any is the program's own text in braces
_BATCH_SUFFIXES = (".bat", ".cmd")
_SPECIAL_TO_CMD = re.compile(r'[&|<>^%!"()\r\n]')


class Template:
    """{NAME} is a parameter, {trial} the trial's number and {params} every parameter as JSON.

    An argument or a variable that names an inactive parameter is dropped. {NAME?} does only that, and adds no text.
    """

    def __init__(self, words: Sequence[str], variables: Mapping[str, str], given: Mapping[str, str], space: Space):
        """`variables` may have placeholders, while those `given` are passed on as they are."""
        self._variables = variables
        self._given = given
        self._space = space
        names = "|".join(map(re.escape, ["trial", "params", *space]))
        self._placeholder = re.compile(rf"\{{(?P<name>{names})(?P<mark>\??)\}}")
        texts = [*words, *variables.values()]
        self._require_no_misspelling(texts)
        self._require_runnable(words[0], words[1:])
        self._require_every_parameter(texts)
        following = [*words[1:], ""]
        self._words = [self._tied(word, after) for word, after in zip(words, following, strict=True)]

    def arguments(self, trial: bo.Trial) -> list[str]:
        filled = (self._filled(word, trial) for word in self._words)
        program, *arguments = (word for word in filled if word is not None)
        program = shutil.which(program) or program  # Windows would look beside this Python before the PATH
        return [program, *arguments]

    def environment(self, trial: bo.Trial) -> dict[str, str]:
        filled = {name: self._filled(text, trial) for name, text in self._variables.items()}
        variables = {**os.environ, **self._given, "BAYESOPT_TRIAL": str(trial.number), **filled}
        return {name: text for name, text in variables.items() if text is not None}

    def _filled(self, text: str, trial: bo.Trial) -> str | None:
        """None if the text names an inactive parameter."""
        ours = {"trial": trial.number, "params": json.dumps(trial.params)}
        values = {name: value for name, value in ours.items() if name not in self._space} | trial.params
        if any(name not in values for name, _ in self._placeholder.findall(text)):
            return None
        return self._placeholder.sub(lambda match: "" if match["mark"] else str(values[match["name"]]), text)

    def _tied(self, word: str, after: str) -> str:
        """In `--momentum {momentum}`, the option must come and go with its value. Its name has to show that."""
        placeholder = self._placeholder.fullmatch(after)
        if not _OPTION.fullmatch(word) or not placeholder:
            return word
        name = placeholder["name"]
        if name not in self._space or not self._space[name].when:
            return word
        tied = f"{word}{{{name}?}}"
        if _letters(name).startswith(_letters(word)):
            return tied
        raise bo.InvalidArgument(
            f"{shown(name)} can be inactive, and it is not clear whether {word} should then be dropped too. "
            f"If so, write {word}={after} or {tied} {after}; if not, move {word} elsewhere"
        )

    def _require_no_misspelling(self, texts: Sequence[str]) -> None:
        names = ["trial", *self._space]
        for word in re.findall(r"\{(\w+)\??\}", " ".join(texts)):
            close = difflib.get_close_matches(word, names, 1, cutoff=_MISSPELLING)
            if close and word not in (*names, "params"):
                raise bo.InvalidArgument(f"the command has {{{word}}}; did you mean {{{close[0]}}}?")

    def _require_runnable(self, program: str, arguments: Sequence[str]) -> None:
        if self._placeholder.search(program):
            return
        path = shutil.which(program)
        if path is None:
            raise bo.InvalidArgument(f"cannot find or run the program {shown(program)}")
        if path.lower().endswith(_BATCH_SUFFIXES):
            for name, _ in self._placeholder.findall(" ".join(arguments)):
                if self._is_special_to_cmd(name):
                    raise bo.InvalidArgument(
                        f"cmd.exe would take part of {{{name}}} for a command, since the program is a batch file; "
                        f"pass it with --env NAME={{{name}}}"
                    )

    def _is_special_to_cmd(self, name: str) -> bool:
        if name not in self._space:
            return name == "params"
        parameter = self._space[name]
        return isinstance(parameter, Choice) and any(_SPECIAL_TO_CMD.search(str(each)) for each in parameter.values)

    def _require_every_parameter(self, texts: Sequence[str]) -> None:
        used = {name for text in texts for name, mark in self._placeholder.findall(text) if not mark}
        if "params" in used and "params" not in self._space:
            return
        unused = [name for name, parameter in self._space.items() if name not in used and parameter.size != 1]
        if unused:
            place = f"{{{unused[0]}}}"
            raise bo.InvalidArgument(
                f"the command has no place for {shown(unused)}, so the program would not get their values. "
                f"Put {place} in an argument or in --env NAME={place}, or pass them all as JSON with {{params}}"
            )


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
