"""What a study varies, what it wants, and within which limits."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

from bayesopt import limits
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space import Params, Space
from bayesopt.space.values import as_finite, as_float, as_integer, as_mapping, as_name, require_known
from bayesopt.study.trial import State, Trial
from bayesopt.study.weighing import as_mixture, is_near_enough

if TYPE_CHECKING:
    from bayesopt.space.rules import Comparison, Rule

RELATED = "related"  # in learn_from, it stands for the related studies at the time of creation
UPDATABLE = ("budget", "lease", "constraints", "outcome_constraints", "track", "target", "bounds", "candidates")
_COMPARED = (
    *("minimize", "maximize", "constraints", "outcome_constraints", "learn_from"),
    *("cost", "explore", "target", "bounds", "seed"),
)
_LONGEST_LEASE = 1e9  # seconds, or about 30 years; a deadline must still be a valid time
# Names that are really a formula for a distance: abs(pH - 7), |pH - 7| or (pH - 7)**2.
_GAP = r"[^()|]+[-+]\s*[0-9.]+\s*"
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
    target: Mapping[str, float] = field(default_factory=dict)
    bounds: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # an open end is infinite
    candidate_count: int | None = None
    candidate_digest: str | None = None  # the list itself is stored apart

    def __post_init__(self) -> None:
        self._normalize("target", _as_targets)
        self._normalize("bounds", _as_bounds)
        if (self.objectives and self.explore is not None) or not self.targets:
            raise InvalidArgument("name a metric to minimize=, maximize= or target=, or else one to explore=")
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
        if self.space.fidelity and self.explore is not None:
            error = InvalidArgument("a study that explores cannot have a fidelity")
            raise error.at("parameter", self.space.fidelity.name)
        self._require_consistent_bounds()
        self._normalize("budget", lambda budget: as_integer(budget, low=1))
        self._normalize("seed", lambda seed: as_integer(seed, low=0))
        self._normalize("lease", _as_lease)

    def _require_consistent_bounds(self) -> None:
        with about("bounds"):
            require_known(self.bounds, self.metrics, "metric")
            for metric, value in self.target.items():
                if not self.keeps_bounds({metric: value}):
                    raise InvalidArgument(f"the target of {shown(metric)}, {value:g}, lies outside them")

    def _normalize(self, name: str, check: Callable[[object], object]) -> None:
        """Replace a field that is set by its checked value."""
        value = getattr(self, name)
        if value is not None:
            with about(name):
                object.__setattr__(self, name, check(value))

    def require_within_limits(self) -> None:
        """For a new or changed definition: the limits on its parts together. A stored one may be over them.

        This is also where the constraints are first read, one at a time, so that too many are refused early.
        """
        conditions = sum(len(values) for each in self.space.values() for values in each.when.values())
        with about("when"):
            limits.require(conditions, limits.CONDITION_VALUES, "values in all")
        terms = 0
        for rule in chain(self._read_rules(), self._read_outcome_constraints()):
            terms += rule.terms
            if terms > limits.TERMS:
                message = f"the constraints together are over the limit of {limits.TERMS} names, numbers and choices"
                raise InvalidArgument(message, field="constraints", reason="over_limit")

    def _read_rules(self) -> Iterator["Rule"]:
        fidelity = self.space.fidelity
        for text in self.constraints:
            for rule in _parsed(text, self.space):
                if fidelity and fidelity.name in rule.names:
                    raise InvalidArgument("a fidelity cannot take part in a constraint").at("parameter", fidelity.name)
                yield rule

    def _read_outcome_constraints(self) -> Iterator["Comparison"]:
        for text in self.outcome_constraints:
            yield from _parsed(text)

    def require_plain_objectives(self) -> None:
        """For a new study. Refuse a name such as abs(pH - 7), whose user would tell the pH and see it minimized."""
        for metric in self.objectives:
            if _DISTANCE.fullmatch(metric):
                raise InvalidArgument(
                    f"metric {shown(metric)}: a metric is a name, and no formula is worked out. To aim at a value, "
                    "name the metric itself, as in target={'pH': 7}"
                )

    @property
    def objectives(self) -> tuple[str, ...]:
        return self.minimize + self.maximize + tuple(self.target)

    @property
    def has_only_limits(self) -> bool:
        return not self.objectives and self.explore is None

    @property
    def targets(self) -> tuple[str, ...]:
        """What the study is about: its objectives, the metric that it explores, or else those with limits."""
        if self.objectives:
            return self.objectives
        return tuple(self.outcome_limits) if self.explore is None else (self.explore,)

    @property
    def cost_metric(self) -> str | None:
        """The cost that divides the acquisition value. None if it is a target, and so counts already."""
        return None if self.cost in self.targets else self.cost

    @property
    def takes_residuals(self) -> bool:
        return len(self.minimize) == len(self.objectives) == 1 and self.space.fidelity is None

    @property
    def learns_from_curves(self) -> bool:
        """With several objectives, a poor curve may still end on the front. With a fidelity, runs differ in length."""
        return len(self.objectives) == 1 and not self.target and self.space.fidelity is None

    @cached_property
    def required_metrics(self) -> tuple[str, ...]:
        """The metrics that every result must report."""
        costs = [] if self.cost is None else [self.cost]
        return tuple(dict.fromkeys([*self.targets, *self.outcome_limits, *costs]))

    @cached_property
    def metrics(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.required_metrics + self.track))

    @cached_property
    def rules(self) -> list["Rule"]:
        return list(self._read_rules())

    @cached_property
    def outcome_limits(self) -> dict[str, tuple[float, float]]:
        """(low, high) by metric."""
        found: dict[str, tuple[float, float]] = {}
        for comparison in self._read_outcome_constraints():
            metric, low, high = comparison.as_limit()
            if metric in found:
                low = max(low, found[metric][0])
                high = min(high, found[metric][1])
            if low >= high:
                raise InvalidArgument(f"outcome constraint {shown(comparison.text)}: leaves no room for its metric")
            found[metric] = (low, high)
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
        name = name or self.targets[0]
        require_known([name], self.metrics, "metric")
        return name

    def objective(self, name: str) -> str:
        """The one that a ranking is by. With only limits it is blank, and the safest comes first."""
        if self.explore is not None:
            raise InvalidArgument("this study explores a metric, so nothing is best; use predict")
        if self.has_only_limits:
            require_known([name] if name else [], self.metrics, "metric")
            return ""
        name = self.metric(name)
        require_known([name], self.objectives, "objective")
        return name

    def is_real(self, params: Params) -> bool:
        """Whether the point is at the highest fidelity, as every point is in a study that has none."""
        return self.space.fidelity is None or params[self.space.fidelity.name] == self.space.fidelity.highest

    def contains(self, params: Params) -> bool:
        if not self.space.contains(params):
            return False
        for rule, mixture in self._rules_and_mixtures:
            holds = rule.holds(params) if mixture is None else is_near_enough(mixture, params)
            if not holds:
                return False
        return True

    @cached_property
    def _rules_and_mixtures(self) -> list[tuple["Rule", "Comparison | None"]]:
        return [(rule, as_mixture(rule, self.space)) for rule in self.rules]

    def keeps_bounds(self, metrics: Mapping[str, float]) -> bool:
        return all(low <= metrics.get(metric, low) <= high for metric, (low, high) in self.bounds.items())

    def keeps_limits(self, trial: Trial) -> bool:
        """A metric that was not measured is not known to keep its limit, nor is one that may lie beyond it."""
        for metric, (low, high) in self.outcome_limits.items():
            value = trial.metrics.get(metric, math.nan)
            sign = trial.bound(metric)[:1]
            least = -math.inf if sign in ("<", "≤") else value
            most = math.inf if sign in (">", "≥") else value
            is_roughly_on_limit = sign == "~" and value in (low, high)
            if is_roughly_on_limit or not low <= least <= most <= high:
                return False
        return True

    def judged(self, trial: Trial, **times: Any) -> Trial:
        """The trial with `outside` and `feasible` worked out. `times` sets `created` and `ended` in the same copy."""
        outside = not (self.contains(trial.params) and self.keeps_bounds(trial.metrics))
        counts = trial.state is State.COMPLETED and not trial.excluded
        feasible = counts and not outside and self.is_real(trial.params) and self.keeps_limits(trial)
        if not times and outside == trial.outside and feasible == trial.feasible:
            return trial
        return replace(trial, outside=outside, feasible=feasible, **times)

    def differences(self, wanted: "Definition") -> Iterator[str]:
        """How this definition differs from a wanted one. Budget and lease never count, nor a seed left open."""
        for name in {**self.space, **wanted.space}:
            present = self.space.get(name, "absent")
            asked = wanted.space.get(name, "absent")
            if present != asked:
                yield f"parameter {shown(name)} is {shown(present)} there and {shown(asked)} here"
        for name in _COMPARED:
            there = getattr(self, name)
            here = getattr(wanted, name)
            if isinstance(there, tuple | list):
                there = list(there)
                here = list(here)
            if not _agree(name, there, here):
                yield f"{name} is {shown(there)} there and {shown(here)} here"
        if wanted.candidate_digest not in (None, self.candidate_digest):
            yield f"the candidates differ: {self.candidate_count or 'none'} there, and {wanted.candidate_count} here"
        untracked = [metric for metric in wanted.track if metric not in self.metrics]
        if untracked:
            yield f"{shown(untracked)} is tracked here and not there"


def _parsed(text: str, space: Space | None = None) -> list[Any]:
    """Rules on the parameters of a space or, without one, limits on metrics."""
    # This needs NumPy, which would slow the start of every command.
    from bayesopt.space.constraints import parse, parse_limits

    return parse(text, space) if space else parse_limits(text)


def _agree(name: str, stored: Any, wanted: Any) -> bool:
    """Whether the stored value of a field serves for the wanted one. The order of a list does not matter."""
    if (name == "seed" and wanted is None) or (name == "learn_from" and wanted == [RELATED]):
        return True
    if name in ("constraints", "outcome_constraints"):
        return _unspaced(stored) == _unspaced(wanted)
    if isinstance(stored, list):
        return set(stored) == set(wanted)
    return bool(stored == wanted)


def _unspaced(texts: list[str]) -> set[str]:
    return {"".join(text.split()) for text in texts}


def _as_targets(given: object) -> dict[str, float]:
    targets = {}
    for metric, value in as_mapping(given, "metrics and their best values, such as {'pH': 7}").items():
        with about("metric", metric):
            targets[as_name(metric)] = as_finite(value)
    return dict(sorted(targets.items()))


def _as_bounds(given: object) -> dict[str, tuple[float, float]]:
    bounds = {}
    for metric, ends in as_mapping(given, "metrics and their (low, high)").items():
        with about("metric", metric):
            if not isinstance(ends, tuple | list) or len(ends) != 2:
                raise InvalidArgument(f"expected (low, high), with None for an open end, got {shown(ends)}")
            low = -math.inf if ends[0] is None else as_float(ends[0])
            high = math.inf if ends[1] is None else as_float(ends[1])
            if not low < high:
                raise InvalidArgument(f"low ({low}) must be below high ({high})")
            bounds[metric] = low, high
    return bounds


def _as_lease(value: object) -> float:
    seconds = as_finite(value)
    if not 0 < seconds <= _LONGEST_LEASE:
        raise InvalidArgument(f"must be a number of seconds above 0 and at most 1e9, got {shown(value)}")
    return seconds
