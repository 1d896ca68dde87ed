"""What one ask hands on to the next: where its fits stopped."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

_VERSION = 4  # another version's state is dropped, which costs one fit from the prior

Scores = Mapping[str, list[list[float]]]  # by metric: its samples of the hyperparameters


@dataclass(frozen=True)
class OptimizerState:
    scores: Scores = field(default_factory=dict)
    local_scores: Scores = field(default_factory=dict)  # of the latest surrogates of one neighbourhood
    failures_theta: tuple[float, ...] = ()  # the hyperparameters of the classifier of failures
    results: int = 0  # how many the study had

    def __hash__(self) -> int:
        """The fields hold dicts, which cannot be hashed, and `History.derived` takes a state as a key."""
        return self.results

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        if stored.get("version") != _VERSION:
            return cls()
        return cls(stored["scores"], stored["local_scores"], tuple(stored["failures_theta"]), stored["results"])

    def to_json(self) -> dict[str, Any]:
        return {"version": _VERSION, **vars(self)}
