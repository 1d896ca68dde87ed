"""Subcommands on users, tokens and sharing."""

from typing import Any

import click

import bayesopt as bo
from bayesopt.cli.commands import client, command
from bayesopt.cli.output import Answer, moment, table


@command("share coating bob --role editor")
@click.argument("user")
@click.option("--role", type=click.Choice(["viewer", "editor", "none"]), default="viewer", show_default=True)
def share(study: bo.Study, user: str, role: str) -> Answer:
    """Let a user into a study, or take that back."""
    study.share(user, None if role == "none" else role)
    return _roles(study)


@command("shares coating")
def shares(study: bo.Study) -> Answer:
    """List who has a role in a study."""
    return _roles(study)


@command("leave ann/coating")
def leave(study: bo.Study) -> Answer:
    """Give up your share in someone else's study."""
    study.leave()
    return Answer({}, "Left.")


@command("create-user bob", on_study=False)
@click.argument("name")
def create_user(name: str) -> Answer:
    """Add a user and print a token for them. For the administrator."""
    secret = client().create_user(name)
    return Answer({"user": name, "token": secret}, secret)


@command("dashboard", on_study=False)
def dashboard() -> Answer:
    """Print a link that signs your browser in to the dashboard."""
    link = client().sign_in_link()
    return Answer({"link": link}, link)


@command("users", on_study=False)
def users() -> Answer:
    """List the users."""
    names = client().users()
    return Answer(names, "\n".join(names))


@command("create-token --study coating --lifetime 86400 --label cluster", on_study=False)
@click.option("--study", help="Limit it to this study.")
@click.option("--role", type=click.Choice(["worker", "viewer"]), help="Its role there. Default: worker.")
@click.option("--lifetime", type=float, metavar="SECONDS")
@click.option("--label")
@click.option("--user", help="For the administrator: whom it acts for.")
def create_token(**options: Any) -> Answer:
    """Print a new token. It cannot be shown again."""
    secret = client().create_token(**options)
    return Answer({"token": secret}, secret)


@command("tokens", on_study=False)
def tokens() -> Answer:
    """List tokens, without their secrets."""
    found = client().tokens()
    rows: list[list[object]] = [["id", "user", "label", "study", "role", "expires"]]
    for token in found:
        expires = moment(token.expires) if token.expires else "never"
        rows.append([token.id, token.user, token.label, token.study, token.role or "", expires])
    return Answer(found, table(rows, "No tokens."))


@command("revoke-token 3fa85f64b1c2", on_study=False)
@click.argument("token_id", metavar="ID")
def revoke_token(token_id: str) -> Answer:
    """End a token at once, and those that it made."""
    client().revoke_token(token_id)
    return Answer({"revoked": token_id}, "Revoked.")


def _roles(study: bo.Study) -> Answer:
    roles = study.shares()
    return Answer(roles, table(list(roles.items())))
