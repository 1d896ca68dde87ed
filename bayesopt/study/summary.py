"""A study at one moment, without its trials."""

from dataclasses import dataclass
from datetime import datetime

from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space.values import as_label
from bayesopt.study.access import Role
from bayesopt.study.definition import Definition

ID_PREFIX = "id/"  # no name holds a slash, so no id can be taken for one


@dataclass(frozen=True)
class Summary:
    id: str
    name: str
    owner: str
    role: Role  # the caller's
    definition: Definition
    trial_count: int
    spent: int
    revision: int
    created: datetime
    updated: datetime
    tags: tuple[str, ...]
    note: str
    url: str


def as_study_name(value: object) -> str:
    with about("study name"):
        name = as_label(value)
        if "/" in name:
            raise InvalidArgument(f"{shown(name)} holds a slash")
        return name
