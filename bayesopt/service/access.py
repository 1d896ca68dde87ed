"""The one check of who may make which call."""

import hashlib
from dataclasses import dataclass
from enum import Enum

from google.protobuf.message import Message

from bayesopt import limits
from bayesopt.errors import InvalidArgument, NotFound, PermissionDenied, Unauthenticated, shown
from bayesopt.storage import StoredStudy, Transaction
from bayesopt.storage.directory import FoundStudy
from bayesopt.study import Role
from bayesopt.study.access import ADMIN
from bayesopt.study.summary import ID_PREFIX
from bayesopt.wire.calls import CALLS

_NOT_VALID = "the token is wrong, expired or revoked; ask the administrator for a new one"


class Need(Enum):
    """What a call needs: a kind of caller, or one of some roles in the study that it names."""

    ANYONE = "any token"
    USER = "a token that is not limited to one study"
    ADMIN = "the administrator"
    OPEN = (Role.VIEWER, Role.WORKER, Role.EDITOR, Role.OWNER)
    READ = (Role.VIEWER, Role.EDITOR, Role.OWNER)
    RUN = (Role.WORKER, Role.EDITOR, Role.OWNER)
    EDIT = (Role.EDITOR, Role.OWNER)
    OWN = (Role.OWNER,)

    @property
    def is_role(self) -> bool:
        return isinstance(self.value, tuple)


@dataclass(frozen=True)
class Caller:
    user: str
    who: str  # for the history
    only_study: str | None = None
    only_role: Role | None = None
    until: float = 0  # when its token expires, if it does
    lineage: tuple[str, ...] = ()  # the ids of the tokens that made its token, and last its own

    @property
    def is_admin(self) -> bool:
        return self.user == ADMIN and self.only_study is None

    def role_in(self, reached: FoundStudy) -> Role | None:
        """A limited token can do no more than its user still can."""
        role = Role.OWNER if self.user in (ADMIN, reached.study.owner) else reached.shared_as
        if self.only_study is None or role is None:
            return role
        if reached.study.id != self.only_study:
            return None
        return None if (role, self.only_role) == (Role.VIEWER, Role.WORKER) else self.only_role


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def identify(transaction: Transaction, secret: str) -> Caller:
    found = transaction.directory.token(digest(secret))
    if found is None or (found.token.expires and found.token.expires.timestamp() <= transaction.time):
        raise Unauthenticated(_NOT_VALID)
    token = found.token
    who = f"{token.user} ({token.label or token.role})" if token.role else token.user
    until = token.expires.timestamp() if token.expires else 0
    return Caller(token.user, who, found.study_id, token.role, until, found.lineage)


def require_kind(caller: Caller, request: type[Message], need: Need) -> None:
    """All that the token alone decides, so that it can be checked before the request is read."""
    if (need is Need.ADMIN and not caller.is_admin) or (need is Need.USER and caller.only_study):
        raise PermissionDenied(f"{CALLS[request].name} needs {need.value}")
    if need.is_role and caller.only_role and caller.only_role not in need.value:
        raise PermissionDenied(f"as {caller.only_role} of a study you may not do this; ask its owner")


def require_token(transaction: Transaction, caller: Caller) -> None:
    """For a call that has waited since its token was checked."""
    if caller.lineage and not transaction.directory.is_valid(caller.lineage[-1], transaction.time):
        raise Unauthenticated(_NOT_VALID)


def reach(transaction: Transaction, caller: Caller, reference: str, need: Need) -> tuple[StoredStudy, Role]:
    """A study that the caller may not see does not exist for them."""
    found = find(transaction, caller, reference)
    if found is None and reference.startswith(ID_PREFIX):
        raise NotFound("this study has been deleted, or is no longer shared with you")
    if found is None:
        raise NotFound(f"there is no study named {shown(reference)} that you can see")
    study, role = found
    if role not in need.value:
        raise PermissionDenied(f"as {role} of study {shown(study.name)} you may not do this; ask {study.owner}")
    return found


def find(transaction: Transaction, caller: Caller, reference: str) -> tuple[StoredStudy, Role] | None:
    """By id, by owner/name, or by a bare name: the caller's own, else the one that is shared with them."""
    if "\0" in reference or len(reference) > 2 * limits.NAME_LENGTH:
        return None
    directory, (owner, _, name) = transaction.directory, reference.rpartition("/")
    if reference.startswith(ID_PREFIX):
        candidates = directory.by_id(caller.user, reference)
    elif caller.only_study and not owner:
        candidates = [each for each in directory.by_id(caller.user, caller.only_study) if each.study.name == name]
    else:
        candidates = directory.by_name(caller.user, name, owner or None)
    visible = [(each.study, role) for each in candidates if (role := caller.role_in(each))]
    visible = [each for each in visible if each[0].owner == caller.user] or visible
    if len(visible) > 1:
        names = sorted(f"{study.owner}/{name}" for study, _ in visible)
        raise InvalidArgument(f"several studies named {shown(name)} are shared with you; say which of {shown(names)}")
    return visible[0] if visible else None
