"""What every subcommand shares: the group, the client, arguments, and how errors end the program."""

import difflib
from collections.abc import Callable, Iterable
from typing import Any

import click

import bayesopt as bo
from bayesopt.cli import output
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space import Choice, Parameter, Params, Value
from bayesopt.space.values import from_text, require_known
from bayesopt.tables.cells import Choices
from bayesopt.tables.numbers import Number

EXIT_CODES = {
    bo.InvalidArgument: 2,
    bo.NotFound: 3,
    bo.AlreadyExists: 4,
    bo.Conflict: 4,
    bo.Exhausted: 5,
    bo.Unauthenticated: 6,
    bo.PermissionDenied: 6,
    bo.Unavailable: 7,
}
# The Python calls' own names work too.
_ALIASES = {"create-study": "create", "delete-study": "delete", "study": "status", "ask-many": "ask", "optimize": "run"}
_ALIASES |= {"add-many": "import", "import-table": "import", "export-table": "export", "to-dataframe": "export"}


class _Group(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = cmd_name.replace("_", "-")
        command = super().get_command(ctx, _ALIASES.get(name, name))
        if command is None and not ctx.resilient_parsing:
            for close in difflib.get_close_matches(name, self.commands, 1):
                ctx.fail(f"No such command {cmd_name!r}. Did you mean {close!r}?")
        return command


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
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


def client() -> bo.Client:
    root = click.get_current_context().find_root()
    return root.with_resource(bo.connect(root.params["url"]))


def command(
    example: str, name: str | None = None, on_study: bool = True, **settings: Any
) -> Callable[[Any], click.Command]:
    """A subcommand that returns what to show. With `on_study`, its first argument is opened as a Study."""

    def register(function: Any) -> click.Command:
        made = click.command(
            name or function.__name__.replace("_", "-"),
            epilog=f"\b\nExample:\n  bayesopt {example}",
            context_settings=settings,
        )(function)
        made.short_help = function.__doc__.partition("\n")[0]
        made.params.append(click.Option(["--json", "as_json"], is_flag=True, help="Print JSON."))
        if on_study:
            made.params.insert(0, click.Argument(["study"]))

        def callback(as_json: bool, **arguments: Any) -> None:
            click.get_current_context().meta["json"] = as_json
            if on_study:
                arguments["study"] = client().study(arguments["study"])
            if (answer := function(**arguments)) is not None:
                output.show(answer, as_json)

        made.callback = callback
        cli.add_command(made)
        return made

    return register


def wants_json() -> bool:
    return bool(click.get_current_context().meta["json"])


def assignments(pairs: Iterable[str], known: Iterable[str], kind: str) -> dict[str, str]:
    """NAME=VALUE arguments. Either side may hold an equals sign, so the known names decide where to split."""
    found, names = {}, sorted(known, key=len, reverse=True)
    for pair in pairs:
        name = next((name for name in names if pair.startswith(f"{name}=")), None)
        if name is None:
            if "=" not in pair:
                raise InvalidArgument(f"expected {kind.upper()}=VALUE, got {shown(pair)}")
            require_known([name := pair.partition("=")[0]], names, kind)
        if name in found:
            raise InvalidArgument(f"{kind} {shown(name)} is given twice")
        found[name] = pair[len(name) + 1 :]
    return found


def params(study: bo.Study, pairs: Iterable[str]) -> Params:
    space = study.opened.definition.space
    return {name: value(name, space[name], text) for name, text in assignments(pairs, space, "parameter").items()}


def value(name: str, parameter: Parameter, text: str) -> Any:
    with about("parameter", name):
        if not isinstance(parameter, Choice):
            return number(text)
        try:
            return Choices(parameter).value(text)
        except InvalidArgument:
            if not text.strip("0123456789.e+-"):
                return Choices(parameter).value(text, Number(number(text), tolerance=0))
            raise


def measurements(pairs: Iterable[str], known: Iterable[str], kind: str = "metric") -> dict[str, Any]:
    """NAME= with nothing after it means not measured."""
    found = {}
    for name, text in assignments(pairs, known, kind).items():
        with about(kind, name):
            found[name] = None if text.strip().lower() in ("", "none") else number(text)
    return found


ATTRS = click.option("--attr", "attrs", multiple=True, metavar="NAME=VALUE", help="A record to keep with the trial.")


def attrs(pairs: Iterable[str]) -> dict[str, Value]:
    """NAME= with nothing after it removes one."""
    names = [pair.partition("=")[0] for pair in pairs]
    return {name: from_text(text) if text else None for name, text in assignments(pairs, names, "attr").items()}


def number(text: str) -> float:
    try:
        return int(text) if text.strip().lstrip("+-").isdecimal() else float(text)
    except ValueError:
        raise InvalidArgument(f"expected a number such as 71.2, got {shown(text)}") from None
