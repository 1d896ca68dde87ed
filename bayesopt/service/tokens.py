"""Making, listing and revoking tokens.

A token's *lineage* is the ids of the tokens that made it, and last its own. Revoking a token revokes every token that
has it in its lineage. A *sign-in* is the short-lived token of one browser.
"""

import math
import secrets

from bayesopt.errors import InvalidArgument, NotFound, PermissionDenied, about
from bayesopt.service import access
from bayesopt.service.access import Caller, Need
from bayesopt.service.context import Context
from bayesopt.service.people import require_user
from bayesopt.space.values import as_label
from bayesopt.storage import StoredStudy, Transaction
from bayesopt.storage.rows import time_of
from bayesopt.study import Role, Token
from bayesopt.v1 import service_pb2 as pb
from bayesopt.wire.study import ROLES, token_message

_SIGN_IN = "web-"  # starts the id of a sign-in
_LONGEST_LIFETIME = 1e9  # seconds, or about 30 years


def create_token(context: Context, request: pb.CreateTokenRequest) -> pb.CreateTokenResponse:
    caller = context.caller
    user = request.user or caller.user
    if user != caller.user and not caller.is_admin:
        raise PermissionDenied("only the administrator may make a token for another user")
    role = _role(request)
    if request.sign_in and (role or user != caller.user):
        raise InvalidArgument("sign_in: a sign-in is the caller's own, so leave user and only_study out")
    if request.HasField("lifetime") and not 0 < request.lifetime <= _LONGEST_LIFETIME:
        raise InvalidArgument(f"lifetime: must be a number of seconds above 0 and at most 1e9, got {request.lifetime}")
    with about("label"):
        label = as_label(request.label) if request.label else ""

    secret = "bo_" + secrets.token_urlsafe(32)
    prefix = _SIGN_IN if request.sign_in else ""
    with context.store.write(caller.who, alone=True) as transaction:
        require_user(transaction, user)
        study = _study_to_open(transaction, user, request.only_study, role) if role else None
        until = caller.until  # a token cannot make one that outlives it
        makers = caller.lineage
        if role and _is_sign_in(caller):  # a link or a worker's token outlives the browser that made it
            until = _end_of_maker(transaction, caller)
            makers = (*makers, _kept_at_sign_out(caller))
        if request.HasField("lifetime"):
            until = min(transaction.time + request.lifetime, until or math.inf)
        token_id = context.once(transaction, request, lambda: prefix + secrets.token_hex(6))
        study_name = f"{study.owner}/{study.name}" if study else ""
        token = Token(token_id, user, label, study_name, role, time_of(until) if until else None)
        transaction.directory.revoke(token_id)  # on a retry, the first attempt's secret never arrived
        transaction.directory.add_token(token, access.digest(secret), study, makers, transaction.time)
    kind = "link" if role else "token"
    link = f"{context.dashboard}/#{kind}={secret}" if context.dashboard else ""
    return pb.CreateTokenResponse(token=token_message(token), secret=secret, link=link)


def _role(request: pb.CreateTokenRequest) -> Role | None:
    """That of a token for one study, which by default is a worker. Any other token has none."""
    role = ROLES.get(request.role) if request.role else None
    if request.only_study and not request.role:
        role = Role.WORKER
    allowed = (Role.WORKER, Role.VIEWER) if request.only_study else (None,)
    if role not in allowed:
        raise InvalidArgument("role: a token for one study is a worker or a viewer, and any other has no role")
    return role


def _study_to_open(transaction: Transaction, user: str, reference: str, role: Role) -> StoredStudy:
    """Letting strangers read a study is sharing it, so a viewer's token needs the owner."""
    need = Need.EDIT if role is Role.WORKER else Need.OWN
    study, _ = access.require_study(transaction, Caller(user, user), reference, need)
    return study


def list_tokens(context: Context, request: pb.ListTokensRequest) -> pb.ListTokensResponse:
    with context.store.read() as transaction:
        return pb.ListTokensResponse(tokens=map(token_message, _tokens(transaction, context.caller)))


def revoke_token(context: Context, request: pb.RevokeTokenRequest) -> pb.RevokeTokenResponse:
    if request.sign_out:
        return _sign_out(context, request)

    def revoke(transaction: Transaction) -> None:
        if request.id not in [token.id for token in _tokens(transaction, context.caller)]:
            raise NotFound("you have no token with this id")  # not echoed, in case it is a secret
        lineage = context.caller.lineage
        is_rotation = request.id in lineage[:-1]  # a token may outlive its maker only by revoking it
        transaction.directory.revoke(request.id, spared=lineage[-1] if is_rotation else "")

    context.commit_once(request, revoke, alone=True)
    return pb.RevokeTokenResponse()


def _sign_out(context: Context, request: pb.RevokeTokenRequest) -> pb.RevokeTokenResponse:
    caller = context.caller
    if request.id:
        raise InvalidArgument("sign_out: ends the caller's own sign-in, so leave id out")
    if _is_sign_in(caller):  # any other token was pasted into the browser, and has other uses
        with context.store.write(caller.who, alone=True) as transaction:
            transaction.directory.revoke(caller.lineage[-1], spared=_kept_at_sign_out(caller))
    return pb.RevokeTokenResponse()


def _is_sign_in(caller: Caller) -> bool:
    return bool(caller.lineage) and caller.lineage[-1].startswith(_SIGN_IN)


def _kept_at_sign_out(sign_in: Caller) -> str:
    """A mark in the lineage of the one-study tokens that it makes. Signing out spares them; revoking it does not."""
    return f"kept-{sign_in.lineage[-1]}"


def _end_of_maker(transaction: Transaction, sign_in: Caller) -> float:
    """When the token that made this sign-in expires, or 0 for never."""
    makers = sign_in.lineage[:-1]
    if not makers:  # the administrator's, which is not stored
        return 0
    for token in transaction.directory.tokens(sign_in.user):
        if token.id == makers[-1]:
            return token.expires.timestamp() if token.expires else 0
    return sign_in.until  # the maker was revoked in a rotation, which must not extend a stolen token's life


def _tokens(transaction: Transaction, caller: Caller) -> list[Token]:
    found = transaction.directory.tokens(None if caller.is_admin else caller.user)
    return [token for token in found if token.expires is None or token.expires.timestamp() > transaction.time]
