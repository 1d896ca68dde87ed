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
    who: str  # as the history names it
    only_study: str | None = None  # the id of the one study that its token opens
    only_role: Role | None = None  # and its role there
    until: float = 0  # when its token expires, or 0 for never
    lineage: tuple[str, ...] = ()  # the ids of the tokens that made its token, and last its own

    @property
    def is_admin(self) -> bool:
        return self.user == ADMIN and self.only_study is None

    def role_in(self, found: FoundStudy) -> Role | None:
        """A limited token can do no more than its user still can."""
        users_role = Role.OWNER if self.user in (ADMIN, found.study.owner) else found.shared_as
        if self.only_study is None or users_role is None:
            return users_role
        if found.study.id != self.only_study:
            return None
        if self.only_role is Role.WORKER and users_role is Role.VIEWER:
            return None
        return self.only_role

    def name_for(self, study: StoredStudy) -> str:
        """As this caller would write it: another user's study has its owner in front."""
        return study.name if study.owner == self.user else f"{study.owner}/{study.name}"


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def identify(transaction: Transaction, secret: str) -> Caller:
    found = transaction.directory.token(digest(secret))
    if found is None:
        raise Unauthenticated(_NOT_VALID)
    token = found.token
    until = token.expires.timestamp() if token.expires else 0
    if until and until <= transaction.time:
        raise Unauthenticated(_NOT_VALID)
    who = f"{token.user} ({token.label or token.role})" if token.role else token.user
    return Caller(token.user, who, found.study_id, token.role, until, found.lineage)


def require_kind(caller: Caller, request: type[Message], need: Need) -> None:
    """The checks that need only the token, and so can come before the request is read."""
    if (need is Need.ADMIN and not caller.is_admin) or (need is Need.USER and caller.only_study):
        raise PermissionDenied(f"{CALLS[request].name} needs {need.value}")
    if need.is_role and caller.only_role and caller.only_role not in need.value:
        raise PermissionDenied(f"as {caller.only_role} of a study you may not do this; ask its owner")


def require_token(transaction: Transaction, caller: Caller) -> None:
    """For a call that has waited since its token was checked."""
    if caller.lineage and not transaction.directory.is_valid(caller.lineage[-1], transaction.time):
        raise Unauthenticated(_NOT_VALID)


def require_study(transaction: Transaction, caller: Caller, reference: str, need: Need) -> tuple[StoredStudy, Role]:
    """The study and the caller's role in it. One that the caller may not see does not exist for them."""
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
    if "\0" in reference or len(reference) > 2 * limits.NAME_LENGTH:  # PostgreSQL would refuse a NUL
        return None
    directory = transaction.directory
    owner, _, name = reference.rpartition("/")
    if reference.startswith(ID_PREFIX):
        candidates = directory.by_id(caller.user, reference)
    elif caller.only_study and not owner:
        candidates = [each for each in directory.by_id(caller.user, caller.only_study) if each.study.name == name]
    else:
        candidates = directory.by_name(caller.user, name, owner or None)
    visible = []
    for candidate in candidates:
        role = caller.role_in(candidate)
        if role is None:
            continue
        if candidate.study.owner == caller.user:
            return candidate.study, role
        visible.append((candidate.study, role))
    if len(visible) > 1:
        names = sorted(f"{study.owner}/{name}" for study, _ in visible)
        raise InvalidArgument(f"several studies named {shown(name)} are shared with you; say which of {shown(names)}")
    return visible[0] if visible else None
