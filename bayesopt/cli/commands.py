"""What every subcommand shares: its client, its example, and --json."""

from collections.abc import Callable
from typing import Any

import click

import bayesopt as bo
from bayesopt.cli import output

ATTRS = click.option("--attr", "attrs", multiple=True, metavar="NAME=VALUE", help="A record to keep with the trial.")


def client() -> bo.Client:
    root = click.get_current_context().find_root()
    return root.with_resource(bo.connect(root.params["url"]))


def command(
    example: str, name: str | None = None, on_study: bool = True, **settings: Any
) -> Callable[[Any], click.Command]:
    """Makes a subcommand of a function that returns an Answer. With `on_study`, its first argument is a Study."""

    def decorate(function: Any) -> click.Command:
        subcommand = click.command(
            name or function.__name__.replace("_", "-"),
            epilog=f"\b\nExample:\n  bayesopt {example}",
            context_settings=settings,
        )(function)
        subcommand.short_help = function.__doc__.partition("\n")[0]
        subcommand.params.append(click.Option(["--json", "as_json"], is_flag=True, help="Print JSON."))
        if on_study:
            subcommand.params.insert(0, click.Argument(["study"]))

        def callback(as_json: bool, **arguments: Any) -> None:
            click.get_current_context().meta["json"] = as_json
            if on_study:
                arguments["study"] = client().study(arguments["study"])
            answer = function(**arguments)
            if answer is not None:
                output.show(answer, as_json)

        subcommand.callback = callback
        return subcommand

    return decorate


def wants_json() -> bool:
    return bool(click.get_current_context().meta["json"])
