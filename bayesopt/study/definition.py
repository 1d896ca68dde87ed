"""What a study varies, what it wants, and within which limits."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space import Choice, Float, Params, Space
from bayesopt.space.values import as_finite, as_integer, as_name, require_known
from bayesopt.study.trial import State, Trial
from bayesopt.study.weighing import is_near_enough

if TYPE_CHECKING:
    from bayesopt.space.constraints import Comparison

RELATED = "related"  # in learn_from, it stands for the related studies at the time of creation
UPDATABLE = ("budget", "lease", "constraints", "outcome_constraints", "track")
_GAP = r"[^()|]+[-+]\s*[0-9.]+\s*"  # as in pH - 7
_DISTANCE = re.compile(rf"\s*-?(abs\({_GAP}\)|\|{_GAP}\||\({_GAP}\)\s*(\*\*\s*2|\^\s*2|²))\s*")


@dataclass(frozen=True)
class Definition:
    space: Space
    minimize: tuple[str, ...] = ()
    maximize: tuple[str, ...] = ()
    constraints: tuple[str, ...] = ()
    outcome_constraints: tuple[str, ...] = ()
    budget: int | None = None
    seed: int | None = None
    lease: float | None = None
    cost: str | None = None
    explore: str | None = None
    learn_from: tuple[str, ...] = ()
    track: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if bool(self.objectives) == (self.explore is not None):
            raise InvalidArgument("name a metric to minimize= or maximize=, or else one to explore=")
        limits.require(len(self.objectives), limits.OBJECTIVES, "objectives")
        limits.require(len(self.constraints) + len(self.outcome_constraints), limits.CONSTRAINTS, "constraints")
        limits.require(len(self.learn_from), limits.OLDER_STUDIES, "studies to learn from")
        limits.require(len(self.metrics), limits.METRICS, "metrics")
        for metric in self.metrics:
            with about("metric", metric):
                if as_name(metric) in self.space:
                    raise InvalidArgument("a parameter has the same name")
                if self.objectives.count(metric) > 1:
                    raise InvalidArgument("is named twice")
        for comparison in self.comparisons:
            for name in comparison.names:
                if isinstance(parameter := self.space[name], Choice) and not parameter.is_numeric:
                    raise InvalidArgument(f"constraint {shown(comparison.text)}: {shown(name)} is not a number")
        self._require_supported_fidelity()
        self._settle("budget", lambda budget: as_integer(budget, low=1))
        self._settle("seed", lambda seed: as_integer(seed, low=0))
        self._settle("lease", _as_lease)

    def _require_supported_fidelity(self) -> None:
        if self.space.fidelity is None:
            return
        with about("parameter", self.space.fidelity.name):
            if self.explore is not None:
                raise InvalidArgument("a study that explores cannot have a fidelity")
            if any(self.space.fidelity.name in comparison.names for comparison in self.comparisons):
                raise InvalidArgument("a fidelity cannot take part in a constraint")

    def _settle(self, field: str, check: Callable[[object], object]) -> None:
        if getattr(self, field) is not None:
            with about(field):
                object.__setattr__(self, field, check(getattr(self, field)))

    def require_plain_objectives(self) -> None:
        """For a new study. A formula would be taken for a name, and the metric inside it optimized as it is told."""
        for metric in filter(_DISTANCE.fullmatch, self.objectives):
            raise InvalidArgument(
                f"metric {shown(metric)}: a metric is a name, and no formula is worked out. Aiming at a value "
                "(target=) is not supported yet, so minimize a metric such as 'error', and tell it the distance"
            )

    @property
    def objectives(self) -> tuple[str, ...]:
        return self.minimize + self.maximize

    @property
    def targets(self) -> tuple[str, ...]:
        """What the study is about: its objectives, or the metric that it explores."""
        return self.objectives if self.explore is None else (self.explore,)

    @property
    def cost_metric(self) -> str | None:
        """The cost to weigh each trial's promise against; not if it is a target, and so weighed already."""
        return None if self.cost in self.targets else self.cost

    @property
    def takes_residuals(self) -> bool:
        return len(self.minimize) == len(self.objectives) == 1 and self.space.fidelity is None

    @property
    def learns_from_curves(self) -> bool:
        """With several objectives, a poor curve may still end on the front. With a fidelity, runs differ in length."""
        return len(self.objectives) == 1 and self.space.fidelity is None

    @cached_property
    def required_metrics(self) -> tuple[str, ...]:
        """The metrics that every result must report."""
        return tuple(dict.fromkeys([*self.targets, *self.outcome_limits, *([] if self.cost is None else [self.cost])]))

    @cached_property
    def metrics(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.required_metrics + self.track))

    @cached_property
    def comparisons(self) -> list["Comparison"]:
        return [each.within(self.space) for text in self.constraints for each in _parsed(text, self.space)]

    @cached_property
    def outcome_limits(self) -> dict[str, tuple[float, float]]:
        """(low, high) by metric."""
        found: dict[str, tuple[float, float]] = {}
        for comparison in (each for text in self.outcome_constraints for each in _parsed(text)):
            metric, low, high = comparison.as_limit()
            earlier = found.get(metric, (low, high))
            found[metric] = low, high = max(low, earlier[0]), min(high, earlier[1])
            if low >= high:
                raise InvalidArgument(f"outcome constraint {shown(comparison.text)}: leaves no room for its metric")
        return found

    def budget_left(self, spent: int) -> float:
        return math.inf if self.budget is None else max(self.budget - spent, 0)

    def sign(self, metric: str) -> float:
        """The factor that turns the metric into a loss."""
        return -1.0 if metric in self.maximize else 1.0

    def metric(self, name: str) -> str:
        """The one that a question is about. It may be left blank if the study has one target."""
        if not name and len(self.targets) > 1:
            raise InvalidArgument(
                f"there are several objectives; name the metric that you mean, one of {shown(list(self.targets))}"
            )
        require_known([name := name or self.targets[0]], self.metrics, "metric")
        return name

    def objective(self, name: str) -> str:
        if not self.objectives:
            raise InvalidArgument("this study explores a metric, so nothing is best; use predict")
        require_known([name := self.metric(name)], self.objectives, "objective")
        return name

    def is_real(self, params: Params) -> bool:
        """Whether it is no cheap stand-in."""
        return self.space.fidelity is None or params[self.space.fidelity.name] == self.space.fidelity.highest

    def contains(self, params: Params) -> bool:
        if not self.space.contains(params):
            return False
        for comparison, is_mixture in zip(self.comparisons, self._mixtures, strict=True):
            if not (is_near_enough(comparison, params) if is_mixture else comparison.holds(params)):
                return False
        return True

    @cached_property
    def _mixtures(self) -> list[bool]:
        return list(map(self._is_mixture, self.comparisons))

    def _is_mixture(self, comparison: "Comparison") -> bool:
        """What is weighed out may be a little off: a total, or a balance between real amounts. Counts are exact."""
        is_real = [isinstance(self.space[name], Float) for name in comparison.names]
        return comparison.is_equality and (all(is_real) or (any(is_real) and comparison.has_constant_side))

    def keeps_limits(self, trial: Trial) -> bool:
        """A metric that was not measured is not known to keep its limit, nor is one that may lie beyond it."""
        for metric, (low, high) in self.outcome_limits.items():
            value = trial.metrics.get(metric, math.nan)
            sign = trial.bound(metric)[:1]
            least = -math.inf if sign in ("<", "≤") else value
            most = math.inf if sign in (">", "≥") else value
            if not low <= least <= most <= high or (sign == "~" and value in (low, high)):
                return False
        return True

    def judged(self, trial: Trial, **times: Any) -> Trial:
        """With its flags set by this definition, and any new times."""
        outside = not self.contains(trial.params)
        counts = trial.state is State.COMPLETED and not trial.excluded
        feasible = counts and not outside and self.is_real(trial.params) and self.keeps_limits(trial)
        is_current = (outside, feasible) == (trial.outside, trial.feasible)
        return trial if is_current and not times else replace(trial, outside=outside, feasible=feasible, **times)

    def differences(self, wanted: "Definition") -> Iterator[str]:
        """How this definition differs from a wanted one. Budget and lease never count, nor a seed left open."""
        for name in {**self.space, **wanted.space}:
            present, asked = self.space.get(name, "absent"), wanted.space.get(name, "absent")
            if present != asked:
                yield f"parameter {shown(name)} is {shown(present)} there and {shown(asked)} here"
        for field in ("minimize", "maximize", "constraints", "outcome_constraints", "learn_from"):
            there, here = list(getattr(self, field)), list(getattr(wanted, field))
            is_same = _unspaced(there) == _unspaced(here) if "constraints" in field else set(there) == set(here)
            if not is_same and (field, here) != ("learn_from", [RELATED]):
                yield f"{field} is {shown(there)} there and {shown(here)} here"
        for field in ("cost", "explore", *(["seed"] if wanted.seed is not None else [])):
            if getattr(self, field) != getattr(wanted, field):
                yield f"{field} is {shown(getattr(self, field))} there and {shown(getattr(wanted, field))} here"
        if untracked := [metric for metric in wanted.track if metric not in self.metrics]:
            yield f"{shown(untracked)} is tracked here and not there"


def _parsed(text: str, known: Space | None = None) -> list["Comparison"]:
    from bayesopt.space.constraints import parse  # it needs NumPy, which would slow the start of every command

    return parse(text, known)


def _unspaced(texts: list[str]) -> set[str]:
    return {"".join(text.split()) for text in texts}


def _as_lease(value: object) -> float:
    if not 0 < (seconds := as_finite(value)) <= 1e9:
        raise InvalidArgument(f"must be a number of seconds above 0 and at most 1e9, got {shown(value)}")
    return seconds
