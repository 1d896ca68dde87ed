"""Reading a database's URL so that no part of its password can be taken for something that messages show."""

import re

from sqlalchemy import URL, exc, make_url

from bayesopt.errors import InvalidArgument

_SECRET_OPTIONS = ("password", "sslpassword")
_SHOWN_OPTIONS = ("host", "port", "user", "dbname")
_MISTYPED = re.compile(r"^\s*postgres(ql)?(\+\w+)?:|\bpassword\s*=")  # a slash is missing, or it is libpq's other form
_QUERY = re.compile(r"\?.*=", re.DOTALL)


def malformed() -> InvalidArgument:
    """The error for a bad URL. It echoes nothing, since any part may belong to the password."""
    form = "postgresql://user:password@host/name"
    escapes = "In a password or an option, write @ as %40, / as %2F, ? as %3F and & as %26"
    return InvalidArgument(f"the database URL is malformed; expected {form}. {escapes}")


def parse(address: str) -> URL | None:
    """None if the address is a path."""
    if "://" not in address:
        if _MISTYPED.search(address):
            raise malformed()
        return None
    try:
        return make_url(address if address.startswith("sqlite") else _with_one_at_sign(address))
    except (exc.ArgumentError, ValueError):
        raise malformed() from None


def has_secret_option(url: URL) -> bool:
    return any(name in url.query for name in _SECRET_OPTIONS)


def without_password(url: URL) -> str:
    """It still opens the database, where libpq can find the password by itself."""
    query = url.difference_update_query(_SECRET_OPTIONS).query
    return URL.create(url.drivername, url.username, None, url.host, url.port, url.database, query).render_as_string()


def label(url: URL) -> str:
    """The URL as messages may show it."""
    hidden = [name for name in url.query if name not in _SHOWN_OPTIONS]
    return url.difference_update_query(hidden).render_as_string(hide_password=True)


def _with_one_at_sign(address: str) -> str:
    """SQLAlchemy ends a password at its first @, and takes the rest of it for the host."""
    scheme, _, rest = address.partition("://")
    login, at_sign, place = rest.rpartition("@")
    user, colon, password = login.partition(":")
    if not at_sign or ("/" in user and not colon):  # there is no login
        return address
    after_first = password.partition("@")[2]
    if "/" in user or "/" in after_first or _QUERY.search(login):  # the last @ may as well be in a name or an option
        raise malformed()
    return f"{scheme}://{login.replace('@', '%40')}@{place}"
