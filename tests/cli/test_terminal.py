import os
import subprocess
from contextlib import suppress

import pytest

import bayesopt as bo
from tests.cli.programs import PROGRAM

pytestmark = pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
TEXT = "red\x1b[31m\x9b2J"


def on_a_terminal(*arguments):
    screen, terminal = os.openpty()
    shown = b""
    with subprocess.Popen([*PROGRAM, *arguments], stdout=terminal, stderr=terminal):
        os.close(terminal)
        with open(screen, "rb", buffering=0) as reader, suppress(OSError):  # as Linux ends it
            while part := reader.read(4096):
                shown += part
    return shown.decode()


@pytest.fixture
def colourful(shared_server, name):
    study = shared_server.connect().create_study(
        name, {"x": bo.Float(0, 1), "c": bo.Categorical([TEXT, TEXT * 2])}, minimize=["a", "b"]
    )
    study.annotate(study.add({"x": 0.5, "c": TEXT}, {"a": 1, "b": 2}), note=TEXT)
    study.annotate(note=TEXT)
    return study


@pytest.mark.parametrize("command", ["export", "ask --csv", "pareto --csv", "status", "trials", "history"])
def test_escape_codes_are_shown_as_text_on_a_terminal(cli, colourful, command):
    shown = on_a_terminal(*command.split(), colourful.name)
    assert r"red\x1b" in shown or r"red\u001b" in shown or r"red\\x1b" in shown
    assert not {"\x1b", "\x9b"} & set(shown)


def test_a_pipe_gets_a_sheet_as_it_is(cli, colourful):
    assert TEXT in cli("pareto", colourful.name, "--csv")
