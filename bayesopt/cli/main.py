"""The program's entry: an error is a line or two and an exit code, never a traceback."""

import difflib
import gc
import importlib
import io
import os
import sys

import click

import bayesopt as bo
from bayesopt.cli.output import warn

_EXIT_CODES = {
    bo.InvalidArgument: 2,
    bo.NotFound: 3,
    bo.AlreadyExists: 4,
    bo.Conflict: 4,
    bo.Exhausted: 5,
    bo.Unauthenticated: 6,
    bo.PermissionDenied: 6,
    bo.Unavailable: 7,
}
_EXTRAS = {"matplotlib": "plot"}  # the others are named after their package
_GC_THRESHOLD = 100_000  # with the default, collecting takes a fifth of a large import
# The modules that hold subcommands, in the order in which they are searched. Workers' scripts call those of the first.
_MODULES = ("trials", "answers", "people", "definitions", "studies", "sheets", "running")
# The Python calls' own names work too.
_ALIASES = {
    "add-many": "import",
    "ask-many": "ask",
    "create-study": "create",
    "delete-study": "delete",
    "export-table": "export",
    "import-table": "import",
    "optimize": "run",
    "study": "status",
    "to-dataframe": "export",
}


class _LazyGroup(click.Group):
    """Imports modules of subcommands only until it has found the one to run, so that `ask` starts quickly."""

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = cmd_name.replace("_", "-")
        name = _ALIASES.get(name, name)
        for module in _MODULES:
            if name not in self.commands:
                self._load(module)
        if name not in self.commands and not ctx.resilient_parsing:
            close = difflib.get_close_matches(name, self.commands, 1)
            if close:
                ctx.fail(f"No such command {cmd_name!r}. Did you mean {close[0]!r}?")
        return self.commands.get(name)

    def list_commands(self, ctx: click.Context) -> list[str]:
        for module in _MODULES:
            self._load(module)
        return super().list_commands(ctx)

    def _load(self, module: str) -> None:
        for member in vars(importlib.import_module(f"bayesopt.cli.{module}")).values():
            if isinstance(member, click.Command):
                self.add_command(member)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.option("--url", metavar="ADDRESS", help="A server or a file. Default: BAYESOPT_URL, else localhost:50051.")
@click.version_option(package_name="bayesopt-service")
def cli(url: str | None) -> None:
    """Ask what to try next, and tell it the result.

    \b
      bayesopt init coating.toml
      bayesopt --url studies.db create coating --spec coating.toml
      bayesopt --url studies.db ask coating
      bayesopt --url studies.db tell coating 1 yield=71.2
      bayesopt --url studies.db status coating

    \b
    Exit codes: 1 other error, 2 bad input, 3 not found, 4 conflict, 5 budget or space used up,
    6 not allowed, 7 no answer, 130 interrupted. BAYESOPT_TOKEN holds your token.
    """


@cli.command(epilog='\b\nExample:\n  eval "$(bayesopt completion bash)"')
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print a script for tab completion."""
    from click.shell_completion import get_completion_class

    completer = get_completion_class(shell)
    assert completer is not None
    click.echo(completer(cli, {}, "bayesopt", "_BAYESOPT_COMPLETE").source())


def main() -> None:
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    gc.set_threshold(_GC_THRESHOLD)
    _write_any_text()
    try:
        # On Windows, Click would expand patterns and variables, even in a note or in a tuned program's arguments.
        sys.exit(cli(prog_name="bayesopt", standalone_mode=False, windows_expand_args=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "bayesopt"
        _fail(f"{error.format_message()}\nSee: {command} --help", 2)
    except click.Abort:
        _fail("interrupted", 130)
    except bo.Error as error:
        _fail(_with_notes(error), _EXIT_CODES.get(type(error), 1))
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
