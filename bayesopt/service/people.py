"""Users, their tokens, and sharing."""

import secrets

from bayesopt.errors import InvalidArgument, NotFound, PermissionDenied, about, shown
from bayesopt.service import access
from bayesopt.service.access import Caller, Need
from bayesopt.service.context import Context, InStudy
from bayesopt.space.values import as_label
from bayesopt.storage import Transaction
from bayesopt.storage.rows import time_of
from bayesopt.study import Role, Token
from bayesopt.study.access import ADMIN, as_user_name
from bayesopt.v1 import service_pb2 as pb
from bayesopt.wire.study import ROLE_NUMBERS, ROLES, token_message

_SIGN_IN = "web-"  # starts the id of a sign-in


def share(context: InStudy, request: pb.ShareRequest) -> pb.ShareResponse:
    role = ROLES.get(request.role)
    if request.role and role not in (Role.VIEWER, Role.EDITOR):
        raise InvalidArgument("role: share as viewer or editor")

    def apply() -> None:
        _require_user(transaction, request.user)
        old = transaction.directory.roles(study).get(request.user)
        if old is Role.OWNER:
            raise InvalidArgument(f"user {shown(request.user)} owns this study")
        if old != role:
            transaction.directory.share(study, request.user, role)
            transaction.amend(study, "shared", {request.user: old}, {request.user: role})

    with context.writing() as (transaction, study):
        context.once(transaction, request, apply)
    return pb.ShareResponse()


def leave_study(context: InStudy, request: pb.LeaveStudyRequest) -> pb.LeaveStudyResponse:
    user = context.caller.user
    if context.caller.only_study:
        raise PermissionDenied(f"LeaveStudy needs {Need.USER.value}")
    if context.role is Role.OWNER:
        raise InvalidArgument("an owner cannot leave a study, only delete it")
    with context.writing() as (transaction, study):
        transaction.directory.share(study, user, None)
        transaction.amend(study, "shared", {user: context.role}, {user: None})
    return pb.LeaveStudyResponse()


def list_shares(context: InStudy, request: pb.ListSharesRequest) -> pb.ListSharesResponse:
    with context.reading() as (transaction, study):
        roles = transaction.directory.roles(study)
    return pb.ListSharesResponse(roles={user: ROLE_NUMBERS[role] for user, role in roles.items()})


def create_user(context: Context, request: pb.CreateUserRequest) -> pb.CreateUserResponse:
    name = as_user_name(request.name)
    with context.store.write(context.caller.who, alone=True) as transaction:
        if name not in _users(transaction):
            transaction.directory.add_user(name)
    return pb.CreateUserResponse()


def list_users(context: Context, request: pb.ListUsersRequest) -> pb.ListUsersResponse:
    with context.store.read() as transaction:
        return pb.ListUsersResponse(names=sorted(_users(transaction)), caller=context.caller.user)


def create_token(context: Context, request: pb.CreateTokenRequest) -> pb.CreateTokenResponse:
    caller, user = context.caller, request.user or context.caller.user
    if user != caller.user and not caller.is_admin:
        raise PermissionDenied("only the administrator may make a token for another user")
    role = ROLES.get(request.role) if request.role else Role.WORKER if request.only_study else None
    if (role, bool(request.only_study)) not in ((Role.WORKER, True), (Role.VIEWER, True), (None, False)):
        raise InvalidArgument("role: a token for one study is a worker or a viewer, and any other has no role")
    if request.sign_in and (role or user != caller.user):
        raise InvalidArgument("sign_in: a sign-in is the caller's own, so leave user and only_study out")
    if request.HasField("lifetime") and not 0 < request.lifetime <= 1e9:
        raise InvalidArgument(f"lifetime: must be a number of seconds above 0 and at most 1e9, got {request.lifetime}")
    with about("label"):
        label = request.label and as_label(request.label)

    secret = "bo_" + secrets.token_urlsafe(32)
    with context.store.write(caller.who, alone=True) as transaction:
        _require_user(transaction, user)
        study = None
        if role:  # letting strangers read a study is sharing it, which is for its owner
            need = Need.EDIT if role is Role.WORKER else Need.OWN
            study, _ = access.reach(transaction, Caller(user, user), request.only_study, need)
        wished = transaction.time + request.lifetime if request.HasField("lifetime") else None
        until, makers = caller.until, caller.lineage  # a token cannot make one that outlives it
        if role and _is_sign_in(caller):
            until = _end_of_maker(transaction, caller)
            makers = (*caller.lineage, _kept_at_sign_out(caller))
        ends = [end for end in (wished, until) if end]
        prefix = _SIGN_IN if request.sign_in else ""
        token_id = context.once(transaction, request, lambda: prefix + secrets.token_hex(6))
        where = f"{study.owner}/{study.name}" if study else ""
        token = Token(token_id, user, label, where, role, time_of(min(ends)) if ends else None)
        transaction.directory.revoke(token_id)  # on a retry: that secret never arrived
        transaction.directory.add_token(token, access.digest(secret), study, makers, transaction.time)
    link = context.dashboard and f"{context.dashboard}/#{'link' if role else 'token'}={secret}"
    return pb.CreateTokenResponse(token=token_message(token), secret=secret, link=link)


def list_tokens(context: Context, request: pb.ListTokensRequest) -> pb.ListTokensResponse:
    with context.store.read() as transaction:
        return pb.ListTokensResponse(tokens=map(token_message, _tokens(transaction, context.caller)))


def revoke_token(context: Context, request: pb.RevokeTokenRequest) -> pb.RevokeTokenResponse:
    if request.sign_out:
        return _sign_out(context, request)

    def apply() -> None:
        if request.id not in [token.id for token in _tokens(transaction, context.caller)]:
            raise NotFound("you have no token with this id")  # not echoed, in case it is a secret
        lineage = context.caller.lineage  # a token may outlive its maker only by revoking it, which is rotation
        transaction.directory.revoke(request.id, spared=lineage[-1] if request.id in lineage[:-1] else "")

    with context.store.write(context.caller.who, alone=True) as transaction:
        context.once(transaction, request, apply)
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
    """A mark in the lineage of the tokens that it made for one study. Revoking the sign-in still ends them."""
    return f"kept-{sign_in.lineage[-1]}"


def _end_of_maker(transaction: Transaction, sign_in: Caller) -> float:
    """When the token that made this sign-in expires, or 0 for never."""
    makers = sign_in.lineage[:-1]
    if not makers:  # the administrator's, which is not stored
        return 0
    for token in transaction.directory.tokens(sign_in.user):
        if token.id == makers[-1]:
            return token.expires.timestamp() if token.expires else 0
    return sign_in.until  # it was rotated away, which must gain a thief no time


def _users(transaction: Transaction) -> list[str]:
    return [ADMIN, *transaction.directory.users()]


def _require_user(transaction: Transaction, name: str) -> None:
    if name not in _users(transaction):
        raise NotFound(f"there is no user {shown(name)}; the administrator can create one")


def _tokens(transaction: Transaction, caller: Caller) -> list[Token]:
    found = transaction.directory.tokens(None if caller.is_admin else caller.user)
    return [token for token in found if token.expires is None or token.expires.timestamp() > transaction.time]
