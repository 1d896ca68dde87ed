"""What one experiment measured."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Result:
    """`result_checks.checked_result` makes one from what a user gives."""

    metrics: dict[str, float]
    stderr: dict[str, float] = field(default_factory=dict)
    gradient: dict[str, float] = field(default_factory=dict)
    residuals: tuple[float, ...] = ()
    failure: str = ""  # set if an objective was NaN or infinite
