"""Command lines that work on every platform."""

import sys

PROGRAM = (sys.executable, "-c", "from bayesopt.cli.main import main; main()")


def script(body):
    """The end of a `run` command, for some Python that gets the parameters in $PARAMS."""
    return "--env", "PARAMS={params}", "--", sys.executable, "-c", f"import os, signal, subprocess, sys, time\n{body}"
