"""A sampler for Optuna."""

import os
import threading
import weakref
from contextlib import suppress
from copy import copy
from itertools import islice
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution
from optuna.trial import FrozenTrial, TrialState

import bayesopt as bo
from bayesopt import limits
from bayesopt.integrations.optuna_import import import_study
from bayesopt.integrations.optuna_mirror import Mirror, mirrored
from bayesopt.integrations.optuna_terms import constraint_keys

__all__ = ["Sampler", "import_study"]

_CHANGING_RANGES = 3  # different ranges in so many trials in a row are computed, and not a user's edit


class Sampler(optuna.samplers.BaseSampler):
    """optuna.create_study(sampler=Sampler())

    It models the parameters that every completed trial has, over their latest ranges. Optuna reveals them only as a
    trial runs, so the first trial, and parameters that come and go, are drawn at random.
    """

    def __init__(self, seed: int | None = None) -> None:
        self._seed = seed
        self._random = optuna.samplers.RandomSampler(seed)
        self._start_afresh()
        _samplers.add(self)

    def _start_afresh(self) -> None:
        self._mirror: Mirror | None = None
        self._mirror_key: object = None
        self._lock = threading.Lock()

    def infer_relative_search_space(self, study: optuna.Study, trial: FrozenTrial) -> dict[str, BaseDistribution]:
        shared = _search_space(study.get_trials(deepcopy=False))
        modelled = ((name, each) for name, each in shared.items() if _is_modelled(each))
        return dict(islice(modelled, limits.PARAMETERS))

    def sample_relative(
        self, study: optuna.Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        if not search_space or len(study.directions) > limits.OBJECTIVES:
            return {}
        with self._lock:
            theirs = study.get_trials(deepcopy=False)
            keys = constraint_keys(theirs)[: limits.METRICS - limits.OBJECTIVES]
            # A study's name can be used again, so its start tells it apart.
            mirror_key = study.study_name, theirs[0].datetime_start, search_space, keys
            if self._mirror is None or mirror_key != self._mirror_key:
                self._mirror = Mirror(study, search_space, keys, self._seed)
                self._mirror_key = mirror_key
            with suppress(bo.Exhausted):
                return self._mirror.suggest(theirs, trial)
        # Optuna goes on when every point has been tried.
        return {name: self.sample_independent(study, trial, name, each) for name, each in search_space.items()}

    def sample_independent(
        self, study: optuna.Study, trial: FrozenTrial, param_name: str, param_distribution: BaseDistribution
    ) -> Any:
        return self._random.sample_independent(study, trial, param_name, param_distribution)

    def reseed_rng(self) -> None:
        self._random.reseed_rng()

    def __reduce__(self) -> tuple[Any, ...]:
        return Sampler, (self._seed,), {"_random": self._random}  # the mirror is rebuilt from Optuna's trials


# A fork can come while another thread holds a sampler's lock, halfway through updating its mirror.
_samplers: weakref.WeakSet[Sampler] = weakref.WeakSet()


def _restart_samplers() -> None:
    for sampler in _samplers:
        sampler._start_afresh()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_restart_samplers)


def _search_space(trials: list[FrozenTrial]) -> dict[str, BaseDistribution]:
    """The parameters that every completed trial has or, until there is one, every pruned trial."""
    completed = [trial for trial in trials if trial.state is TrialState.COMPLETE]
    finished = completed or [trial for trial in trials if trial.state is TrialState.PRUNED]
    if not finished:
        return {}
    space = {}
    for name in sorted(finished[0].distributions):
        if all(name in trial.distributions for trial in finished):
            past = [trial.distributions[name] for trial in trials if name in trial.distributions]
            space[name] = _expected_distribution(past)
    return space


def _expected_distribution(past: list[BaseDistribution]) -> BaseDistribution:
    """The latest. If the range keeps changing, as when it depends on another parameter, the span of them all."""
    latest = past[-1]
    if not isinstance(latest, IntDistribution | FloatDistribution) or latest.step not in (None, 1):
        return latest
    if len(set(past[-_CHANGING_RANGES:])) < _CHANGING_RANGES:
        return latest
    ranges = [each for each in past if isinstance(each, type(latest))]
    whole = copy(latest)
    whole.low = min(each.low for each in ranges)
    whole.high = max(each.high for each in ranges)
    return whole


def _is_modelled(distribution: BaseDistribution) -> bool:
    with suppress(bo.InvalidArgument):  # past our limits
        return mirrored(distribution).checked().size != 1
    return False
