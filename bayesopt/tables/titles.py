"""The titles of the columns that a study's sheet has besides its parameters, metrics and attrs."""

from dataclasses import dataclass
from typing import Self

from bayesopt.study import Definition
from bayesopt.tables.cells import plain


@dataclass(frozen=True)
class Titles:
    """Each is its own name, such as `state`; or `_state`, if a parameter or a metric has taken that."""

    trial: str
    state: str
    note: str
    tags: str
    curve: str
    stderr: dict[str, str]  # by metric

    @classmethod
    def of(cls, definition: Definition) -> Self:
        taken = {plain(name) for name in (*definition.space, *definition.metrics)}

        def free(title: str) -> str:
            while title in taken:
                title = f"_{title}"
            return title

        stderr = {metric: free(f"{metric} stderr") for metric in definition.metrics}
        return cls(free("trial"), free("state"), free("note"), free("tags"), free("curve"), stderr)

    @property
    def standard(self) -> tuple[str, ...]:
        """All but those of the standard errors."""
        return self.trial, self.state, self.note, self.tags, self.curve
