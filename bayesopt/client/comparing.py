"""Studies side by side."""

from dataclasses import dataclass

from bayesopt.client.handle import Handle
from bayesopt.study import Trial
from bayesopt.v1 import service_pb2 as pb


@dataclass(frozen=True)
class Compared:
    """How far one study has come."""

    metric: str
    best: Trial | None
    progress: list[tuple[int, float]]  # the number and the value of each trial that beat all before it
    trial_count: int

    def best_after(self, trials: int) -> float | None:
        """The best value among the first so many trials."""
        values = [value for number, value in self.progress if number <= trials]
        return values[-1] if values else None


def compared(study: Handle, metric: str) -> Compared:
    summary = study.opened
    metric = metric or summary.definition.targets[0]
    best = None if summary.definition.explore is not None else study.best(metric)
    records = study._connection.call(pb.GetProgressRequest(study=summary.id, metric=metric)).records
    progress = list(zip(records.trials, records.values, strict=True))
    return Compared(metric, best, progress, summary.trial_count)
