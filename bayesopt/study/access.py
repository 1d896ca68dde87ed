"""Who may do what."""

import re
from dataclasses import dataclass
from datetime import datetime
from enum import auto

from bayesopt.errors import InvalidArgument, shown
from bayesopt.study.word import Word

ADMIN = "admin"


class Role(Word):
    VIEWER = auto()
    WORKER = auto()
    EDITOR = auto()
    OWNER = auto()


@dataclass(frozen=True)
class Token:
    id: str
    user: str
    label: str = ""
    study: str = ""  # if set, the only study that the token is valid for, as owner/name
    role: Role | None = None
    expires: datetime | None = None


def as_user_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._@-]{0,99}", name) or name == "id":  # id/ starts a study's id
        raise InvalidArgument(f"user {shown(name)}: expected up to 100 letters, digits and . _ @ -, other than 'id'")
    return name
