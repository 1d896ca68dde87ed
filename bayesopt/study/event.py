"""One change to a study."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

CORRECTING_KINDS = ("corrected", "reopened")


@dataclass(frozen=True)
class Event:
    revision: int
    time: datetime
    who: str
    kind: str  # the state that a trial entered, or a word such as updated, shared or corrected
    trial: int | None
    old: dict[str, Any]
    new: dict[str, Any]
    reason: str = ""
