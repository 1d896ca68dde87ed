"""Users, and sharing studies with them."""

from bayesopt.errors import InvalidArgument, NotFound, PermissionDenied, shown
from bayesopt.service.access import Need
from bayesopt.service.context import Context, InStudy
from bayesopt.storage import StoredStudy, Transaction
from bayesopt.study import Role
from bayesopt.study.access import ADMIN, as_user_name
from bayesopt.v1 import service_pb2 as pb
from bayesopt.wire.study import ROLE_NUMBERS, ROLES


def share(context: InStudy, request: pb.ShareRequest) -> pb.ShareResponse:
    role = ROLES.get(request.role)
    if request.role and role not in (Role.VIEWER, Role.EDITOR):
        raise InvalidArgument("role: share as viewer or editor")

    def apply(transaction: Transaction, study: StoredStudy) -> None:
        require_user(transaction, request.user)
        old = transaction.directory.roles(study).get(request.user)
        if old is Role.OWNER:
            raise InvalidArgument(f"user {shown(request.user)} owns this study")
        if old != role:
            transaction.directory.share(study, request.user, role)
            transaction.amend(study, "shared", {request.user: old}, {request.user: role})

    context.change_once(request, apply)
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


def _users(transaction: Transaction) -> list[str]:
    return [ADMIN, *transaction.directory.users()]


def require_user(transaction: Transaction, name: str) -> None:
    if name not in _users(transaction):
        raise NotFound(f"there is no user {shown(name)}; the administrator can create one")
