"""A study at one moment, without its trials."""

import math
from dataclasses import dataclass
from datetime import datetime

from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space.values import as_label
from bayesopt.study.definition import Definition

ID_PREFIX = "id/"  # no name holds a slash, so no id can be taken for one


@dataclass(frozen=True)
class Summary:
    id: str
    name: str
    definition: Definition
    created: datetime
    trial_count: int = 0
    spent: int = 0

    @property
    def budget_left(self) -> float:
        budget = self.definition.budget
        return math.inf if budget is None else max(budget - self.spent, 0)


def as_study_name(value: object) -> str:
    with about("study name"):
        if "/" in (name := as_label(value)):
            raise InvalidArgument(f"{shown(name)} holds a slash")
        return name
