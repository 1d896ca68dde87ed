"""What a study varies, what it wants, and within which limits."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space import Space
from bayesopt.space.values import as_finite, as_float, as_integer, as_name, require_known


@dataclass(frozen=True)
class Definition:
    space: Space
    minimize: tuple[str, ...] = ()
    maximize: tuple[str, ...] = ()
    budget: int | None = None
    seed: int | None = None

    def __post_init__(self) -> None:
        if not self.objectives:
            raise InvalidArgument("name a metric to minimize= or maximize=")
        if len(self.objectives) > limits.OBJECTIVES:
            raise InvalidArgument(f"{len(self.objectives)} objectives is over the limit of {limits.OBJECTIVES}")
        for metric in self.objectives:
            with about(f"metric {shown(metric)}"):
                if as_name(metric) in self.space:
                    raise InvalidArgument("a parameter has the same name")
                if self.objectives.count(metric) > 1:
                    raise InvalidArgument("is named twice")
        self._settle("budget", lambda budget: as_integer(budget, low=1))
        self._settle("seed", lambda seed: as_integer(seed, low=0))

    def _settle(self, field: str, check: Callable[[object], object]) -> None:
        if getattr(self, field) is not None:
            with about(field):
                object.__setattr__(self, field, check(getattr(self, field)))

    @property
    def objectives(self) -> tuple[str, ...]:
        return self.minimize + self.maximize

    @property
    def metrics(self) -> tuple[str, ...]:
        """Everything that a result reports."""
        return self.objectives

    def sign(self, metric: str) -> float:
        """The factor that turns the metric into a loss."""
        return -1.0 if metric in self.maximize else 1.0

    def accept(self, result: Mapping[str, object]) -> dict[str, float]:
        """The measured metrics of a full result. NaN and the infinities pass: the caller knows what they mean."""
        require_known(result, self.metrics, "metric")
        measured = {}
        for metric in self.metrics:
            if metric not in result:
                raise InvalidArgument(f"metric {shown(metric)} is missing")
            if result[metric] is not None:
                with about(f"metric {shown(metric)}"):
                    value = as_float(result[metric])
                    measured[metric] = as_finite(value) if math.isfinite(value) else value
        if not measured:
            raise InvalidArgument(f"no value for {shown(self.metrics[0])}; fail or cancel a trial that has no result")
        return measured

    def differences(self, wanted: "Definition") -> Iterator[str]:
        """How this definition differs from a wanted one. The budget never counts, nor a seed left open."""
        for name in {**self.space, **wanted.space}:
            present, asked = self.space.get(name, "absent"), wanted.space.get(name, "absent")
            if present != asked:
                yield f"parameter {shown(name)} is {shown(present)} there and {shown(asked)} here"
        for field in ("minimize", "maximize"):
            there, here = sorted(getattr(self, field)), sorted(getattr(wanted, field))
            if there != here:
                yield f"{field} is {shown(there)} there and {shown(here)} here"
        if wanted.seed not in (None, self.seed):
            yield f"seed is {self.seed} there and {wanted.seed} here"
