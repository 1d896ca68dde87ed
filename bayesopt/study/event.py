"""One change to a study."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any


@dataclass(frozen=True)
class Event:
    revision: int
    time: datetime
    who: str
    kind: str  # a trial's new state, or: created, updated, shared, annotated, corrected, excluded, included, revised
    trial: int | None
    old: dict[str, Any]
    new: dict[str, Any]
    reason: str = ""
