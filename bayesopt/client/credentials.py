"""How a pickled client or study gets in, although no pickle holds a user's token or a database's password.

Pickles end up in checkpoints, caches and schedulers' logs. So the secrets stay in this process's memory, and a pickle
holds a key to them. Any other process uses its own, or else the worker's token that a pickled study carries.
"""

import hmac
import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from bayesopt.errors import Error, InvalidArgument, Unavailable
from bayesopt.v1 import service_pb2 as pb

WORKER_SECONDS = 7 * 24 * 3600  # a pickle may wait in a cluster's queue, and then run a long trial
RENEWAL_SECONDS = 24 * 3600  # pickles share a token for so long, so that a loop does not make one for each trial
log = logging.getLogger(__name__)


class Login(NamedTuple):
    address: str  # with any password
    token: str | None


class _Issued(NamedTuple):
    secret: str | None
    time: float


# This process's secrets. A forked child inherits them.
_salt = os.urandom(32)  # without it, a key would let a guess at a password be checked
_by_key: dict[str, Login] = {}
_by_address: dict[str, Login] = {}  # the latest that a program gave to `connect`
_issued: dict[tuple[Login, str], _Issued] = {}  # by login and study


def without_password(address: str) -> str:
    if not address.startswith("postgres") or "://" not in address:
        return address
    from bayesopt.storage import urls  # loads SQLAlchemy, which a remote worker does without

    url = urls.parse(address)
    return urls.without_password(url) if url else address


def remember(login: Login) -> None:
    """Use this login for pickles from other processes, as when a program connects and then restores a checkpoint."""
    _by_address[without_password(login.address)] = login


def deposit(login: Login) -> str:
    """Keep the login in memory. Returns a key to it, which means nothing to other processes."""
    key = hmac.digest(_salt, repr(login).encode(), "sha256").hex()
    _by_key[key] = login
    return key


def find(address: str, key: str) -> Login:
    """This process's best login for a pickle's address."""
    return _by_key.get(key) or _by_address.get(address) or from_environment(address)


def from_environment(address: str) -> Login:
    token = os.environ.get("BAYESOPT_TOKEN", "").strip() or None
    for variable in ("BAYESOPT_URL", "BAYESOPT_DB"):
        given = os.environ.get(variable, "")
        with suppress(InvalidArgument):  # then it is meant for something else
            if without_password(given) == address:
                return Login(given, token)
    return Login(address, token)


def worker_token(login: Login, study: str, call: Callable[[pb.CreateTokenRequest], Any]) -> str | None:
    """A recent worker's token for this study, or None if the login may not make one."""
    last = _issued.get((login, study))
    if last and time.time() - last.time < RENEWAL_SECONDS:
        return last.secret
    secret: str | None
    try:
        secret = call(pb.CreateTokenRequest(only_study=study, lifetime=WORKER_SECONDS, label="pickled")).secret
    except Unavailable as error:
        log.warning("could not make a worker's token for other processes, which may need BAYESOPT_TOKEN: %s", error)
        return last.secret if last else None
    except Error:
        secret = None
    _issued[login, study] = _Issued(secret, time.time())
    return secret
