"""Who there is, and which studies each may reach: users, tokens and shares."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, and_, bindparam, delete, func, insert, or_, select

from bayesopt.storage.rows import StoredStudy, tag_lines, tags_of, time_of
from bayesopt.storage.tables import NOBODY, shares, studies, tokens, users
from bayesopt.study import Role, Token

ORDERS = {"created": studies.c.key, "updated": studies.c.updated, "name": func.lower(studies.c.name)}

_IS_SHARED = and_(shares.c.study == studies.c.key, shares.c.user == bindparam("user"))
_WITH_ROLE = (
    select(studies, shares.c.role).select_from(studies.outerjoin(shares, _IS_SHARED)).where(studies.c.owner != NOBODY)
)
_IS_THEIRS = or_(studies.c.owner == bindparam("user"), shares.c.role.is_not(None))
_BY_ID = _WITH_ROLE.where(studies.c.id == bindparam("study"))
_BY_NAME = _WITH_ROLE.where(studies.c.name == bindparam("name"))
_BY_OWNER_AND_NAME = _BY_NAME.where(studies.c.owner == bindparam("owner"))
_TOKENS = select(tokens, studies.c.id.label("study_id"), studies.c.owner, studies.c.name).select_from(
    tokens.outerjoin(studies)
)
_TOKEN = _TOKENS.where(tokens.c.digest == bindparam("digest"))


class FoundStudy(NamedTuple):
    study: StoredStudy
    shared_as: Role | None  # with the user who asked


class StudyFilter(NamedTuple):
    """An empty field lets every study pass."""

    id: str = ""
    owner: str = ""
    tag: str = ""
    search: str = ""  # a part of the name, in any letter case


class StoredToken(NamedTuple):
    token: Token
    study_id: str | None
    lineage: tuple[str, ...]  # the ids of the tokens that made it, and last its own


def has_tag(column: ColumnElement[Any], tag: str) -> ColumnElement[bool]:
    """Not LIKE, which ignores letter case on one database and heeds it on the other."""
    return func.replace(column, tag_lines([tag]), "") != column


class Directory:
    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute

    def by_id(self, user: str, study_id: str) -> list[FoundStudy]:
        return [_found(row) for row in self._execute(_BY_ID, {"user": user, "study": study_id})]

    def by_name(self, user: str, name: str, owner: str | None) -> list[FoundStudy]:
        """With no owner: those of that name that the user owns or has a share in."""
        query = _BY_NAME.where(_IS_THEIRS) if owner is None else _BY_OWNER_AND_NAME
        return [_found(row) for row in self._execute(query, {"user": user, "name": name, "owner": owner})]

    def listed(
        self, user: str, sees_all: bool, wanted: StudyFilter, order_by: str, offset: int, limit: int
    ) -> list[FoundStudy]:
        query = _WITH_ROLE if sees_all else _WITH_ROLE.where(_IS_THEIRS)
        if wanted.id:
            query = query.where(studies.c.id == wanted.id)
        if wanted.owner:
            query = query.where(studies.c.owner == wanted.owner)
        if wanted.tag:
            query = query.where(has_tag(studies.c.tags, wanted.tag))
        if wanted.search:
            query = query.where(studies.c.name.icontains(wanted.search, autoescape=True))
        order = ORDERS[order_by.removeprefix("-")]
        query = query.order_by(order.desc() if order_by.startswith("-") else order, studies.c.key)
        return [_found(row) for row in self._execute(query.offset(offset).limit(limit), {"user": user})]

    def roles(self, study: StoredStudy) -> dict[str, Role]:
        found = self._execute(select(shares.c.user, shares.c.role).where(shares.c.study == study.key))
        return {study.owner: Role.OWNER} | {user: Role(role) for user, role in found}

    def share(self, study: StoredStudy, user: str, role: Role | None) -> None:
        self._execute(delete(shares).filter_by(study=study.key, user=user))
        if role:
            self._execute(insert(shares), {"study": study.key, "user": user, "role": role.value})
        else:  # the user's tokens for it go too, or they would work again if it were shared again
            self._execute(delete(tokens).filter_by(study=study.key, user=user))

    def users(self) -> list[str]:
        return list(self._execute(select(users.c.name)).scalars())

    def add_user(self, name: str) -> None:
        self._execute(insert(users), {"name": name})

    def token(self, digest: str) -> StoredToken | None:
        row = self._execute(_TOKEN, {"digest": digest}).first()
        return None if row is None else StoredToken(_token(row), row.study_id, tags_of(row.lineage))

    def is_valid(self, token_id: str, now: float) -> bool:
        is_current = or_(tokens.c.expires.is_(None), tokens.c.expires > now)
        return self._execute(select(1).where(tokens.c.id == token_id, is_current)).first() is not None

    def tokens(self, user: str | None) -> list[Token]:
        """The user's own, and anyone's that open a study which the user owns. With no user, all."""
        query = _TOKENS if user is None else _TOKENS.where(or_(tokens.c.user == user, studies.c.owner == user))
        return [_token(row) for row in self._execute(query.order_by(tokens.c.created, tokens.c.id))]

    def add_token(
        self, token: Token, digest: str, study: StoredStudy | None, makers: Sequence[str], now: float
    ) -> None:
        self._execute(delete(tokens).where(tokens.c.expires < now))
        row = {
            "id": token.id,
            "digest": digest,
            "user": token.user,
            "label": token.label,
            "study": study.key if study else None,
            "role": token.role.value if token.role else None,
            "created": now,
            "expires": token.expires.timestamp() if token.expires else None,
            "lineage": tag_lines([*makers, token.id]),
        }
        self._execute(insert(tokens), row)

    def revoke(self, token_id: str, spared: str = "") -> None:
        """Delete a token and its descendants, except those that have `spared` in their lineage."""
        deletion = delete(tokens).where(has_tag(tokens.c.lineage, token_id))
        if spared:
            deletion = deletion.where(~has_tag(tokens.c.lineage, spared))
        self._execute(deletion)


def _found(row: Row[Any]) -> FoundStudy:
    return FoundStudy(StoredStudy._make(row[:-1]), Role(row.role) if row.role else None)


def _token(row: Row[Any]) -> Token:
    study = f"{row.owner}/{row.name}" if row.study_id else ""
    role = Role(row.role) if row.role else None
    expires = time_of(row.expires) if row.expires else None
    return Token(row.id, row.user, row.label, study, role, expires)
