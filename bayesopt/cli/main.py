"""The program's entry: an error is a line or two and an exit code, never a traceback."""

import gc
import io
import os
import sys

import click
from click.shell_completion import get_completion_class

from bayesopt.cli import answers, people, running, sheets, studies, trials  # noqa: F401  (they add their commands)
from bayesopt.cli.base import EXIT_CODES, cli
from bayesopt.cli.output import warn
from bayesopt.errors import Error

_EXTRAS = {"matplotlib": "plot"}  # the others are named after their package


@cli.command(epilog='\b\nExample:\n  eval "$(bayesopt completion bash)"')
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print a script for tab completion."""
    if kind := get_completion_class(shell):
        click.echo(kind(cli, {}, "bayesopt", "_BAYESOPT_COMPLETE").source())


def main() -> None:
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    gc.set_threshold(100_000)  # by default, collecting takes a fifth of a large import
    _write_any_text()
    try:
        # On Windows, Click would expand patterns and variables, even in a note or in a tuned program's arguments.
        sys.exit(cli(prog_name="bayesopt", standalone_mode=False, windows_expand_args=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.UsageError as error:
        _fail(f"{error.format_message()}\nSee: {error.ctx.command_path if error.ctx else 'bayesopt'} --help", 2)
    except click.Abort:
        _fail("interrupted", 130)
    except Error as error:
        _fail(_with_notes(error), EXIT_CODES.get(type(error), 1))
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0]
        _fail(f"this needs {package}; install bayesopt with its `{_EXTRAS.get(package, package)}` extra", 1)
    except OSError as error:
        _fail(_with_notes(error), 1)


def _write_any_text() -> None:
    """Files and pipes get UTF-8, where Windows would choose a code page. A terminal escapes what it cannot show."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


def _with_notes(error: Exception) -> str:
    return "\n".join([str(error), *getattr(error, "__notes__", [])])


def _fail(message: str, code: int) -> None:
    warn(message)
    sys.exit(code)
