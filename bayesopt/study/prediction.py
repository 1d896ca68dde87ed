"""The model's answers: predictions, checks of measurements, importances and advice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import NamedTuple

from bayesopt.errors import InvalidArgument, shown
from bayesopt.space import Params

# Distributions may be skewed, so they travel as quantiles at these normal scores and any interval is read off them.
SCORES = tuple(quarters / 4 for quarters in range(-16, 17))
MEDIAN_AND_95 = (0, -1.96, 1.96)  # the normal scores of an Estimate


class Estimate(NamedTuple):
    """A central value with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Check:
    """One measurement beside its leave-one-out prediction."""

    trial: int
    measured: float
    predicted: Estimate
    suspect: bool  # it looks like a typo
    metric: str


class Importances(dict[str, float]):
    """Each parameter's share of a metric's variation, largest first. `intervals` has each share's 95% interval."""

    def __init__(self, estimates: Mapping[str, Estimate]) -> None:
        ranked = sorted(estimates.items(), key=lambda item: (-item[1].value, item[0]))
        super().__init__({name: estimate.value for name, estimate in ranked})
        self.intervals = {name: (estimate.low, estimate.high) for name, estimate in ranked}


@dataclass(frozen=True)
class Advice:
    stop: bool
    reason: str


@dataclass(frozen=True)
class MetricDistribution:
    """A distribution over one metric, in the user's units."""

    mean: float
    std: float
    true_quantiles: Sequence[float] = field(repr=False)
    measured_quantiles: Sequence[float] = field(repr=False)


@dataclass(frozen=True)
class Prediction:
    params: Params
    beliefs: dict[str, MetricDistribution]
    extrapolating: bool = False  # the data do not reach this point, or it is outside
    outside: bool = False  # of the bounds or the constraints

    @property
    def mean(self) -> dict[str, float]:
        """The expected true value, by metric."""
        return {metric: belief.mean for metric, belief in self.beliefs.items()}

    @property
    def std(self) -> dict[str, float]:
        """The standard deviation of the true value, by metric."""
        return {metric: belief.std for metric, belief in self.beliefs.items()}

    def mean_interval(self, level: float = 0.95) -> dict[str, tuple[float, float]]:
        """Where the true value lies with this probability, by metric."""
        return {metric: _central(belief.true_quantiles, level) for metric, belief in self.beliefs.items()}

    def interval(self, level: float = 0.95) -> dict[str, tuple[float, float]]:
        """Where a new measurement falls with this probability, by metric."""
        return {metric: _central(belief.measured_quantiles, level) for metric, belief in self.beliefs.items()}


def _central(quantiles: Sequence[float], level: float) -> tuple[float, float]:
    if not 0 < level <= 0.9999:
        raise InvalidArgument(f"level must be a probability above 0 and at most 0.9999, got {shown(level)}")
    score = NormalDist().inv_cdf((1 + level) / 2)
    return _quantile_at(quantiles, -score), _quantile_at(quantiles, score)


def _quantile_at(quantiles: Sequence[float], score: float) -> float:
    """Interpolate between the two nearest of the `SCORES`."""
    position = (score - SCORES[0]) / (SCORES[1] - SCORES[0])
    below = int(position)
    share = position - below
    return (1 - share) * quantiles[below] + share * quantiles[below + 1]
